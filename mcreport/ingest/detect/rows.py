"""Which rows of a table are samples."""

import numpy as np

from mcreport.display import counted, hint
from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.detect.columns import holds_results
from mcreport.ingest.detect.config import any_of, unsettled
from mcreport.ingest.detect.controls import find_controls
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.layout import TableLayout
from mcreport.ingest.detect.summaries import page_furniture, repeated_headers, row_labels, summary_rows
from mcreport.ingest.detect.titles import find_titles
from mcreport.ingest.labels import Mask, Rows
from mcreport.ingest.read.results import UNSTORED
from mcreport.ingest.read.rows import numbered
from mcreport.ingest.values.cells import is_result

# A slip moves a number by a few columns at most.
_NEIGHBOURS = 50


def refuse_oversize(table: HeadedTable, layout: TableLayout) -> None:
    """Refuse too many analytes or pairs, before any cell is parsed.

    The margins are for rows that turn out not to be samples.
    """
    counts = np.bincount(table.labels(layout.analyte).codes) if layout.analyte else np.array([table.size])
    limits.enforce(len(counts) // 10, limits.MAX_ANALYTES, "analytes", table.place)
    limits.enforce(
        len({series.analyte.casefold() for series in layout.series}),
        limits.MAX_ANALYTES,
        "analytes",
        table.place,
    )
    most = int(counts.max(initial=0)) // (2 if layout.method else 1)
    limits.enforce(most - 1000, limits.MAX_PAIRS, "pairs for one analyte", table.place)


def find_rows(draft: Draft) -> None:
    """Set aside the draft's rows of text, statistics and controls, and check the rest."""
    table, layout, cells, given = draft.table, draft.layout, draft.table.cells, draft.table.config.given
    labels, headers = row_labels(table, layout), repeated_headers(table, layout)
    text = np.zeros(table.size, bool)
    text[
        list(
            summary_rows(
                table,
                layout,
                labels,
                headers | find_titles(draft, labels, headers) | page_furniture(table, headers),
            )
        )
    ] = True
    text &= ~numbered(cells, given.keep_rows)
    stated = numbered(cells, given.skip_rows)
    for name, entries in given.skip.items():
        for heading in table.matching(name) or [table.named(name, "skip")] * (not table.config.section):
            stated |= table.labels(heading).where(any_of(entries))
    stated |= _hidden(draft, ~text & ~stated)
    for rows, why in (
        (text, "Summary or text in {} was not read as a sample."),
        (stated & ~text, "Left out, as " + hint("the study file says", "stated") + ": {}."),
    ):
        if rows.any():
            draft.notes.append(why.format(cells.row_list(np.flatnonzero(rows))))
    samples = ~text & ~stated
    draft.choose(skipped=frozenset(cells.numbers[~samples].tolist()))
    draft.notes += _check_lengths(table, layout, np.flatnonzero(samples))
    find_controls(draft, samples)
    _check_ids(draft)
    _ask_of_gaps(draft)


def _hidden(draft: Draft, samples: Mask) -> Mask:
    """The hidden rows that are to be left out."""
    table, config = draft.table, draft.table.config
    hidden = samples & numbered(table.cells, table.cells.hidden_rows)
    if hidden.any() and config.given.hidden_rows is None:
        draft.ask(
            f"{table.place} has {counted(int(hidden.sum()), 'hidden row')}, from row "
            f"{table.cells.numbers[hidden][0]}, beside {np.sum(samples & ~hidden):,} that show. Are "
            f"they used?",
            config.answer("No: only the rows that show", hidden_rows="skip"),
            config.answer("Yes: all the rows", hidden_rows="use"),
            rows=np.flatnonzero(hidden),
        )
    return hidden & (config.given.hidden_rows == "skip")


def _check_ids(draft: Draft) -> None:
    table, sample = draft.table, draft.layout.sample
    if not sample:
        return
    for row in np.flatnonzero(
        draft.patients & numbered(table.cells, table.cells.unstored.get(sample.column, ()))
    )[:1]:
        raise table.cells.error(row, sample.column, UNSTORED)
    unnamed = np.flatnonzero(draft.patients & ~table.labels(sample).where(bool))
    if unnamed.size and not draft.layout.is_side_by_side:
        draft.notes.append(
            f"There is no sample ID in {table.cells.row_list(unnamed)}, so nothing there was paired. "
            "Give the ID on every row."
        )


def _ask_of_gaps(draft: Draft) -> None:
    """Ask whether a column's many empty cells repeat the cell above.

    Merged cells, saved as text, leave an ID or an analyte in the first of its rows alone.
    """
    table, layout, config = draft.table, draft.layout, draft.table.config
    stated = {each for name in config.given.fill_down for each in table.matching(name)}
    for heading in filter(None, (layout.sample, layout.analyte, layout.method)):
        gaps = ~table.labels(heading)[draft.patients].where(bool)
        if heading not in stated and gaps.sum() >= max(3, len(gaps) / 5) and not gaps[0]:
            raise unsettled(
                f"{table.place}: column {table.title(heading)} is empty in "
                f"{counted(int(gaps.sum()), 'row')}. Do "
                "those belong with the row above, as under a merged cell?",
                table.fill_down_answers(heading),
            )


def _misaligned(table: HeadedTable, row: int) -> InputError:
    length, width = table.cells.lengths[row], len(table.headings)
    cause = (
        f"A {table.grid.separator!r} inside a cell splits it in two: put that cell in quotation marks"
        if length > width
        else "Leave an empty cell where a value is missing"
    )
    return InputError(
        f"{table.place}, row {table.cells.numbers[row]} has {length} cells, but the header has "
        f"{width}, so its "
        f"results may be in the wrong columns. {cause}, or save the file as .xlsx."
    )


def _check_lengths(table: HeadedTable, layout: TableLayout, rows: Rows) -> list[str]:
    """Refuse a row with too few or too many cells if a neighbour's number could have slid into a result."""
    cells, width = table.cells, len(table.headings)
    lengths = cells.lengths[rows]
    if not rows.size or lengths.min() == lengths.max() == width:
        return []
    for column in range(width, min(lengths.max(), width + _NEIGHBOURS)):
        for row in rows[cells.raw(column)[rows].where(str.strip)].tolist():
            if sum(map(is_result, cells.store.row(cells.start + row))) > 1:
                raise _misaligned(table, row)
    last = max(heading.column for heading in layout.results)
    for heading in table.headings[last + 1 : last + _NEIGHBOURS]:
        short = rows[(lengths > last) & (lengths <= heading.column)]
        complete = rows[lengths > heading.column]
        if (
            0 < len(short) < len(complete)
            and holds_results(table, heading)
            and table.labels(heading)[complete].where(bool).all()
        ):
            raise _misaligned(table, short[0])
        for row in rows[lengths > max(width, np.median(lengths))] if heading.column == last + 1 else ():
            if is_result(table.labels(heading).at(row)):
                raise _misaligned(table, row)
    if (cut := rows[lengths <= last]).size:
        return [f"The last cells are missing from {cells.row_list(cut)}, and were taken as empty."]
    return []
