"""The grid of criteria: its columns, the text of its cells, and what typing in them changes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mcreport.api.init.study_text import named_clia_entry
from mcreport.api.settings import check_allowance_units, unit_fits
from mcreport.errors import InputError
from mcreport.ingest.files.data_file import open_bytes
from mcreport.ingest.settings_sheet.cells import read_cell, write_cell
from mcreport.ingest.settings_sheet.reader import enforce_size, nested, sheet_rows
from mcreport.study.allowance import Derivation, describe_clia
from mcreport.study.cells.allowances import resolved
from mcreport.study.cells.notation import Mistake, Notation, digits, shifted
from mcreport.study.cells.table import COLUMNS, RULES, TESTS
from mcreport.study.clia import find_clia
from mcreport.study.reader import Overrides
from mcreport.study.settings import Analyte, Study

Changes = dict[tuple[str, ...], Any]


@dataclass(frozen=True)
class CriteriaColumn:
    """A column as the page shows it.

    `group` is the heading above related columns. One that is not `main` is shown on request.
    """

    key: str
    label: str
    help: str
    group: str
    main: bool


def columns_for(tests: Collection[str]) -> list[CriteriaColumn]:
    """The columns of these tests, each "comparison", "agreement", "detection" or a kind of experiment."""
    keys = {key for test in tests for key in TESTS[test].keys}
    main = {key for test in tests for key in TESTS[test].main}
    return [
        CriteriaColumn(key, each.label, each.help, each.group, key in main)
        for key, each in COLUMNS.items()
        if key in keys
    ]


def applies(column: CriteriaColumn, tests: Collection[str]) -> bool:
    """Whether the column is for an analyte that has these tests."""
    # Results that are positive or negative refuse decision limits, whatever else was done.
    if column.key == "limits" and "comparison" not in tests and {"agreement", "detection"} & {*tests}:
        return False
    return any(column.key in TESTS[test].keys for test in tests)


def cell_text(column: CriteriaColumn, name: str, analyte: Analyte) -> str:
    """The text of an analyte's cell in this column."""
    return write_cell(COLUMNS[column.key], analyte, Notation(name))


def cell_note(column: CriteriaColumn, analyte: Analyte) -> str:
    """The size of a derived allowance, to show under its cell. Otherwise an empty string."""
    criterion = COLUMNS[column.key]
    specs = [] if (value := criterion.value(analyte)) is None else criterion.form.allowances(value)
    if not any(isinstance(spec, dict) for spec in specs):
        return ""
    return "; ".join(resolved(spec).describe(_own_unit(spec) or analyte.unit) for spec in specs)


def _own_unit(spec: Any) -> str:
    if not isinstance(spec, dict):
        return resolved(spec).unit
    limit = Derivation.model_validate(spec).clia_limit
    return limit.units[0] if limit and limit.units else ""


def row_changes(
    name: str, analyte: Analyte, unit: str, texts: Mapping[str, str]
) -> tuple[Changes, dict[str, str]]:
    """The changes that the good cells make, and the mistakes by column key. `unit` is that of the data.

    A change to None removes the key. A cell that holds the same value as before changes nothing.
    """
    before = {key: column.value(analyte) for key, column in COLUMNS.items()}
    changed: dict[str, Any] = {}
    mistakes: dict[str, str] = {}
    for key, text in texts.items():
        try:
            if (value := read_cell(COLUMNS[key], text, Notation(name))) != before[key]:
                changed[key] = value
        except Mistake as mistake:
            mistakes[key] = f"{text.strip()[:60]!r} {mistake}"
    # Without the cell at fault, another may no longer fit.
    while fault := next(_blamed(before | changed, unit, changed), None):
        mistakes[fault[0]] = fault[1]
        del changed[fault[0]]
    for key, problem in _blamed(before | changed, unit, texts.keys() - mistakes.keys() - changed.keys()):
        mistakes.setdefault(key, problem)
    while not _is_valid(before | changed):
        key = next((key for key in changed if not _is_valid(before | {key: changed[key]})), [*changed][-1])
        mistakes[key] = f"This does not fit the rest of the row. {COLUMNS[key].help}"
        del changed[key]
    if "limits" in changed and isinstance(analyte.allowable, tuple) and len(analyte.allowable) < 2:
        # A list of one allowance is shown as one for all limits.
        changed.setdefault("allowable", before["allowable"])
    return {COLUMNS[key].path: value for key, value in changed.items()}, mistakes


