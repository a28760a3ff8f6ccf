"""Comparing a record's documents with a fresh rendering, which needs the release that made them."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mcreport.display import listed
from mcreport.errors import McreportError
from mcreport.kinds.results import Results
from mcreport.record.files import DOCUMENTS, DOCX, PDF, files_in
from mcreport.record.verification.reader import Record, read_file, reading
from mcreport.report.engines import Engine, choose_engine, draw, render_document
from mcreport.report.pdf.pages import drawn_differently
from mcreport.study.customisation import Customisation

_COORDINATE = re.compile(rb"(-?\d+\.?\d*(?:e-?\d+)?)")
# In points: far below what shows, and far above what another processor's rounding moves.
_UNSEEN = 0.02
# A small archive can unpack to any size.
_MOST_DOCX_BYTES = 50_000_000


class NotRendered(Exception):
    """The documents cannot be rendered again here. The message says why."""


def same_engine(record: Record) -> Engine | None:
    """The installed engine, if it has the record's name and version."""
    try:
        engine = choose_engine(record.manifest["engine"].get("name"), ())
    except McreportError:
        return None
    return engine if engine.version == record.manifest["engine"].get("version") else None


def _own_files(record: Record) -> Customisation:
    names = record.manifest["own_files"]
    if any(not name.startswith("logo.") for name in names):
        raise NotRendered("verify runs no template that comes with a record")
    for name in ("logo.png", "logo.jpg") if names else ():
        if record.folder and (logo := read_file(record.folder, f"source/figures/{name}")):
            return Customisation(logo, name)
    if names:
        raise NotRendered("the logo is in the report's folder")
    return Customisation()


def _drawn_alike(one: bytes, other: bytes) -> bool:
    ones, others = _COORDINATE.split(one), _COORDINATE.split(other)
    return ones[::2] == others[::2] and all(
        abs(float(a) - float(b)) <= _UNSEEN for a, b in zip(ones[1::2], others[1::2], strict=True)
    )


def _words(docx: bytes) -> bytes:
    """A DOCX file's text, without its pictures, which differ from one processor to the next."""
    with zipfile.ZipFile(io.BytesIO(docx)) as archive, archive.open("word/document.xml") as text:
        return text.read(_MOST_DOCX_BYTES)


def unlike_documents(
    record: Record, results: Results, engine: Engine, scratch: Path, unchecked: list[str]
) -> Iterator[str]:
    """Render the results in `scratch`, and yield a sentence for each file that differs from the record's.

    What could not be compared is added to `unchecked`.
    """
    manifest, folder = record.manifest, record.folder
    with reading("The manifest"):
        date = datetime.date.fromisoformat(manifest["date"])
    formats = [name.removeprefix("report.") for name in DOCUMENTS if name in record.files]
    results = replace(results, customisation=_own_files(record))
    document = draw(
        results, scratch, png=DOCX in record.files, engine=engine, date=date, versions=manifest["versions"]
    )
    for figure in scratch.glob("source/figures/*.svg") if folder else ():
        own = folder and read_file(folder, f"source/figures/{figure.name}")
        if own and own != figure.read_bytes() and _drawn_alike(own, figure.read_bytes()):
            figure.write_bytes(own)
    pages = render_document(
        document, scratch, formats=formats, engine=engine, date=date, report_id=manifest["report_id"]
    )
    if PDF in record.files and pages != manifest["pages"]:
        with reading(PDF):
            changed = drawn_differently(record.files[PDF], (scratch / PDF).read_bytes())
        if changed is None:
            unchecked.append(
                "The PDF was not compared with a fresh one, as it uses a font of the computer's."
            )
        elif changed:
            yield f"{PDF} is not what its results give, on page {listed(list(map(str, changed)))}."
    for name in files_in(scratch) if folder else ():
        fresh, own = (scratch / name).read_bytes(), folder and read_file(folder, name)
        with reading(name):
            if name == DOCX and own:
                fresh, own = _words(fresh), _words(own)
        if own != fresh and name != PDF and not name.endswith(".png"):
            yield f"{name} is not what the results give."
