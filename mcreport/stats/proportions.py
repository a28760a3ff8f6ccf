"""A count out of a total, with Wilson's score interval (Wilson 1927)."""

import math
from dataclasses import dataclass

from mcreport.stats.fits import Estimate
from mcreport.stats.wald import Z


@dataclass(frozen=True)
class Proportion:
    """A count out of a total, and its percentage with an interval: NaN where the total is zero."""

    count: int
    total: int
    percent: Estimate


def wilson(count: int, total: int) -> Proportion:
    """A proportion with Wilson's 95% interval.

    The interval holds every proportion that a score test, with no continuity correction, accepts.
    """
    if total == 0:
        return Proportion(count, total, Estimate(math.nan))
    centre = (count + Z**2 / 2) / (total + Z**2)
    half = Z * math.sqrt(count * (total - count) / total + Z**2 / 4) / (total + Z**2)
    low, high = centre - half if count else 0.0, centre + half if count < total else 1.0
    return Proportion(count, total, Estimate(100 * count / total, 100 * low, 100 * high))
