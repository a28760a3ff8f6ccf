"""A data table as the page shows it, with its roles and the cells that questions are about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mcreport.api.workspace.readings import SectionReading
from mcreport.api.workspace.subjects import QuestionSubject
from mcreport.ingest.detect.accounts import TableAccount
from mcreport.ingest.detect.config import any_of
from mcreport.ingest.mapping import AXES, ROLES
from mcreport.ingest.values.cells import tidy
from mcreport.registry import COMPARISON, part

# As much as a browser lays out at once without a wait.
ROWS_SHOWN, MOST_COLUMNS = 50, 200
_MOST_MARKED_ROWS, _IN_SIGHT, _LONGEST_CELL = 30, 14, 60
_ROLE_NAMES = {
    "ignore": "Not used",
    "sample": "Sample ID",
    "x": "Current method",
    "y": "New method",
    "result": "Result",
    "analyte": "Test",
    "method": "Which method",
    "time": "Date or run",
    "replicate": "Replicate number",
    "subgroup": "Site or subgroup",
    "unit": "Unit",
    "flag": "Flag",
    "censored": "Below or above",
    "valid": "Validity",
    "sd": "SD",
    "level": "Level",
    "positive": "Count of positives",
    "negative": "Count of negatives",
    "equivocal": "Count of equivocals",
    "invalid": "Count of invalids",
    "total": "Count of all",
}
_OF_EVERY_KIND = ("result", "analyte", "replicate", "unit", "flag", "censored", "valid")
OPTIONS: dict[str, dict[str, str]] = {
    "decimal": {".": "Point: 1.5", ",": "Comma: 1,5"},
    "date_order": {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"},
    "encoding": {
        "utf-8": "Unicode",
        "cp1252": "Western European",
        "cp1250": "Central European",
        "cp1251": "Cyrillic",
        "cp1253": "Greek",
        "cp1254": "Turkish",
        "cp932": "Japanese",
        "gbk": "Chinese, simplified",
        "cp950": "Chinese, traditional",
        "cp949": "Korean",
    },
    "repeats": {
        "first": "Keep the first",
        "last": "Keep the last",
        "replicates": "They are replicates",
        "separate": "They are separate samples",
    },
}


@dataclass(frozen=True)
class ShownColumn:
    """One column of the table.

    `role` is empty if none has been found. `questions` are the numbers of those that concern it.
    """

    heading: str
    role: str
    analyte: str
    questions: list[int]
    veiled: bool


@dataclass(frozen=True)
class ShownRow:
    """One row of the table.

    `aside` says why it is no sample. `questions` are by column, and under −1 for the whole row.
    """

    number: int
    cells: list[str]
    aside: str
    can_change: bool
    questions: dict[int, list[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class ShownTable:
    """One screenful of a table, with the choices of how to read it.

    `rows` are those from position `start` to `end`. Any that need a look come first, as `elsewhere`.
    """

    place: str
    header_row: int
    size: int
    start: int
    end: int
    width: int
    columns: list[ShownColumn]
    rows: list[ShownRow]
    elsewhere: list[ShownRow]
    roles: dict[str, str]
    options: dict[str, str]
    sheets: Sequence[str]
    sheet: str


def role_names(kind: str, account: TableAccount) -> dict[str, str]:
    """The roles that this table's columns can have, each with its label."""
    if kind != COMPARISON:
        factors = {
            each.key: each.label[0].upper() + each.label[1:] for each in part(kind, "layout").LAYOUT.factors
        }
        return {
            "ignore": _ROLE_NAMES["ignore"],
            **factors,
            **{key: _ROLE_NAMES[key] for key in _OF_EVERY_KIND},
        }
    section = account.table.config.section
    # One method's export cannot hold the other's results.
    others = (
        {"result", "method", AXES[1 - ROLES.index(section[0])]} if section and section[0] in ROLES else set()
    )
    return {key: name for key, name in _ROLE_NAMES.items() if key not in others - {*account.roles.values()}}


