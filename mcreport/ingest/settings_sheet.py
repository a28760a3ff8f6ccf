"""Analytes' settings from a spreadsheet with a row for each."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from mcreport.display import as_given, listed
from mcreport.errors import InputError, did_you_mean
from mcreport.ingest import limits
from mcreport.ingest.dataset import Source
from mcreport.ingest.files.grid import Content, DataFile, Grid
from mcreport.ingest.files.opening import open_file
from mcreport.ingest.mapping import ROLES
from mcreport.ingest.values.cells import STORED_NUMBER, tidy
from mcreport.study.allowance_text import allowance_parts
from mcreport.study.approval import Approval
from mcreport.study.loading import MOST_BYTES
from mcreport.study.settings import Analyte, Assay
from mcreport.study.validation import validated

_ASSAY_COLUMNS = ("code", "factor", "sd", "cv", "low", "high", "lot", "calibrator lot", "serial number")
_DECIDING = {"decision": "outcome", "decision reason": "reason", "effective": "effective"}
_DERIVING = {"clia": "clia", "clia fraction": "fraction", "cvi": "cvi", "cvg": "cvg"}
_COLUMNS = (
    *("analyte", "unit", "limits", "allowable", "total allowable error", *_DERIVING, "notes"),
    *("allowable reason", "allowable source", "specimen", *_DECIDING),
    *(f"{role} {key}" for role in ROLES for key in _ASSAY_COLUMNS),
)
_TEXTS = ("analyte", "unit", "clia", "code", "notes", "reason", "source", "specimen", "lot", "number")
_PERCENTAGES = ("cv", "cvi", "cvg")
_ALLOWANCES = ("allowable", "total allowable error")
_SYNONYMS = {
    **{
        "old": "comparative",
        "new": "candidate",
        "units": "unit",
        "limit": "limits",
        "allowance": "allowable",
    },
    **dict.fromkeys(("note", "comment", "comments"), "notes"),
    **dict.fromkeys(("decision", "bias", "percent", "measuring", "interval", "reagent", "date"), ""),
}
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d+)?|[.,]\d+)(?:[eE][-+]?\d\d?)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class _Cell:
    """`column` is the heading's standard name; `in_percent` says that the heading has a percent sign."""

    place: str
    column: str
    in_percent: bool
    text: str
    stored: bool

    @property
    def is_text(self) -> bool:
        return self.column.split()[-1] in _TEXTS or self.column in _DECIDING

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {self.text[:60]!r} {problem}")

    def items(self) -> list[str]:
        return [item for item in re.split(r" ?; ?|, (?!which|or )", self.text) if item]


def read_settings_sheet(path: Path) -> tuple[dict[str, Analyte], Source]:
    place = path.name
    limits.enforce(path.stat().st_size, MOST_BYTES, "bytes", place, "Keep only the table of settings in it.")
    file = open_file(path)
    grid = _settings_grid(file)
    rows = list(_filled_rows(_shown_rows(grid.content, place), place))
    numbers = _Numbers([cell for _, cells in rows for cell in cells if not cell.is_text], grid.separator)
    analytes: dict[str, Analyte] = {}
    seen: dict[str, int] = {}
    for number, cells in rows:
        row = f"{place}, row {number}"
        name = next((cell.text for cell in cells if cell.column == "analyte"), "")
        if not name:
            raise InputError(f"{row} has no analyte. Name it, or remove the row.")
        if (first := seen.setdefault(name.casefold(), number)) != number:
            raise InputError(
                f"{row}: {name} is in row {first} too. Give one row, with limits such as 70; 126."
            )
        analytes[name] = _analyte(name, cells, numbers, row)
    return analytes, Source(place, file.sha256)


def _settings_grid(file: DataFile) -> Grid:
    """The visible sheet with an analyte column."""
    grids = [grid for grid in file.grids if grid.visible and any(map(_is_header, grid.content.rows))]
    if len(grids) > 1:
        names = listed([repr(grid.name) for grid in grids])
        raise InputError(f"{file.name} has analytes in the sheets {names}. Keep one.")
    if not grids:
        raise InputError(f"{file.name} needs a row of headings with a column 'analyte', then a row for each.")
    return grids[0]


