"""Everything that was read, as one long table with an entry for each result cell."""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcreport.ingest.labels import Floats, Labels

_NAME = re.compile(r"[A-Z][^\W\d_]+[,^ ]+[A-Z][^\W\d_]")


class Status(IntEnum):
    """What a cell of results turned out to hold.

    `UNREQUESTED` is an empty cell of a wide table, in a row that has other results.
    """

    RESULT = 0
    NO_RESULT = 1
    UNREQUESTED = 2
    CONTROL = 3
    IDENTICAL = 4


class Fault(NamedTuple):
    """Why results cannot be used. With a `place`, the `problem` ends a sentence about that `cell`."""

    problem: str
    place: str = ""
    cell: str = ""

    @property
    def recorded(self) -> str:
        """The message for the record, without the cell's text, which could be a name."""
        subject = "the text there" if self.cell else "the cell"
        return f"{self.place}: {subject} {self.problem}" if self.place else self.problem

    @property
    def shown(self) -> str:
        """The message for the terminal, which quotes the cell unless it looks like a name."""
        quoted = self.cell and not _NAME.match(self.cell)
        return f"{self.place}: {self.cell[:40]!r} {self.problem}" if quoted else self.recorded


@dataclass(frozen=True)
class Series:
    """One method's entries for one analyte: a `span` of the table, with `width` entries for each source row.

    `table` is a position in the mapping, and `units` are all those written, before any conversion.
    """

    analyte: str
    method: str
    table: int
    place: str
    span: slice
    width: int
    calls: bool
    separate: bool
    units: tuple[str, ...]
    converted: bool
    fault: Fault | None
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Measurements:
    """A long table with an entry for each result cell.

    `row` is the source row's number, and `line` tells apart the rows of all the tables.

    `run` is the days since the first measurement or the rank of the run. `replicate` counts a row's columns
    from 1. `value` is the limit where `side` is −1 (below it) or +1 (above it), and for a qualitative method
    a key of `CALLS`. `remark` says what stood in the place of a missing result. `groups` are the subgroups.
    """

    row: NDArray[np.int32]
    line: NDArray[np.int32]
    sample: Labels
    analyte: Labels
    method: Labels
    run: Floats
    replicate: NDArray[np.int16]
    value: Floats
    side: NDArray[np.int8]
    sd: Floats
    status: NDArray[np.int8]
    remark: Labels
    groups: dict[str, Labels]
    series: tuple[Series, ...]
