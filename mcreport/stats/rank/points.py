"""The results as points: the slopes between them, and their order along any slope.

Ties are those of the decimal results, whatever binary rounding did to them.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcreport.stats.pairs import Floats, Indices
from mcreport.stats.rank.ties import has_ties, order_and_ties, tie_groups, tied_pairs
from mcreport.stats.resampling import batches
from mcreport.stats.rounding import BINARY_ERROR, binary_errors, exact_step, middle_value, typical_size

# Above this share of distinct points, sorting the repeats too is quicker than putting them back.
MOSTLY_DISTINCT = 0.95
# Residuals are taken this many at a time. Larger arrays would each cost fresh pages from the system.
RESIDUALS_AT_ONCE = 15_000

JUST_BELOW, JUST_ABOVE = -1, 1

Whole = NDArray[np.integer[Any]]


class Cut(NamedTuple):
    """A place among the sorted slopes, on one side of all those equal to `slope`."""

    slope: float
    side: int


class Points:
    """Results sorted by x and then y; `rows` says where each came from.

    Slopes are taken from `u` and `v`, which count whole steps where the results have a common step.
    They are then correctly rounded, and the same to the last bit in any unit.
    """

    def __init__(self, x: Floats, y: Floats) -> None:
        self.n = len(x)
        self.step = exact_step(x, y)
        u, v = (np.rint((each - middle_value(each)) / self.step) if self.step else each for each in (x, y))
        u_errors, v_errors = binary_errors(u), binary_errors(v)
        x_groups, y_groups = tie_groups(u, u_errors), tie_groups(v, v_errors)
        self.rows = rows = np.argsort(x_groups * self.n + y_groups)
        self.x, self.y, self.u, self.v = x[rows], y[rows], u[rows], v[rows]
        self.x_groups, self.y_groups = x_groups[rows], y_groups[rows]
        # Sorting by residual needs only the first of each run of equal points.
        self._firsts = np.flatnonzero(np.r_[True, (np.diff(self.u) != 0) | (np.diff(self.v) != 0)])
        if len(self._firsts) > MOSTLY_DISTINCT * self.n:
            self._firsts = np.arange(self.n)
        self._run_lengths = np.diff(self._firsts, append=self.n)
        self._distinct = [each[rows[self._firsts]] for each in (u, v, u_errors, v_errors)]
        self._given = x, y
        self._sizes = typical_size(x), typical_size(y)

    @cached_property
    def mirrored(self) -> "Points":
        """The points (x, −y)."""
        return Points(self._given[0], -self._given[1])

    @cached_property
    def identical_pairs(self) -> int:
        """The number of pairs of points that coincide."""
        return tied_pairs(np.cumsum(np.diff(self.x_groups * self.n + self.y_groups, prepend=0) != 0))

    @cached_property
    def sloping_pairs(self) -> int:
        """The number of pairs of points with different x."""
        return math.comb(self.n, 2) - tied_pairs(self.x_groups)

    @cached_property
    def level_pairs(self) -> int:
        """The number of pairs of points with a slope of zero."""
        return tied_pairs(self.y_groups) - self.identical_pairs

    @cached_property
    def sum_groups(self) -> Indices:
        """A group number for each point, shared by those with a slope of −1 between them."""
        return tie_groups(*self._residuals(-1.0)).repeat(self._run_lengths)

    @cached_property
    def _difference_groups(self) -> Indices:
        return tie_groups(*self._residuals(1.0)).repeat(self._run_lengths)

    @cached_property
    def _falling_x(self) -> tuple[Indices, Indices]:
        """The runs of equal points in order of falling x, and the place of each in that order."""
        order = np.argsort(self._firsts - self.x_groups[self._firsts] * self.n)
        return order, places(order)

    def _residuals(self, slope: float) -> tuple[Floats, Floats]:
        """y − slope·x and its binary error, for each run of equal points."""
        u, v, u_errors, v_errors = self._distinct
        return v - slope * u, v_errors + abs(slope) * u_errors

    def slopes(self, i: Indices, j: Indices) -> Floats:
        """The slopes between points i and j: infinite if vertical, NaN if the points are identical."""
        rise, run = self.v[j] - self.v[i], self.u[j] - self.u[i]
        if self.step is None:
            for gaps, groups in ((rise, self.y_groups), (run, self.x_groups)):
                if has_ties(groups):
                    gaps[groups[i] == groups[j]] = 0
            for slope, groups in ((-1, self.sum_groups), (1, self._difference_groups)):
                if has_ties(groups):
                    exact = (groups[i] == groups[j]) & (rise != 0) & (run != 0)
                    rise[exact] = slope * run[exact]
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            return rise / run

    def order_at(self, cut: Cut) -> Indices:
        """The points in order of y − slope·x. Two of them swap places as the cut passes their slope."""
        order = self._order_of_runs(cut)
        if len(order) == self.n:
            return order
        lengths = self._run_lengths[order]
        return (self._firsts[order] + lengths - np.cumsum(lengths)).repeat(lengths) + np.arange(self.n)

    def _order_of_runs(self, cut: Cut) -> Indices:
        if np.isinf(cut.slope):
            return self._falling_x[0] if cut.slope > 0 else np.arange(len(self._firsts))
        order, tied, groups = order_and_ties(*self._residuals(cut.slope))
        # Tied points stand as they do at the infinite slope on the cut's side.
        keys = order[tied] if cut.side == JUST_BELOW else self._falling_x[1][order[tied]]
        keys += groups << 32
        keys.sort()
        keys &= 0xFFFFFFFF
        order[tied] = keys if cut.side == JUST_BELOW else self._falling_x[0][keys]
        return order

    def partners_at(self, slope: float) -> Indices:
        """For each point, the number of others with which it makes this finite slope."""
        order, tied, groups = order_and_ties(*self._residuals(slope))
        runs = order[tied]
        lengths = self._run_lengths[runs]
        same_x = np.unique(groups * self.n + self.x_groups[self._firsts[runs]], return_inverse=True)[1]
        partners = np.zeros_like(order)
        partners[runs] = np.bincount(groups, lengths)[groups] - np.bincount(same_x, lengths)[same_x]
        return partners.repeat(self._run_lengths)

    def intercept(self, slope: float) -> float:
        """median(y − slope·x)."""
        return float(self.intercepts(np.array([slope]), np.arange(self.n)[None])[0])

    def intercepts(self, slopes: Floats, drawn: Whole) -> Floats:
        """median(y − b·x) for each slope b, over the original rows listed in its row of `drawn`."""
        size, medians = drawn.shape[1], np.empty(len(slopes))
        for rows in batches(len(slopes), size, RESIDUALS_AT_ONCE):
            chosen = drawn[rows].astype(np.intp, copy=False)
            residuals = self._given[0].take(chosen, mode="clip")
            residuals *= -slopes[rows, None]
            residuals += self._given[1].take(chosen, mode="clip")
            residuals.sort()
            medians[rows] = (residuals[:, (size - 1) // 2] + residuals[:, size // 2]) / 2
        noise = BINARY_ERROR * (np.abs(slopes) * self._sizes[0] + self._sizes[1])
        return np.where(np.abs(medians) <= noise, 0.0, medians)


def places(order: Indices) -> Indices:
    """The inverse permutation: where each item stands in `order`."""
    inverse = np.empty_like(order)
    inverse[order] = np.arange(len(order))
    return inverse
