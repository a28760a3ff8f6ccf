"""How a sheet shows its cells, where that differs from what they store."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mcreport.ingest.files.grid import Content
from mcreport.ingest.files.number_formats import NumberFormat
from mcreport.ingest.files.rows import LazyRows


class CellRange(NamedTuple):
    """A rectangle of cells, with its last row and column."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Appearance:
    """A sheet's hidden rows, merged cells, formulas without values and number formats.

    Rows are numbered from 1 and columns from 0. `formats` is by row first, and `unstored` by column.
    """

    hidden: list[range] = field(default_factory=list)
    merged: list[CellRange] = field(default_factory=list)
    unstored: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    formats: defaultdict[int, dict[int, NumberFormat]] = field(default_factory=lambda: defaultdict(dict))

    def content(self, stored: Callable[[], Iterator[list[str]]], height: int) -> Content:
        """The sheet as it is shown, from its `height` rows as they are stored."""
        changed = self.merged or self.unstored or self.formats
        return Content(
            LazyRows((lambda: self._shown(stored())) if changed else stored),
            frozenset(row for rows in self.hidden for row in range(rows.start, min(rows.stop, height + 1))),
            tuple(
                (block.left, block.top, last)
                for block in sorted(self.merged)
                if (last := min(block.bottom, height)) > block.top
            ),
            {column: frozenset(rows) for column, rows in self.unstored.items()},
        )

    def _shown(self, rows: Iterator[list[str]]) -> Iterator[list[str]]:
        starting = defaultdict(list)
        for block in self.merged:
            starting[block.top].append(block)
        blocks: list[CellRange] = []
        for number, row in enumerate(rows, 1):
            for column, number_format in self.formats.get(number, {}).items():
                if column < len(row):
                    row[column] = number_format.shown(row[column])
            for column, numbers in self.unstored.items():
                if number in numbers and column < len(row):
                    row[column] = ""
            # A cell that is covered by a merged one can keep a value that nobody sees.
            blocks = [block for block in blocks if block.bottom >= number] + starting.get(number, [])
            for block in blocks:
                for column in range(block.left + (number == block.top), min(block.right + 1, len(row))):
                    row[column] = ""
            yield row
