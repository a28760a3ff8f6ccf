"""A column of text, as its distinct entries and a code for each row."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Labels:
    """A column of text, as its distinct `texts` and each row's position among them.

    Exports repeat their entries many times, so each is examined once. `texts` may have unused ones.
    """

    texts: list[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Labels":
        """Labels from each row's text."""
        known = dict(zip(dict.fromkeys(cells), count()))
        return cls(list(known), np.fromiter(map(known.__getitem__, cells), np.int32, len(cells)))

    @classmethod
    def repeated(cls, text: str, length: int) -> "Labels":
        """One text in every row."""
        return cls([text], np.zeros(length, np.int32))

    @classmethod
    def joined(cls, parts: Iterable["Labels"]) -> "Labels":
        """The parts' rows, one part after another."""
        known: dict[str, int] = {}
        recoded: dict[int, NDArray[np.int32]] = {}
        codes = [np.zeros(0, np.int32)]
        for part in list(parts):
            if id(part.texts) not in recoded:
                new = [known.setdefault(text, len(known)) for text in part.texts]
                recoded[id(part.texts)] = np.array(new, np.int32)
            codes.append(recoded[id(part.texts)][part.codes])
        return cls(list(known), np.concatenate(codes))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Rows | Mask | slice) -> "Labels":
        return Labels(self.texts, self.codes[rows])

    def at(self, row: int) -> str:
        """The text in one row."""
        return self.texts[self.codes[row]]

    def tolist(self) -> list[str]:
        """The text in each row."""
        return list(map(self.texts.__getitem__, self.codes.tolist()))

    def distinct(self) -> list[str]:
        """The entries that occur, in order of appearance."""
        return list(map(self.texts.__getitem__, dict.fromkeys(self.codes.tolist())))

    def compacted(self) -> "Labels":
        """With only the entries that occur, in order of appearance."""
        used, first, codes = np.unique(self.codes, return_index=True, return_inverse=True)
        order = np.argsort(first)
        return Labels(
            [self.texts[at] for at in used[order].tolist()], np.argsort(order).astype(np.int32)[codes]
        )

    def renamed(self, texts: Sequence[str]) -> "Labels":
        """With `texts` in place of the entries. Those that become equal are merged."""
        new = Labels.of(texts)
        return Labels(new.texts, new.codes[self.codes])

    def folded(self) -> "Labels":
        """With entries that differ only in letter case merged, under their first spelling."""
        spelling: dict[str, str] = {}
        return self.renamed([spelling.setdefault(text.casefold(), text) for text in self.texts])

    def where(self, test: Callable[[str], object]) -> Mask:
        """The rows whose text passes the test."""
        if len(self.codes) < len(self.texts):
            return np.fromiter(map(bool, map(test, self.tolist())), bool, len(self.codes))
        return np.fromiter(map(bool, map(test, self.texts)), bool, len(self.texts))[self.codes]

    def groups(self) -> dict[str, Rows]:
        """The rows of each entry, in order of appearance."""
        if len(self.texts) == 1 and len(self.codes):
            return {self.texts[0]: np.arange(len(self.codes))}
        order = np.argsort(self.codes, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(self.codes[order])) + 1) if len(order) else []
        return {self.at(rows[0]): rows for rows in sorted(parts, key=lambda rows: rows[0])}
