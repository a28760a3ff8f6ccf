"""Paired results, and what an estimator is told about their errors."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Sides = NDArray[np.int8]

BELOW, QUANTIFIED, ABOVE = -1, 0, 1


@dataclass(frozen=True, eq=False)
class Pairs:
    """Finite results of the comparative (x) and the candidate (y) method.

    A censored result holds its limit, and its side says whether it lies BELOW or ABOVE that.
    `x_sd` and `y_sd` are per-point standard deviations, given for both methods or for neither.
    """

    x: Floats
    y: Floats
    x_side: Sides
    y_side: Sides
    x_sd: Floats | None = None
    y_sd: Floats | None = None

    @classmethod
    def quantified(cls, x: ArrayLike, y: ArrayLike) -> Self:
        x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
        sides = np.zeros(len(x), dtype=np.int8)
        return cls(x, y, sides, sides)

    def __len__(self) -> int:
        return len(self.x)

    @property
    def complete(self) -> Mask:
        """The pairs in which neither result is censored."""
        return (self.x_side == QUANTIFIED) & (self.y_side == QUANTIFIED)

    def take(self, rows: Mask | Indices) -> "Pairs":
        return Pairs(*(None if column is None else column[rows] for column in vars(self).values()))  # type: ignore[arg-type]

    def canonical_order(self) -> Indices:
        """An order that depends on the values alone, so that no result depends on row order."""
        # The order of `np.lexsort`, in half the time: each stable pass is a plain sort of (rank, place).
        order = np.arange(len(self))
        for column in reversed(vars(self).values()):
            if column is not None and (column != column[:1]).any():
                values = column[order]
                by_value = np.argsort(values)
                values = values[by_value]
                if (rises := values[1:] != values[:-1]).all():
                    order = order[by_value]
                else:
                    by_value[1:] += np.cumsum(rises) << 32
                    by_value.sort()
                    order = order[by_value & 0xFFFFFFFF]
        return order


@dataclass(frozen=True)
class Precision:
    """A precision profile: variance = sd² + (cv · level)², with cv as a fraction."""

    sd: float = 0.0
    cv: float = 0.0

    def variance(self, level: Floats) -> Floats:
        return self.sd**2 + (self.cv * level) ** 2


@dataclass(frozen=True)
class Options:
    """What an estimator is told besides the pairs.

    `error_ratio` is var(x error)/var(y error). `precision` holds the profiles of x and of y.
    """

    error_ratio: float = 1.0
    precision: tuple[Precision, Precision] | None = None
    resamples: int = 999
    seed: int = 1983
