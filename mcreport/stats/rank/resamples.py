"""Exact rank regressions of many resamples at once.

In a resample with counts w, the slope between points i and j occurs wᵢwⱼ times. The slopes near the
sample's median are sorted once, as a window. One matrix product then counts the slopes below the
window in every resample, and running sums are needed only inside it.
"""

import math
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcreport.stats.pairs import Floats, Indices, Mask
from mcreport.stats.rank.points import Points, Whole, places
from mcreport.stats.rank.rules import Rule
from mcreport.stats.resampling import batches, refit_without_each

# Single precision holds whole numbers up to 2²⁴ exactly, which is twice the pairs of 4,096 points.
Singles = NDArray[np.float32]

# The first window reaches this many times N/√n to each side of the median of N slopes. The place of
# a resample's median varies by about N/(3√n), so it seldom misses.
FIRST_REACH = 1.4


class Resamples:
    """Equally large resamples of n points. A row of `drawn` lists each point as often as it was drawn.

    `counts` has a column for each resample and a row for each point, in the narrowest type that holds
    wᵢwⱼ. Its extra last row is a point that no resample holds.
    """

    def __init__(self, drawn: Whole, n: int) -> None:
        resamples, size = drawn.shape
        self.drawn: Whole = drawn.astype(np.min_scalar_type(n))
        cells = np.multiply(drawn, resamples, dtype=np.intp)
        cells += np.arange(resamples)[:, None]
        counts = np.bincount(cells.ravel(), minlength=(n + 1) * resamples).reshape(n + 1, resamples)
        self.largest_product = int(counts.max()) ** 2
        self.counts = counts.astype(np.min_scalar_type(self.largest_product))
        self.squares = self.counts[:-1] ** 2
        # Pairs of draws that are not the same point twice.
        self.pairs = (size**2 - self.squares.sum(axis=0, dtype=np.int32)) // 2

    @classmethod
    def from_counts(cls, counts: Floats) -> "Resamples":
        """From a row of counts for each resample. The rows must have the same sum."""
        resamples, n = counts.shape
        drawn = np.tile(np.arange(n), resamples).repeat(counts.astype(np.intp).ravel())
        return cls(drawn.reshape(resamples, -1), n)

    def only(self, chosen: Mask) -> "Resamples":
        """The chosen resamples."""
        return self if chosen.all() else Resamples(self.drawn[chosen], len(self.squares))

    def pair_sums(self, matrix: Singles) -> Indices:
        """Σ wᵢwⱼ·matrix[i, j] for each resample."""
        weights = self.counts[:-1].astype(np.float32)
        return np.einsum("ir,ir->r", matrix @ weights, weights).astype(np.intp)


def _running_sums(rows: Whole, largest: int) -> Whole:
    """The sums of the first 0, 1, 2… rows. Adding whole rows is several times faster than `cumsum`."""
    sums = np.zeros((len(rows) + 1, *rows.shape[1:]), dtype=np.min_scalar_type(largest))
    sums[1:] = rows
    for before, row in pairwise(sums):
        row += before
    return sums


def _count_below(sums: Whole, wanted: Indices) -> Indices:
    """How many rows of running sums fall short of each wanted value."""
    narrow = wanted.clip(0, np.iinfo(sums.dtype).max).astype(sums.dtype)
    return (sums < narrow).view(np.uint8).sum(axis=0, dtype=np.min_scalar_type(len(sums))).astype(np.intp)


