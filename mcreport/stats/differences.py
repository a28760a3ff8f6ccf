"""Bland-Altman statistics (Bland and Altman 1986, 1999)."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from mcreport.stats.fits import TAIL, Estimate
from mcreport.stats.pairs import Floats
from mcreport.stats.wald import Z, t_interval

# Bland and Altman's, for limits that hold 95% of normal differences.
MULTIPLIER = 1.96


@dataclass(frozen=True)
class Agreement:
    """The mean and median difference, and the limits within which 95% of single differences lie.

    Of the `n` pairs, `bounded` had a censored result. Beside them, `censored_left_out` could not be used,
    and `not_positive` have no percentage because their mean is not above zero.
    """

    n: int
    mean: Estimate
    median: Estimate
    sd: float
    sd_interval: tuple[float, float]
    lower_limit: Estimate
    upper_limit: Estimate
    bounded: int = 0
    censored_left_out: int = 0
    not_positive: int = 0


def percent_differences(x: Floats, y: Floats) -> Floats:
    """y − x as a percentage of the pair's mean; NaN where that mean is not above zero."""
    mean = (x + y) / 2
    return 100 * (y - x) / np.where(mean > 0, mean, np.nan)


def median_interval(values: Floats) -> Estimate:
    """The median with the sign test's interval, which covers at least 95% whatever the distribution."""
    n = len(values)
    rank = bisect_right(range(n), TAIL, key=lambda below: float(special.bdtr(below, n, 0.5)))
    padded = np.concatenate([[-np.inf], np.sort(values), [np.inf]])
    return Estimate(float(np.median(values)), float(padded[rank]), float(padded[-1 - rank]))


def agreement(differences: Floats, averaged_out: float = 0.0) -> Agreement:
    """The Bland-Altman statistics of the differences, with 95% intervals.

    `averaged_out` is the variance that taking means of replicates removed from a difference.
    """
    n, mean = len(differences), float(differences.mean())
    variance = float(differences.var(ddof=1))
    sd = float(np.sqrt(variance + averaged_out))
    limit_se = np.sqrt(variance / n + MULTIPLIER**2 * sd**2 / (2 * (n - 1)))
    sd_low, sd_high = sd * np.sqrt((n - 1) / special.chdtri(n - 1, [TAIL, 1 - TAIL]))
    return Agreement(
        n=n,
        mean=t_interval(mean, np.sqrt(variance / n), n - 1),
        median=median_interval(differences),
        sd=sd,
        sd_interval=(float(sd_low), float(sd_high)),
        lower_limit=t_interval(mean - MULTIPLIER * sd, limit_se, n - 1),
        upper_limit=t_interval(mean + MULTIPLIER * sd, limit_se, n - 1),
    )


def _by_rubins_rule(found: list[Estimate]) -> Estimate:
    """The mean estimate. Each arm of its interval also takes in the variance between imputations."""
    estimate, low, high = np.array([(each.estimate, each.low, each.high) for each in found]).T
    between = Z**2 * (1 + 1 / len(found)) * estimate.var(ddof=1)
    below, above = (float(np.sqrt(np.mean((end - estimate) ** 2) + between)) for end in (low, high))
    centre = float(estimate.mean())
    return Estimate(centre, centre - below, centre + above)


def pooled(imputations: Sequence[Agreement]) -> Agreement:
    """One summary from those of several imputations (Rubin 1987)."""
    if len(imputations) == 1:
        return imputations[0]
    sd = _by_rubins_rule([Estimate(each.sd, *each.sd_interval) for each in imputations])
    return Agreement(
        n=max(each.n for each in imputations),
        mean=_by_rubins_rule([each.mean for each in imputations]),
        median=_by_rubins_rule([each.median for each in imputations]),
        sd=sd.estimate,
        sd_interval=(max(sd.low, 0.0), sd.high),
        lower_limit=_by_rubins_rule([each.lower_limit for each in imputations]),
        upper_limit=_by_rubins_rule([each.upper_limit for each in imputations]),
    )
