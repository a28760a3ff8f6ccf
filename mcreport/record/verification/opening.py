"""Reading a record from its folder, or from the attachments of its PDF."""

import datetime
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, StringConstraints, ValidationError

from mcreport.analysis.results import FORMAT_VERSION
from mcreport.errors import InputError
from mcreport.ingest.limits import enforce_size
from mcreport.record.manifest import CONTENT, MANIFEST, digest, files_in, sha256
from mcreport.record.signing import unsigned_length
from mcreport.record.tables import SUMMARY
from mcreport.record.verification.pdf_text import attachments

PDF, HTML, DOCX = DOCUMENTS = ("report.pdf", "report.html", "report.docx")
# What operating systems and Word leave in any folder that is looked at.
_LITTER = re.compile(r"\.DS_Store|\._.*|(?:eh)?thumbs\.db|desktop\.ini|\.directory|Icon\r|~\$.*", re.I)


class Damaged(Exception):
    """Part of a record is missing or malformed, so the checks that rest on it cannot be made."""


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Anything can be in a record, so any failure to make sense of it is the record's."""
    try:
        yield
    except (Damaged, OSError):
        raise
    except ValidationError as error:
        first = error.errors()[0]
        raise Damaged(
            f"{name} is malformed at {'.'.join(map(str, first['loc']))}: {first['msg']}."
        ) from error
    except Exception as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise Damaged(f"{name} cannot be used: {cause[:300]}.") from error


class _Engine(BaseModel):
    name: Literal["quarto", "builtin"]
    version: str


class Manifest(BaseModel):
    report_id: str
    date: datetime.date
    engine: _Engine
    versions: dict[str, str]
    program: str
    templates: dict[str, str]
    own_files: dict[str, str]
    # These names are written into a template.
    own_blocks: dict[Annotated[str, StringConstraints(pattern=r"^[a-z_]{1,40}$")], bool]
    outputs: dict[str, str] = {}


@dataclass(frozen=True)
class Record:
    """`stated` is the manifest as written. `files` has the PDF as built, and `signed_pdf` all of it."""

    manifest: Manifest
    stated: Mapping[str, Any]
    files: Mapping[str, bytes]
    signed_pdf: bytes | None
    folder: Path | None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return found


def parse_json(content: bytes) -> Any:
    return json.loads(content, object_pairs_hook=_unique)


def read_file(path: Path) -> bytes:
    enforce_size(path.stat().st_size, str(path))
    return path.read_bytes()


def plain_file(folder: Path, name: str) -> bool:
    """A link could lead out of the folder, and a device or a pipe could be read for ever."""
    path = folder / name
    return path.is_file() and path.resolve() == folder.resolve() / name


def open_record(path: Path) -> Record:
    if path.is_dir():
        if not plain_file(path, MANIFEST):
            raise InputError(
                f"{path} has no {MANIFEST}. Give the folder that build wrote, or its report.pdf."
            )
        names = (MANIFEST, *CONTENT, SUMMARY, *DOCUMENTS)
        files = {name: read_file(path / name) for name in names if plain_file(path, name)}
    elif not path.is_file():
        raise InputError(f"{path} does not exist. Give a report's folder, or its PDF.")
    else:
        files = {PDF: read_file(path)}
        if not files[PDF].startswith(b"%PDF-"):
            raise InputError(f"{path} is not a PDF. Give a report's folder, or its PDF.")
    if (signed := files.get(PDF)) is not None:
        with reading(PDF):
            files[PDF] = signed[: unsigned_length(signed)]
    if not path.is_dir():
        with reading(PDF):
            attached = attachments(files[PDF])
        if MANIFEST not in attached:
            raise InputError(
                f"{path} carries no mcreport record. Give the PDF as build wrote it, not a print of it."
            )
        files |= {name: attached[name] for name in (MANIFEST, *CONTENT) if name in attached}
    with reading(MANIFEST):
        stated = parse_json(files[MANIFEST])
        later = stated["format_version"] > FORMAT_VERSION
    if later:
        raise InputError(f"{path} is in a later format than this mcreport knows. Install a later release.")
    with reading(MANIFEST):
        return Record(Manifest.model_validate(stated), stated, files, signed, path if path.is_dir() else None)


def changed_files(record: Record) -> Iterator[str]:
    """What does not match the manifest's hashes. Only names found in the folder are ever opened."""
    if record.folder is None:
        return
    outputs, present = record.manifest.outputs, set(files_in(record.folder))
    for name in dict.fromkeys((*outputs, *CONTENT, SUMMARY)):
        if name not in present or not plain_file(record.folder, name):
            yield f"{name} is missing, or is not an ordinary file."
            continue
        enforce_size((record.folder / name).stat().st_size, name)
        found = digest(record.files[name]) if name in record.files else sha256(record.folder / name)
        if found != outputs.get(name):
            yield f"{name} does not match its hash in {MANIFEST}."
    yield from (f"{name} is not in {MANIFEST}." for name in DOCUMENTS if name in present - outputs.keys())
    if outputs.keys().isdisjoint(DOCUMENTS):
        yield f"{MANIFEST} lists no report."


def unrecorded_files(record: Record) -> list[str]:
    """What else the folder holds, outermost first. An entry in the manifest cannot vouch for a stray file."""
    known = {MANIFEST, *CONTENT, SUMMARY, *DOCUMENTS}
    known |= {name for name in record.manifest.outputs if name.startswith("source/")}
    known -= {f"source/{name}" for name in DOCUMENTS}
    names = files_in(record.folder) if record.folder else []
    others = [name for name in names if name not in known and not _LITTER.fullmatch(name.rpartition("/")[2])]
    return sorted(others, key=lambda name: name.count("/"))
