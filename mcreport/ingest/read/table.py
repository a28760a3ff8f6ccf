"""A region of a grid as a table: its headings, and its columns as labels or numbers."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, count, islice, zip_longest
from weakref import WeakKeyDictionary

import numpy as np

from mcreport.display import hint, listed
from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.files.grid import Content, Grid
from mcreport.ingest.labels import Labels
from mcreport.ingest.mapping import Region
from mcreport.ingest.measurements import Fault
from mcreport.ingest.read.store import Store
from mcreport.ingest.values.cells import tidied, tidy
from mcreport.ingest.values.numbers import Numbers, parse_numbers
from mcreport.ingest.values.units import is_unit, split_unit

# Proposing a mapping and following it look at the same cells, which are parsed once.
_STORES: WeakKeyDictionary[Grid, dict[bool, Store]] = WeakKeyDictionary()
_TABLES: WeakKeyDictionary[Grid, dict[Region, "Table"]] = WeakKeyDictionary()


def store_of(grid: Grid, transposed: bool = False) -> Store:
    """The grid's rows that are not blank, which are loaded once."""
    stores = _STORES.setdefault(grid, {})
    if transposed not in stores:
        rows = grid.content.rows
        if transposed:
            upright = store_of(grid)
            size, width = len(upright.numbers), int(upright.lengths.max(initial=0))
            limits.enforce(size, limits.MAX_COLUMNS, "rows that become columns", grid.place)
            rows = (list(chain(*upright.pieces(column, 0, size))) for column in range(width))
        filled = (
            each
            for each in enumerate(rows, 1)
            if each[1] and (each[1][0].strip() or "".join(each[1]).strip())
        )
        stores[transposed] = Store(filled, grid.place)
    return stores[transposed]


def table_in(grid: Grid, region: Region) -> "Table":
    """The table in a region of the grid, which is made once."""
    tables = _TABLES.setdefault(grid, {})
    if region not in tables:
        content = Content(()) if region.transposed else grid.content
        place = f"{grid.place} (transposed)" if region.transposed else grid.place
        tables[region] = Table(store_of(grid, region.transposed), region, place, content)
    return tables[region]


class Table:
    """The rows under a header, without the blank ones. Methods take positions among those rows."""

    def __init__(self, store: Store, region: Region, place: str, content: Content) -> None:
        self.store, self.region, self.place = store, region, place
        self.hidden_rows, self.unstored, self._merged = content.hidden_rows, content.unstored, content.merged
        self.start = store.after(max(region.header_row, region.units_row))
        self.stop = max(self.start, store.after(region.last_row) if region.last_row else len(store.numbers))
        self.numbers = store.numbers[self.start : self.stop]
        self.lengths = store.lengths[self.start : self.stop]
        self.headings = self._row(region.header_row) or [""] * int(self.lengths.max(initial=0))
        if region.upper_row:
            self.headings = _under(self._row(region.upper_row), self.headings)
        stated = chain((cell.strip("()[] ") for cell in self._row(region.units_row)), [""] * self.width)
        self.units = [
            unit if is_unit(unit) else split_unit(heading[:200])[1]
            for heading, unit in zip(self.headings, stated, strict=False)
        ]
        self._raw: dict[int, Labels] = {}
        self._labels: dict[int, Labels] = {}
        self._parsed: dict[int, Numbers] = {}

    def _row(self, number: int) -> list[str]:
        at = self.store.after(number) - 1
        if number and (at < 0 or self.store.numbers[at] != number):
            raise InputError(
                f"{self.place}: row {number} is empty. Correct its number" + hint(" in the study file") + "."
            )
        return list(map(tidy, self.store.row(at))) if number else []

    @property
    def width(self) -> int:
        return len(self.headings)

    def raw(self, column: int) -> Labels:
        """A column's texts as they are written."""
        if column not in self._raw:
            known: dict[str, int] = {}
            cells = chain.from_iterable(self.store.pieces(column, self.start, self.stop))
            first = np.fromiter(map(known.setdefault, cells, count()), np.int32, len(self.numbers))
            codes = np.cumsum(first == np.arange(len(first)), dtype=np.int32) - 1
            self._raw[column] = Labels(list(known), codes[first])
        return self._raw[column]

    def labels(self, column: int) -> Labels:
        """A column's texts, tidied, and with a merged cell's text in each of its rows."""
        if column not in self._labels:
            raw = self.raw(column)
            texts = tidied(raw.texts)
            labels = raw if texts is raw.texts else raw.renamed(texts)
            if spans := [(first, last + 1) for at, first, last in self._merged if at == column]:
                labels = Labels(labels.texts, labels.codes.copy())
                for (first, _), (top, end) in zip(spans, np.searchsorted(self.numbers, spans), strict=True):
                    if top < end and self.numbers[top] == first:
                        labels.codes[top:end] = labels.codes[top]
            if column in self.region.filled_down:
                own = labels.where(bool) | (np.diff(self.numbers, prepend=-1) > 1)
                labels = labels[np.maximum.accumulate(np.where(own, np.arange(len(own)), 0))]
            self._labels[column] = labels
        return self._labels[column]

    def parsed(self, column: int) -> Numbers:
        """The numbers in a column, with an entry for each of the texts of `raw`."""
        if column not in self._parsed:
            self._parsed[column] = parse_numbers(self.raw(column).texts)
        return self._parsed[column]

    def preview(self, column: int, most: int) -> list[str]:
        """The first cells of a column that are not empty, tidied."""
        cells = chain.from_iterable(self.store.pieces(column, self.start, self.stop))
        return tidied(list(islice(filter(str.strip, cells), most)))

    @cached_property
    def keys(self) -> list[str]:
        """What the study file calls each column: its heading if no other has it, or else its position."""
        uses = Counter(heading.casefold() for heading in self.headings)
        return [
            heading if heading and uses[heading.casefold()] == 1 and heading[0] != "#" else f"#{at}"
            for at, heading in enumerate(self.headings, 1)
        ]

    def title(self, column: int) -> str:
        """What messages call a column."""
        key, heading = self.keys[column], self.headings[column][:60]
        return f"{key} ({heading!r})" if heading and key[0] == "#" else repr(heading) if heading else key

    def fault(self, row: int, column: int, problem: str) -> Fault:
        """A problem with one cell."""
        place = f"{self.place}, row {self.numbers[row]}, column {self.title(column)}"
        return Fault(problem, place, tidy(self.raw(column).at(row)))

    def error(self, row: int, column: int, problem: str) -> InputError:
        """The error for a problem with one cell."""
        return InputError(self.fault(row, column, problem).shown)

    def row_list(self, rows: Iterable[int]) -> str:
        """The rows at these positions, as a list for a message."""
        return row_list(self.numbers[list(rows)].tolist())


def row_list(numbers: list[int]) -> str:
    """Row numbers for a message, as in "rows 3 and 4"."""
    return ("row " if len(numbers) == 1 else "rows ") + listed(list(map(str, numbers)))


def _under(upper: list[str], lower: list[str]) -> list[str]:
    """Join a two-row header, such as `Old` and `New` merged over `Rep 1` and `Rep 2`."""
    names, merged = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        merged = above or (merged if below else "")
        names.append(f"{merged} {below}".strip())
    return names
