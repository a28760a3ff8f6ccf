"""Exact rank regressions of many resamples at once.

The slopes are sorted once. In a resample with counts w, the slope between points i and j occurs
wᵢwⱼ times, so one matrix product counts the slopes below a window in every resample, and running
sums are needed only inside the window.
"""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mcreport.stats.pairs import Floats, Indices
from mcreport.stats.rank.points import Points
from mcreport.stats.rank.rules import Rule
from mcreport.stats.resampling import refit_without_each

# Single precision holds whole numbers up to 2²⁴ exactly, which is all the pairs of 5,793 points.
Singles = NDArray[np.float32]

CACHED_CELLS = 1 << 16


def _pair_sums(weights: Singles, matrix: Singles) -> Indices:
    """Σ wᵢwⱼ·matrix[i, j] for each column w of `weights`."""
    return np.einsum("ir,ir->r", matrix @ weights, weights).astype(np.intp)


class SortedSlopes:
    """Every slope that a rule ranks, in order, with the two points that give it."""

    def __init__(self, points: Points, rule: Rule) -> None:
        self._n = points.n
        i, j = np.triu_indices(points.n, 1)
        values = rule.ranked(points.slopes(i, j))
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

    def medians(self, weights: Singles) -> Floats:
        """The median slope for each column of counts, or NaN if it has no slopes."""
        totals = (weights.sum(axis=0, dtype=float) ** 2 - (weights**2).sum(axis=0)).astype(np.intp) // 2
        if self._left_out is not None:
            totals -= _pair_sums(weights, self._left_out)
        ranks = np.array([(totals + 1) // 2, totals // 2 + 1])
        medians = np.full(len(totals), np.nan)
        size, pending = len(self._values), np.flatnonzero(totals)
        # The median's place varies by about size/(3√n), so the first window seldom misses.
        reach = int(1.4 * size / np.sqrt(self._n)) + 1
        while pending.size:
            window = slice(max(0, size // 2 - reach), size // 2 + reach)
            medians[pending] = self._within(window, weights.take(pending, axis=1), ranks[:, pending])
            pending, reach = pending[np.isnan(medians[pending])], 2 * reach
        return medians

    def _within(self, window: slice, weights: Singles, ranks: Indices) -> Floats:
        """The mean of the slopes at each column's two ranks, or NaN unless both are in the window."""
        start, columns = window.start, np.arange(weights.shape[1])
        if start not in self._below:
            self._below[start] = self._matrix(self._i[:start], self._j[:start])
        ranks = ranks - _pair_sums(weights, self._below[start])
        # Running sums are taken by whole blocks, and then slope by slope in the block that has the rank.
        length = len(self._values[window])
        block = math.isqrt(length) // 2 + 1
        # The last block is filled up with an extra point that no resample holds.
        weights = np.vstack([weights, np.zeros_like(weights[0])])
        filler = np.full(-length % block, self._n)
        i, j = (np.append(each[window], filler).reshape(-1, block) for each in (self._i, self._j))
        running = np.zeros((len(i) + 1, len(columns)), dtype=np.float32)
        stride = max(1, CACHED_CELLS // (block * len(columns)))
        for first in range(0, len(i), stride):
            some = slice(first, first + stride)
            ends = weights.take(i[some], axis=0), weights.take(j[some], axis=0)
            running[1:][some] = np.einsum("bkr,bkr->br", *ends)
        running = running.cumsum(axis=0)
        blocks = (running[1:-1] < ranks[:, None].astype(np.float32)).sum(axis=1)
        by_resample = weights.T.ravel()
        offsets = (columns * len(weights))[:, None]
        occurrences = by_resample.take(i.take(blocks, axis=0) + offsets)
        occurrences *= by_resample.take(j.take(blocks, axis=0) + offsets)
        wanted = (ranks - running[blocks, columns]).astype(np.float32)
        places = blocks * block + (occurrences.cumsum(axis=2) < wanted[..., None]).sum(axis=2)
        found = (ranks[0] > 0) & (ranks[1] <= running[-1])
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
        x, y = self._points.x_groups.astype(np.float32), self._points.y_groups.astype(np.float32)
        return np.sign(y - y[:, None]) * (x > x[:, None])

    def lines(self, counts: Floats) -> Floats:
        weights = counts.T.astype(np.float32)[self._points.rows]
        falling = np.zeros(len(counts), dtype=bool)
        if self._rule.symmetric:
            falling = _pair_sums(weights, self._concordance) < 0
        slopes = np.empty(len(counts))
        if not falling.all():
            slopes[~falling] = self._rising.medians(weights.compress(~falling, axis=1))
        if falling.any():
            slopes[falling] = -self._falling.medians(weights[self._points.mirrored.rows][:, falling])
        slopes[np.isinf(slopes)] = np.nan
        intercepts = self._points.intercepts(slopes, weights.T.astype(np.intp, order="C"))
        return np.column_stack([intercepts, slopes])

    def leave_one_out(self) -> Floats:
        return refit_without_each(self)
