"""Adding signatures to a PDF, and what checking says of them and of other changes."""

import asyncio
import datetime
import io
import os
import re
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pypdf
import pytest
from asn1crypto import tsp
from cryptography.hazmat.primitives.asymmetric import rsa
from pyhanko.keys import load_cert_from_pemder
from pyhanko.pdf_utils import embed, generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import fields, signers
from pyhanko.sign.timestamps import DummyTimeStamper
from pyhanko.sign.validation import KeyUsageConstraints, validate_pdf_signature
from pyhanko.sign.validation.dss import DocumentSecurityStore
from pyhanko_certvalidator import ValidationContext

from mcreport.errors import InputError, McreportError
from mcreport.record.signing import (
    SignatureReport,
    appended_changes,
    check_signatures,
    keys,
    signature,
    unsigned_length,
    validity,
)
from mcreport.record.signing.signature import add_signature, checked_meaning
from mcreport.report.pdf.pages import page_digests
from tests.record.signers import (
    PASSPHRASE,
    make_key,
    make_root,
    needs,
    repaint,
    rewritten,
    signed,
    signed_by_poppler,
    small_report,
    updated,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("signatures")


@pytest.fixture(scope="module")
def built(folder):
    return small_report(folder)


@pytest.fixture(scope="module")
def root(folder):
    return make_root(folder)


@pytest.fixture(scope="module")
def analyst(folder, root):
    return make_key(folder, "Analyst", root)


@pytest.fixture(scope="module")
def director(folder, root):
    return make_key(folder, "Laboratory director", root, uses=["content_commitment"])


@pytest.fixture(scope="module")
def once(built, analyst):
    return signed(built, analyst, "performed")


@pytest.fixture(scope="module")
def stamper(folder, root):
    private = rsa.generate_private_key(65537, 2048)
    signer = make_key(folder, "Time-stamp server", root, private=private, stamps=True).signer
    return DummyTimeStamper(signer.signing_cert, signer.signing_key)


def signed_elsewhere(pdf, key, field="Approved by", change=lambda writer: None, allows=None, **options):
    """As another program signs: with its own appearance, and no reason."""
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    change(writer)
    certifying = {"certify": True, "docmdp_permissions": allows} if allows else {}
    return signers.sign_pdf(
        writer, signers.PdfSignatureMetadata(field, **certifying), key.signer, **options
    ).getvalue()


def annotate(writer):
    note = {"/Type": "/Annot", "/Subtype": "/FreeText"}
    note = generic.DictionaryObject({generic.NameObject(k): generic.NameObject(v) for k, v in note.items()})
    writer.register_annotation(writer.find_page_for_modification(0)[0], writer.add_object(note))


def imitate_signature(writer):
    field = writer.root["/AcroForm"]["/Fields"][1].get_object()
    field["/AP"]["/N"] = writer.add_object(generic.StreamObject(stream_data=b"0 0 50 9 re f"))
    writer.update_container(field)


def retitle(writer):
    info = writer.trailer["/Info"]
    info["/Title"] = generic.TextStringObject("Another study")
    writer.update_container(info)


def retag(writer):
    tag = writer.root["/StructTreeRoot"]["/K"][0].get_object()
    tag["/ActualText"] = generic.TextStringObject("The verdict is rejected.")
    writer.update_container(tag)


def attach(writer):
    file = embed.EmbeddedFileObject.from_file_data(writer, b"x,y")
    embed.embed_file(writer, embed.FileSpec("data.csv", embedded_data=file))


def redraw_signature(writer):
    field = writer.root["/AcroForm"]["/Fields"][0].get_object()
    field["/AP"]["/N"] = writer.add_object(generic.StreamObject(stream_data=b"0 0 50 9 re f"))
    writer.update_container(field)


def copy_signature(writer):
    first, second, _ = (field.get_object() for field in writer.root["/AcroForm"]["/Fields"])
    second["/V"] = first.raw_get("/V")
    writer.update_container(second)


def test_an_unsigned_pdf_is_checked_without_importing_pyhanko(built, folder):
    assert (unsigned_length(built), check_signatures(built, [])) == (len(built), SignatureReport())
    code = (
        "import sys, mcreport.record.signing as s; s.check_signatures(open(sys.argv[1], 'rb').read(), []);"
        "sys.exit('pyhanko' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, folder / "report.pdf"], check=True)


def test_an_ending_quoted_in_an_attachment_is_not_the_end(built):
    early = re.sub(rb"(?s)stream\n.{20}", b"stream\n\nstartxref\n16\n%%EOF\n", built, count=1)
    assert len(early) == len(built) and unsigned_length(early + b"more") == len(built)


def test_people_sign_in_turn_without_the_network(built, once, director, root, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("The network was used."))
    twice, made = add_signature(once, director.signer, "Approved for clinical use", None)
    assert twice.startswith(once) and twice[: unsigned_length(twice)] == built
    report = check_signatures(twice, [root.pem])
    assert report.problems == ()
    assert re.match(r"Signed by Analyst on 2.* UTC .*'performed': valid, and chains to", report.lines[0])
    assert report.lines[1] == (
        f"Signed by Laboratory director on {made.time} (by the signer's clock), meaning 'Approved for "
        "clinical use': valid, and chains to your trust root (Common Name: Laboratory root); "
        "revocation was not checked."
    )
    form = pypdf.PdfReader(io.BytesIO(twice)).get_fields()
    kinds = {name: field["/V"]["/SubFilter"] for name, field in form.items() if "/V" in field}
    assert kinds == dict.fromkeys(["Performed by", "Approved by"], "/ETSI.CAdES.detached")


def test_only_a_root_that_was_given_and_issued_the_key_gives_trust(built, once, analyst, folder):
    own = make_key(folder, "Analyst", uses=["digital_signature", "key_cert_sign"])
    for pdf, roots, finding in [
        (once, [], "no trust root was given"),
        (once, [make_root(folder).pem], "did not chain"),  # It has the true root's name, but not its key.
        (once, [analyst.pem], "did not chain"),
        (signed(built, own, "approved"), [own.pem], "self-signed"),
    ]:
        report = check_signatures(pdf, roots)
        assert report.problems == () and finding in report.lines[0] and "chains" not in report.lines[0]


def test_a_signature_outlives_its_certificate(built, folder, root, monkeypatch):
    class LastMonth(datetime.datetime):
        @classmethod
        def now(cls, tz=None):
            return super().now(tz) - datetime.timedelta(days=30)

    expired = make_key(folder, "Analyst", root, days=(-40, -20))
    with monkeypatch.context() as patch:
        patch.setattr(signature.datetime, "datetime", LastMonth)
        pdf = signed(built, expired, "performed")
    assert "valid, and chains" in check_signatures(pdf, [root.pem]).lines[0]


def test_a_trust_root_must_be_a_certificate(built, analyst, folder):
    for path in (analyst.p12, folder / "report.pdf"):
        with pytest.raises(InputError, match="is not a certificate"):
            check_signatures(built, [path])


@pytest.mark.parametrize("change", [repaint, annotate, imitate_signature, retitle, retag, attach])
def test_a_change_is_found_wherever_it_lies(built, once, director, change):
    for pdf in (
        updated(built, change),
        signed_elsewhere(updated(built, change), director),
        signed_elsewhere(built, director, change=change),
    ):
        assert "changed after it was built" in " ".join(appended_changes(pdf))
        assert check_signatures(pdf, []).problems == ()
    for pdf in (
        updated(once, change),
        signed_elsewhere(updated(once, change), director),
        signed_elsewhere(once, director, change=change),
    ):
        assert "changed after it was signed" in " ".join(check_signatures(pdf, []).problems)


@pytest.mark.parametrize("change", [redraw_signature, copy_signature])
def test_a_signature_cannot_be_redrawn_or_copied_to_another_row(once, director, change):
    for pdf in (updated(once, change), signed_elsewhere(once, director, change=change)):
        assert "an earlier signature was altered" in check_signatures(pdf).problems[0]


def assert_sound_and_can_be_signed_again(pdf, built, key, count):
    for version, signatures in ((pdf, count), (signed(pdf, key, "reviewed"), count + 1)):
        report = check_signatures(version)
        assert (report.problems, report.unchecked, report.signed) == ((), (), True)
        assert len(report.lines) == signatures and all(": valid, but" in line for line in report.lines)
        assert page_digests(version) == page_digests(built) and appended_changes(version) == []
    assert "changed after it was signed" in check_signatures(repainted(pdf)).problems[0]


def repainted(pdf):
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf), strict=False)
    repaint(writer)
    writer.write(output := io.BytesIO())
    return output.getvalue()


