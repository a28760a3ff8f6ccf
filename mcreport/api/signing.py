"""Verifying a report, then signing its PDF in place."""

import os
import shutil
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import mcreport
from mcreport.errors import InputError
from mcreport.record.signing.adding import Signature, add_signature, checked_meaning
from mcreport.record.signing.keys import load_signer


def sign(
    report: str | os.PathLike[str],
    key: str | os.PathLike[str],
    meaning: str,
    *,
    passphrase: str = "",
    timestamp_url: str | None = None,
) -> Signature:
    """Add a PAdES signature from the PKCS#12 file `key` to `report`, which is a PDF or its folder.

    A record that fails `verify` is refused. The network is used only to reach `timestamp_url`.
    """
    meaning = checked_meaning(meaning)
    if timestamp_url is not None and urlsplit(timestamp_url).scheme not in ("http", "https"):
        raise InputError(f"'{timestamp_url}' is not a time-stamp server's address, which starts with http.")
    pdf = (Path(report) / "report.pdf" if Path(report).is_dir() else Path(report)).resolve()
    before = pdf.read_bytes() if pdf.is_file() else b""
    if not before.startswith(b"%PDF-"):
        raise InputError(f"There is no PDF at {pdf}. Give the report.pdf that mcreport build wrote.")
    signer = load_signer(Path(key), passphrase)
    record = pdf.parent if pdf.name == "report.pdf" and (pdf.parent / "manifest.json").is_file() else pdf
    found = mcreport.verify(record)
    if found.status == "different":
        raise InputError(
            "\n  - ".join([f"{record} fails verification, so it was not signed:", *found.differences])
        )
    after, signature = add_signature(before, signer, meaning, timestamp_url)
    _replace(pdf, before, after)
    return signature


def _replace(pdf: Path, before: bytes, after: bytes) -> None:
    """All at once, and never over what someone else has signed or built meanwhile."""
    handle, name = tempfile.mkstemp(prefix=".mcreport-", dir=pdf.parent)
    scratch = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(after)
            file.flush()
            os.fsync(handle)
        shutil.copymode(pdf, scratch)
        if pdf.read_bytes() != before:
            raise InputError(f"{pdf} changed while it was being signed, so it was left as it is. Sign again.")
        scratch.replace(pdf)
    finally:
        scratch.unlink(missing_ok=True)
