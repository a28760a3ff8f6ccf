"""Standardised residuals, corrected for the truncation that censoring imposes on complete pairs."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mcreport.stats.censored.model import LineModel
from mcreport.stats.pairs import ABOVE, BELOW, Floats, Pairs, Sides


@dataclass(frozen=True, eq=False)
class Residuals:
    """Each pair's level, SD and standardised residual.

    Given its level T, a complete pair's z = (y − a − b·x)/sd is a truncated standard normal.

    `standardised` is (z − M)/√V, with that distribution's mean M and `variance` V. For a censored
    pair it is the z nearest to 0 that the limits allow.
    """

    level: Floats
    sd: Floats
    standardised: Floats
    variance: Floats


def residuals(pairs: Pairs, model: LineModel) -> Residuals:
    """The residuals of the pairs from the model's line."""
    level = model.level(pairs)
    sd = model.gap_sd(level)
    z = model.gap(pairs) / sd
    # At a fixed level, a unit rise in z raises y and lowers x by these amounts.
    y_rise, x_fall = sd / model.q, sd * model.ratio * model.b / model.q
    x_below, x_above = _room(pairs.x, pairs.x_side)
    y_below, y_above = _room(pairs.y, pairs.y_side)
    low = np.where(pairs.complete, z - np.minimum(y_below / y_rise, x_above / x_fall), -np.inf)
    high = np.where(pairs.complete, z + np.minimum(y_above / y_rise, x_below / x_fall), np.inf)
    mean, variance = truncated_moments(low, high)
    return Residuals(level, sd, (z - mean) / np.sqrt(variance), variance)


def _room(values: Floats, sides: Sides) -> tuple[Floats, Floats]:
    """How far each result could fall and rise before the method's outermost limits would censor it."""
    below = values - min(values[sides == BELOW], default=-np.inf)
    above = max(values[sides == ABOVE], default=np.inf) - values
    return np.where(below < 0, np.inf, below), np.where(above < 0, np.inf, above)


def truncated_moments(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of a standard normal confined to (low, high)."""
    # Mirrored into the lower tail, where log_ndtr is accurate, and kept from closing to a point.
    sign = np.where(low > -high, -1.0, 1.0)
    upper = np.clip(np.maximum(sign * low, sign * high), -40, 40)
    lower = np.clip(np.minimum(sign * low, sign * high), -50, upper - 0.01)
    log_upper = special.log_ndtr(upper)
    log_mass = log_upper + np.log(-np.expm1(special.log_ndtr(lower) - log_upper))
    at_lower, at_upper = (np.exp(-end * end / 2 - log_mass) / np.sqrt(2 * np.pi) for end in (lower, upper))
    mean = at_lower - at_upper
    return sign * mean, 1 + (lower - mean) * at_lower - (upper - mean) * at_upper
