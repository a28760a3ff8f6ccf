"""The bias near one level, from the samples nearest to it, for a relation that is not straight."""

from dataclasses import dataclass

import numpy as np

from mcreport.stats.pairs import Floats
from mcreport.stats.wald import t_quantile


def neighbours_for(n: int) -> int:
    """29 of 40 pairs, 60 of 100 and 377 of 1,000: the window narrows as n^−1/5, as for any smoother."""
    return min(n, max(20, round(1.5 * n**0.8)))


@dataclass(frozen=True, eq=False)
class LocalFit:
    """A local polynomial with tricube weights (Cleveland 1979) through `residual` = y − a − b·x.

    `variance` gives only the shape of the spread. Its size comes from the local residuals, since
    curvature inflates the scatter about the line.
    """

    a: float
    b: float
    level: Floats
    residual: Floats
    variance: Floats
    neighbours: int
    degree: int

    def _at(self, level: float) -> tuple[float, float]:
        """The fitted residual, and the half-width of its interval."""
        offset, last = self.level - level, min(self.neighbours, len(self.level)) - 1
        reach = 1.1 * np.partition(np.abs(offset), last)[last] or np.ptp(offset) * 1e-9
        near = np.abs(offset) < reach
        u, sd = offset[near] / reach, np.sqrt(self.variance[near])
        kernel = (1 - np.abs(u) ** 3) ** 3
        terms, z = np.vander(u, self.degree + 1, increasing=True) / sd[:, None], self.residual[near] / sd
        smoother = np.linalg.pinv(terms * np.sqrt(kernel)[:, None]) * np.sqrt(kernel)
        df = kernel.sum() ** 2 / (kernel @ kernel) - self.degree - 1 if near.any() else 0
        if df < 1 or len(np.unique(u)) <= self.degree:
            return 0.0, np.inf
        coefficients = smoother @ z
        scale = kernel @ (z - terms @ coefficients) ** 2 / (kernel @ (1 - np.sum(terms * smoother.T, axis=1)))
        return coefficients[0], t_quantile(df) * np.sqrt(scale) * float(np.linalg.norm(smoother[0]))

    def bias_band(self, levels: Floats) -> tuple[Floats, Floats, Floats]:
        residual, half = np.reshape([self._at(level) for level in levels], (-1, 2)).T
        bias = self.a + (self.b - 1) * levels + residual
        return bias, bias - half, bias + half
