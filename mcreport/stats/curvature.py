"""The bias under a fit that tolerates curvature: a weighted parabola through the line's residuals."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcreport.stats.pairs import Floats
from mcreport.stats.wald import t_quantile, two_sided_p


class Orthonormal(NamedTuple):
    """A least-squares fit in orthonormal terms: terms times `whiten` are the weights of `effects`."""

    basis: Floats
    whiten: Floats
    effects: Floats
    scale: float
    df: int


def orthonormal_fit(terms: Floats, values: Floats) -> Orthonormal:
    basis, triangle = np.linalg.qr(terms)
    effects, df = basis.T @ values, len(values) - terms.shape[1]
    scale = float(np.linalg.norm(values - basis @ effects) / np.sqrt(df))
    return Orthonormal(basis, np.linalg.inv(triangle), effects, scale, df)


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
        fit = orthonormal_fit(self._terms(self.level) / sd[:, None], self.residual / sd)
        return fit.whiten @ fit.effects, fit.whiten * fit.scale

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
