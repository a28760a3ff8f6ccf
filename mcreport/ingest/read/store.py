"""The rows of a grid that are not blank, kept by column."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

import numpy as np

from mcreport.ingest import limits

NumberedRow = tuple[int, list[str]]

# The size of a block, which is split whole to read any one of its rows. A judgement.
_BLOCK_CELLS, _LEAST_ROWS = 20_000, 50


class Store:
    """A grid's rows that are not blank.

    `numbers` are the rows' numbers as a spreadsheet shows them, and `lengths` their counts of cells.

    Columns are kept in blocks of joined text, a tenth of the memory of separate strings.
    """

    def __init__(self, rows: Iterable[NumberedRow], place: str) -> None:
        self._starts: list[int] = []
        self._blocks: list[list[str]] = []
        self._opened: tuple[int, list[tuple[str, ...]]] = (-1, [])
        numbers: list[int] = []
        lengths: list[int] = []
        size = 0
        for block in _in_blocks(rows):
            block_numbers, cells = zip(*block, strict=True)
            self._starts.append(len(numbers))
            numbers += block_numbers
            lengths += map(len, cells)
            width = max(lengths[-len(block) :])
            size += width * len(block)
            limits.enforce(width, limits.MAX_COLUMNS, "columns", place)
            limits.enforce(len(numbers) - 1, limits.MAX_ROWS, "rows", place)
            limits.enforce(size, limits.MAX_BYTES, "cells", place)
            self._blocks.append([_joined(column) for column in zip_longest(*cells, fillvalue="")])
        self._starts.append(len(numbers))
        self.numbers = np.array(numbers, np.int32)
        self.lengths = np.array(lengths, np.int32)

    def after(self, number: int) -> int:
        """The position of the first row below the one with this number."""
        return int(np.searchsorted(self.numbers, min(number, limits.MAX_BYTES), "right"))

    def row(self, position: int) -> list[str]:
        """The cells of the row at this position."""
        block = bisect_right(self._starts, position) - 1
        if self._opened[0] != block:
            self._opened = block, list(zip(*(each.split("\0") for each in self._blocks[block]), strict=True))
        return list(self._opened[1][position - self._starts[block]][: self.lengths[position]])

    def pieces(self, column: int, start: int, stop: int) -> Iterator[list[str]]:
        """A column's cells between two positions, block by block."""
        for block in range(max(bisect_right(self._starts, start) - 1, 0), len(self._blocks)):
            first, end = self._starts[block : block + 2]
            if first >= stop:
                return
            columns = self._blocks[block]
            cells = columns[column].split("\0") if column < len(columns) else [""] * (end - first)
            yield cells[max(start - first, 0) : stop - first]

    def holds_any(self, column: int, characters: str) -> bool:
        """Whether any cell of the column has one of these characters."""
        texts = (columns[column] for columns in self._blocks if column < len(columns))
        return any(character in text for text in texts for character in characters)


def _in_blocks(rows: Iterable[NumberedRow]) -> Iterator[list[NumberedRow]]:
    rows, count = iter(rows), _LEAST_ROWS
    while block := list(islice(rows, count)):
        yield block
        count = max(_LEAST_ROWS, _BLOCK_CELLS // max(len(block[-1][1]), 10))


def _joined(cells: tuple[str, ...]) -> str:
    text = "\0".join(cells)
    return (
        text if text.count("\0") < len(cells) else "\0".join(cell.replace("\0", "\ufffd") for cell in cells)
    )
