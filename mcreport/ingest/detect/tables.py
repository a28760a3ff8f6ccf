"""Which of a grid's tables holds the results."""

from dataclasses import replace

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.ingest.detect import columns
from mcreport.ingest.detect.config import TableConfig, unsettled
from mcreport.ingest.detect.controls import is_control
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.header import first_header, later_headers, numbers_above, region_at
from mcreport.ingest.detect.summaries import is_summary
from mcreport.ingest.files.grid import Grid
from mcreport.ingest.mapping import Region
from mcreport.ingest.read.results import unstored_message
from mcreport.ingest.read.store import Store
from mcreport.ingest.read.table import row_list, store_of, table_in
from mcreport.ingest.values.cells import tidy

# Bounds the work on a file with very many headers.
_MOST_TABLES = 200


class NoTable(InputError):
    """The grid holds nothing that looks like results under a header."""


def _no_header(grid: Grid, store: Store) -> NoTable:
    if grid.content.unstored:
        return NoTable(unstored_message(grid.place, grid.content.unstored))
    if not len(store.numbers):
        return NoTable(f"{grid.place} is empty. Check that it was saved with the results in it.")
    return NoTable(
        f"{grid.place}: found no header row with results under it. The file needs a row of headings, such as "
        + hint("sample, x, y", "sample, current method, new method")
        + ", then a row for each sample, separated by commas, semicolons or tabs. If it has one, "
        + hint(
            "give its number as header_row under [data] in the study file, or 0 for none",
            "say which row has the headings",
        )
        + "."
    )


def _regions(grid: Grid, config: TableConfig) -> list[Region]:
    given = config.given
    store = store_of(grid, given.transposed)
    if given.header_row is None:
        header = first_header(store, {tidy(name).casefold() for name in config.named if name})
        if header is None and not given.transposed:
            raise _no_header(grid, store)
        header = header or 0
    else:
        header = store.after(given.header_row) - 1
    first = Region(given.header_row or 0)
    if header >= 0 and given.header_row in (None, store.numbers[header]):
        first = region_at(store, header)
    first = replace(first, transposed=given.transposed)
    searched = first.header_row and not given.last_row
    later = later_headers(table_in(grid, first))[:_MOST_TABLES] if searched else []
    regions = [first, *(replace(region_at(store, at), transposed=given.transposed) for at in later)]
    ends = [(each.upper_row or each.header_row) - 1 for each in regions[1:]]
    stated = {
        key: row for key in ("upper_row", "units_row", "last_row") if (row := getattr(given, key)) is not None
    }
    return [
        replace(replace(each, last_row=end), **stated)
        for each, end in zip(regions, [*ends, None], strict=True)
    ]


def _id_column(table: HeadedTable) -> list[str]:
    heading = columns.sample_column(table, [each for each in table.headings if each.sample_rank])
    heading = heading or next((each for each in table.headings if each.names_patient), None)
    return table.preview(heading) if heading else []


def _may_hold_samples(table: HeadedTable) -> bool:
    labels = _id_column(table) or table.preview(table.headings[0])
    return 2 * sum(is_summary(label) or is_control(label) for label in labels) < len(labels)


def find_table(grid: Grid, config: TableConfig) -> HeadedTable:
    """The grid's table of results. If several could be it, the error asks which."""
    regions = _regions(grid, config)
    several = len(regions) > 1
    tables = [
        HeadedTable(table_in(grid, region), grid, config, at * several)
        for at, region in enumerate(regions, 1)
    ]
    likely = tables
    if number := config.given.table:
        if not (likely := tables[number - 1 : number]):
            raise InputError(
                f"{grid.place} has no table {number}. "
                + hint("Correct table in the study file", "Choose another table")
                + "."
            )
    elif config.given.header_row is not None:
        likely = tables[:1]
    elif several:
        likely = list(filter(_may_hold_samples, tables)) or tables
        likely = list(filter(_id_column, likely)) or likely
    if len(likely) > 1:
        raise unsettled(
            f"{grid.place} holds several tables. Which has the results?",
            (config.answer(each.description(), table=each.number) for each in likely),
        )
    (table,) = likely
    if filled := tuple(
        each.column
        for name, wanted in config.given.fill_down.items()
        if wanted
        for each in table.matching(name)
    ):
        cells = table_in(grid, replace(table.cells.region, filled_down=filled))
        table = HeadedTable(cells, grid, config, table.number)
    if config.given.header_row and sum(map(bool, table.cells.headings)) < 2:
        raise InputError(
            f"{grid.place}: row {config.given.header_row} holds no headings. "
            + hint("Correct header_row in the study file, or leave it out.", "Say which row has them.")
        )
    if not table.size:
        raise NoTable(
            f"{grid.place} has headings but no sample with a result. Check that it was saved complete."
        )
    store = table.cells.store
    if others := [each.cells.region.header_row for each in tables if each.number != table.number]:
        table.notes.append(f"Other tables, under the headings in {row_list(others)}, were not read.")
    if above := numbers_above(store, store.after(regions[0].upper_row or regions[0].header_row) - 1):
        table.notes.append(f"The numbers above the header, in {row_list(above)}, were not read.")
    if config.given.last_row and table.cells.stop < len(store.numbers):
        table.notes.append(
            f"The rows below row {config.given.last_row} were not read, as "
            + hint("the study file says", "stated")
            + "."
        )
    return table