class Window(NamedTuple):
    """A run of the sorted slopes, with the two points that give each.

    `first` and `second` have a column for each block of consecutive slopes. `outside[i, j]` is 2 for
    a slope below the window and 1 for one that the rule leaves out: that is how many half places
    the slope moves the median towards the window's start.
    """

    slopes: Floats
    first: Indices
    second: Indices
    outside: Singles

    def medians(self, resamples: Resamples) -> Floats:
        """The median slope of each resample, or NaN unless both middle slopes are in the window."""
        counts, columns = resamples.counts, np.arange(len(resamples.pairs))
        half_places = resamples.pairs - resamples.pair_sums(self.outside)
        ranks = np.array([(half_places + 1) // 2, half_places // 2 + 1])
        # Running sums are taken by whole blocks, and then slope by slope in the block that has the rank.
        block_size, block_count = self.first.shape
        largest_block = block_size * resamples.largest_product
        by_block = np.zeros((block_count, len(columns)), np.min_scalar_type(largest_block))
        for first, second in zip(self.first, self.second, strict=True):
            by_block += counts.take(first, axis=0) * counts.take(second, axis=0)
        running = _running_sums(by_block, int(resamples.pairs.max()) + 1)
        found = (ranks[0] > 0) & (ranks[1] <= running[-1])
        blocks = _count_below(running[1:-1, None], ranks)
        i, j = ((each * len(columns)).take(blocks, axis=1) for each in (self.first, self.second))
        i += columns
        j += columns
        in_block = _running_sums(counts.take(i) * counts.take(j), largest_block)
        at = blocks * block_size + _count_below(in_block[1:], ranks - running[blocks, columns])
        return np.where(found, self.slopes.take(at, mode="clip").mean(axis=0), np.nan)


class AllSlopes:
    """The slope between every two points as a rule ranks it, with the points in their original order."""

    def __init__(self, points: Points, rule: Rule) -> None:
        self._n = n = points.n
        self._upper = ~np.tri(n, dtype=bool)
        at = places(points.rows)
        self._slopes, done = np.empty(math.comb(n, 2)), 0
        for rows in batches(n, n):
            part = points.slopes(at[rows, None], at[rows.start :])[self._upper[rows, rows.start :]]
            self._slopes[done : done + len(part)] = rule.ranked(part) + 0.0  # Adding 0 clears a −0.
            done += len(part)
        self._total = int(np.count_nonzero(~np.isnan(self._slopes)))
        self._windows: dict[int, Window] = {}

    def medians(self, resamples: Resamples) -> Floats:
        """The median slope of each resample, or NaN if it has no slopes."""
        medians = np.full(len(resamples.pairs), np.nan)
        reach = int(FIRST_REACH * self._total / np.sqrt(self._n)) + 1
        while self._total and (pending := np.isnan(medians)).any():
            if reach not in self._windows:
                self._windows[reach] = self._window(reach)
            medians[pending] = self._windows[reach].medians(resamples.only(pending))
            if reach > self._total // 2:  # The window held every slope.
                break
            reach *= 2
        return medians

    def _window(self, reach: int) -> Window:
        """The slopes within `reach` places of the median, and any that tie with the outermost."""
        middle = self._total // 2
        low, high = np.sort(self._slopes)[[max(0, middle - reach), min(self._total - 1, middle + reach)]]
        outside = self._matrix(np.isnan(self._slopes) + 2 * (self._slopes < low).view(np.uint8))
        inside = (self._slopes >= low) & (self._slopes <= high)
        slopes = self._slopes[inside]
        order = np.argsort(slopes)
        block_size = math.isqrt(len(slopes)) // 2 + 1
        filler = np.full(-len(slopes) % block_size, self._n)
        first, second = (
            np.append(each, filler).reshape(-1, block_size).T
            for each in np.divmod(
                np.flatnonzero(self._matrix(inside.view(np.uint8)).view(bool))[order], self._n
            )
        )
        return Window(slopes[order], first, second, outside.astype(np.float32))

    def _matrix(self, by_slope: Whole) -> Whole:
        matrix = np.zeros((self._n, self._n), dtype=by_slope.dtype)
        matrix[self._upper] = by_slope
        return matrix


class RankEstimator:
    """Fits a rank regression to resamples. The rows of one batch of counts must have the same sum."""

    def __init__(self, points: Points, rule: Rule) -> None:
        self.n = points.n
        self._points, self._rule = points, rule

    @cached_property
    def _rising(self) -> AllSlopes:
        return AllSlopes(self._points, self._rule)

    @cached_property
    def _falling(self) -> AllSlopes:
        return AllSlopes(self._points.mirrored, self._rule)

    @cached_property
    def _concordance(self) -> NDArray[np.int8]:
        """1 for a rising pair of original rows, −1 for a falling one, and 0 for a tied one."""
        rows = places(self._points.rows)
        x, y = (groups[rows].astype(np.int16) for groups in (self._points.x_groups, self._points.y_groups))
        return np.sign(x - x[:, None]).astype(np.int8) * np.sign(y - y[:, None]).astype(np.int8)

    @cached_property
    def _shortfall(self) -> Singles:
        """For each point, Σ (1 − concordance) over the other points."""
        return (self.n - 1 - self._concordance.sum(axis=1, dtype=np.int16)).astype(np.float32)

    def _falls(self, resamples: Resamples) -> Mask:
        """Whether each resample is to be mirrored, for a negative Kendall's score."""
        # As wᵢwⱼ ≤ (wᵢ² + wⱼ²)/2, the score is at least pairs − Σ wᵢ²·shortfallᵢ/2, which usually settles it.
        if (
            not self._rule.symmetric
            or (self._shortfall @ resamples.squares.astype(np.float32) <= 2 * resamples.pairs).all()
        ):
            return np.zeros(len(resamples.pairs), dtype=bool)
        return resamples.pair_sums(self._concordance.astype(np.float32)) < 0

    def lines(self, counts: Floats) -> Floats:
        return self.lines_of(Resamples.from_counts(counts))

    def lines_of(self, resamples: Resamples) -> Floats:
        """A row (a, b) for each resample; NaN where its median slope is vertical or missing."""
        falling = self._falls(resamples)
        slopes = np.empty(len(falling))
        if not falling.all():
            slopes[~falling] = self._rising.medians(resamples.only(~falling))
        if falling.any():
            slopes[falling] = -self._falling.medians(resamples.only(falling))
        slopes[np.isinf(slopes)] = np.nan
        return np.column_stack([self._points.intercepts(slopes, resamples.drawn), slopes])

    def leave_one_out(self) -> Floats:
        return refit_without_each(self)
