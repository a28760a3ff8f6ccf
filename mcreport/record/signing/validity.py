"""Each signature's validity and chain of trust, in words."""

import datetime
import hashlib
import io
from collections.abc import Sequence
from pathlib import Path

from asn1crypto import cms, core, x509
from pyhanko.keys import load_certs_from_pemder_data
from pyhanko.pdf_utils.generic import DictionaryObject, Reference
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.fields import MDPPerm
from pyhanko.sign.validation import validate_pdf_signature, validate_pdf_timestamp
from pyhanko.sign.validation.pdf_embedded import EmbeddedPdfSignature
from pyhanko.sign.validation.settings import KeyUsageConstraints
from pyhanko.sign.validation.status import PdfSignatureStatus, SignatureStatus
from pyhanko_certvalidator import ValidationContext

from mcreport.errors import InputError
from mcreport.record.signing.findings import SignatureReport, cause
from mcreport.record.signing.keys import SIGNING_USES, holder, moment
from mcreport.record.signing.values import SignatureValue
from mcreport.report.escaping import one_line

_DETACHED = ("/adbe.pkcs7.detached", "/ETSI.CAdES.detached")


def check(
    pdf: bytes, values: Sequence[SignatureValue], trust_roots: Sequence[Path], changed: int
) -> SignatureReport:
    """Validate and describe each signature. If `changed` is not zero, the PDF was changed after that byte."""
    roots = [root for path in trust_roots for root in _certificates(path)]
    lines, problems, unchecked, signed = [], [], [], False
    reader = None
    for value in values:
        try:
            # Not strict, since the cross-reference tables that poppler writes are not.
            reader = reader or PdfFileReader(io.BytesIO(pdf), strict=False)
            field = Reference(*value.reference, reader).get_object()
            assert isinstance(field, DictionaryObject)
            signature = EmbeddedPdfSignature(reader, field, value.name)
            describe = _time_stamp if value.is_time_stamp else _signature
            line, valid = describe(signature, roots, value.is_whole, value.length <= changed)
            later = (other for other in values if other.length > value.length and not other.is_time_stamp)
            if signature.docmdp_level == MDPPerm.NO_CHANGES and any(later):
                problems.append(f"The PDF was signed again, which the signature '{value.name}' forbids.")
        except Exception as error:  # A library's failure says nothing of the signature.
            if not _is_corrupt(pdf, value):
                unchecked.append(f"The signature '{value.name}' could not be checked ({cause(error)}).")
                continue
            line, valid = (
                f"The signature '{value.name}' is INVALID, since it is damaged or does not match.",
                False,
            )
        lines.append(line)
        signed |= valid and not value.is_time_stamp
        if not valid:
            problems.append(line)
    return SignatureReport(tuple(lines), tuple(problems), tuple(unchecked), signed)


def _is_corrupt(pdf: bytes, value: SignatureValue) -> bool:
    """Whether it is no signature at all, or states the hash of other bytes."""
    if not value.is_whole:
        return True
    try:
        if value.kind not in _DETACHED:
            core.load(value.contents)
            return False
        signer = cms.ContentInfo.load(value.contents)["content"]["signer_infos"][0]
        algorithm = signer["digest_algorithm"]["algorithm"].native
        stated = [
            one["values"][0].native
            for one in signer["signed_attrs"] or ()
            if one["type"].native == "message_digest"
        ]
    except (ValueError, TypeError, LookupError):
        return True
    if not stated or algorithm not in ("sha1", "sha224", "sha256", "sha384", "sha512"):
        return False
    return stated != [hashlib.new(algorithm, value.signed_bytes(pdf)).digest()]


def stated_meaning(signature: EmbeddedPdfSignature) -> str:
    """A signature's reason or, where a desktop reader stated none, the name of the row that was signed."""
    reason = signature.sig_object.get("/Reason")
    return one_line(str(reason.get_object() if reason else signature.field_name))


def _certificates(path: Path) -> list[x509.Certificate]:
    try:
        found = list(load_certs_from_pemder_data(path.read_bytes()))
        if found and all(certificate.subject.native for certificate in found):
            return found
    except (ValueError, TypeError):
        pass
    raise InputError(f"{path} is not a certificate. Give the trust root as a PEM or DER file.")


def _context(roots: Sequence[x509.Certificate], time: datetime.datetime | None) -> ValidationContext:
    # A list, even if empty: None would bring in the operating system's roots.
    return ValidationContext(trust_roots=list(roots), moment=time, allow_fetching=False)


def _signature(
    signature: EmbeddedPdfSignature, roots: Sequence[x509.Certificate], whole: bool, outdated: bool
) -> tuple[str, bool]:
    """A sentence on a signature, and whether it is valid.

    The chain is judged at the time of signing, since a record outlives its certificates.
    """

    def status_at(time: datetime.datetime | None) -> PdfSignatureStatus:
        uses = KeyUsageConstraints(key_usage=SIGNING_USES)
        return validate_pdf_signature(
            signature, _context(roots, time), key_usage_settings=uses, skip_diff=True
        )

    time = signature.self_reported_timestamp
    status = status_at(time)
    if status.timestamp_validity:
        time = status.timestamp_validity.timestamp
        status = status_at(time)
    stamp = status.timestamp_validity
    valid = whole and status.intact and status.valid and (stamp is None or (stamp.intact and stamp.valid))
    clock = "the signer's clock"
    if stamp:
        clock = f"{'a trusted' if _is_trusted(stamp) else 'an untrusted'} time stamp"
    when = f"on {moment(time)} (by {clock})" if time else "at an unstated time"
    said = f"Signed by {holder(status.signing_cert)} {when}, meaning '{stated_meaning(signature)}'"
    return f"{said}: {_finding(valid, outdated, status, roots)}.", valid


def _time_stamp(
    signature: EmbeddedPdfSignature, roots: Sequence[x509.Certificate], whole: bool, outdated: bool
) -> tuple[str, bool]:
    time = signature.signed_data["encap_content_info"]["content"].parsed["gen_time"].native
    status = validate_pdf_timestamp(signature, _context(roots, time), skip_diff=True)
    valid = whole and status.intact and status.valid
    said = f"Time-stamped by {holder(status.signing_cert)} on {moment(time)}"
    return f"{said}: {_finding(valid, outdated, status, roots)}.", valid


def _is_trusted(status: SignatureStatus) -> bool:
    """Whether it chains to a trust root other than itself."""
    path = status.validation_path
    return status.trusted and not status.signing_cert.self_issued and path is not None and path.pkix_len > 0


def _finding(valid: bool, outdated: bool, status: SignatureStatus, roots: Sequence[x509.Certificate]) -> str:
    if not valid:
        return "INVALID, since it does not match the document"
    if outdated:
        return "valid for an earlier version; the PDF was changed afterwards"
    if _is_trusted(status):
        assert status.validation_path is not None
        root = one_line(status.validation_path.trust_anchor.authority.name.human_friendly)
        return f"valid, and chains to your trust root ({root}); revocation was not checked"
    if status.signing_cert.self_issued:
        return "valid, but the key is self-signed, so nothing confirms whose it is"
    if not roots:
        return "valid, but no trust root was given, so nothing confirms whose key it is"
    return "valid, but at that time its certificate did not chain to a trust root that you gave"
