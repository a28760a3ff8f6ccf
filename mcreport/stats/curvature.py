"""The bias under a fit that tolerates curvature: a weighted parabola through the line's residuals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcreport.stats.pairs import Floats
from mcreport.stats.wald import t_quantile, two_sided_p


@dataclass(frozen=True, eq=False)
class Parabola:
    """Fitted to `residual` = y − a − b·x against the estimated true `level`, with weights 1/`variance`."""

    a: float
    b: float
    level: Floats
    residual: Floats
    variance: Floats

    @property
    def determined(self) -> bool:
        return len(self.level) > 4 and len(np.unique(self.level)) > 3

    def _terms(self, levels: Floats) -> Floats:
        centre = np.average(self.level, weights=1 / self.variance)
        return np.vander((levels - centre) / np.ptp(self.level), 3, increasing=True)

    @cached_property
    def _solution(self) -> tuple[Floats, Floats]:
        """The coefficients, and a square root of their covariance."""
        sd = np.sqrt(self.variance)
        q, r = np.linalg.qr(self._terms(self.level) / sd[:, None])
        z = self.residual / sd
        scale = np.linalg.norm(z - q @ (q.T @ z)) / np.sqrt(len(z) - 3)
        inverse = np.linalg.inv(r)
        return inverse @ (q.T @ z), inverse * scale

    @property
    def p(self) -> float:
        """The t test of the squared term."""
        if not self.determined:
            return np.nan
        coefficients, root = self._solution
        # Results that lie exactly on a line leave only floating-point noise to test.
        se = np.linalg.norm(root[2]) + 1e-10 * np.abs(self.level).max() * (abs(self.b) or 1)
        return two_sided_p(coefficients[2] / se, len(self.level) - 3)

    def bias_band(self, levels: Floats) -> tuple[Floats, Floats, Floats]:
        bias, half = self.a + (self.b - 1) * levels, np.full(len(levels), np.inf)
        if self.determined:
            coefficients, root = self._solution
            terms = self._terms(levels)
            bias = bias + terms @ coefficients
            half = t_quantile(len(self.level) - 3) * np.linalg.norm(terms @ root, axis=1)
        return bias, bias - half, bias + half
