"""Deming regression for Student-t errors, weighted by the spread that the data show.

A pair weighs 1/(v + d²/4), with d its residual and v the variance at its level, so an outlier
stays in the fit with little pull. Unlike a median, it keeps its precision where the scatter grows
with the level, and does not snap to whole rounding steps.
"""

import numpy as np

from mcreport.stats.deming import deming_estimator
from mcreport.stats.fits import Line
from mcreport.stats.pairs import Floats, Options, Pairs
from mcreport.stats.rank import passing_bablok
from mcreport.stats.resampling import MOST_REFITS, iterate_lines, refit_without_each, resampled_line
from mcreport.stats.rounding import common_step
from mcreport.stats.spread import ROBUST_DF, fit_with_spread


class _StudentDeming:
    def __init__(self, pairs: Pairs, k: float, start: Line) -> None:
        self.n, self._pairs, self._k = len(pairs), pairs, k
        fitted = fit_with_spread(pairs, k, (start.a, start.b))
        # A residual of a rounding step or two must count in full, or the line would settle on a whole step.
        self._variance = fitted.variance + common_step(pairs) ** 2
        self._moments = deming_estimator(pairs, fitted.weights, k)
        self._line = np.array([fitted.a, fitted.b])
        self._line = self.lines(np.ones((1, self.n)))[0]

    def _weights(self, lines: Floats) -> Floats:
        residual = self._pairs.y - lines[..., :1] - lines[..., 1:] * self._pairs.x
        return 1 / (self._variance + residual**2 / ROBUST_DF)

    def design(self) -> tuple[Floats, Floats]:
        return self._pairs.x, self._weights(self._line)

    def lines(self, counts: Floats) -> Floats:
        def step(lines: Floats, counts: Floats) -> Floats:
            return self._moments.solve((counts * self._weights(lines)) @ self._moments.terms)

        return iterate_lines(step, self._line, counts, scale=float(np.abs(self._pairs.y).mean()))

    def leave_one_out(self) -> Floats:
        if self.n <= MOST_REFITS:
            return refit_without_each(self)
        # Fixed weights understate each pair's pull, by the mean weight over the mean slope of the score.
        weights = self._weights(self._line)
        kept = weights * self._variance
        changes = deming_estimator(self._pairs, weights, self._k).leave_one_out() - self._line
        return self._line + changes * kept.sum() / (kept * (2 * kept - 1)).sum()


def robust_deming(pairs: Pairs, interval: str, options: Options) -> Line:
    """Deming regression that weights outliers down, starting from the Passing-Bablok line."""
    estimator = _StudentDeming(pairs, options.error_ratio, passing_bablok(pairs, "none", options))
    return resampled_line(estimator, interval, options)