@needs("qpdf")
@pytest.mark.parametrize("streams", ["disable", "generate"])
def test_a_reader_may_rewrite_the_pdf_as_it_first_signs(built, folder, analyst, director, streams):
    saved = rewritten(built, folder, "--linearize", f"--object-streams={streams}")
    assert check_signatures(saved) == SignatureReport()
    assert_sound_and_can_be_signed_again(signed_elsewhere(saved, director), built, analyst, 1)


@needs("qpdf")
def test_saving_a_signed_pdf_afresh_breaks_its_signature(once, folder):
    report = check_signatures(rewritten(once, folder, "--object-streams=generate"))
    assert "INVALID" in report.problems[0] and not report.signed


@needs("pdfsig", "certutil", "pk12util")
@pytest.mark.parametrize(
    "options", [["-sign", "Approved by"], ["-add-signature"], ["-sign", "Approved by", "-etsi"]]
)
def test_poppler_may_sign_first_or_later(built, once, folder, root, analyst, options):
    key = make_key(folder, "Director", root, private=rsa.generate_private_key(65537, 2048))
    for count, pdf in enumerate((built, once), 1):
        assert_sound_and_can_be_signed_again(
            signed_by_poppler(pdf, key, folder, *options), built, analyst, count
        )


@pytest.mark.parametrize("allows", [fields.MDPPerm.FILL_FORMS, fields.MDPPerm.ANNOTATE])
def test_a_certified_pdf_may_be_signed_again(built, analyst, director, allows):
    assert_sound_and_can_be_signed_again(signed_elsewhere(built, director, allows=allows), built, analyst, 1)


