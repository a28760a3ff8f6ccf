"""Deming regression, for a constant SD and (iteratively weighted) for a constant CV.

Throughout, k is the error ratio var(x error)/var(y error). Many texts use 1/k.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.stats.fits import Line
from mcreport.stats.moments import MomentEstimator, Moments
from mcreport.stats.pairs import Floats, Options, Pairs
from mcreport.stats.resampling import MOST_REFITS, iterate_lines, refit_without_each, resampled_line
from mcreport.stats.wald import Wald


def _slope(m: Moments, k: float) -> Floats:
    """(D + √(D² + 4k·Sxy²)) / (2k·Sxy) with D = k·Syy − Sxx, in the form that does not cancel."""
    d = k * m.syy - m.sxx
    root = np.sqrt(d * d + 4 * k * m.sxy**2)
    return np.where(d >= 0, (d + root) / (2 * k * m.sxy), 2 * m.sxy / (root - d))


def deming_estimator(pairs: Pairs, weights: Floats, k: float) -> MomentEstimator:
    """Deming regression under fixed weights, in a form that can be resampled."""
    return MomentEstimator(pairs.x, pairs.y, weights, partial(_slope, k=k))


def deming_line(pairs: Pairs, weights: Floats, k: float) -> Floats:
    """The intercept and slope of Deming regression under fixed weights."""
    estimator = deming_estimator(pairs, weights, k)
    return estimator.solve(estimator.sums)


def true_levels(pairs: Pairs, a: float, b: float, k: float | Floats) -> Floats:
    """Each pair projected on the line, on the x scale. Its error is independent of y − a − b·x."""
    return (pairs.x + k * b * (pairs.y - a)) / (1 + k * b * b)


def deming(pairs: Pairs, interval: str, options: Options) -> Line:
    """Deming regression for a constant SD.

    The analytical interval is Strike's, se(b) = |b|·√((1/r² − 1)/(n − 2)), for a constant SD.
    """
    n = len(pairs)
    estimator = deming_estimator(pairs, np.ones(n), options.error_ratio)
    line = resampled_line(estimator, interval, options)
    if interval != "analytical":
        return line
    m = estimator.moments(estimator.sums)
    if m.sxy == 0:
        raise NotApplicable("Its analytical interval needs results that are correlated.")
    # 1/r² − 1 from residuals, since r² itself rounds to 1 on precise data.
    unexplained = np.sum((pairs.y - m.y_mean - m.sxy / m.sxx * (pairs.x - m.x_mean)) ** 2)
    se = float(abs(line.b / m.sxy) * np.sqrt(unexplained * m.sxx / (n - 2)))
    wald = Wald(line.a, line.b, float(m.x_mean), se * float(m.sxx / n) ** 0.5, se, n - 2)
    return replace(line, uncertainty=wald)


class _ProportionalDeming:
    """Linnet (1993): weights 1/level², where level = (x′ + k·y′)/(1 + k) at the projected point."""

    def __init__(self, pairs: Pairs, k: float) -> None:
        self.n, self._pairs, self._k = len(pairs), pairs, k
        self._basis = np.array([np.ones(self.n), pairs.x, pairs.y])
        self._first = deming_estimator(pairs, (pairs.x + pairs.y) ** -2, k)
        self._line = self._refine(np.ones((1, self.n)), self._first.solve(self._first.sums))

    def _weights(self, lines: Floats) -> Floats:
        a, b, k = lines[:, 0], lines[:, 1], self._k
        share = (1 + k * b) / (1 + k * b * b)
        levels = np.column_stack([k * a * (1 - share * b), share, share * k * b]) @ self._basis
        return np.reciprocal(np.square(levels, out=levels), out=levels)

    def _refine(self, counts: Floats, start: Floats) -> Floats:
        def step(lines: Floats, counts: Floats) -> Floats:
            weights = self._weights(lines)
            weights *= counts
            return self._first.solve(weights @ self._first.terms)

        return iterate_lines(step, start, counts, scale=float(self._pairs.y.min()))

    def design(self) -> tuple[Floats, Floats]:
        return self._pairs.x, self._weights(self._line)[0]

    def lines(self, counts: Floats) -> Floats:
        return self._refine(counts, self._line)

    def leave_one_out(self) -> Floats:
        if self.n <= MOST_REFITS:
            return refit_without_each(self)
        return deming_estimator(self._pairs, self.design()[1], self._k).leave_one_out()


def weighted_deming(pairs: Pairs, interval: str, options: Options) -> Line:
    """Deming regression for a constant CV (Linnet 1993). Every result must be above zero."""
    if min(pairs.x.min(), pairs.y.min()) <= 0:
        raise NotApplicable("A constant CV needs every result to be above zero.")
    return resampled_line(_ProportionalDeming(pairs, options.error_ratio), interval, options)
