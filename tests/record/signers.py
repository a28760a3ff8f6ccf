"""Keys made for the tests, and a small report to sign."""

import datetime
import io
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter

from mcreport.record.signing.keys import load_signer
from mcreport.record.signing.signature import add_signature
from mcreport.report.document import Document
from mcreport.report.engines import choose_engine, render_document

PASSPHRASE = "påss phrase"
USES = ["digital_signature", "content_commitment", "key_encipherment", "data_encipherment"]
USES += ["key_agreement", "key_cert_sign", "crl_sign", "encipher_only", "decipher_only"]
SIGN_OFF = """# A title

The verdict is accepted.

::: {.mc-signatures widths="3 6 7 3.5"}
| Role | Name | Signature | Date |
|:--|:--|:--|:--|
| Performed by | | | |
| Reviewed by | | | |
| Approved by | | | |
:::
"""


@dataclass
class Key:
    private: object
    certificate: x509.Certificate
    p12: Path
    pem: Path

    @property
    def signer(self):
        return load_signer(self.p12, PASSPHRASE)


def make_key(
    folder, name, issuer=None, days=(-1, 30), uses=("digital_signature",), private=None, stamps=False
):
    private = private or ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    start, end = (datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=n) for n in days)
    issued_by = issuer.certificate.subject if issuer else subject
    builder = (
        x509.CertificateBuilder(
            issued_by, subject, private.public_key(), x509.random_serial_number(), start, end
        )
        .add_extension(x509.BasicConstraints("key_cert_sign" in uses, None), critical=True)
        .add_extension(x509.KeyUsage(**{use: use in uses for use in USES}), critical=True)
    )
    if stamps:
        builder = builder.add_extension(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.TIME_STAMPING]), True)
    certificate = builder.sign(issuer.private if issuer else private, hashes.SHA256())
    stem = folder / f"{certificate.serial_number:x}"
    key = Key(private, certificate, stem.with_suffix(".p12"), stem.with_suffix(".pem"))
    locked = serialization.BestAvailableEncryption(PASSPHRASE.encode())
    key.p12.write_bytes(pkcs12.serialize_key_and_certificates(None, private, certificate, None, locked))
    key.pem.write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
    return key


def make_root(folder, name="Laboratory root"):
    return make_key(folder, name, days=(-100, 100), uses=("key_cert_sign",))


def signed(pdf, key, meaning, timestamp_url=None):
    return add_signature(pdf, key.signer, meaning, timestamp_url)[0]


def small_report(folder, body=SIGN_OFF, engine="builtin", formats=("pdf",), title="A title", **options):
    folder.mkdir(exist_ok=True)
    document = Document(body, {"report-title": title, "page-footer": "2027-01-02", "papersize": "a4"})
    chosen, date = choose_engine(engine, formats), datetime.date(2027, 1, 2)
    render_document(document, folder, formats=formats, engine=chosen, date=date, **options)
    return (folder / "report.pdf").read_bytes()


def updated(pdf, change):
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    change(writer)
    writer.write(output := io.BytesIO())
    return output.getvalue()


def repaint(writer):
    paint = writer.add_object(generic.StreamObject(stream_data=b"1 g 0 700 500 100 re f"))
    writer.add_stream_to_page(0, paint)


def rewritten(pdf, folder, *options):
    """As qpdf saves it."""
    (folder / "given.pdf").write_bytes(pdf)
    return subprocess.run(
        ["qpdf", *options, folder / "given.pdf", "-"], capture_output=True, check=True
    ).stdout


def signed_by_poppler(pdf, key, folder, *options):
    """`options` are `-add-signature`, or `-sign` and a field."""
    home = Path(tempfile.mkdtemp(dir=folder))
    given, made, p12, store = home / "given.pdf", home / "made.pdf", home / "key.p12", f"sql:{home}"
    given.write_bytes(pdf)
    locked = serialization.BestAvailableEncryption(b"secret")
    p12.write_bytes(
        pkcs12.serialize_key_and_certificates(b"signer", key.private, key.certificate, None, locked)
    )
    for command in (
        ["certutil", "-N", "-d", store, "--empty-password"],
        ["pk12util", "-i", p12, "-d", store, "-W", "secret"],
        ["pdfsig", "-nssdir", store, "-nick", "signer", *options, given, made],
    ):
        subprocess.run(command, capture_output=True, check=True)
    return made.read_bytes()


def needs(*programs):
    missing = [program for program in programs if shutil.which(program) is None]
    return pytest.mark.skipif(bool(missing), reason=f"{' and '.join(missing)} must be installed")
