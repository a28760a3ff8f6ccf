"""Appending one PAdES signature."""

import datetime
import difflib
import io
import re
from dataclasses import dataclass
from itertools import count
from typing import Any

from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.misc import PdfError
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.fields import MDPPerm, SigSeedSubFilter, enumerate_sig_fields
from pyhanko.sign.general import SigningError
from pyhanko.sign.signers import PdfSignatureMetadata, PdfSigner, SimpleSigner
from pyhanko.sign.signers.pdf_signer import PdfSigningSession
from pyhanko.sign.timestamps import TimestampRequestError

from mcreport.display import hint
from mcreport.errors import InputError, McreportError
from mcreport.record.signing import check_signatures
from mcreport.record.signing.appearance import Appearance
from mcreport.record.signing.keys import holder, moment
from mcreport.record.signing.loops import outside_event_loop
from mcreport.record.signing.time_stamps import TimeStampServer
from mcreport.record.signing.validity import stated_meaning
from mcreport.report.escaping import one_line

ROLES = ("performed", "reviewed", "approved")
# What a row can show legibly.
LONGEST_MEANING = 60
# The likeness, by difflib's ratio, from which a word is taken for a mistyped role: a judgement.
_LIKE_A_ROLE = 0.75


@dataclass(frozen=True)
class Signature:
    """A signature that was added. `row` is the sign-off row that shows it, if any."""

    name: str
    time: str
    meaning: str
    row: str | None


def checked_meaning(text: str) -> str:
    """The meaning on one line. Refuses an empty or long one, and a mistyped role.

    A signature cannot be taken back, so a slip of the keyboard must not become a meaning of its own.
    """
    meaning, choices = (
        one_line(text),
        "Give " + hint("--meaning", "the meaning as") + " performed, reviewed or approved",
    )
    if not meaning or len(meaning) > LONGEST_MEANING:
        raise InputError(f"{choices}, or your own words in at most {LONGEST_MEANING} characters.")
    word = _first_word(meaning)
    # Words that differ at the start, such as "unapproved", are not slips.
    near = difflib.get_close_matches(word, [role for role in ROLES if role[0] == word[:1]], 1, _LIKE_A_ROLE)
    if near and word not in ROLES and " " not in meaning:
        raise InputError(f"Did you mean '{near[0]}' by '{meaning}'? {choices}.")
    return meaning


def _first_word(text: str) -> str:
    return re.split(r"\W", text.casefold())[0]


def add_signature(
    pdf: bytes, signer: SimpleSigner, meaning: str, timestamp_url: str | None
) -> tuple[bytes, Signature]:
    """Return the PDF with a signature appended and checked, and that signature.

    It takes the first free row whose label starts with the same word as `meaning`.
    """
    try:
        signed, signature = outside_event_loop(lambda: _append(pdf, signer, meaning, timestamp_url))
    except (SigningError, PdfError) as error:
        raise McreportError(f"The PDF could not be signed: {error}") from error
    # A signature that cannot be checked would spoil the record for good.
    found = check_signatures(signed)
    earlier = check_signatures(pdf).unchecked if found.unchecked else ()
    if faults := [*found.problems, *(doubt for doubt in found.unchecked if doubt not in earlier)]:
        raise McreportError(f"The new signature could not be checked, so nothing was signed. {faults[0]}")
    return signed, signature


def _append(
    pdf: bytes, signer: SimpleSigner, meaning: str, timestamp_url: str | None
) -> tuple[bytes, Signature]:
    # Not strict, since the cross-reference tables that poppler writes are not.
    reader = PdfFileReader(io.BytesIO(pdf), strict=False)
    certificate = signer.signing_cert
    assert certificate is not None
    name = holder(certificate)
    for earlier in reader.embedded_regular_signatures:
        if earlier.docmdp_level == MDPPerm.NO_CHANGES:
            raise InputError(
                f"{holder(earlier.signer_cert)} signed this PDF with 'no changes allowed', so it cannot be "
                "signed again. Ask for a copy that allows further signatures."
            )
        reason = stated_meaning(earlier)
        if earlier.signer_cert.sha256 == certificate.sha256 and reason.casefold() == meaning.casefold():
            raise InputError(f"{name} has already signed this report with the meaning '{reason}'.")
    fields = {field: value for field, value, _ in enumerate_sig_fields(reader)}
    free = (field for field, value in fields.items() if value is None)
    row = next((field for field in free if _first_word(field) == _first_word(meaning)), None)
    further = next(field for n in count(1) if (field := f"Further signature {n}") not in fields)

    now = datetime.datetime.now(datetime.UTC).replace(microsecond=0)
    signing = _Signing(
        PdfSignatureMetadata(
            field_name=row or further,
            name=name,
            reason=meaning,
            subfilter=SigSeedSubFilter.PADES,
        ),
        signer,
        timestamper=TimeStampServer(timestamp_url) if timestamp_url else None,
        stamp_style=Appearance(name=name, meaning=meaning, time=moment(now)),
    )
    signing.time = now
    try:
        signed = signing.sign_pdf(IncrementalPdfFileWriter(io.BytesIO(pdf), prev=reader)).getvalue()
    except SigningError:
        raise
    except (TimestampRequestError, ValueError) as error:
        if not timestamp_url:
            raise
        raise McreportError(
            f"No time stamp came from {timestamp_url}, so nothing was signed. Check the address, or "
            + hint("leave out --timestamp-url", "sign without a time stamp")
            + f". ({error})"
        ) from error
    return signed, Signature(name, moment(now), meaning, row)


class _Signing(PdfSigner):
    """A signer that records the same second as the row shows."""

    time: datetime.datetime

    def init_signing_session(self, *given: Any, **named: Any) -> PdfSigningSession:
        session = super().init_signing_session(*given, **named)
        session.system_time = self.time
        return session
