"""An experiment's results as read: all that its analysis and the report ever see of a user's file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcreport.ingest.dataset import ColumnUse, Source


@dataclass(frozen=True, eq=False)
class Entries:
    """One analyte's results, an entry for each, in file order: row by row, and left to right.

    `value` is the limit where `side` is −1 (below it) or +1 (above it). It is NaN where there is no result,
    and `remark` then says why. `row` is the row in the file. `labels` has each factor that was found, by its
    key. A numeric one is written so that `float` reads it, and any may be empty for an entry.
    """

    analyte: str
    unit: str
    value: NDArray[np.float64]
    side: NDArray[np.int8]
    row: Sequence[int]
    remark: Sequence[str]
    labels: Mapping[str, Sequence[str]]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, values: ArrayLike, **labels: Sequence[object]) -> "Entries":
        """Entries from plain numbers, as a simulation draws them."""
        value = np.asarray(values, dtype=float)
        texts = {key: list(map(str, each)) for key, each in labels.items()}
        return cls(
            "Test",
            "",
            value,
            np.zeros(len(value), np.int8),
            range(2, len(value) + 2),
            [""] * len(value),
            texts,
        )

    def groups(self, *keys: str) -> dict[tuple[str, ...], NDArray[np.intp]]:
        """The entries' positions under each combination of these factors, in order of appearance.

        An absent factor has the label "".
        """
        found: dict[tuple[str, ...], list[int]] = {}
        columns = [self.labels.get(key) or [""] * len(self.value) for key in keys]
        for position, names in enumerate(zip(*columns, strict=True)):
            found.setdefault(names, []).append(position)
        return {names: np.array(positions) for names, positions in found.items()}


@dataclass(frozen=True, eq=False)
class Experiment:
    """One experiment's data: every analyte's entries, and how the files were read.

    `notes` are for page one, and `mapping` is how they were read, as keys of the kind's section.
    """

    kind: str
    analytes: Sequence[Entries] = field(metadata={"json": False})
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()
    columns: tuple[ColumnUse, ...] = ()
    mapping: Mapping[str, Any] = field(default_factory=dict, metadata={"json": False})
