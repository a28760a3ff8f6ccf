"""Intervals of the form estimate ± t · standard error."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mcreport.stats.fits import TAIL, Estimate
from mcreport.stats.pairs import Floats

# scipy.special is used throughout because importing scipy.stats takes a second.
Z = float(special.ndtri(1 - TAIL))


def t_quantile(df: float, probability: float = 1 - TAIL) -> float:
    return float(special.stdtrit(df, probability))


def two_sided_p(t: float, df: float) -> float:
    return float(2 * special.stdtr(df, -abs(t)))


def t_interval(estimate: float, se: float, df: float) -> Estimate:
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
