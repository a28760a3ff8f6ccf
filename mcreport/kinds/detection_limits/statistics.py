"""The arithmetic of detection limits: counts against 95%, percentiles of blanks, and a precision profile."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, chdtri

from mcreport.stats.fits import TAIL, Estimate
from mcreport.stats.pairs import Floats

# Each limit is defined by 95% of results, and is tested at the usual one-sided 5%.
CLAIMED_SHARE = 0.95
ALPHA = 0.05
# As laboratories write the normal 95th percentile.
Z = 1.645


def p_of_count(count: int, total: int) -> float:
    """The binomial chance of `count` or fewer results meeting a claim that is exactly true."""
    return float(bdtr(count, total, CLAIMED_SHARE)) if total else math.nan


def fewest_passing(total: int, alpha: float = ALPHA) -> int:
    """The smallest count that a one-sided exact binomial test does not reject."""
    return int(np.argmax(bdtr(np.arange(total + 1), total, CLAIMED_SHARE) >= alpha)) if total else 0


def rank_lob(values: Floats, side: np.ndarray) -> float:
    """The LoB as the result at rank 0.5 + 0.95 N, or NaN if a censored result could change it."""
    rank = 0.5 + CLAIMED_SHARE * len(values)
    if not 1 <= rank <= len(values):
        return math.nan
    around = [math.floor(rank) - 1, math.ceil(rank) - 1]
    least = np.sort(np.where(side < 0, -np.inf, values))[around]
    most = np.sort(np.where(side > 0, np.inf, values))[around]
    return float(least[0] + rank % 1 * (least[1] - least[0])) if (least == most).all() else math.nan


def multiplier(df: int) -> float:
    """The factor from an SD to a limit: 1.645, enlarged for the bias of an estimated SD."""
    return Z / (1 - 1 / (4 * df)) if df > 0 else math.nan


def pooled(spreads: Sequence[float], dfs: Sequence[int]) -> float:
    """Pools SDs or CVs by their degrees of freedom."""
    return math.sqrt(np.average(np.square(spreads), weights=dfs)) if sum(dfs) > 0 else math.nan


def spread_bound(spread: float, df: int, tail: float) -> float:
    """The chi-square limit that the true SD or CV lies below with confidence 1 − `tail`."""
    return spread * math.sqrt(df / chdtri(df, 1 - tail))


def spread_estimate(spread: float, df: int) -> Estimate:
    """An SD or CV with its 95% interval."""
    return Estimate(spread, spread_bound(spread, df, 1 - TAIL), spread_bound(spread, df, TAIL))


@dataclass(frozen=True)
class Profile:
    """A precision profile, whose variance at level X is sd² + (cv_percent·X/100)²."""

    sd: float
    cv_percent: float

    def cv_at(self, levels: Floats) -> Floats:
        return np.hypot(100 * self.sd / levels, self.cv_percent)

    def level_of(self, cv_percent: float) -> float:
        room = cv_percent**2 - self.cv_percent**2
        return 100 * self.sd / math.sqrt(room) if room > 0 else math.inf


def fit_profile(means: Floats, sds: Floats, dfs: Floats) -> Profile:
    """Fits a precision profile by maximum likelihood, each variance being a multiple of chi-square.

    All arguments are positive.
    """
    terms = np.column_stack([np.ones(len(means)), (means / means.max()) ** 2])
    variances = (sds / sds.max()) ** 2
    parts = np.average(variances[:, None] / terms, axis=0, weights=dfs) / 2
    # This multiplicative step keeps both parts positive and never lowers the likelihood.
    for _ in range(500):
        fitted = terms @ parts
        step = ((dfs * variances / fitted**2) @ terms) / ((dfs / fitted) @ terms)
        parts = parts * np.sqrt(step)
        if np.abs(terms @ parts / fitted - 1).max() < 1e-9:
            break
    sd, slope = np.sqrt(parts) * sds.max()
    return Profile(float(sd), float(100 * slope / means.max()))
