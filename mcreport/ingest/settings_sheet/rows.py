"""Finding the table in a settings spreadsheet, and the filled cells of each row."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.files.grid import Content, DataFile, Grid
from mcreport.ingest.settings_sheet.headings import column_headed, says_percent
from mcreport.ingest.values.cells import STORED_NUMBER, tidy
from mcreport.study.cells.columns import Criterion


@dataclass(frozen=True)
class SettingCell:
    """One filled cell of a settings spreadsheet.

    `in_percent` says that the heading has a percent sign, and `stored` that a workbook holds a number.
    """

    place: str
    column: Criterion
    in_percent: bool
    text: str
    stored: bool


def settings_grid(file: DataFile) -> Grid:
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
        if (
            lacking
            and heading
            and column_headed(heading, f"{place}, row {at}, column {heading!r}").key != "notes"
        ):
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


def filled_rows(content: Content, place: str) -> Iterator[tuple[int, list[SettingCell]]]:
    """The number and the filled cells of each row under the header, without its notes."""
    numbered = enumerate(_shown_rows(content, place), 1)
    at, header = next((number, row) for number, row in numbered if _is_header(row))
    headings = {position: heading for position, text in enumerate(header) if (heading := tidy(text))}
    columns = {
        key: column_headed(text, f"{place}, row {at}, column {text!r}") for key, text in headings.items()
    }
    for column, times in Counter(each.key.replace("_", " ") for each in columns.values()).items():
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
            cells.append(SettingCell(where, columns[position], says_percent(heading), raw, stored))
        if cells := [cell for cell in cells if cell.column.key != "notes"]:
            count += 1
            limits.enforce(
                count, limits.MAX_ANALYTES, "analytes", place, "Remove the rows that are not needed."
            )
            yield number, cells
