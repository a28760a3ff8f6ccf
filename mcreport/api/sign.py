"""Checking that a report is intact, then signing its PDF in place."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from mcreport.api.staged_file import staged_file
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
    """Add a PAdES signature to a report's PDF, in place, and return the `Signature`.

    `report` is the PDF or its folder, and `key` a PKCS#12 file. `meaning` is performed, reviewed, approved,
    or a few words of your own. A record that was altered is refused with `InputError`. The network is used
    only to reach `timestamp_url`.

    >>> import mcreport
    >>> report = mcreport.build("data/clean", "report", engine="builtin")
    >>> signature = mcreport.sign(report.folder, "director.p12", "approved", passphrase=passphrase)
    >>> signature.row
    'Approved by'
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
    """Replace the PDF in one step, unless someone else has signed or built it meanwhile."""
    with staged_file(pdf, after) as staged:
        if pdf.read_bytes() != before:
            raise InputError(f"{pdf} changed while it was being signed, so it was left as it is. Sign again.")
        try:
            staged.replace(pdf)
        except PermissionError:
            raise InputError(
                f"{pdf} is open in another program or is read-only, so it was not signed. "
                "Close it in your PDF reader, then sign again."
            ) from None
