"""Positive results at each level, and what can be read from them before any curve is fitted."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mcreport.stats.pairs import Floats


@dataclass(frozen=True, eq=False)
class Counts:
    """`positives` out of `total` at each `level`. A single result has a total of 1."""

    level: Floats
    positives: Floats
    total: Floats

    @property
    def negatives(self) -> Floats:
        return self.total - self.positives

    def grouped(self) -> "Counts":
        """One entry for each level that has results, in rising order."""
        held = self.total > 0
        level, group = np.unique(self.level[held], return_inverse=True)
        positives, total = (np.bincount(group, n[held]).astype(float) for n in (self.positives, self.total))
        return Counts(level, positives, total)

    def separated(self) -> bool:
        """Whether the positive and negative results do not overlap in level (separation)."""
        positive, negative = self.level[self.positives > 0], self.level[self.negatives > 0]
        return bool(negative.max() <= positive.min() or positive.max() <= negative.min())


def binomial_log_likelihood(positives: Floats, total: Floats, p: Floats | float) -> Floats:
    """y·ln p + (n − y)·ln(1 − p), without the binomial coefficient."""
    return np.asarray(special.xlogy(positives, p) + special.xlog1py(total - positives, -p))


def steepest_gap(counts: Counts) -> int:
    """The index of the level below the gap that best divides grouped results into two hit rates."""
    excess = counts.positives - counts.total * (counts.positives.sum() / counts.total.sum())
    return int(np.abs(excess.cumsum()[:-1]).argmax())


def best_step(counts: Counts, rising: bool, floor: float | None, ceiling: float | None) -> float:
    """The greatest log-likelihood of a jump from `floor` to `ceiling`, each estimated if None.

    This is the limit of a curve as its slope grows, which no optimiser reaches. The jump lies between
    two levels, or on one, which then has a hit rate of its own.
    """
    order = slice(None, None, 1 if rising else -1)
    y, n = counts.positives[order], counts.total[order]
    y_below, n_below = y.cumsum() - y, n.cumsum() - n
    best = -np.inf
    for y_on, n_on in ((0 * y, 0 * n), (y, n)):
        y_above, n_above = y.sum() - y_below - y_on, n.sum() - n_below - n_on
        low = y_below / np.maximum(n_below, 1) if floor is None else floor
        high = 1 - (n_above - y_above) / np.maximum(n_above, 1) if ceiling is None else ceiling
        value = (
            binomial_log_likelihood(y_below, n_below, low)
            + binomial_log_likelihood(y_on, n_on, np.clip(y / n, low, high))
            + binomial_log_likelihood(y_above, n_above, high)
        )
        best = max(best, float(np.where(low < high, value, -np.inf).max()))
    return best


def _gauss_points(level: Floats, weight: Floats, edges: Floats) -> tuple[Floats, Floats]:
    """Two weighted points for each bin, with its count, mean, variance and third moment."""
    level, weight = level[weight > 0], weight[weight > 0]
    _, group = np.unique(np.searchsorted(edges, level), return_inverse=True)
    count = np.bincount(group, weight)
    mean = np.bincount(group, weight * level) / count
    variance, third = (np.bincount(group, weight * (level - mean[group]) ** k) / count for k in (2, 3))
    shift = third / np.maximum(2 * variance, 1e-300)
    half = np.sqrt(variance + shift**2)
    upper = np.clip(0.5 - shift / np.maximum(2 * half, 1e-300), 0, 1)
    return np.r_[mean + shift - half, mean + shift + half], np.r_[count * (1 - upper), count * upper]


def condensed(counts: Counts, bins: int) -> Counts:
    """Fewer points with nearly the same likelihood: two-point Gauss quadrature within narrow bins.

    The bins are narrow both in level and in rank, and narrowest where the hit rate changes.
    """
    level, size = counts.level, len(counts.level)
    if size <= 10 * bins:
        return counts
    reach = np.geomspace(1, size, bins // 2)
    ranks = np.r_[np.linspace(0, size, bins), steepest_gap(counts) + np.r_[-reach, 0, reach]]
    edges = np.union1d(level[ranks.clip(0, size - 1).astype(int)], np.linspace(level[0], level[-1], bins))
    at_positive, positives = _gauss_points(level, counts.positives, edges)
    at_negative, negatives = _gauss_points(level, counts.negatives, edges)
    return Counts(
        np.r_[at_positive, at_negative], np.r_[positives, 0 * negatives], np.r_[positives, negatives]
    )
