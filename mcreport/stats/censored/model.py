"""The line and error variances of censored Deming regression, and each pair's distance from the line."""

from dataclasses import dataclass

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.stats.pairs import Floats, Pairs


@dataclass(frozen=True)
class LineModel:
    """A line with the precision profile of its errors.

    Given the true value ξ: x ~ N(ξ, ratio·v) and y ~ N(a + b·ξ, v), with v = s0² + (cv·ξ)².
    """

    a: float
    b: float
    s0: float
    cv: float
    ratio: float

    @property
    def q(self) -> float:
        """The variance of y − a − b·x as a multiple of v."""
        return 1 + self.ratio * self.b**2

    def variance(self, level: Floats) -> Floats:
        """v, the error variance of y at each true value."""
        return self.s0**2 + (self.cv * level) ** 2

    def gap_sd(self, level: Floats) -> Floats:
        """The SD of y − a − b·x at each true value."""
        return np.sqrt(self.q * self.variance(level))

    def on_x_scale(self, y: Floats) -> Floats:
        """The true value at which the line has the height y."""
        return (y - self.a) / self.b

    def gap(self, pairs: Pairs) -> Floats:
        """y − a − b·x. For a censored pair, the value nearest to 0 that its limits allow."""
        gap = pairs.y - self.a - self.b * pairs.x
        return np.where((pairs.y_side * gap < 0) | (pairs.x_side * gap > 0), 0.0, gap)

    def level(self, pairs: Pairs) -> Floats:
        """Each pair's most likely true value, or the bound on it when both results are censored."""
        gap = pairs.y - self.a - self.b * pairs.x
        between = pairs.x + self.ratio * self.b * gap / self.q
        level = np.where(pairs.y_side * gap < 0, pairs.x, between)
        return np.where(pairs.x_side * gap > 0, self.on_x_scale(pairs.y), level)


def moment_line(x: Floats, y: Floats, weights: Floats, ratio: float) -> tuple[float, float]:
    """Deming's intercept and slope from weighted moments: the start for maximum likelihood."""
    mean_x, mean_y = np.average([x, y], axis=1, weights=weights)
    (sxx, sxy), (_, syy) = np.cov(x, y, aweights=weights, ddof=0)
    if np.ptp(x) == 0 or np.ptp(y) == 0 or not sxy > 1e-9 * np.sqrt(sxx) * np.sqrt(syy):
        raise NotApplicable(
            "In the samples that both methods quantified, one method does not rise with the other. "
            "Look for gross errors, or add samples over a wider range."
        )
    excess = ratio * syy - sxx
    root = np.hypot(excess, 2 * np.sqrt(ratio) * sxy)
    b = (excess + root) / (2 * ratio * sxy) if excess > 0 else 2 * sxy / (root - excess)
    a = mean_y - b * mean_x
    if (np.abs(y - a - b * x) <= 1e-11 * np.abs(y).max()).all():
        raise NotApplicable(
            "The quantified results lie exactly on a line, so their scatter cannot be estimated."
        )
    return float(a), float(b)
