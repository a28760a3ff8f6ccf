"""A sheet or a text file as rows of text, and the file that it came from."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class Content:
    """A grid's cells as text, and what a workbook says about them.

    `rows` has every row from the first, blank ones too, so that they count as a spreadsheet's do.

    Rows are numbered from 1 and columns from 0. `merged` has the column, first row and last row of each cell
    that is merged downwards; its text is in the first row alone. `unstored` has, by column, the rows of
    formulas that were saved without a value.
    """

    rows: Iterable[list[str]]
    hidden_rows: frozenset[int] = frozenset()
    merged: tuple[tuple[int, int, int], ...] = ()
    unstored: Mapping[int, frozenset[int]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Grid:
    """One sheet or text file, loaded when it is first needed.

    `name` is the sheet's, and empty for text. `place` is how messages refer to it.

    `load` is called once at most, and only for a grid that is looked at.
    """

    name: str
    place: str
    load: Callable[[], Content]
    visible: bool = True
    encoding: str = ""
    separator: str = ""

    @cached_property
    def content(self) -> Content:
        return self.load()


@dataclass(frozen=True, eq=False)
class DataFile:
    """An opened file and its grids. `name` is the bare name, as a path could hold a user's."""

    name: str
    sha256: str
    grids: tuple[Grid, ...]