def shown_table(reading: SectionReading, position: int, start: int = 0, unveiled: bool = False) -> ShownTable:
    """The table at `position`, from the row `start`.

    Columns that are not used may hold names, so their cells are left out unless they are `unveiled`.
    """
    account = reading.tables[position]
    table, cells = account.table, account.table.cells
    asked = enumerate(map(QuestionSubject.of, (*reading.questions, *reading.offers)), 1)
    subjects = {number: subject for number, subject in asked if subject.concerns(account)}
    columns = [_column(account, at, subjects, unveiled) for at in range(min(cells.width, MOST_COLUMNS))]
    if reading.has_private_ids and not unveiled:
        columns = [replace(each, veiled=each.veiled or each.role == "sample") for each in columns]
    marks = _marked_cells(account, subjects, columns)
    start = min(max(start, 0), max(table.size - 1, 0))
    window = range(start, min(start + ROWS_SHOWN, table.size))
    aside = np.flatnonzero(np.isin(cells.numbers, [*account.skipped, *account.controls])).tolist()
    # A question's rows come first, unless some are in sight without scrolling.
    seen = {number for at in window[:_IN_SIGHT] for own in marks.get(at, {}).values() for number in own}
    asked_about = [at for at in marks if any(not seen.issuperset(own) for own in marks[at].values())]
    set_aside = [at for at in aside if at not in window and at not in asked_about]
    notable = [*asked_about, *set_aside][:_MOST_MARKED_ROWS]

    def row(at: int) -> ShownRow:
        number, texts = int(cells.numbers[at]), [*cells.store.row(cells.start + at), *[""] * len(columns)]
        shown = [
            "" if each.veiled else tidy(text)[:_LONGEST_CELL]
            for each, text in zip(columns, texts, strict=False)
        ]
        why = "Control" if number in account.controls else "Set aside" * (number in account.skipped)
        can_change = number not in account.controls or bool(sample_id(account, at))
        return ShownRow(number, shown, why, can_change, marks.get(at, {}))

    given = table.config.keys | {
        key: getattr(table.config.given, key) for key in ("decimal", "date_order", "repeats")
    }
    keys = [
        key
        for key in OPTIONS
        if (key != "encoding" or table.grid.encoding) and (key != "repeats" or reading.kind == COMPARISON)
    ]
    return ShownTable(
        table.place,
        cells.region.header_row,
        table.size,
        start,
        window.stop,
        cells.width,
        columns,
        [row(at) for at in window if at not in notable],
        [row(at) for at in sorted(notable)],
        role_names(reading.kind, account),
        {key: given.get(key) or "" for key in keys},
        reading.sheets.get(table.grid.place, ()),
        table.grid.name if given.get("sheet") else "",
    )


def _column(
    account: TableAccount, at: int, subjects: Mapping[int, QuestionSubject], unveiled: bool
) -> ShownColumn:
    table, heading = account.table, account.table.headings[at]
    questions = [
        number
        for number, each in subjects.items()
        if any(heading in table.matching(name) for name in each.names)
        or (at in each.cells.columns and not each.cells.rows)
    ]
    role = account.roles.get(at, "ignore") if account.roles else _stated_role(account, at)
    unused = role == "ignore" or (not role and (heading.is_personal or heading.is_birth_date))
    asked = questions or any(at in each.cells.columns for each in subjects.values())
    veiled = unused and not unveiled and (not asked or heading.is_personal or heading.is_birth_date)
    return ShownColumn(heading.text[:_LONGEST_CELL], role, account.analytes.get(at, ""), questions, veiled)


def _stated_role(account: TableAccount, at: int) -> str:
    stated = account.table.config.given.columns.get(account.table.cells.keys[at], "")
    return stated if isinstance(stated, str) else stated.role


def _marked_cells(
    account: TableAccount, subjects: Mapping[int, QuestionSubject], columns: Sequence[ShownColumn]
) -> dict[int, dict[int, list[int]]]:
    """The questions about each cell, by the positions of its row and its column."""
    cells = account.table.cells
    marks: dict[int, dict[int, list[int]]] = {}
    for number, subject in subjects.items():
        found = [(row, -1) for row in np.flatnonzero(np.isin(cells.numbers, [*subject.rows])).tolist()]
        rows = np.flatnonzero(np.isin(cells.numbers, subject.cells.rows))
        found += [(row, at) for row in rows.tolist() for at in subject.cells.columns or [-1]]
        for at in range(len(columns)) if subject.texts else ():
            rows = np.flatnonzero(cells.labels(at).where(any_of(subject.texts)))
            found += [(row, at) for row in rows[:ROWS_SHOWN].tolist() if not columns[at].veiled]
        for row, at in found:
            marks.setdefault(row, {}).setdefault(at, []).append(number)
    return marks


def sample_id(account: TableAccount, row: int) -> tuple[str, str] | None:
    """The key of the column of sample IDs and this row's ID, or None."""
    cells = account.table.cells
    column = next((at for at, role in account.roles.items() if role == "sample"), None)
    return (
        (cells.keys[column], text) if column is not None and (text := cells.labels(column).at(row)) else None
    )