def _is_valid(values: Mapping[str, Any]) -> bool:
    try:
        Analyte.model_validate(nested(values))
    except ValueError:
        return False
    return True


def _blamed(
    values: Mapping[str, Any], unit: str | None, suspects: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Each problem that a suspected cell has a part in, with its key. No `unit`, no check of units."""
    for rule in RULES:
        filled_first = sorted(rule.keys, key=lambda key: values.get(key) is None)
        key = next((key for key in filled_first if key in suspects), None)
        if key and (problem := rule.broken_by(values)):
            yield key, problem
    if unit is None:
        return
    for key, value in values.items():
        if value is not None and (key in suspects or "unit" in suspects):
            for spec in COLUMNS[key].form.allowances(value):
                if problem := _unit_problem(spec, values.get("unit") or unit):
                    yield (key, problem) if key in suspects else ("unit", f"{COLUMNS[key].label}: {problem}")


def _unit_problem(spec: Any, unit: str) -> str:
    study = Study.model_construct(analytes={"": Analyte(allowable=spec)})
    try:
        check_allowance_units(study, {"": unit}, Overrides())
    except InputError:
        pass
    else:
        return ""
    remedy = f"the results are in {unit}. Write the allowance in {unit}, or as a percentage."
    remedy = remedy if unit else "the unit of the results is not known. Fill in the unit."
    if isinstance(spec, dict) and (limit := find_clia(spec["clia"])):
        if limit.units:
            return f"The CLIA limit for {limit.name} is {describe_clia(limit)}, but {remedy}"
        return (
            f"This CLIA limit is for {limit.name}, which is never measured in {unit}. "
            "Name the right test, correct the unit, or write the allowance itself."
        )
    if (allowance := resolved(spec)).unit:
        return f"The allowance is in {allowance.unit}, but {remedy}"
    size = digits(allowance.percent)
    return (
        f"The results are in %, so {spec} can be read in two ways. Write {size} for that many percentage "
        f"points, or {size}% with no space for a percentage of the level."
    )


def has_criteria(analyte: Analyte, tests: Collection[str]) -> bool:
    """Whether there is enough for a verdict in at least one of its tests."""
    return any(
        all(COLUMNS[key].setting(analyte) is not None for key in keys)
        for test in tests
        for keys in TESTS[test].enough
    )


def clia_text(name: str, unit: str, fraction: float, codes: Sequence[str] = ()) -> str:
    """The cell for this share of the analyte's CLIA limit, or nothing where no entry surely fits."""
    limit = named_clia_entry([name, *codes], unit)
    if not limit or not unit_fits(limit, unit):
        return ""
    return f"{digits(shifted(fraction, 2))}% of CLIA" + f" {limit.name}" * (find_clia(name) != limit)


def criteria_workbook(analytes: Mapping[str, Analyte], tests: Collection[str]) -> bytes:
    """The analytes' criteria as an XLSX file, with the main columns first.

    A column of another test is there too if any analyte fills it.
    """
    # Imported here, since openpyxl is slow to load.
    from mcreport.ingest.settings_sheet.writer import settings_workbook

    keys = [column.key for column in sorted(columns_for(tests), key=lambda column: not column.main)]
    filled = [
        key
        for key, column in COLUMNS.items()
        if any(column.setting(each) is not None for each in analytes.values())
    ]
    return settings_workbook(analytes, [COLUMNS[key] for key in dict.fromkeys(keys + filled)])


def imported_changes(data: bytes, file_name: str) -> dict[str, Changes]:
    """The changes that a spreadsheet of criteria makes, by analyte.

    An empty cell changes nothing, and a decision, made on other results, is left out.
    """
    enforce_size(len(data), file_name)
    changes = {}
    for row in sheet_rows(open_bytes(data, file_name)):
        if isinstance(spec := row.values.get("allowable"), dict) and not _is_valid({"allowable": spec}):
            raise InputError(
                f"{row.place}: no allowance can be derived from this. Give a known CLIA test with a fraction "
                "of at most 1, such as 0.5; or both CVi and CVg."
            )
        # Without a unit of its own, a row can be held against the data's only once it is in the study.
        for key, problem in _blamed(row.values, row.values.get("unit"), row.values):
            raise InputError(f"{row.place}, column {COLUMNS[key].label!r}: {problem}")
        row.analyte()
        changes[row.name] = {COLUMNS[key].path: value for key, value in row.values.items()}
    return changes
