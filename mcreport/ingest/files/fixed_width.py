"""The rows of a printed report, whose columns are lined up with spaces."""

import re

import numpy as np

Span = tuple[int, int]

_WORD = re.compile(r"\S+")
_WIDE_GAP = re.compile(r" {2,}")
# Longer lines are cut when the columns are looked for, to bound the work.
_WIDEST = 2000


def aligned_lines(lines: list[str]) -> list[str]:
    """The lines with at least three fields between runs of spaces."""
    return [line.rstrip()[:_WIDEST] for line in lines if len(_WIDE_GAP.split(line.strip())) > 2]


def column_spans(lines: list[str]) -> list[Span]:
    """Where each column begins and ends: between positions that are blank in nearly every line."""
    aligned = aligned_lines(lines)
    filled = np.zeros(max(map(len, aligned), default=0) + 2)
    for line in aligned:
        for word in _WORD.finditer(line):
            filled[word.start() + 1 : word.end() + 1] += 1
    # Page headings cross the gaps.
    edges = np.flatnonzero(np.diff(filled > len(aligned) // 12)).tolist()
    spans = list(zip(edges[::2], edges[1::2], strict=True))
    # A flag that few rows have still has its heading, over a gap.
    header = max(aligned, key=lambda line: (not re.search(r"\d", line), len(line.split())), default="")
    sparse = [
        word.span()
        for word in _WORD.finditer(header)
        if all(_overlap(word.span(), each) < 0 for each in spans)
    ]
    return sorted(spans + sparse)


def _overlap(word: Span, column: Span) -> int:
    """The number of positions that two spans share, negative for a gap between them."""
    return min(word[1], column[1]) - max(word[0], column[0])


def cells_of(line: str, spans: list[Span]) -> list[str]:
    """Split a line into the columns.

    A word is never cut, so a long number stays whole. A line that crosses several columns is one cell.
    """
    cells, crossings = [""] * len(spans), 0
    for word in _WORD.finditer(line):
        overlaps = [_overlap(word.span(), column) for column in spans]
        column = overlaps.index(max(overlaps))
        crossings += max(sum(overlap > 0 for overlap in overlaps) - 1, 0)
        cells[column] = f"{cells[column]} {word[0]}".lstrip()
    return [line.strip()] if crossings > 2 else cells
