"""`source/` renders the report again, so it must not say anything else."""

import re
from collections.abc import Iterator

from mcreport.record.manifest import digest, files_in
from mcreport.record.verification.documents import Redrawn, drawn_alike
from mcreport.record.verification.opening import Record, plain_file, read_file
from mcreport.record.verification.wording import FIGURE_NUMBER, passages
from mcreport.report.project import QUARTO_FORMATS

QMD = "source/report.qmd"
_FORMATS = re.compile(r"\nformat:\n(?:  .*\n)*")
_OWN_BLOCK = re.compile(r"^:{7} \{\.mc-own\}\nown\n:{7}$", re.M)


def _recorded(record: Record, name: str) -> bytes | None:
    if record.folder and name in record.manifest.outputs and plain_file(record.folder, name):
        return read_file(record.folder / name)
    return None


def removed_documents(record: Record) -> Iterator[str]:
    formats = _FORMATS.search((_recorded(record, QMD) or b"").decode())
    for suffix, name in QUARTO_FORMATS.items() if formats else ():
        document = f"report.{suffix}"
        if (
            formats
            and f"  {name}:" in formats[0]
            and document not in {*record.manifest.outputs, *record.files}
        ):
            yield f"{document} was built, but has been removed from the folder and from the manifest."


def source_text(record: Record) -> str:
    """What the source would print, less the laboratory's own blocks."""
    body = (_recorded(record, QMD) or b"").decode().partition("\n---\n")[2]
    return " ".join(passage.text for passage in passages(body, None))


def _same_markdown(ours: str, theirs: str) -> bool:
    ours, theirs = (_FORMATS.sub("\n", text, count=1) for text in (ours, theirs))
    if len(parts := _OWN_BLOCK.split(ours)) == 1:
        return ours == theirs
    # A laboratory's blocks change the blank lines around them, and the numbers of later figures.
    rest, first, *between, last = (FIGURE_NUMBER.sub("", "".join(text.split())) for text in (theirs, *parts))
    at = len(first)
    for part in between:
        if (at := rest.find(part, at)) < 0:
            return False
        at += len(part)
    return rest.startswith(first) and rest[at:].endswith(last)


def changed_source(record: Record, redrawn: Redrawn, *, with_figures: bool) -> Iterator[str]:
    """It needs the record's own templates."""
    if record.folder is None:
        return
    outputs, own = record.manifest.outputs, record.manifest.own_files
    expected = {f"source/{name}": redrawn.source / name for name in files_in(redrawn.source)}
    for name in sorted({*expected, *(name for name in outputs if name.startswith("source/"))}):
        theirs, bare = _recorded(record, name), name.rpartition("/")[2]
        if name not in outputs:
            yield f"{name} has been removed from the manifest."
        elif theirs is None or (name.endswith(".png") and f"{name[:-4]}.svg" in expected):
            continue  # The first is reported with the hashes, and the second is a figure's copy for Word.
        elif bare in own:
            if digest(theirs) != own[bare]:
                yield f"{name} is not the laboratory's file that was recorded."
        elif name not in expected:
            yield f"{name} is no part of the report's source."
        elif not _same(name, expected[name].read_bytes(), theirs, with_figures):
            yield f"{name} is not what the results and the templates give."


def _same(name: str, ours: bytes, theirs: bytes, with_figures: bool) -> bool:
    if name == QMD:
        return _same_markdown(ours.decode(), theirs.decode())
    ours, theirs = (content.replace(b"\r\n", b"\n") for content in (ours, theirs))
    return (not with_figures or drawn_alike(ours, theirs)) if name.endswith(".svg") else ours == theirs
