"""How the scatter about the line changes with the level: variance = sd² + (cv · level)²."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.stats.deming import deming_line, true_levels
from mcreport.stats.pairs import Floats, Pairs, Precision
from mcreport.stats.rounding import rounding_variance

SpreadKind = Literal["constant-sd", "constant-cv", "mixed"]

# The 5% point of a likelihood ratio whose simpler model lies on the boundary (½χ²₀ + ½χ²₁).
REJECTS_SIMPLER = 2.706
# Of Student's t in the robust fits: the customary choice for resisting outliers.
ROBUST_DF = 4


@dataclass(frozen=True)
class Spread:
    """The fitted spread, and the evidence against each simple shape.

    `profile` describes y − a − b·x. The statistics are likelihood ratios against the best mixture.
    """

    profile: Precision
    against_constant_sd: float
    against_constant_cv: float

    @property
    def kind(self) -> SpreadKind:
        if min(self.against_constant_sd, self.against_constant_cv) > REJECTS_SIMPLER:
            return "mixed"
        return "constant-sd" if self.against_constant_sd <= self.against_constant_cv else "constant-cv"


def fit_spread(level: Floats, residual: Floats, *, floor: float, robust: bool = False) -> Spread:
    """Compare a grid of mixtures, from a constant CV to a constant SD, by likelihood.

    The profile is their likelihood-weighted mean, which is larger than the best one at an end of
    the range where few samples pin it down. `robust` takes errors as Student's t, so that outliers
    do not set the spread. `floor` is the variance that rounding alone gives.
    """
    top = np.abs(level).max()
    squared = (level / top) ** 2
    bottom = max(np.sqrt(squared.min()), 1e-6)
    sd_shares = 1 / (1 + np.geomspace(bottom / 4, 4, 18) ** -2)
    sd_shares = np.concatenate([[0.0 if level.min() > 0 else sd_shares[0]], sd_shares, [1.0]])
    shapes = sd_shares[:, None] + (1 - sd_shares[:, None]) * squared
    # An exact zero would reward a shape for vanishing there, so none is taken below rounding error.
    ratios = np.maximum(residual**2, floor / 4 + (1e-12 * top) ** 2) / shapes
    n, scale = len(level), ratios.mean(axis=1)
    deviance = np.log(shapes).sum(axis=1)
    if robust:
        scale = np.median(ratios, axis=1) * 2
        for _ in range(5):
            scale = (ROBUST_DF + 1) * (ratios / (ROBUST_DF + ratios / scale[:, None])).mean(axis=1)
        deviance += (ROBUST_DF + 1) * np.log1p(ratios / (ROBUST_DF * scale[:, None])).sum(axis=1)
    deviance += n * np.log(scale)
    deviance -= deviance.min()
    weights = np.exp(-deviance / 2)
    weights *= scale / weights.sum()
    profile = Precision(float(weights @ sd_shares) ** 0.5, float((weights @ (1 - sd_shares)) ** 0.5 / top))
    return Spread(profile, float(deviance[-1]), float(deviance[0]) if level.min() > 0 else np.inf)


@dataclass(frozen=True, eq=False)
class SpreadFit:
    """A Deming line weighted by the spread. `residual` is y − a − b·x, and `variance` its variance."""

    a: float
    b: float
    spread: Spread
    level: Floats
    residual: Floats
    variance: Floats
    weights: Floats


def fit_with_spread(pairs: Pairs, k: float, robust_start: tuple[float, float] | None = None) -> SpreadFit:
    """Estimate the line and the spread in turn. Given a robust start, outliers are weighted down in both."""
    floor = rounding_variance(pairs)
    size = np.abs(pairs.x) + np.abs(pairs.y)
    a, b = robust_start or deming_line(pairs, 1 / (size**2 + (0.2 * size.mean()) ** 2), k)
    for _ in range(3):
        if not np.isfinite(b):
            break
        level, residual = true_levels(pairs, a, b, k), pairs.y - a - b * pairs.x
        spread = fit_spread(level, residual, floor=floor, robust=robust_start is not None)
        variance = spread.profile.variance(level)
        weights = 1 / (variance + residual**2 / ROBUST_DF) if robust_start else 1 / variance
        a, b = map(float, deming_line(pairs, weights, k))
    if not np.isfinite(b):
        raise NotApplicable("These results do not determine a line: they show no common trend.")
    return SpreadFit(a, b, spread, true_levels(pairs, a, b, k), pairs.y - a - b * pairs.x, variance, weights)
