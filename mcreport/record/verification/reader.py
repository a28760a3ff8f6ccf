"""Reading a record from its folder, or from the attachments of its PDF."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.ingest.limits import enforce_size
from mcreport.memory import is_out_of_memory
from mcreport.record.files import CONTENT, DOCUMENTS, MANIFEST, PDF, SUMMARY
from mcreport.record.migrations import migrated
from mcreport.report.pdf.pages import attachments
from mcreport.version import FORMAT_VERSION

_MANIFEST_KEYS = {"report_id": str, "date": str, "engine": dict, "versions": dict, "own_files": dict}


class Damaged(Exception):
    """Part of a record is missing or malformed, so the checks that rest on it cannot be made."""


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn any failure to parse the record's file `name` into `Damaged`."""
    try:
        yield
    except (Damaged, OSError, MemoryError):
        raise
    except Exception as error:
        if is_out_of_memory(error):
            raise MemoryError from error
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise Damaged(f"{name} cannot be used: {cause[:300]}.") from error


@dataclass(frozen=True)
class Record:
    """A record's files, in memory.

    `manifest` is as written. `carried` are the PDF's attachments; for a lone PDF, `files` has them too.
    """

    manifest: Mapping[str, Any]
    files: Mapping[str, bytes]
    carried: Mapping[str, bytes]
    folder: Path | None

    def document(self, name: str) -> dict[str, Any]:
        """One of its JSON files, in the present format."""
        with reading(name):
            return migrated(name, parse_json(self.files[name]))


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return found


def parse_json(content: bytes) -> Any:
    """Parse JSON, refusing a key that is given twice."""
    return json.loads(content, object_pairs_hook=_unique)


def read_file(folder: Path, name: str) -> bytes | None:
    """The bytes of an ordinary file in the folder, or None.

    A link could lead out of the folder, and a pipe could be read for ever, so neither is read.
    """
    path = folder / name
    if not path.is_file() or path.resolve() != folder.resolve() / name:
        return None
    enforce_size(path.stat().st_size, str(path))
    return path.read_bytes()


def open_record(path: Path) -> Record:
    """Read a record from its folder or its PDF. Raises `InputError` if it is none, or `Damaged`."""
    remedy = "Give the folder that build wrote, or its report.pdf."
    if path.is_dir():
        found = {name: read_file(path, name) for name in (MANIFEST, *CONTENT, SUMMARY, *DOCUMENTS)}
        files = {name: content for name, content in found.items() if content is not None}
        if MANIFEST not in files:
            raise InputError(f"{path} has no {MANIFEST}. {remedy}")
    else:
        files = {PDF: read_file(path.resolve().parent, path.resolve().name) or b""}
        if not files[PDF].startswith(b"%PDF-"):
            raise InputError(f"{path} {'is not a PDF' if path.exists() else 'does not exist'}. {remedy}")
    with reading(PDF):
        carried = attachments(files[PDF]) if PDF in files else {}
    if not path.is_dir():
        if MANIFEST not in carried:
            raise InputError(
                f"{path} carries no mcreport record. Give the PDF as "
                + hint("build wrote it", "it was built")
                + ", not a print."
            )
        files |= {name: carried[name] for name in (MANIFEST, *CONTENT) if name in carried}
    with reading(MANIFEST):
        manifest = parse_json(files[MANIFEST])
        later = manifest["format_version"] > FORMAT_VERSION
        if not later and (
            wrong := [key for key, kind in _MANIFEST_KEYS.items() if type(manifest[key]) is not kind]
        ):
            raise ValueError(f"its {wrong[0]} is malformed")
    if later:
        raise InputError(f"{path} is in a later format than this mcreport knows. Install a later release.")
    return Record(manifest, files, carried, path if path.is_dir() else None)
