"""Which tables of the files hold each method's results."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath
from typing import TypeVar

from mcreport.display import hint, listed
from mcreport.errors import InputError, Question
from mcreport.ingest.detect import columns
from mcreport.ingest.detect.config import TableConfig, data_answer, unsettled
from mcreport.ingest.detect.count_columns import count_columns
from mcreport.ingest.detect.headings import Heading, IdRank, MethodCue, name_cue, shared_name
from mcreport.ingest.detect.identifiers import which_ids
from mcreport.ingest.detect.methods import order_methods
from mcreport.ingest.detect.rows import refuse_oversize
from mcreport.ingest.detect.sheets import Placed, Tables, method_sheets, placed_sheets, sheet_tables
from mcreport.ingest.files.grid import DataFile, Grid
from mcreport.ingest.mapping import AXES, ROLES, X, Y
from mcreport.ingest.read.table import store_of
from mcreport.study.settings import Study

T = TypeVar("T")


@dataclass(frozen=True)
class Exports:
    """The tables to be read, and the two methods' names.

    `tables` come with the position of their file. `name` is the analyte's, if nothing has a better one.

    `sheets` are the two methods' own, where one workbook has a sheet for each.
    """

    tables: list[tuple[int, Placed]]
    labels: tuple[str, str]
    name: str
    notes: tuple[str, ...] = ()
    sheets: tuple[str, str] | None = None


def _each(steps: Iterable[Callable[[], T]]) -> list[T]:
    """Take every step, so that the questions of all are asked at once."""
    found, questions = [], list[Question]()
    for step in steps:
        try:
            found.append(step())
        except InputError as error:
            if not error.questions:
                raise
            questions += error.questions
    if questions:
        raise InputError(questions[0].marked, questions)
    return found


def _stem(file: DataFile) -> str:
    return PurePath(file.name).stem.replace("_", " ") if file.sha256 else "Analyte"


def find_exports(files: Sequence[DataFile], study: Study) -> Exports:
    """Find the tables with results in one file or two, and note the sheets that are not read."""
    exports = _one_file(files[0], study) if len(files) == 1 else _two_files(files, study)
    for _, placed in exports.tables:
        refuse_oversize(placed.table, placed.layout)
    for position, file in enumerate(files):
        read = {placed.table.grid.name for at, placed in exports.tables if at == position}
        if unread := [repr(grid.name) for grid in file.grids if grid.name not in read and _has_rows(grid)]:
            exports = replace(
                exports,
                notes=(*exports.notes, f"These sheets of {file.name} were not read: {listed(unread)}."),
            )
    return exports


def _has_rows(grid: Grid) -> bool:
    """Whether a sheet has more than a few lines. A hidden sheet is assumed to, and is not opened."""
    return not grid.visible or len(store_of(grid).numbers) > 2


def _one_file(file: DataFile, study: Study) -> Exports:
    config, notes = TableConfig.of(study, None), tuple[str, ...]()
    if not file.sha256:
        config = replace(config, keys={"header_row": 1, "units_row": 0} | config.keys)
    own = [TableConfig.of(study, axis, (role,)) for axis, role in enumerate(ROLES)]
    if own[X].keys.get("sheet") != own[Y].keys.get("sheet"):
        tables = _each(partial(sheet_tables, file, each) for each in own)
        labels = next(iter(tables[X])), next(iter(tables[Y]))
    elif sheets := method_sheets(found := sheet_tables(file, config), config):
        labels, notes = order_methods(sheets, config, file.name)
        tables = [
            {name: found[name].under(each.for_sheet(name, False))}
            for name, each in zip(labels, own, strict=True)
        ]
    else:
        placed = placed_sheets(file, found, config, None)
        names = {each.layout.labels for each in placed}
        tables_read = [(0, each) for whole in placed for each in _by_own_ids(whole)]
        return Exports(tables_read, names.pop() if len(names) == 1 else AXES, _stem(file))
    # Here x and y may have named the sheets, and then they name no column.
    spent = {
        key: None
        for key, name in zip(AXES, config.named, strict=True)
        if (name or "").casefold() in map(str.casefold, labels)
    }
    tables = [
        {name: table.under(table.config.changed(**spent)) for name, table in each.items()} for each in tables
    ]
    x, y = _by_method([file] * 2, tables, own)
    return Exports([(0, each) for each in x + y], labels, _stem(file), notes, labels)


def _by_own_ids(placed: Placed) -> list[Placed]:
    """A table of pairs as it is, or as two lists if each method has its own column of IDs."""
    table, layout, names = placed.table, placed.layout, placed.table.config.given.sample
    if not layout.is_side_by_side:
        return _with_ids([placed])
    if not isinstance(names, tuple) or names[X] == names[Y]:
        return [placed]
    return [
        replace(
            placed,
            layout=replace(
                layout,
                sample=table.named(name, "sample"),
                series=tuple(each for each in layout.series if each.axis == axis),
            ),
        )
        for axis, name in enumerate(names)
    ]


def _two_files(files: Sequence[DataFile], study: Study) -> Exports:
    order = (1, 0) if study.data.first_file == "candidate" else (0, 1)
    files = [files[at] for at in order]
    stems = _stem(files[X]), _stem(files[Y])
    if not study.data.first_file and _reversed(*map(name_cue, stems)):
        raise _which_order(files, "names")
    config = [TableConfig.of(study, axis, (role,)) for axis, role in enumerate(ROLES)]
    tables = _each(partial(sheet_tables, file, own) for file, own in zip(files, config, strict=True))
    if files[X].sha256 == files[Y].sha256 and tables[X].keys() == tables[Y].keys():
        raise InputError(
            f"{files[X].name} and {files[Y].name} are the same file. Give each method's own export."
        )
    sides = _by_method(files, tables, config)
    cues = [{series.cue for each in side for series in each.layout.series} for side in sides]
    stated = any(series.stated for side in sides for each in side for series in each.layout.series)
    if not (study.data.first_file or stated) and _reversed(min(cues[X]), max(cues[Y])):
        raise _which_order(files, "headings")
    labels = stems if stems[X].casefold() != stems[Y].casefold() else AXES
    placed = [(at, each) for at, side in zip(order, sides, strict=True) for each in side]
    return Exports(placed, labels, shared_name(*stems) or "Analyte")


def _reversed(first: MethodCue, second: MethodCue) -> bool:
    """Whether words such as old and new contradict the order of the files."""
    return (first >= MethodCue.CANDIDATE or second <= MethodCue.COMPARATIVE) and first > second


def _which_order(files: Sequence[DataFile], evidence: str) -> InputError:
    return unsettled(
        f"By their {evidence}, {files[X].name} and {files[Y].name} seem to be given with the new method "
        f"first. Which is the " + hint("comparative (current)", "current") + " method's?",
        [
            data_answer(files[Y].name, first_file="candidate"),
            data_answer(files[X].name, first_file="comparative"),
        ],
    )


def _by_method(
    files: Sequence[DataFile], tables: Sequence[Tables], config: Sequence[TableConfig]
) -> list[list[Placed]]:
    def side(axis: int) -> list[Placed]:
        own = {
            name: table.under(_own_config(table.config, tables, axis)) for name, table in tables[axis].items()
        }
        for table in own.values():
            if not any(each.sample_rank >= IdRank.ID for each in table.headings) and count_columns(table):
                raise InputError(
                    f"{table.place} holds counts at each level, which pair with nothing. Give it alone."
                )
        return placed_sheets(files[axis], own, config[axis], axis)

    x, y = _each(partial(side, axis) for axis in (X, Y))
    placed = _with_ids(x + y)
    return [placed[: len(x)], placed[len(x) :]]


def _own_config(config: TableConfig, tables: Sequence[Tables], axis: int) -> TableConfig:
    """One export's settings, without the shared headings that only the other export has."""

    def is_others(name: str | None) -> bool:
        found = [any(table.matching(name or "") for table in each.values()) for each in tables]
        return bool(name) and found[1 - axis] and not found[axis]

    spent = {key: None for key in ("sample", "analyte", "time") if is_others(getattr(config.given, key))}
    return config.changed(
        **spent,
        columns={
            name: role
            for name, role in config.given.columns.items()
            if not is_others(name) or name not in config.study.data.columns
        },
    )


def _with_ids(placed: list[Placed]) -> list[Placed]:
    """The tables with a column to pair by: sample IDs in all or, failing that, patients' numbers or names."""

    def has_ids(each: Placed) -> bool:
        return bool(each.table.column_for("sample")) or columns.identifies_samples(
            each.table, each.layout.sample
        )

    def patients(each: Placed) -> Heading | None:
        stated = each.table.column_for("sample")
        return stated or columns.patient_column(each.table) or (each.layout.sample if has_ids(each) else None)

    if all(map(has_ids, placed)):
        return placed
    if not all(found := list(map(patients, placed))):
        lacking = placed[found.index(None)]
        ends = dict.fromkeys((placed[0], placed[-1]))
        raise which_ids(
            f"No column of {lacking.table.place} plainly holds the sample IDs, by which results are paired.",
            [(each.table, each.layout) for each in ends],
        )
    return [
        replace(each, layout=replace(each.layout, sample=sample))
        for each, sample in zip(placed, found, strict=True)
    ]
