"""A planned study, and its chance of detecting a slope or an intercept."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from mcreport.simulation.scenario import Values
from mcreport.stats.pairs import Floats, Precision
from mcreport.stats.wald import t_quantile

# Probabilities for averaging over a distribution by the midpoint rule.
_NODES = (np.arange(4000) + 0.5) / 4000


@dataclass(frozen=True)
class PlannedStudy:
    """The samples, the two methods' imprecision, and the true line y = intercept + slope·x."""

    values: Values
    comparative: Precision
    candidate: Precision
    intercept: float = 0.0
    slope: float = 1.0

    def bias(self, levels: Floats) -> Floats:
        """The true bias at each level."""
        return self.intercept + (self.slope - 1) * levels

    def variances(self, true: Floats) -> tuple[Floats, Floats]:
        """The variances of y − a − b·x and of a sample's estimated true value."""
        vx, vy = self.comparative.variance(true), self.candidate.variance(true + self.bias(true))
        scatter = vy + self.slope**2 * vx
        return scatter, vx * vy / scatter


def detection_power(design: PlannedStudy, n: int, alpha: float, *, of_slope: bool) -> float:
    """The chance that the interval for the slope excludes 1, or that for the intercept 0.

    The variance is that of Deming regression with the true weights (Linnet, Clin Chem 1999;45:882),
    with the term for error in x. The test is a t test on Satterthwaite's degrees of freedom.
    """
    true = design.values.quantile(_NODES)
    scatter, blur = design.variances(true)
    weights = 1 / scatter
    centre = np.average(true, weights=weights)
    spread = np.mean(weights * (true - centre) ** 2)
    per_lever = (1 if of_slope else -centre) / spread
    influence = (0 if of_slope else 1 / weights.mean()) + per_lever * (true - centre)
    pulls = weights * (influence**2 + per_lever**2 * blur)
    df = float(np.clip(n * pulls.mean() ** 2 / np.mean(pulls**2), 1, n - 2))
    # A random draw may be short of the samples that count most. To second order, their leverage is the cost.
    leverage = np.average(weights * (1 / weights.mean() + (true - centre) ** 2 / spread), weights=pulls)
    se = np.sqrt(pulls.mean() / n * (1 + (leverage - 1) / n))
    # The half-width, in true SEs, at the quantiles of its distribution.
    half = t_quantile(df, 1 - alpha / 2) * np.sqrt(special.chdtri(df, _NODES[20::40]) / df)
    # A Deming slope's estimated SE grows with the slope itself, as far as the error is in x.
    x_share = np.average(design.slope**2 * design.comparative.variance(true) * weights, weights=pulls)
    growth = np.minimum(2 * x_share * half * se / design.slope, 0.9) if of_slope else 0.0
    shift = (design.slope - 1 if of_slope else design.intercept) / se
    above, below = (shift - half) / (1 - growth), (-shift - half) / (1 + growth)
    return float(np.mean(special.ndtr(above) + special.ndtr(below)))


def either_way(design: PlannedStudy, deviation: float, *, of_slope: bool) -> list[PlannedStudy]:
    """The designs with the deviation upwards and downwards."""
    return [
        replace(design, slope=1 + signed, intercept=0.0)
        if of_slope
        else replace(design, slope=1.0, intercept=signed)
        for signed in (deviation, -deviation)
    ]