def test_a_certification_that_allows_no_changes_is_the_last_signature(built, analyst, director):
    pdf = signed_elsewhere(built, director, allows=fields.MDPPerm.NO_CHANGES)
    assert check_signatures(pdf).signed and not check_signatures(pdf).problems
    with pytest.raises(InputError, match="no changes allowed"):
        signed(pdf, analyst, "reviewed")
    forced = signed_elsewhere(
        pdf, analyst, "Reviewed by", lambda writer: writer.root.pop("/Perms") and writer.update_root()
    )
    assert "forbids" in check_signatures(forced).problems[0]


@pytest.mark.parametrize("name", ["PdfFileReader", "validate_pdf_signature"])
def test_a_library_s_failure_is_no_evidence_of_damage(once, monkeypatch, name):
    def fail(*_, **__):
        raise ValueError("out of order")

    monkeypatch.setattr(validity, name, fail)
    doubt = "The signature 'Performed by' could not be checked (out of order)."
    assert check_signatures(once) == SignatureReport(unchecked=(doubt,))
    assert "INVALID" in check_signatures(once.replace(b"595.2756", b"295.2756")).problems[0]


def test_a_signature_of_an_unknown_kind_is_not_passed_over(once):
    report = check_signatures(once.replace(b"/ETSI.CAdES.detached", b"/ACME.CAdES.detached"))
    assert "could not be checked" in report.unchecked[0] and not report.signed


