"""How uncertain each level's mean is: the replicates' scatter, pooled, and the rounding of results."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from scipy import special

from mcreport.stats.pairs import Floats, Mask

# What a floor under the SD must gain in −2 log likelihood to replace a constant CV: Akaike's penalty.
FLOOR_PENALTY = 2.0
# The level of the F test that one level scatters more than the others. A judgement.
ERRATIC_P = 0.01


@dataclass(frozen=True)
class Scatter:
    """The imprecision at each level, and the variance of its mean.

    `sd` is that of one result at each level. An `erratic` level keeps its own, larger SD.
    """

    model: str
    df: int
    sd: Floats
    mean_variance: Floats
    erratic: Mask


def reporting_steps(results: list[Floats]) -> Floats:
    """The step at each level, whether results are rounded to a fixed step or to significant digits."""
    numbers = [Decimal(f"{value:.12g}").normalize().as_tuple() for value in np.concatenate(results) if value]
    if not numbers:
        return np.zeros(len(results))
    last = min(int(each.exponent) for each in numbers)
    common = math.gcd(*(int(Decimal((0, each.digits, int(each.exponent) - last))) for each in numbers))
    digits = max(len(each.digits) for each in numbers)
    sizes = np.array([max(np.abs(each).max(), 1e-100) for each in results])
    return np.maximum(common * 10.0**last, 10.0 ** (np.floor(np.log10(sizes)) - digits + 1))


def pooled_scatter(n: Floats, means: Floats, sds: Floats, steps: Floats, blank: Mask) -> Scatter:
    """Pools the replicates' scatter: as a constant CV, unless they favour a floor or a constant SD."""
    rounding = steps**2 / 12
    own = np.maximum(np.nan_to_num(sds) ** 2, rounding)
    dfs = np.where(blank, 0, n - 1)
    df = int(dfs.sum())
    if df < 2 or not own.all():
        unknown = np.full(len(n), np.nan)
        return Scatter("unknown", 0, unknown, unknown, np.zeros(len(n), bool))
    sizes = np.maximum(np.abs(means), steps)
    knees = np.r_[0, np.geomspace(sizes[~blank].min(), sizes.max(), 6)]
    shapes = np.vstack([sizes**2 + knees[:, None] ** 2, np.ones(len(n))])
    scales = (own / shapes) @ dfs / df
    misfit = np.log(scales[:, None] * shapes) @ dfs
    usual = 0 if (means[~blank] > 0).all() else len(knees)
    misfit[usual] -= FLOOR_PENALTY
    best = int(misfit.argmin())
    ratios = own / shapes[best]
    other_dfs = np.maximum(df - dfs, 1)
    others = np.maximum(ratios @ dfs - ratios * dfs, 1e-300) / other_dfs
    erratic = (
        (dfs > 0) & (sds**2 > 3 * rounding) & (ratios > others * special.fdtri(dfs, other_dfs, 1 - ERRATIC_P))
    )
    variance = np.where(blank | erratic, own, np.maximum(scales[best] * shapes[best], rounding))
    model = "constant-cv" if best == 0 else "constant-sd" if best == len(knees) else "cv-with-floor"
    # Replicates that round alike share their rounding error, so it does not average away.
    mean_variance = variance / n + rounding * (1 - 1 / n)
    return Scatter(model, df - (best != usual), np.sqrt(variance), mean_variance, erratic)
