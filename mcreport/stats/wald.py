"""Intervals of the form estimate ± t · standard error."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mcreport.stats.fits import TAIL, Estimate
from mcreport.stats.pairs import Floats

# scipy.special is used throughout because importing scipy.stats takes a second.
Z = float(special.ndtri(1 - TAIL))


def t_quantile(df: float, probability: float = 1 - TAIL) -> float:
    """A quantile of Student's t: by default, the factor for a two-sided 95% interval."""
    return float(special.stdtrit(df, probability))


def two_sided_p(t: float, df: float) -> float:
    """The two-sided p of a t statistic."""
    return float(2 * special.stdtr(df, -abs(t)))


def t_interval(estimate: float, se: float, df: float) -> Estimate:
    """The estimate with its 95% t interval."""
    half = t_quantile(df) * se
    return Estimate(float(estimate), float(estimate - half), float(estimate + half))


@dataclass(frozen=True)
class Wald:
    """The uncertainty of a line about the level `centre`, where height and slope are uncorrelated."""

    a: float
    b: float
    centre: float
    height_se: float
    slope_se: float
    df: float

    def height_se_at(self, levels: Floats) -> Floats:
        lever = levels - self.centre
        return np.hypot(self.height_se, np.where(lever == 0, 0.0, self.slope_se) * lever)

    def slope_bounds(self) -> tuple[float, float]:
        half = t_quantile(self.df) * self.slope_se
        return self.b - half, self.b + half

    def height_bounds(self, levels: Floats) -> tuple[Floats, Floats]:
        height, half = self.a + self.b * levels, t_quantile(self.df) * self.height_se_at(levels)
        return height - half, height + half


@dataclass(frozen=True, eq=False)
class Satterthwaite:
    """`wald` with Satterthwaite's degrees of freedom, 1/Σω², where ω is a sample's share of the variance.

    The bias at the low end of a wide range rests on a few low samples, not on all n.
    """

    wald: Wald
    level: Floats
    weights: Floats

    def _quantiles(self, heights: Floats, levels: Floats) -> Floats:
        centre = np.average(self.level, weights=self.weights)
        lever = self.level - centre
        slopes = (levels - heights * centre) / (self.weights @ lever**2)
        pulls = (
            self.weights * (h / self.weights.sum() + s * lever) ** 2
            for h, s in zip(heights, slopes, strict=True)
        )
        df = np.array([1 / np.sum((pull / pull.sum()) ** 2) for pull in pulls])
        return special.stdtrit(np.minimum(df, self.wald.df), 1 - TAIL)

    def slope_bounds(self) -> tuple[float, float]:
        half = self._quantiles(np.zeros(1), np.ones(1))[0] * self.wald.slope_se
        return self.wald.b - half, self.wald.b + half

    def height_bounds(self, levels: Floats) -> tuple[Floats, Floats]:
        half = self._quantiles(np.ones(len(levels)), levels) * self.wald.height_se_at(levels)
        height = self.wald.a + self.wald.b * levels
        return height - half, height + half