@pytest.mark.parametrize(
    ("old", "new"), [(b"/Contents <3082", b"/Contents <0000"), (b"/ByteRange", b"/ByteRonge")]
)
def test_a_corrupt_signature_is_a_problem(once, old, new):
    report = check_signatures(once.replace(old, new))
    assert "INVALID" in report.problems[0] and not report.signed


def test_signing_and_checking_work_inside_an_event_loop(built, analyst):
    async def cell():
        return check_signatures(signed(built, analyst, "performed"))

    report = asyncio.run(cell())
    assert (report.problems, report.unchecked, report.signed) == ((), (), True)


@pytest.mark.parametrize("name", ["report/report.pdf", "qualitative.pdf"])
def test_a_format_1_pdf_keeps_its_built_bytes_under_a_signature(name, analyst):
    kept = (Path(__file__).parent / "version-1" / name).read_bytes()
    pdf = signed(kept, analyst, "witnessed")
    assert unsigned_length(pdf) == unsigned_length(kept) and appended_changes(pdf) == []
    assert appended_changes(updated(pdf[: unsigned_length(pdf)], repaint))


def test_a_signature_on_a_page_since_changed_is_not_simply_valid(once, director):
    before, after = check_signatures(signed_elsewhere(updated(once, repaint), director), []).lines
    assert before.endswith(": valid for an earlier version; the PDF was changed afterwards.")
    assert "earlier version" not in after


def test_loose_bytes_and_damage_are_found(built, once, director):
    comment = b"% a remark\n"
    for pdf in (built + comment, once + comment, signed_elsewhere(once + comment, director), once[:-200]):
        assert check_signatures(pdf, []).problems


def test_a_changed_byte_makes_the_signature_invalid(once):
    assert b"595.2756" in once
    report = check_signatures(once.replace(b"595.2756", b"295.2756"), [])
    assert "INVALID" in report.lines[0] and report.problems == report.lines


def test_another_program_may_sign_a_row_but_not_cover_the_page(once, director):
    report = check_signatures(signed_elsewhere(once, director), [])
    assert report.problems == () and "meaning 'Approved by': valid" in report.lines[1]
    cover = fields.SigFieldSpec("Cover", box=(0, 700, 500, 800))
    report = check_signatures(signed_elsewhere(once, director, "Cover", new_field_spec=cover), [])
    assert "may hide part of a page" in report.problems[0]


def test_validation_data_and_a_document_time_stamp_may_follow(once, root, analyst, stamper):
    stream = io.BytesIO(once)
    DocumentSecurityStore.add_dss(stream, None, certs=[analyst.signer.signing_cert])
    stamped = signers.PdfTimeStamper(stamper).timestamp_pdf(IncrementalPdfFileWriter(stream), "sha256")
    report = check_signatures(stamped.getvalue(), [root.pem])
    assert report.problems == ()
    assert re.match("Time-stamped by Time-stamp server on .*: valid, and chains", report.lines[1])


