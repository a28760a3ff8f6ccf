"""A signer's PKCS#12 key, and how a signer and a time are written."""

import datetime
from dataclasses import dataclass, field
from pathlib import Path

from asn1crypto import keys, pkcs12, x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization.pkcs12 import load_key_and_certificates
from pyhanko.sign.signers import SimpleSigner
from pyhanko_certvalidator.registry import SimpleCertificateStore

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.report.escaping import one_line

SIGNING_USES = {"digital_signature", "non_repudiation"}
# The smallest sizes in common use for signatures.
_FEWEST_RSA_BITS, _FEWEST_CURVE_BITS = 2048, 256
_ASK = "Ask whoever issued it for"


@dataclass(frozen=True)
class KeyFile:
    """A key that is held in memory, and never written."""

    name: str
    content: bytes = field(repr=False)

    def read_bytes(self) -> bytes:
        return self.content

    def __str__(self) -> str:
        return self.name


def holder(certificate: x509.Certificate) -> str:
    """The name of a certificate's holder."""
    name = certificate.subject.native.get("common_name") or certificate.subject.human_friendly
    return one_line(name if isinstance(name, str) else ", ".join(name))


def moment(time: datetime.datetime) -> str:
    """A time as signatures show it, in UTC."""
    return f"{time.astimezone(datetime.UTC):%Y-%m-%d %H:%M:%S} UTC"


def is_protected(path: Path) -> bool:
    """Whether the key file needs a passphrase."""
    data = _read(path)
    try:
        load_key_and_certificates(data, None)
    except ValueError:
        return True
    return False


def _read(path: Path | KeyFile) -> bytes:
    data = path.read_bytes()
    try:
        pkcs12.Pfx.load(data)["auth_safe"]["content_type"]
    except (ValueError, TypeError):
        raise InputError(
            f"{path} is not a PKCS#12 key. Give" + hint(" --key") + " a .p12 or .pfx file."
        ) from None
    return data


def load_signer(path: Path | KeyFile, passphrase: str) -> SimpleSigner:
    """Open a PKCS#12 key. Refuses a weak key, and a certificate that cannot sign today."""
    data = _read(path)
    try:
        key, own, chain = load_key_and_certificates(data, passphrase.encode() or None)
    except ValueError:
        raise InputError(f"The passphrase does not open {path}. Check it and try again.") from None
    if key is None or own is None:
        raise InputError(f"{path} must hold a private key and its certificate. Export it again with both.")
    # Desktop readers can check no other kinds.
    strong = isinstance(key, rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey) and key.key_size >= (
        _FEWEST_RSA_BITS if isinstance(key, rsa.RSAPrivateKey) else _FEWEST_CURVE_BITS
    )
    if not strong:
        raise InputError(
            f"The key in {path} is too weak, or of a kind that PDF readers cannot check. "
            f"{_ASK} an RSA key of at least {_FEWEST_RSA_BITS} bits, "
            f"or an ECDSA key of at least {_FEWEST_CURVE_BITS}."
        )
    der = serialization.Encoding.DER
    certificate, *issuers = (x509.Certificate.load(one.public_bytes(der)) for one in (own, *chain))
    _check_certificate(certificate, path)
    private = key.private_bytes(der, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    store = SimpleCertificateStore.from_certs(issuers)  # type: ignore[no-untyped-call]
    return SimpleSigner(certificate, keys.PrivateKeyInfo.load(private), store)


def _check_certificate(certificate: x509.Certificate, path: Path | KeyFile) -> None:
    now, subject = datetime.datetime.now(datetime.UTC), f"The certificate in {path}"
    if now > certificate.not_valid_after:
        raise InputError(f"{subject} expired on {moment(certificate.not_valid_after)}. {_ASK} a new one.")
    if now < certificate.not_valid_before:
        raise InputError(
            f"{subject} is not valid until {moment(certificate.not_valid_before)}. Check today's date."
        )
    try:
        _ = certificate.subject.hashable, certificate.issuer.hashable
    except ValueError:
        raise InputError(
            f"{subject} has a name that cannot be compared (RFC 3454), as when right-to-left letters are "
            f"mixed with others. {_ASK} one with each name in one script."
        ) from None
    uses = certificate.key_usage_value
    if uses is not None and not SIGNING_USES & uses.native:
        raise InputError(f"{subject} is not meant for signing. {_ASK} one that allows digital signatures.")
