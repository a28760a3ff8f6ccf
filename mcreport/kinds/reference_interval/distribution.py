"""The percentiles, outliers and spread of the results. None of them affects the verdict."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr

from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats, Mask
from mcreport.stats.rounding import rounding_step

# EP28's least number for nonparametric limits with 90% intervals.
FEWEST_FOR_LIMITS = 120
# Quartiles of fewer say little. A judgement.
FEWEST_FOR_OUTLIERS = 10
# A reference interval holds the central 95%.
TAIL = 0.025
# Tukey's fences lie so many interquartile ranges beyond the quartiles.
FENCE = 1.5


def _ordered(value: Floats, side: NDArray[np.int8]) -> Floats:
    """The order statistics, with NaN for each that a censored result could change."""
    least, most = np.sort(np.where(side < 0, -np.inf, value)), np.sort(np.where(side > 0, np.inf, value))
    return np.where(least == most, least, np.nan)


def median(value: Floats, side: NDArray[np.int8]) -> float:
    """The median, or NaN if a censored result could change it."""
    n = len(value)
    return float(_ordered(value, side)[[(n - 1) // 2, n // 2]].mean()) if n else math.nan


def nonparametric_limits(value: Floats, side: NDArray[np.int8]) -> tuple[Estimate, Estimate] | None:
    """The reference limits at ranks 0.025(n + 1) and 0.975(n + 1), with 90% intervals.

    None with too few results, and NaN where censoring hides a rank.
    """
    n = len(value)
    if n < FEWEST_FOR_LIMITS:
        return None
    ordered = _ordered(value, side)
    at_most = bdtr(np.arange(n + 1), n, TAIL)
    first, last = int((at_most <= 0.05).sum()), int((at_most < 0.95).sum()) + 1
    rank, part = divmod(n + 1, round(1 / TAIL))

    def inward(ranked: Floats) -> tuple[float, float, float]:
        limit = ranked[rank - 1] + (part * TAIL * (ranked[rank] - ranked[rank - 1]) if part else 0)
        return float(limit), float(ranked[first - 1]), float(ranked[last - 1])

    upper, outer, inner = inward(ordered[::-1])
    return Estimate(*inward(ordered)), Estimate(upper, inner, outer)


def outliers(value: Floats) -> Mask:
    """Marks the results beyond Tukey's fences, with quartiles at least one rounding step apart."""
    if len(value) < FEWEST_FOR_OUTLIERS:
        return np.zeros(len(value), bool)
    low, high = np.quantile(value, [0.25, 0.75])
    reach = FENCE * max(high - low, min(rounding_step(value), 1.0)) * (1 + 1e-9)
    return (value < low - reach) | (value > high + reach)


def share_filled(value: Floats, lower: float | None, upper: float | None) -> float:
    """How much of the interval the central 95% of results span. An open end is put where they end."""
    if not len(value):
        return math.nan
    low, high = map(float, np.quantile(value, [TAIL, 1 - TAIL], method="weibull"))
    start, end = low if lower is None else lower, high if upper is None else upper
    return max(0.0, min(high, end) - max(low, start)) / (end - start) if end > start else math.nan
