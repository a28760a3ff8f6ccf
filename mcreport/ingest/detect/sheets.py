"""Which sheets of a workbook to read: one, one for each analyte, or one for each method."""

import re
from dataclasses import dataclass, replace

from mcreport.display import hint, listed
from mcreport.errors import InputError
from mcreport.ingest.detect.config import TableConfig, data_answer, unsettled
from mcreport.ingest.detect.count_columns import count_columns
from mcreport.ingest.detect.counts import counted_layout
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.headings import IdRank, shared_name
from mcreport.ingest.detect.layout import TableLayout
from mcreport.ingest.detect.layout_search import layout_of
from mcreport.ingest.detect.methods import stated_methods
from mcreport.ingest.detect.tables import NoTable, find_table
from mcreport.ingest.files.grid import DataFile, Grid
from mcreport.ingest.values.cells import same_name, tidy
from mcreport.ingest.values.names import name_key
from mcreport.registry import KINDS

_NO_ANALYTE = re.compile(
    r"(?:sheet|tabelle|feuille|feuil|hoja|blad|table|page|data|daten|raw|cleaned|clean|copy|backup|final|draft"
    r"|first|second|original|edited|run|day|week|lot|site|batch|results?|export|summary|statistics|stats"
    r"|notes?|info|read ?me|i?qc|controls?|calibration|limits|settings|(?:im)?precision|charts?|linearity"
    r"|carry.?over|reference.(?:interval|range)s?|lo[bdq]|recovery|interference|stability|repeatability"
    r"|pr[äé][zc]ision|linearit[äé]t?|fid[eé]lit[eé]|kalibration|kontrollen?"
    r"|[\W\d_])++|.*\(\d\)",
    re.IGNORECASE,
)
_RESULTS = re.compile(r"results?|ergebnisse|r[eé]sultats|resultados", re.IGNORECASE)
_OTHER_TITLES = {
    "reference-interval": r"(?:ref|normal)intervals?",
    "comparability": r"lot(?:to)?lot|lotcomparison",
    "detection-limits": r"(?:lo[bdq])+",
}
# To keep a question short.
_MOST_ANSWERS = 40

Tables = dict[str, HeadedTable]


@dataclass(frozen=True, eq=False)
class Placed:
    """A table with its layout, and its analyte if the sheet's name gives that.

    `source` is the table as it stands in the file, which differs for one of counts.
    """

    table: HeadedTable
    layout: TableLayout
    source: HeadedTable
    analyte: str = ""


def names_no_analyte(sheet: str) -> bool:
    """Whether a sheet's name is a general one, such as Sheet1 or Summary."""
    return _NO_ANALYTE.fullmatch(sheet) is not None


def kind_of_sheet(sheet: str) -> str:
    """The kind of experiment whose title is in this name, in the singular or the plural, if any."""
    name = name_key(sheet).replace("prazision", "precision").replace("range", "interval")
    if usual := [kind for kind, titles in _OTHER_TITLES.items() if re.fullmatch(titles, name)]:
        return usual[0]
    # Linearité and Linearität share all but the last letter.
    return next((kind for kind, title in KINDS.items() if name_key(title).rstrip("sy") in name), "")


def place(table: HeadedTable, axis: int | None) -> Placed:
    """The table with its layout. `axis` is its method, or None if it holds both."""
    if axis is None and (counts := count_columns(table)):
        return Placed(*counted_layout(table, counts), table)
    return Placed(table, layout_of(table, axis), table)


def _which_sheet(file: DataFile, config: TableConfig, found: str, names: list[str]) -> InputError:
    answers = [config.answer(name, sheet=name) for name in names[:_MOST_ANSWERS]]
    if len(names) == 2 and not config.section:
        answers += [
            data_answer(
                f"{x} (" + hint("x", "current method") + f") and {y} (" + hint("y", "new method") + ")",
                sheet=[x, y],
            )
            for x, y in (names, names[::-1])
        ]
    sheets = listed(list(map(repr, names)), most=_MOST_ANSWERS)
    return unsettled(f"{file.name} has {found}. Its sheets are {sheets}. Which has the results?", answers)


def sheet_tables(file: DataFile, config: TableConfig) -> Tables:
    """The table on the sheet that the settings name, or those on the visible sheets."""

    def is_read(grid: Grid) -> bool:
        stated = config.for_sheet(grid.name, False).given.read
        return grid.visible if stated is None else stated

    grids = list(filter(is_read, file.grids))
    # One workbook can hold the other experiments too, each on a sheet that is named for it.
    own_grids = [
        grid
        for grid in grids
        if not kind_of_sheet(grid.name) or config.for_sheet(grid.name, False).given.read
    ]
    grids = own_grids or grids
    if (sheet := config.keys.get("sheet")) and file.grids[0].name:
        grids = [grid for grid in file.grids if same_name(grid.name, sheet)]
        if not grids:
            raise _which_sheet(file, config, f"no sheet {sheet!r}", [grid.name for grid in file.grids])
    tables: Tables = {}
    for grid in grids:
        own = config.for_sheet(grid.name, len(grids) > 1)
        try:
            tables[grid.name] = find_table(grid, own)
        except InputError as error:
            unwanted = isinstance(error, NoTable) or (
                error.questions and _NO_ANALYTE.fullmatch(grid.name) and tables
            )
            if len(grids) == 1 or own.given.read or not unwanted:
                raise
    if not tables:
        raise _which_sheet(
            file, config, "no sheet with results under a row of headings", [each.name for each in grids]
        )
    if len(tables) == 1:
        return {name: table.under(config.for_sheet(name, False)) for name, table in tables.items()}
    return tables