@pytest.fixture
def server(stamper, monkeypatch):
    """A time-stamp server, which answers as a proxy too. `asked` has the target of each request."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    # With a setting in the environment, urllib does not look for the system's.
    monkeypatch.setenv("no_proxy", "nothing.invalid")

    class Server(BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.asked.append(self.path)
            request = tsp.TimeStampReq.load(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(500 if self.path == "/down" else 200)
            self.send_header("Content-Type", "application/timestamp-reply")
            self.end_headers()
            self.wfile.write(b"?" if self.path == "/odd" else stamper.request_tsa_response(request).dump())

    with HTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}", []
        yield server
        server.shutdown()


@pytest.mark.parametrize("source", ["environment", "system"])
def test_a_time_stamp_is_asked_for_through_the_proxy(built, analyst, server, monkeypatch, source):
    if source == "environment":
        monkeypatch.setenv("http_proxy", server.url)
    else:
        monkeypatch.setattr("urllib.request.getproxies", lambda: {"http": server.url})
    signed(built, analyst, "approved", f"{server.url}/stamp")
    # Only a proxy is sent the whole address.
    assert set(server.asked) == {f"{server.url}/stamp"}
    server.asked.clear()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    signed(built, analyst, "approved", f"{server.url}/stamp")
    assert set(server.asked) == {"/stamp"}


def test_a_time_stamp_server_is_asked_and_its_failure_is_explained(built, analyst, root, server):
    pdf = signed(built, analyst, "approved", server.url)
    for path in ("/down", "/odd"):
        with pytest.raises(McreportError, match="No time stamp came from"):
            signed(built, analyst, "approved", server.url + path)
    assert "(by a trusted time stamp)" in check_signatures(pdf, [root.pem]).lines[0]
    assert "(by an untrusted time stamp)" in check_signatures(pdf, []).lines[0]


@pytest.mark.parametrize("meaning", ["performed", "not approved", "witnessed", "承認"])
def test_a_meaning_with_no_free_row_takes_no_other_row(once, director, meaning):
    pdf, made = add_signature(once, director.signer, checked_meaning(meaning), None)
    report = check_signatures(pdf, [])
    assert made.row is None and report.problems == () and f"meaning '{meaning}'" in report.lines[1]


def test_a_signature_that_would_fail_its_check_is_not_handed_back(once, director):
    with pytest.raises(McreportError, match="nothing was signed"):
        signed(updated(once, repaint), director, "approved")


@pytest.mark.parametrize("name", ["检验师", "فني مختبر"])
def test_a_name_in_any_script_signs(built, folder, root, name):
    report = check_signatures(signed(built, make_key(folder, name, root), "approved"), [root.pem])
    assert report.lines[0].startswith(f"Signed by {name} on") and "valid, and chains" in report.lines[0]


def test_pyhanko_s_own_rules_accept_the_first_signature_after_the_second(once, director, root):
    reader = PdfFileReader(io.BytesIO(signed(once, director, "approved")))
    context = ValidationContext(trust_roots=[load_cert_from_pemder(root.pem)])
    uses = KeyUsageConstraints(key_usage=set())
    assert validate_pdf_signature(reader.embedded_signatures[0], context, key_usage_settings=uses).bottom_line


def test_one_key_does_not_sign_twice_with_one_meaning(once, analyst):
    with pytest.raises(InputError, match="Analyst has already signed"):
        signed(once, analyst, "Performed")
    assert add_signature(once, analyst.signer, "reviewed", None)[1].row == "Reviewed by"


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        ("aproved", "Did you mean 'approved'"),
        ("review", "Did you mean 'reviewed'"),
        (" ", "Give"),
        ("x" * 61, "60"),
    ],
)
def test_a_slip_is_not_taken_for_a_meaning(meaning, message):
    with pytest.raises(InputError, match=message):
        checked_meaning(meaning)


@pytest.mark.parametrize("meaning", ["unapproved", "disapproved", "approved.", "Approved"])
def test_a_deliberate_meaning_is_kept(meaning):
    assert checked_meaning(meaning) == meaning


def test_an_unsuitable_key_is_refused_with_the_cause(folder, analyst):
    for path, passphrase, message in [
        (analyst.p12, "wrong", "passphrase does not open"),
        (analyst.pem, PASSPHRASE, "is not a PKCS#12 key"),
        (make_key(folder, "A", days=(-9, -1)).p12, PASSPHRASE, "expired on"),
        (make_key(folder, "A", days=(1, 9)).p12, PASSPHRASE, "not valid until"),
        (make_key(folder, "Dr فني").p12, PASSPHRASE, "right-to-left"),
        (make_key(folder, "A", uses=["key_agreement"]).p12, PASSPHRASE, "not meant for signing"),
        (make_key(folder, "A", private=rsa.generate_private_key(65537, 1024)).p12, PASSPHRASE, "too weak"),
    ]:
        with pytest.raises(InputError, match=message):
            keys.load_signer(path, passphrase)
