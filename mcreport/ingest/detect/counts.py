"""The layout of a table of counts: which rows count results, and of which analyte."""

from mcreport.ingest.detect import columns
from mcreport.ingest.detect.config import unsettled
from mcreport.ingest.detect.count_columns import CountColumns
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.detect.layout import ColumnSet, TableLayout
from mcreport.ingest.detect.summaries import is_summary
from mcreport.ingest.mapping import Counts, X, Y
from mcreport.ingest.read.counts import single_results
from mcreport.ingest.values.cells import NO_RESULT, parse_cell


def _is_aside(table: HeadedTable, found: CountColumns, row: int) -> bool:
    """Whether a row is a total, the header again, or a line of text."""
    level = table.labels(found.level).at(row)
    counts = [table.labels(heading).at(row) for heading in found.kinds.values()]
    label = level or table.labels(table.headings[0]).at(row)
    is_text = not any(counts) and parse_cell(level, ".") in (None, NO_RESULT)
    return is_text or is_summary(label) or counts == [each.text for each in found.kinds.values()]


def _refuse_pooling(
    table: HeadedTable, series: list[Heading], unused: list[Heading], rows: list[int]
) -> None:
    """Ask whether a column names analytes, if the same levels come under its different entries."""
    keys = [tuple(table.labels(each).at(row) for each in series) for row in rows]
    for heading in unused if len(set(keys)) < len(keys) else ():
        if heading.is_context or heading.time_scale or columns.holds_results(table, heading):
            continue
        entries = map(table.labels(heading).at, rows)
        if len(set(zip(keys, entries, strict=True))) > len(set(keys)) and not heading.is_personal:
            raise unsettled(
                f"{table.place}: the same levels come under different entries of column "
                f"{table.title(heading)}. Does it name analytes?",
                [
                    table.config.answer("Yes: analyse each apart", analyte=table.key(heading)),
                    table.config.answer("No: they are all one series", analyte=""),
                ],
            )


def counted_layout(table: HeadedTable, found: CountColumns) -> tuple[HeadedTable, TableLayout]:
    """The table of single results that the counts stand for, and its layout."""
    given = table.config.given
    groups = columns.stated_subgroups(table)
    groups += [each for each in table.unstated if each.is_subgroup and given.subgroups is None]
    free = [each for each in table.unstated if each not in (found.level, *found.kinds.values(), *groups)]
    analyte = table.column_for("analyte")
    numbers = table.cells.numbers.tolist()
    aside = {at for row, at in enumerate(numbers) if _is_aside(table, found, row) or at in given.skip_rows}
    if not analyte and given.analyte is None:
        analyte = columns.analyte_column(table, free, table.config)
        series = [found.level, *filter(None, [analyte]), *groups]
        rows = [row for row, at in enumerate(numbers) if at not in aside]
        _refuse_pooling(table, series, [each for each in free if each != analyte], rows)
    carried = [
        *filter(None, [analyte]),
        *groups,
        *table.with_role("unit"),
        *(each for each in free if each.is_unit),
    ]
    of_valid = "total" in found.kinds and "valid" in found.kinds["total"].words
    kinds = tuple((kind, heading.column) for kind, heading in found.kinds.items())
    counts = Counts(
        found.level.column,
        kinds,
        found.fractions,
        not of_valid,
        tuple(each.column for each in carried),
        frozenset(aside),
    )
    config = table.config.changed(columns={}, subgroups=tuple(each.text for each in groups), time="")
    single = HeadedTable(single_results(table.cells, counts), table.grid, config, table.number)
    note = f"Rows were read as counts at each level, with positives under {found.kinds['positive'].text!r}."
    if "invalid" in found.kinds and "negative" not in found.kinds and not of_valid:
        note += " The totals were taken to include the invalid results."
    single.notes = [*table.notes, note]
    counted = set(single.cells.numbers.tolist())
    if unread := [row for row, at in enumerate(numbers) if at not in counted]:
        single.notes.append(f"No results were counted from {table.cells.row_list(unread)}.")
    sample, x, y, *others = single.headings
    sets = ColumnSet(x.name, (x,), X, stated=True), ColumnSet(y.name, (y,), Y, stated=True)
    return single, TableLayout(sets, (x.name, y.name), sample, others[0] if analyte else None, counts=counts)
