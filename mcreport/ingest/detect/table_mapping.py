"""From a table's layout to its mapping: the rows, and the columns that go with the results."""

from mcreport.ingest.detect.copies import find_copies
from mcreport.ingest.detect.decimals import decimal_marks
from mcreport.ingest.detect.draft import Draft, DraftSeries
from mcreport.ingest.detect.flag_columns import sd_column, unit_columns
from mcreport.ingest.detect.flags import find_flags
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.detect.identifiers import ask_of_second_ids
from mcreport.ingest.detect.repeats import find_replicate_numbers
from mcreport.ingest.detect.rows import find_rows
from mcreport.ingest.detect.sheets import Placed
from mcreport.ingest.detect.subgroups import ask_of_pooling, find_subgroups
from mcreport.ingest.detect.times import find_time
from mcreport.ingest.mapping import ROLES, ResultColumn, ResultSet, Scale, TableMapping
from mcreport.ingest.read.rows import series_rows


def _position(heading: Heading | None) -> int | None:
    return heading.column if heading else None


def draft_of(placed: Placed, file: int, position: int) -> tuple[Draft, list[DraftSeries]]:
    """Draft one table's mapping, and list its series.

    `file` and `position` are the table's among the files and among all the tables.
    """
    table, layout = placed.table, placed.layout
    mapping = TableMapping(
        file,
        table.grid.name,
        placed.source.cells.region,
        (),
        _position(layout.sample),
        _position(layout.analyte),
        _position(layout.method),
        {entry: ROLES[axis] for entry, axis in layout.axes.items()},
        counts=layout.counts,
        repeats=table.config.given.repeats,
    )
    draft = Draft(table, layout, placed.source, placed.analyte, mapping, list(table.notes))
    if not layout.counts:
        find_rows(draft)
    draft.choose(results=_result_sets(draft))
    patients = draft.patients
    found = [
        DraftSeries(
            draft,
            key,
            rows[patients[rows]],
            Scale(key.label or layout.series[key.results].analyte or draft.name),
        )
        for key, rows in series_rows(table.cells, draft.mapping, position)
    ]
    _choose_decimals(draft, found)
    find_time(draft)
    find_replicate_numbers(draft, found)
    find_subgroups(draft)
    find_copies(draft)
    ask_of_second_ids(draft)
    if found and not layout.counts:
        ask_of_pooling(found[0])
    return draft, found


def _result_sets(draft: Draft) -> tuple[ResultSet, ...]:
    table, layout = draft.table, draft.layout
    flags, units = find_flags(draft), unit_columns(table, layout)

    def column(heading: Heading) -> ResultColumn:
        stated = table.stated[heading].unit if heading in table.stated else ""
        return ResultColumn(heading.column, stated or heading.unit, flags=flags.get(heading, ()))

    return tuple(
        ResultSet(
            tuple(map(column, series.results)),
            "" if series.axis is None else ROLES[series.axis],
            series.analyte,
            column(sd) if (sd := sd_column(table, layout, series)) else None,
            tuple(dict.fromkeys(heading.column for heading in units[series])),
        )
        for series in layout.series
    )


def _choose_decimals(draft: Draft, found: list[DraftSeries]) -> None:
    sets = draft.mapping.results
    marks = decimal_marks(
        draft,
        (
            (each.column, series.rows)
            for series in found
            for each in filter(None, (*sets[series.key.results].columns, sets[series.key.results].sd))
        ),
    )
    draft.choose_marks(marks)