def _shown_rows(content: Content, place: str) -> list[list[str]]:
    """The rows, with a setting that is merged over several analytes given to each."""
    rows = list(content.rows)
    at = next(number for number, row in enumerate(rows, 1) if _is_header(row))
    for column, heading in enumerate(map(tidy, rows[at - 1])):
        lacking = [number for number in content.unstored.get(column, ()) if number > at]
        if lacking and heading and _column(heading, f"{place}, row {at}, column {heading!r}") != "notes":
            raise InputError(
                f"{place}, row {min(lacking)}, column {heading!r}: the formula was saved without its value. "
                "Open the file in a spreadsheet, recalculate it and save it."
            )
    for column, first, last in content.merged:
        if first > at and column < len(rows[first - 1]):
            for row in rows[first:last]:
                row[column] = rows[first - 1][column]
    return rows


def _is_header(row: list[str]) -> bool:
    return any(tidy(text).casefold() == "analyte" for text in row)


def _column(heading: str, place: str) -> str:
    words = re.findall(r"[^\W\d_]+", heading.casefold())
    if " ".join(words) not in _DECIDING:
        words = [_SYNONYMS.get(word, word) for word in words]
    name = " ".join(sorted(filter(None, words), key=lambda word: word not in ROLES))
    if name not in _COLUMNS:
        near = [known for known in _COLUMNS if known.endswith(f" {name}")] or get_close_matches(
            name, _COLUMNS, 1
        )
        advice = did_you_mean(near) or f"Use {', '.join(_COLUMNS)}."
        raise InputError(f"{place}: unknown column. {advice}")
    if (
        _says_percent(heading)
        and name not in _ALLOWANCES
        and name.split()[-1] not in (*_PERCENTAGES, "fraction")
    ):
        raise InputError(f"{place}: this column does not hold percentages. Correct the heading.")
    return name


def _says_percent(heading: str) -> bool:
    return "%" in heading or "percent" in heading.casefold()


def _filled_rows(grid: list[list[str]], place: str) -> Iterator[tuple[int, list[_Cell]]]:
    numbered = enumerate(grid, 1)
    at, header = next((number, row) for number, row in numbered if _is_header(row))
    headings = {position: heading for position, text in enumerate(header) if (heading := tidy(text))}
    columns = {key: _column(text, f"{place}, row {at}, column {text!r}") for key, text in headings.items()}
    for column, times in Counter(columns.values()).items():
        if times > 1 and column not in ("limits", "notes"):
            raise InputError(
                f"{place}, row {at} has {times} columns for {column!r}. Keep one; a cell can hold 5% or 0.2, "
                "or an allowance for each limit, as in 0.1; 5%."
            )
    count = 0
    for number, row in numbered:
        cells = []
        for position, raw in enumerate(row):
            if not (text := tidy(raw)):
                continue
            if position not in headings:
                raise InputError(
                    f"{place}, row {number}, column {position + 1}: {text[:60]!r} has no heading. "
                    "Give it one, or put a cell that holds the separator in quotation marks."
                )
            heading, stored = headings[position], raw.startswith(STORED_NUMBER)
            where = f"{place}, row {number}, column {heading!r}"
            cells.append(_Cell(where, columns[position], _says_percent(heading), text, stored))
        if cells := [cell for cell in cells if cell.column != "notes"]:
            count += 1
            limits.enforce(
                count, limits.MAX_ANALYTES, "analytes", place, "Remove the rows that are not needed."
            )
            yield number, cells