def method_sheets(tables: Tables, config: TableConfig) -> list[str]:
    """The sheets of the two methods, if the workbook is laid out so."""
    names = [name for name in tables if not config.knows_analyte(name) or name.casefold() == "alt"]
    stated = stated_methods(names, config) if len(names) > 1 else None
    if not stated:
        names = [name for name in names if not _NO_ANALYTE.fullmatch(name) and not config.knows_analyte(name)]
    names = list(stated or names)
    if len(names) != 2:
        return []
    for name in names:
        try:
            if not place(tables[name], None).layout.guessed or not stated:
                return []
        except InputError:
            continue
    return names


def placed_sheets(file: DataFile, tables: Tables, config: TableConfig, axis: int | None) -> list[Placed]:
    """The only sheet with results, or all of those that are for different analytes."""
    if len(tables) == 1:
        ((name, table),) = tables.items()
        named = config.knows_analyte(name) and (not config.study.analytes or len(config.study.analytes) > 1)
        return [replace(place(table, axis), analyte=name if named else "")]
    found, errors = {}, {}
    for name, table in tables.items():
        try:
            found[name] = place(table, axis)
        except InputError as error:
            errors[name] = error
    wanted = [name for name, table in tables.items() if table.config.given.read or config.knows_analyte(name)]
    # A sheet with the headings of one that is read is no stray table.
    kinds = {tuple(tables[name].cells.headings) for name in wanted}
    if blocking := [
        error
        for name, error in errors.items()
        if name in wanted or tuple(tables[name].cells.headings) in kinds
    ]:
        raise InputError(str(blocking[0]), [question for error in blocking for question in error.questions])
    if not wanted and (results := _results_sheet(tables, found)):
        return [place(results, axis)]
    chosen = [name for name in found if name in wanted or not _NO_ANALYTE.fullmatch(name)]
    if len(chosen) < 2 and not wanted:
        # Summary figures can pass for results, so only a sheet with sample IDs outranks another table.
        chosen = [name for name, each in found.items() if each.layout.sample or len(found) == 1]
        doubtful = [name for name, error in errors.items() if error.questions and _has_ids(tables[name])]
        if (
            doubtful
            or len(chosen) != 1
            or (found[chosen[0]].layout.guessed and not found[chosen[0]].layout.sample)
        ):
            raise _which_sheet(file, config, "more than one sheet with a table", list(tables))
        return [found[chosen[0]]]
    _ask_of_strangers(
        file, [found[name] for name in chosen if name not in wanted], [found[name] for name in wanted]
    )
    return [_of_analyte(name, found[name], config) for name in chosen]


def _results_sheet(tables: Tables, found: dict[str, Placed]) -> HeadedTable | None:
    """A sheet called Results, if the others hold other things, such as the set-up and the raw signals."""
    for name, table in tables.items():
        if _RESULTS.fullmatch(name) and _has_ids(table):
            others = [each for each in tables.values() if each is not table]
            alike = any(each.cells.headings == table.cells.headings for each in others)
            paired = any(
                each.layout.is_side_by_side and each.layout.sample
                for each in found.values()
                if each.source in others
            )
            return None if alike or paired else table
    return None


def _has_ids(table: HeadedTable) -> bool:
    return any(heading.sample_rank >= IdRank.ID or heading.names_patient for heading in table.headings)


def _ask_of_strangers(file: DataFile, unfamiliar: list[Placed], familiar: list[Placed]) -> None:
    """Ask about sheets with an unfamiliar name and another layout, which may be for other experiments."""
    widths = {len(each.source.headings) for each in familiar}
    have_ids = all(_has_ids(each.source) for each in familiar)
    strangers = [
        each.source
        for each in unfamiliar
        if widths
        and each.layout.guessed
        and (len(each.source.headings) not in widths or (have_ids and not _has_ids(each.source)))
    ]
    errors = [
        unsettled(
            f"Sheet {table.grid.name!r} of {file.name} is laid out unlike the others. Is it part of "
            f"the comparison?",
            [table.config.answer("No", read=False), table.config.answer("Yes", read=True)],
        )
        for table in strangers
    ]
    if errors:
        raise InputError(errors[0].marked, [error.questions[0] for error in errors])


def _of_analyte(name: str, placed: Placed, config: TableConfig) -> Placed:
    """The table with its analyte: the sheet's name, unless the table has a better one."""
    layout = placed.layout
    if layout.analyte or layout.is_wide:
        return placed
    own = layout.series[0].analyte or shared_name(*layout.labels)
    series = tuple(replace(each, analyte="") for each in layout.series)
    better = config.knows_analyte(own) and not config.knows_analyte(name)
    return replace(placed, layout=replace(layout, series=series), analyte=own if better else tidy(name))
