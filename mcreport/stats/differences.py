"""Bland-Altman statistics (Bland and Altman 1986, 1999)."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mcreport.stats.fits import TAIL, Estimate
from mcreport.stats.pairs import Floats
from mcreport.stats.wald import t_interval

MULTIPLIER = 1.96


@dataclass(frozen=True)
class Agreement:
    """The mean and median difference, and the limits within which 95% of single differences lie."""

    n: int
    mean: Estimate
    median: Estimate
    sd: float
    lower_limit: Estimate
    upper_limit: Estimate


def percent_differences(x: Floats, y: Floats) -> Floats:
    """y − x as a percentage of the pair's mean; NaN where that mean is not above zero."""
    mean = (x + y) / 2
    return 100 * (y - x) / np.where(mean > 0, mean, np.nan)


def median_interval(values: Floats) -> Estimate:
    """The median with the sign test's interval, which covers at least 95% whatever the distribution."""
    n = len(values)
    rank = int((special.bdtr(np.arange(n), n, 0.5) <= TAIL).sum())
    padded = np.concatenate([[-np.inf], np.sort(values), [np.inf]])
    return Estimate(float(np.median(values)), float(padded[rank]), float(padded[-1 - rank]))


def agreement(differences: Floats, averaged_out: float = 0.0) -> Agreement:
    """`averaged_out` is the variance that taking means of replicates removed from a difference."""
    n, mean = len(differences), float(differences.mean())
    variance = float(differences.var(ddof=1))
    sd = float(np.sqrt(variance + averaged_out))
    limit_se = np.sqrt(variance / n + MULTIPLIER**2 * sd**2 / (2 * (n - 1)))
    return Agreement(
        n=n,
        mean=t_interval(mean, np.sqrt(variance / n), n - 1),
        median=median_interval(differences),
        sd=sd,
        lower_limit=t_interval(mean - MULTIPLIER * sd, limit_se, n - 1),
        upper_limit=t_interval(mean + MULTIPLIER * sd, limit_se, n - 1),
    )
