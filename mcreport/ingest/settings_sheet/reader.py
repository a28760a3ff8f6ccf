"""Analytes' settings from a spreadsheet with a row for each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.dataset import Source
from mcreport.ingest.files.data_file import open_file
from mcreport.ingest.files.grid import DataFile
from mcreport.ingest.mapping import ROLES
from mcreport.ingest.settings_sheet.cells import in_cell, read_cell
from mcreport.ingest.settings_sheet.rows import SettingCell, filled_rows, settings_grid
from mcreport.ingest.values.cells import tidy
from mcreport.study.cells.notation import Mistake, Notation
from mcreport.study.cells.table import COLUMNS
from mcreport.study.reader import MOST_BYTES
from mcreport.study.settings import Analyte
from mcreport.study.validation import validated

_DECIDING = {"decision": "outcome", "decision_reason": "reason", "effective": "effective"}
_DERIVING = {"clia": "clia", "clia_fraction": "fraction", "cvi": "cvi", "cvg": "cvg"}


@dataclass(frozen=True)
class SettingsRow:
    """One analyte's row of settings. `values` are plain, by column key."""

    name: str
    place: str
    values: dict[str, Any]
    decision: dict[str, Any]

    def analyte(self) -> Analyte:
        """The row as checked settings."""
        return validated(
            Analyte, nested(self.values) | ({"decision": self.decision} if self.decision else {}), self.place
        )


def nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """Plain values by column key, as an analyte's settings."""
    settings: dict[str, Any] = {}
    for key, value in values.items():
        if value is not None:
            *tables, last = COLUMNS[key].path
            table = settings
            for name in tables:
                table = table.setdefault(name, {})
            table[last] = value
    return settings


def enforce_size(size: int, name: str) -> None:
    """Refuse a spreadsheet that is larger than a study file may be."""
    limits.enforce(size, MOST_BYTES, "bytes", name, "Keep only the table of settings in it.")


def read_settings_sheet(path: Path) -> tuple[dict[str, Analyte], Source]:
    """Each analyte's settings in a spreadsheet, and the file's name and hash."""
    enforce_size(path.stat().st_size, path.name)
    file = open_file(path)
    return {row.name: row.analyte() for row in sheet_rows(file)}, Source(path.name, file.sha256)


def sheet_rows(file: DataFile) -> Iterator[SettingsRow]:
    """Each analyte's row. Cells whose decimal mark is certain settle it for the rest of the sheet."""
    grid = settings_grid(file)
    rows = list(filled_rows(grid.content, file.name))
    sheet = Notation(separator=grid.separator)
    marks = (_notation(cell, sheet).certain_marks() for _, cells in rows for cell in cells)
    sheet = replace(sheet, marks=frozenset().union(*marks))
    seen: dict[str, int] = {}
    for number, cells in rows:
        place = f"{file.name}, row {number}"
        name = next((_value(cell, sheet) for cell in cells if cell.column.key == "analyte"), "")
        if not name:
            raise InputError(f"{place} has no analyte. Name it, or remove the row.")
        if (first := seen.setdefault(name.casefold(), number)) != number:
            raise InputError(
                f"{place}: {name} is in row {first} too. Give one row, with limits such as 70; 126."
            )
        found: dict[str, Any] = {}
        for cell in cells:
            key, value = cell.column.key, _value(cell, replace(sheet, analyte=name))
            if value is not None:
                found[key] = found.get(key, []) + value if key == "limits" else value
        yield _joined(name, place, found)


def _notation(cell: SettingCell, sheet: Notation) -> Notation:
    return in_cell(replace(sheet, stored=cell.stored, in_percent=cell.in_percent), cell.column, cell.text)


def _value(cell: SettingCell, sheet: Notation) -> Any:
    try:
        return read_cell(cell.column, cell.text, _notation(cell, sheet))
    except Mistake as mistake:
        raise InputError(f"{cell.place}: {tidy(cell.text)[:60]!r} {mistake}") from None


def _joined(name: str, place: str, found: dict[str, Any]) -> SettingsRow:
    """The row, with each setting that is spread over several columns put together."""
    values = {key: value for key, value in found.items() if key in COLUMNS}
    decision = {key: found[column] for column, key in _DECIDING.items() if column in found}
    if decision and "outcome" not in decision:
        raise InputError(f"{place} has a decision's reason or date, but no decision. Give it, or clear them.")
    if derivation := {key: found[column] for column, key in _DERIVING.items() if column in found}:
        if "allowable" in values:
            raise InputError(f"{place} gives an allowance and also a way to derive one. Keep one of the two.")
        if "fraction" in derivation and derivation.get("clia", "yes").casefold() in ("yes", "true"):
            derivation["clia"] = name
        values["allowable"] = derivation
    for role in ROLES:
        if ends := [found[key] for key in (f"{role}_low", f"{role}_high") if key in found]:
            if len(ends) == 1:
                raise InputError(f"{place}: give both '{role} low' and '{role} high', or neither.")
            if values.setdefault(f"{role}_measuring_interval", ends) != ends:
                raise InputError(f"{place} gives two measuring intervals for one method. Keep one.")
    return SettingsRow(name, place, values, decision)
