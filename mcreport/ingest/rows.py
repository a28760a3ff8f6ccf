"""Which rows of a table are samples, and of which analyte."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from mcreport.ingest import limits
from mcreport.ingest.columns import holds_results
from mcreport.ingest.controls import control_rows
from mcreport.ingest.headings import Heading
from mcreport.ingest.layout import Hints, Layout
from mcreport.ingest.summaries import is_summary, row_labels, rows_aside
from mcreport.ingest.table import Table
from mcreport.ingest.values.cells import is_result, tidied, tidy

_PERSON = re.compile(r"[^\W\d_][^\W\d_'-]*(?:[-'.,^ ]+[^\W\d_]+)+\.?|[^\W\d_]{4,}")


@dataclass(frozen=True, eq=False)
class SampleRows:
    """The rows that are samples, by position in the table. `ids` is empty for each where there are none."""

    rows: NDArray[np.intp]
    ids: list[str]
    private: bool
    control: NDArray[np.bool_]
    notes: list[str]


def sample_rows(table: Table, layout: Layout, hints: Hints) -> SampleRows:
    ids = tidied(table.column(layout.sample)) if layout.sample else [""] * len(table.numbers)
    labels = row_labels(table, layout, ids, hints)
    aside = rows_aside(table, layout, labels, hints)
    keep = np.ones(len(ids), bool)
    keep[list(aside)] = False
    rows = np.flatnonzero(keep)
    notes = _check_lengths(table, layout, rows)
    if aside:
        notes.append(f"Summary or text in {table.row_list(sorted(aside))} was not read as a sample.")
    control = (
        np.zeros(len(ids), bool) if hints.study.data.keep_controls else control_rows(table, layout, labels)
    )
    if layout.sample and not layout.is_side_by_side and not all(ids):
        unnamed = [row for row in rows[~control[rows]].tolist() if not ids[row]]
        if unnamed:
            notes.append(
                f"There is no sample ID in {table.row_list(unnamed)}, so nothing there was paired. "
                "Give the ID on every row."
            )
    ids = list(compress(ids, keep.tolist()))
    head = [
        text for text, is_control in zip(ids[:200], control[rows], strict=False) if text and not is_control
    ]
    named = 2 * sum(map(bool, map(_PERSON.fullmatch, head))) > len(head)
    private = layout.sample is not None and (layout.sample.is_personal or named)
    return SampleRows(rows, ids, private, control[rows], notes)


def _check_lengths(table: Table, layout: Layout, rows: NDArray[np.intp]) -> list[str]:
    """Refuse a row with too few or too many cells if a neighbour's number could have slid into a result."""
    lengths = table.lengths[rows]
    if not rows.size or lengths.min() == lengths.max() >= len(table.headings):
        return []
    last = max(heading.column for heading in layout.results)
    for heading in table.headings[last + 1 : last + 50]:
        texts = table.column(heading)
        short = rows[(lengths > last) & (lengths <= heading.column)]
        complete = rows[lengths > heading.column]
        if (
            len(short) < len(complete)
            and holds_results(table, heading)
            and all(texts[row] for row in complete)
        ):
            for row in short[:1]:
                raise table.misaligned(table.numbers[row], table.lengths[row])
        for row in rows[lengths > max(len(table.headings), np.median(lengths))]:
            if heading.column == last + 1 and is_result(texts[row]):
                raise table.misaligned(table.numbers[row], table.lengths[row])
    if (cut := rows[lengths <= last]).size:
        return [f"The last cells are missing from {table.row_list(cut.tolist())}, and were taken as empty."]
    return []


def analyte_rows(
    table: Table, heading: Heading | None, rows: NDArray[np.intp]
) -> dict[str, NDArray[np.intp]]:
    """Positions within `rows` for each analyte, in order of appearance. Letter case makes no new analyte."""
    if heading is None:
        return {"": np.arange(len(rows))}
    texts = table.column(heading)
    texts = [texts[row] for row in rows.tolist()]
    names: dict[str, tuple[int, str]] = {}
    codes = {}
    for text in dict.fromkeys(texts):
        if not (name := tidy(text)):
            raise table.cell_error(
                int(rows[texts.index(text)]), heading, "", "leaves the analyte unknown. Name it on every row."
            )
        codes[text] = names.setdefault(name.casefold(), (len(names), name))[0]
        limits.enforce(len(names), limits.MAX_ANALYTES, "analytes", table.place)
    code = np.fromiter(map(codes.__getitem__, texts), np.int16, len(texts))
    return {name: np.flatnonzero(code == number) for number, name in names.values()}


def refuse_oversize(table: Table, layout: Layout) -> None:
    """Before any cell is parsed. The margin is for rows that turn out not to be samples."""
    counts = Counter(table.column(layout.analyte)) if layout.analyte else {"": len(table.numbers)}
    limits.enforce(len(counts) // 10, limits.MAX_ANALYTES, "analytes", table.place)
    names = {tidy(text).casefold() for text, count in counts.items() if count > 1 and not is_summary(text)}
    names -= {"", layout.analyte.text.casefold() if layout.analyte else ""}
    names |= {series.analyte.casefold() for series in layout.series} - {""}
    limits.enforce(len(names), limits.MAX_ANALYTES, "analytes", table.place)
    most = max(counts.values(), default=0) // (2 if layout.method else 1)
    limits.enforce(most - 1000, limits.MAX_PAIRS, "pairs for one analyte", table.place)
