"""Adding an experiment to a study file that exists, without changing anything that it says."""

import os
import re
import tomllib
from pathlib import Path

from mcreport.api.init.experiment_text import ExperimentText
from mcreport.api.staged_file import staged_file
from mcreport.study.settings import Study
from mcreport.study.writer import merged


def extend(path: Path, study: Study, addition: ExperimentText) -> str:
    """Add the experiment to the file. Return why it was left as it is, or an empty string."""
    if not study.data.files and not study.experiments():
        return 'it does not name the method comparison\'s data. First add files = ["NAME"] under [data]'
    if not os.access(path, os.W_OK):
        return "it is read-only"
    try:
        before = path.read_bytes().decode("utf-8")
    except UnicodeDecodeError:
        return "it is not saved as UTF-8"
    after = _extended(before, addition)
    if not _only_adds(before, after, addition):
        return "its analytes are written in a form that lines cannot safely be added to"
    target = path.resolve()
    with staged_file(target, after.encode("utf-8", errors="replace")) as staged:
        staged.replace(target)
    return ""


def _extended(text: str, addition: ExperimentText) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    names = {name.casefold(): name for name in addition.analytes}
    parts, placed, waiting = [], [], ""
    # Each piece starts at a heading, and an analyte's lines go at the end of its piece.
    for piece in re.split(r"(?m)^(?=[ \t]*\[)", text):
        if (name := names.get(_analyte_of(piece.partition("\n")[0]).casefold())) and name not in placed:
            placed.append(name)
            present = set(piece.splitlines())
            waiting = "".join(line + newline for line in addition.analytes[name] if line not in present)
        # The comments that close a piece introduce the next one.
        end = re.search(r"\n(?=\r?\n(?:[ \t]*(?:#.*)?\r?\n)*\Z)", piece) if waiting else None
        head, tail = (piece[: end.end()], piece[end.end() :]) if end else (piece, "")
        parts.append(head + newline * (bool(head) and not head.endswith("\n")) + waiting + tail)
        waiting = ""
    return "".join(parts) + newline + addition.lines(without=placed).replace("\n", newline)


def _analyte_of(line: str) -> str:
    """The name in a heading such as `[analytes.Sodium]`."""
    try:
        analytes = tomllib.loads(line.strip()).get("analytes")
    except ValueError:
        return ""
    return next((name for name, own in analytes.items() if not own), "") if isinstance(analytes, dict) else ""


def _only_adds(before: str, after: str, addition: ExperimentText) -> bool:
    try:
        old, new = (tomllib.loads(text.removeprefix("\ufeff")) for text in (before, after))
        Study.model_validate(new)
        return new == merged(old, tomllib.loads(addition.lines())) == merged(new, old)
    except ValueError:
        return False
