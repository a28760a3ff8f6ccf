"""Checking that a report is intact, then signing its PDF in place."""

import os
import secrets
import shutil
import stat
from pathlib import Path
from urllib.parse import urlsplit

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.record.signing.keys import KeyFile, load_signer
from mcreport.record.signing.signature import Signature, add_signature, checked_meaning
from mcreport.record.verification.integrity import check_integrity


def sign(
    report: str | os.PathLike[str],
    key: str | os.PathLike[str] | KeyFile,
    meaning: str,
    *,
    passphrase: str = "",
    timestamp_url: str | None = None,
) -> Signature:
    """Add a PAdES signature from the PKCS#12 file `key` to `report`, which is a PDF or its folder.

    A record that was altered is refused. The network is used only to reach `timestamp_url`.
    """
    meaning = checked_meaning(meaning)
    if timestamp_url is not None and urlsplit(timestamp_url).scheme not in ("http", "https"):
        raise InputError(f"'{timestamp_url}' is not a time-stamp server's address, which starts with http.")
    pdf = (Path(report) / "report.pdf" if Path(report).is_dir() else Path(report)).resolve()
    before = pdf.read_bytes() if pdf.is_file() else b""
    if not before.startswith(b"%PDF-"):
        raise InputError(
            f"There is no PDF at {pdf}. Give the report.pdf that "
            + hint("mcreport build wrote", "was built")
            + "."
        )
    signer = load_signer(key if isinstance(key, KeyFile) else Path(key), passphrase)
    record = pdf.parent if pdf.name == "report.pdf" and (pdf.parent / "manifest.json").is_file() else pdf
    if differences := check_integrity(record).differences:
        raise InputError("\n  - ".join([f"{record} fails verification, so it was not signed:", *differences]))
    after, signature = add_signature(before, signer, meaning, timestamp_url)
    _replace(pdf, before, after)
    return signature


def _replace(pdf: Path, before: bytes, after: bytes) -> None:
    """All at once, and never over what someone else has signed or built meanwhile."""
    # An ordinary file, unlike one from `tempfile`, takes the permissions that its folder gives.
    scratch = pdf.with_name(f".mcreport-{secrets.token_hex(8)}")
    try:
        with scratch.open("xb") as file:
            file.write(after)
            file.flush()
            os.fsync(file.fileno())
        shutil.copymode(pdf, scratch)
        if pdf.read_bytes() != before:
            raise InputError(f"{pdf} changed while it was being signed, so it was left as it is. Sign again.")
        try:
            scratch.replace(pdf)
        except PermissionError:
            raise InputError(
                f"{pdf} is open in another program or is read-only, so it was not signed. "
                "Close it in your PDF reader, then sign again."
            ) from None
    finally:
        if scratch.exists():
            # Windows does not delete a read-only file.
            scratch.chmod(stat.S_IWRITE)
            scratch.unlink()
