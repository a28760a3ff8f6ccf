"""One cell's text as a value, and back. What its form cannot express is written as fixed text."""

import json
import re
from dataclasses import replace
from typing import Any

from mcreport.ingest.values.cells import tidy
from mcreport.study.cells.columns import Criterion
from mcreport.study.cells.notation import Mistake, Notation
from mcreport.study.settings import Analyte

FIXED = "(fixed) "
# A longer cell of numbers was probably pasted by mistake. A judgement.
MOST_CHARACTERS = 5000
# A workbook cannot hold these, or reads them as something else.
_UNSAFE = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def in_cell(notation: Notation, column: Criterion, text: str) -> Notation:
    """The notation for one cell, which knows the cell's text if the column holds numbers."""
    numeric = column.form.has_numbers and not text.strip().startswith(FIXED)
    return replace(notation, cell=tidy(text) * numeric, is_list=column.form.is_list)


def read_cell(column: Criterion, text: str, notation: Notation) -> Any:
    """A cell's setting as a plain value, or None for an empty cell."""
    if text.strip().startswith(FIXED):
        return _fixed_value(column, text.strip().removeprefix(FIXED))
    if not (tidied := tidy(text).strip()):
        return None
    if column.form.has_numbers and len(tidied) > MOST_CHARACTERS:
        raise Mistake("is too long for this column. Check what was pasted.")
    if column.form.is_prose and not text.startswith(("'", '="')):
        return " ".join(text.split())
    value = column.form.read(tidied, in_cell(notation, column, text))
    # A level may be named like a part of one value, and would then be taken for that.
    if isinstance(value, dict) and _as_held(column, value) != value:
        raise Mistake(f"cannot be used as it is written. {column.help}")
    return value


def write_cell(column: Criterion, analyte: Analyte, notation: Notation) -> str:
    """An analyte's setting as text that is read back as the same value."""
    if (setting := column.setting(analyte)) is None:
        return ""
    text, value = column.form.write(setting, notation), column.form.plain(setting)
    try:
        if not _UNSAFE.search(text) and read_cell(column, text, notation) == value:
            return text
    except Mistake:
        pass
    exact = json.dumps(value, ensure_ascii=False)
    return FIXED + _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", exact)


def _fixed_value(column: Criterion, text: str) -> Any:
    try:
        value = _as_held(column, json.loads(text))
    except (ValueError, RecursionError):
        value = None
    if value is None:
        raise Mistake(f"is fixed text that has been changed. Clear the cell and write it anew. {column.help}")
    return value


def _as_held(column: Criterion, value: Any) -> Any:
    """The value once an analyte has taken it, or None if it is refused."""
    # An allowance for each limit needs as many limits.
    beside = {"limits": [1] * len(value)} if column.key == "allowable" and isinstance(value, list) else {}
    for key in reversed(column.path):
        value = {key: value}
    try:
        return column.value(Analyte.model_validate(value | beside))
    except ValueError:
        return None
