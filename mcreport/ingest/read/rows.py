"""Which rows of a table hold each method's results for each analyte."""

from collections.abc import Collection, Iterator

import numpy as np

from mcreport.ingest import limits
from mcreport.ingest.labels import Labels, Mask, Rows
from mcreport.ingest.mapping import SeriesKey, TableMapping
from mcreport.ingest.read.table import Table

UNNAMED_ANALYTE = "leaves the analyte unknown. Name it on every row."


def numbered(table: Table, numbers: Collection[int]) -> Mask:
    """Which of the table's rows have these numbers."""
    return np.isin(table.numbers, np.fromiter(numbers, np.int64, len(numbers)))


def sample_rows(table: Table, mapping: TableMapping) -> Rows:
    """The positions of the rows that are not skipped."""
    return np.flatnonzero(~numbered(table, mapping.skipped))


def titles_above(table: Table, titles: dict[int, str]) -> Labels:
    """The title over each row."""
    numbers = sorted(titles)
    names = Labels.of(["", *map(titles.__getitem__, numbers)]).folded()
    return names[np.searchsorted(numbers, table.numbers, "right")]


def analyte_rows(table: Table, mapping: TableMapping) -> dict[str, Rows]:
    """The sample rows under each label, in order of appearance. Letter case makes no new analyte."""
    rows = sample_rows(table, mapping)
    if mapping.analyte is None:
        titles = titles_above(table, mapping.titles if mapping.titles_are_analytes else {})
        groups = titles[rows].groups()
    else:
        labels = table.labels(mapping.analyte)[rows].compacted().folded()
        limits.enforce(len(labels.texts), limits.MAX_ANALYTES, "analytes", table.place)
        if "" in (groups := labels.groups()):
            raise table.error(rows[groups[""][0]], mapping.analyte, UNNAMED_ANALYTE)
    return {label: rows[own] for label, own in groups.items()}


def series_rows(table: Table, mapping: TableMapping, position: int) -> Iterator[tuple[SeriesKey, Rows]]:
    """Each series of the table, with its rows. `position` is the table's in the mapping."""
    methods = Labels.repeated("", len(table.numbers))
    if mapping.method is not None:
        entries = table.labels(mapping.method)
        methods = entries.renamed([mapping.methods.get(text.casefold(), "other") for text in entries.texts])
    for label, rows in analyte_rows(table, mapping).items():
        for method, own in methods[rows].groups().items():
            limits.enforce(len(own), limits.MAX_PAIRS, "pairs for one analyte", table.place)
            for at, results in enumerate(mapping.results):
                yield SeriesKey(position, at, label, results.method or method), rows[own]


def row_contents(table: Table, mapping: TableMapping) -> Rows:
    """A code for each row, equal for rows with the same analyte and the same results."""
    columns = [each.column for results in mapping.results for each in results.columns]
    contents = np.zeros(len(table.numbers), np.intp)
    for column in columns if mapping.analyte is None else [*columns, mapping.analyte]:
        labels = table.labels(column)
        contents = np.unique(contents * len(labels.texts) + labels.codes, return_inverse=True)[1]
    return contents


def identical_rows(table: Table, mapping: TableMapping) -> Mask:
    """The samples whose results all repeat those of an earlier one."""
    rows = np.flatnonzero(~numbered(table, mapping.skipped | mapping.controls))
    identical = np.zeros(len(table.numbers), bool)
    identical[rows] = True
    identical[rows[np.unique(row_contents(table, mapping)[rows], return_index=True)[1]]] = False
    return identical
