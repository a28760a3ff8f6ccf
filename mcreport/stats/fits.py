"""The types that every estimator returns. All intervals are two-sided, at 95%."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from mcreport.stats.pairs import Floats

# Each tail of a 95% interval.
TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval.

    An unbounded end is infinite. Both ends are NaN where the method gives no interval.
    """

    estimate: float
    low: float = np.nan
    high: float = np.nan

    def scaled(self, factor: float) -> "Estimate":
        ends = (self.low * factor, self.high * factor)
        return Estimate(self.estimate * factor, *(ends if factor >= 0 else ends[::-1]))


class Uncertainty(Protocol):
    """Gives the intervals of a fitted line."""

    def slope_bounds(self) -> tuple[float, float]: ...

    def height_bounds(self, levels: Floats) -> tuple[Floats, Floats]:
        """The interval for a + b·X at each level X."""


class NoUncertainty:
    """The uncertainty of a line fitted without intervals: every end is NaN."""

    def slope_bounds(self) -> tuple[float, float]:
        return np.nan, np.nan

    def height_bounds(self, levels: Floats) -> tuple[Floats, Floats]:
        return np.full(len(levels), np.nan), np.full(len(levels), np.nan)


@dataclass(frozen=True)
class Line:
    """y = a + b·x. `notes` are sentences for the report, `details` further numbers by name."""

    a: float
    b: float
    uncertainty: Uncertainty = field(default_factory=NoUncertainty, repr=False)
    notes: tuple[str, ...] = ()
    details: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Fit:
    """A regression, with the method and the kind of interval that gave it."""

    method: str
    interval: str
    n: int
    line: Line

    @property
    def notes(self) -> tuple[str, ...]:
        return self.line.notes

    @property
    def slope(self) -> Estimate:
        return Estimate(float(self.line.b), *map(float, self.line.uncertainty.slope_bounds()))

    @property
    def intercept(self) -> Estimate:
        return self.bias_at(0.0)

    def bias_at(self, level: float) -> Estimate:
        """The bias a + (b − 1)·level, in the unit of the results."""
        return Estimate(*(float(part[0]) for part in self.bias_band(np.array([level], dtype=float))))

    def bias_band(self, levels: Floats) -> tuple[Floats, Floats, Floats]:
        """The bias at each level, and the ends of its interval."""
        low, high = self.line.uncertainty.height_bounds(levels)
        return self.line.a + (self.line.b - 1) * levels, low - levels, high - levels
