"""Exact rank regressions of many resamples at once.

The slopes are sorted once. In a resample with counts w, the slope between points i and j occurs
wᵢwⱼ times, so one matrix product counts the slopes below a window in every resample, and running
sums are needed only inside the window.
"""

import math
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcreport.stats.pairs import Floats, Indices, Mask
from mcreport.stats.rank.points import Points, places
from mcreport.stats.rank.rules import Rule
from mcreport.stats.resampling import refit_without_each

# Single precision holds whole numbers up to 2²⁴ exactly, which is twice the pairs of 4,096 points.
Singles = NDArray[np.float32]


class Resamples:
    """Rows of counts that all have one sum, in the forms that every copy of the points needs."""

    def __init__(self, counts: Floats) -> None:
        self.counts = counts
        self.weights: Singles = counts.T.astype(np.float32, order="C")
        self.squares = self.weights.astype(float) ** 2
        # Pairs of draws that are not the same point twice.
        self.pairs = (int(counts[0].sum()) ** 2 - self.squares.sum(axis=0).astype(np.intp)) // 2
        self.largest_product = int(self.squares.max())
        # The narrowest type that holds wᵢwⱼ, with an extra point that no resample holds.
        self.narrow = np.zeros((counts.shape[1] + 1, len(counts)), np.min_scalar_type(self.largest_product))
        self.narrow[:-1] = self.weights

    def only(self, chosen: Mask) -> "Resamples":
        return self if chosen.all() else Resamples(self.counts[chosen])

    @cached_property
    def drawn(self) -> Indices:
        """The points in each resample, each as often as it was drawn."""
        size, n = self.counts.shape
        return np.tile(np.arange(n), size).repeat(self.counts.astype(np.intp).ravel()).reshape(size, -1)

    def pair_sums(self, matrix: Singles) -> Indices:
        """Σ wᵢwⱼ·matrix[i, j] for each resample."""
        return np.einsum("ir,ir->r", matrix @ self.weights, self.weights).astype(np.intp)


def _running_sums(rows: NDArray[Any]) -> NDArray[np.int32]:
    """The sums of the first 0, 1, 2… rows. Adding whole rows is several times faster than `cumsum`."""
    sums = np.zeros((len(rows) + 1, *rows.shape[1:]), dtype=np.int32)
    sums[1:] = rows
    for before, row in pairwise(sums):
        row += before
    return sums


class SortedSlopes:
    """Every slope that a rule ranks, in order, with the original rows of the two points that give it."""

    def __init__(self, points: Points, rule: Rule) -> None:
        self._n = points.n
        i, j = np.triu_indices(points.n, 1)
        values = rule.ranked(points.slopes(i, j))
        i, j = points.rows[i], points.rows[j]
        left_out = np.isnan(values)
        kept = np.flatnonzero(~left_out)
        order = kept[np.argsort(values[kept])]
        self._values, self._i, self._j = values[order], i[order], j[order]
        self._left_out = self._matrix(i[left_out], j[left_out]) if left_out.any() else None
        self._below: dict[int, Singles] = {}

    def _matrix(self, i: Indices, j: Indices) -> Singles:
        matrix = np.zeros((self._n, self._n), dtype=np.float32)
        matrix[i, j] = 1
        return matrix

    def medians(self, resamples: Resamples) -> Floats:
        """The median slope of each resample, or NaN if it has no slopes."""
        totals = resamples.pairs - (0 if self._left_out is None else resamples.pair_sums(self._left_out))
        ranks = np.array([(totals + 1) // 2, totals // 2 + 1])
        medians = np.full(len(totals), np.nan)
        size, pending = len(self._values), totals > 0
        # The median's place varies by about size/(3√n), so the first window seldom misses.
        reach = int(1.4 * size / np.sqrt(self._n)) + 1
        while pending.any():
            window = slice(max(0, size // 2 - reach), size // 2 + reach)
            medians[pending] = self._within(window, resamples.only(pending), ranks[:, pending])
            pending, reach = pending & np.isnan(medians), 2 * reach
        return medians

    def _within(self, window: slice, resamples: Resamples, ranks: Indices) -> Floats:
        """The mean of the slopes at each resample's two ranks, or NaN unless both are in the window."""
        weights, start, columns = resamples.narrow, window.start, np.arange(ranks.shape[1])
        if start not in self._below:
            self._below[start] = self._matrix(self._i[:start], self._j[:start])
        wanted = (ranks - resamples.pair_sums(self._below[start])).astype(np.int32, order="C")
        # Running sums are taken by whole blocks, and then slope by slope in the block that has the rank.
        length = len(self._values[window])
        block = math.isqrt(length) // 2 + 1
        filler = np.full(-length % block, self._n)
        i, j = (np.append(each[window], filler).reshape(-1, block).T for each in (self._i, self._j))
        by_block = np.zeros((i.shape[1], len(columns)), np.min_scalar_type(block * resamples.largest_product))
        for first, second in zip(i, j, strict=True):
            by_block += weights.take(first, axis=0) * weights.take(second, axis=0)
        running = _running_sums(by_block)
        found = (wanted[0] > 0) & (wanted[1] <= running[-1])
        blocks = (running[1:-1, None] < wanted).sum(axis=0, dtype=np.int32)
        ends = [weights.take((each * len(columns)).take(blocks, axis=1) + columns) for each in (i, j)]
        wanted -= running[blocks, columns]
        places = blocks * block + (_running_sums(ends[0] * ends[1])[1:] < wanted).sum(axis=0, dtype=np.int32)
        return np.where(found, self._values.take(start + places, mode="clip").mean(axis=0), np.nan)


class RankEstimator:
    """A rule applied to resamples. The rows of one batch of counts must have the same sum."""

    def __init__(self, points: Points, rule: Rule) -> None:
        self.n = points.n
        self._points, self._rule = points, rule

    @cached_property
    def _rising(self) -> SortedSlopes:
        return SortedSlopes(self._points, self._rule)

    @cached_property
    def _falling(self) -> SortedSlopes:
        return SortedSlopes(self._points.mirrored, self._rule)

    @cached_property
    def _concordance(self) -> Singles:
        """1 for a rising pair of original rows, −1 for a falling one, and 0 for a tied one."""
        rows = places(self._points.rows)
        x, y = (groups[rows].astype(np.float32) for groups in (self._points.x_groups, self._points.y_groups))
        return np.sign((x - x[:, None]) * (y - y[:, None]))

    @cached_property
    def _shortfall(self) -> Floats:
        """For each point, Σ (1 − concordance) over the other points."""
        return self.n - 1 - self._concordance.sum(axis=1, dtype=float)

    def _falls(self, resamples: Resamples) -> Mask:
        """Whether each resample is to be mirrored, for a negative Kendall's score."""
        # As wᵢwⱼ ≤ (wᵢ² + wⱼ²)/2, the score is at least pairs − Σ wᵢ²·shortfallᵢ/2, which usually settles it.
        if not self._rule.symmetric or (self._shortfall @ resamples.squares <= 2 * resamples.pairs).all():
            return np.zeros(len(resamples.pairs), dtype=bool)
        return resamples.pair_sums(self._concordance) < 0

    def lines(self, counts: Floats) -> Floats:
        return self.lines_of(Resamples(counts))

    def lines_of(self, resamples: Resamples) -> Floats:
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
