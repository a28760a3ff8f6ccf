"""The names of a record's files, their hashes, and the report ID. These are the same in every format."""

import csv
import hashlib
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

MANIFEST, SUMMARY = "manifest.json", "summary.csv"
DATA, SETTINGS, RESULTS = CONTENT = ("data.csv", "settings.json", "results.json")
PDF, HTML, DOCX = DOCUMENTS = ("report.pdf", "report.html", "report.docx")
# These follow from the documents, which bear the ID.
_AFTER_THE_ID = ("report_id", "outputs", "pages")


def as_json(document: Mapping[str, Any]) -> str:
    """JSON as a record holds it: indented, not escaped to ASCII, and without NaN."""
    return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def read_csv(content: bytes) -> list[dict[str, str]]:
    """The rows of a record's CSV file, by heading."""
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    if len(set(header)) < len(header) or any(len(row) != len(header) for row in rows):
        raise ValueError("its rows do not fit its headings")
    return [dict(zip(header, row, strict=True)) for row in rows]


def digest(content: bytes) -> str:
    """The SHA-256 of these bytes, in hexadecimal."""
    return hashlib.sha256(content).hexdigest()


def sha256(path: Path) -> str:
    """The SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(folder: Path) -> list[str]:
    """The relative names of all the files beneath a folder, sorted."""
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())


def report_id(manifest: Mapping[str, Any], files: Mapping[str, bytes]) -> str:
    """The first 64 bits of the SHA-256 of the manifest and of `CONTENT`."""
    stated = {key: value for key, value in manifest.items() if key not in _AFTER_THE_ID}
    text = json.dumps([stated, [digest(files[name]) for name in CONTENT]], sort_keys=True)
    digits = digest(text.encode()).upper()
    return "-".join(digits[at : at + 4] for at in range(0, 16, 4))


def output_hashes(folder: Path) -> dict[str, str]:
    """The hash of every file in the folder but the manifest."""
    return {name: sha256(folder / name) for name in files_in(folder) if name != MANIFEST}


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    """Write the manifest, with the hash of every other file.

    A PDF is not yet signed, so its hash is that of the part that an appended signature leaves as it is.
    """
    (folder / MANIFEST).write_bytes(as_json({**manifest, "outputs": output_hashes(folder)}).encode())
