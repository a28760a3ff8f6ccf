"""Points whose ties are those of the decimal results, whatever binary rounding did to them."""

import math
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcreport.stats.pairs import Floats, Indices, Mask

# Relative error left by parsing, averaging replicates and converting the unit, with a margin.
ROUNDING = 8 * float(np.finfo(float).eps)

JUST_BELOW, JUST_ABOVE = -1, 1


class Cut(NamedTuple):
    """A place among the sorted slopes, on one side of all those equal to `slope`."""

    slope: float
    side: int


def typical_size(values: Floats) -> float:
    sizes = np.abs(values[values != 0])
    return middle_value(sizes) if sizes.size else 0.0


def middle_value(values: Floats) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def fuzz(values: Floats) -> Floats:
    """How far each value may lie from its decimal. A mean near zero has the error of its replicates."""
    return ROUNDING * (np.abs(values) + typical_size(values))


def exact_step(x: Floats, y: Floats) -> float | None:
    """The largest step of which all differences within x, and within y, are whole multiples.

    Unlike `rounding.rounding_step` it forgives only binary rounding, as the results are then replaced.
    """
    offsets = np.abs(np.concatenate([x - middle_value(x), y - middle_value(y)]))
    errors = 2 * np.concatenate([fuzz(x), fuzz(y)])
    span, span_error = offsets.max(), errors[offsets.argmax()]
    if span <= span_error:
        return None
    shares = offsets / span
    errors = (errors + shares * span_error) / span
    # With more steps than this, several fractions would lie within the error of a share.
    most_steps = max(1, int(errors.max() ** -0.5))
    steps = 1
    while (missed := np.abs(shares - np.rint(shares * steps) / steps) > errors).any():
        finer = math.lcm(steps, Fraction(shares[missed.argmax()]).limit_denominator(most_steps).denominator)
        if not steps < finer <= most_steps:
            return None
        steps = finer
    return float(span / steps)


def _sort_with_ties(values: Floats, errors: Floats) -> tuple[Indices, Mask]:
    """The sorting order, and along it whether each value is distinct from the last."""
    order = np.argsort(values)
    errors, values = errors.take(order), values.take(order)
    return order, np.concatenate([[True], values[1:] - values[:-1] > errors[1:] + errors[:-1]])


def tie_groups(values: Floats, errors: Floats) -> Indices:
    """Number the distinct values from 0 upwards."""
    order, distinct = _sort_with_ties(values, errors)
    groups = np.empty_like(order)
    groups[order] = np.cumsum(distinct) - 1
    return groups


def tied_pairs(groups: Indices) -> int:
    sizes = np.unique(groups, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


class Points:
    """Results sorted by x and then y; `rows` says where each came from.

    Slopes are taken from `u` and `v`, which count whole steps where the results have a common step.
    They are then correctly rounded, and the same to the last bit in any unit.
    """

    def __init__(self, x: Floats, y: Floats) -> None:
        self.n = len(x)
        self.step = exact_step(x, y)
        u, v = (np.rint((each - middle_value(each)) / self.step) if self.step else each for each in (x, y))
        u_fuzz, v_fuzz = fuzz(u), fuzz(v)
        x_groups, y_groups = tie_groups(u, u_fuzz), tie_groups(v, v_fuzz)
        self.rows = rows = np.argsort(x_groups * self.n + y_groups)
        self.x, self.y, self.u, self.v = x[rows], y[rows], u[rows], v[rows]
        self.x_groups, self.y_groups = x_groups[rows], y_groups[rows]
        # Sorting by residual needs only the first of each run of equal points.
        self._firsts = np.flatnonzero(np.r_[True, (np.diff(self.u) != 0) | (np.diff(self.v) != 0)])
        self._run_lengths = np.diff(self._firsts, append=self.n)
        self._distinct = [each[rows[self._firsts]] for each in (u, v, u_fuzz, v_fuzz)]
        self._given = x, y
        self._sizes = typical_size(x), typical_size(y)

    @cached_property
    def mirrored(self) -> "Points":
        """The points (x, −y)."""
        return Points(self._given[0], -self._given[1])

    @cached_property
    def identical_pairs(self) -> int:
        return tied_pairs(self.x_groups * self.n + self.y_groups)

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
        """Points share a number when the slope between them is −1."""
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
        """y − slope·x and its fuzz, for each run of equal points."""
        u, v, u_fuzz, v_fuzz = self._distinct
        return v - slope * u, v_fuzz + abs(slope) * u_fuzz

    def slopes(self, i: Indices, j: Indices) -> Floats:
        """The slopes between points i and j: infinite if vertical, NaN if the points are identical."""
        rise, run = self.v[j] - self.v[i], self.u[j] - self.u[i]
        if self.step is None:
            rise[self.y_groups[i] == self.y_groups[j]] = 0
            run[self.x_groups[i] == self.x_groups[j]] = 0
            for slope, groups in ((-1, self.sum_groups), (1, self._difference_groups)):
                exact = np.flatnonzero(groups[i] == groups[j])
                exact = exact[(rise[exact] != 0) & (run[exact] != 0)]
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
        order, distinct = _sort_with_ties(*self._residuals(cut.slope))
        tied = np.flatnonzero(~(distinct & np.append(distinct[1:], True)))
        # Tied points stand as they do at the infinite slope on the cut's side.
        keys = order[tied] if cut.side == JUST_BELOW else self._falling_x[1][order[tied]]
        keys += np.cumsum(distinct[tied]) << 32
        keys.sort()
        keys &= 0xFFFFFFFF
        order[tied] = keys if cut.side == JUST_BELOW else self._falling_x[0][keys]
        return order

    def intercept(self, slope: float) -> float:
        return float(self.intercepts(np.array([slope]), np.arange(self.n)[None])[0])

    def intercepts(self, slopes: Floats, drawn: Indices) -> Floats:
        """median(y − b·x) for each slope b, over the original rows listed in its row of `drawn`."""
        residuals = self._given[0].take(drawn)
        residuals *= -slopes[:, None]
        residuals += self._given[1].take(drawn)
        residuals.sort()
        size = residuals.shape[1]
        medians = (residuals[:, (size - 1) // 2] + residuals[:, size // 2]) / 2
        noise = ROUNDING * (np.abs(slopes) * self._sizes[0] + self._sizes[1])
        return np.where(np.abs(medians) <= noise, 0.0, medians)


def places(order: Indices) -> Indices:
    """The inverse permutation: where each item stands in `order`."""
    inverse = np.empty_like(order)
    inverse[order] = np.arange(len(order))
    return inverse