class _Numbers:
    """Numbers under the sheet's one decimal mark. No thousands separators, since 70,126 may be two limits."""

    def __init__(self, cells: list[_Cell], separator: str) -> None:
        self.marks = {
            mark
            for cell in cells
            for text in ([] if cell.stored else _NUMBER.findall(cell.text))
            for mark in ".,"
            if mark in text and not self._doubtful(cell, text, separator)
        }
        self.separator = separator

    @staticmethod
    def _doubtful(cell: _Cell, text: str, separator: str) -> bool:
        if "," in text and cell.column == "limits" and separator != ";" and cell.text.count(";") == 0:
            return not text.startswith("0,")
        grouped = _THOUSANDS.fullmatch(text) and f"{text}%" not in cell.text
        return bool(grouped) and ("," in text or separator != ",")

    def read(self, cell: _Cell, text: str) -> float:
        if not _NUMBER.fullmatch(text := text.strip()):
            raise cell.error("is not a number. Write it without a unit, and put ; between several.")
        if not cell.stored and (mark := next((mark for mark in ".," if mark in text), None)):
            if mark == "," and len(self.marks) > 1:
                raise cell.error("has a comma where other cells have a decimal point. Use one decimal mark.")
            if self.marks != {mark} and self._doubtful(cell, text, self.separator):
                raise cell.error(
                    "can be read in more than one way. Put ; between limits, leave out thousands separators, "
                    "and write a decimal as 1.25 or 1.2340."
                )
        return float(text.replace(",", "."))

    def allowance(self, cell: _Cell, text: str) -> str:
        if not (parts := allowance_parts(text)):
            raise cell.error("is not an allowance. Write 5%, 0.2, or 5% or 0.2 for the greater.")
        bare = "%" if cell.in_percent and len(parts) == 1 else ""
        return " or ".join(as_given(self.read(cell, number)) + (suffix or bare) for number, suffix in parts)

    def value(self, cell: _Cell) -> Any:
        key = cell.column.split()[-1]
        if cell.column == "effective":
            return _day(cell)
        if cell.column == "decision":
            return _outcome(cell)
        if cell.is_text:
            return cell.text
        if key == "limits":
            return [self.read(cell, item) for item in cell.items()]
        if cell.column in _ALLOWANCES:
            specs = [self.allowance(cell, item) for item in cell.items()]
            return specs[0] if len(specs) == 1 else specs
        if key == "fraction" and (cell.in_percent or cell.text.endswith("%")):
            return self.read(cell, cell.text.removesuffix("%")) / 100
        return self.read(cell, cell.text.removesuffix("%") if key in _PERCENTAGES else cell.text)


def _day(cell: _Cell) -> datetime.date:
    try:
        return datetime.datetime.fromisoformat(cell.text).date()
    except ValueError:
        raise cell.error("is not a date. Write it as year-month-day, such as 2027-02-01.") from None


def _outcome(cell: _Cell) -> str:
    if (outcome := cell.text.casefold().replace(" ", "-")) not in get_args(Approval):
        raise cell.error("is not a decision. Write approved, approved with conditions or rejected.")
    return outcome


def _analyte(name: str, cells: list[_Cell], numbers: _Numbers, row: str) -> Analyte:
    found: dict[str, Any] = {}
    for cell in cells:
        value = numbers.value(cell)
        if cell.column == "limits":
            value = found.get("limits", []) + value
        found[cell.column] = value
        _check_alone(cell, value)
    plain = ("unit", "limits", "specimen", "allowable source", *_ALLOWANCES)
    values = {key.replace(" ", "_"): found[key] for key in plain if key in found}
    if "allowable reason" in found:
        values["allowance_reason"] = found["allowable reason"]
    if decision := {key: found[column] for column, key in _DECIDING.items() if column in found}:
        if "outcome" not in decision:
            raise InputError(
                f"{row} has a decision's reason or date, but no decision. Give it, or clear them."
            )
        values["decision"] = decision
    if derivation := {key: found[column] for column, key in _DERIVING.items() if column in found}:
        if "allowable" in values:
            raise InputError(f"{row} gives an allowance and also a way to derive one. Keep one of the two.")
        if "fraction" in derivation and derivation.get("clia", "yes").casefold() in ("yes", "true"):
            derivation["clia"] = name
        values["allowable"] = derivation
    for role in ROLES:
        assay = {
            _assay_key(key): found[f"{role} {key}"] for key in _ASSAY_COLUMNS if f"{role} {key}" in found
        }
        if ends := [assay.pop(end) for end in ("low", "high") if end in assay]:
            if len(ends) == 1:
                raise InputError(f"{row}: give both '{role} low' and '{role} high', or neither.")
            assay["measuring_interval"] = ends
        if assay:
            values[role] = assay
    return validated(Analyte, values, row)


def _assay_key(key: str) -> str:
    return "cv_percent" if key == "cv" else key.replace(" ", "_")


def _check_alone(cell: _Cell, value: Any) -> None:
    """So that the error names the column."""
    key = _assay_key(cell.column.split()[-1])
    if key in Assay.model_fields:
        validated(Assay, {key: value}, cell.place)
    elif cell.column in _ALLOWANCES:
        for spec in value if isinstance(value, list) else [value]:
            validated(Analyte, {cell.column.replace(" ", "_"): spec}, cell.place)
