"""The difference between lows that follow a high and lows that follow a low."""

import math

import numpy as np
from scipy.special import stdtrit

from mcreport.stats.fits import TAIL, Estimate
from mcreport.stats.pairs import Floats
from mcreport.stats.rounding import decimal_places


def reporting_step(values: Floats) -> float:
    """The last decimal place in use.

    The gaps between results are not used, as they would take carry-over itself for a step.
    """
    places = decimal_places(values, most=13)
    return 10.0**-places if places < 13 else 0.0


def floored_sd(values: Floats, step: float) -> float:
    """The SD of the values, but no less than that of rounding to `step`."""
    return max(float(np.std(values, ddof=1)), step / math.sqrt(12)) if len(values) > 1 else math.nan


def difference(after_high: Floats, after_low: Floats, step: float) -> Estimate:
    """The mean after a high minus that after a low, with Welch's interval.

    Welch's, since carry-over may itself vary. A lone result borrows the other group's SD.
    """
    groups = (after_high, after_low)
    if not all(map(len, groups)):
        return Estimate(math.nan)
    estimate = float(after_high.mean() - after_low.mean())
    larger = max(groups, key=len)
    if len(larger) < 2:
        return Estimate(estimate)
    if min(map(len, groups)) == 1:
        variance, df = floored_sd(larger, step) ** 2 * (1 + 1 / len(larger)), len(larger) - 1.0
    else:
        parts = [floored_sd(group, step) ** 2 / len(group) for group in groups]
        variance = sum(parts)
        if not variance:
            return Estimate(estimate)
        df = 1 / sum((part / variance) ** 2 / (len(g) - 1) for part, g in zip(parts, groups, strict=True))
    half = float(stdtrit(df, 1 - TAIL)) * math.sqrt(variance)
    # Rounding does not average out among equal results.
    if not any(np.ptp(group) for group in groups):
        half = max(half, step)
    return Estimate(estimate, estimate - half, estimate + half)
