"""Intervals for a mean difference, the bias at the ends of the range, and Tukey's range."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats
from mcreport.stats.rounding import rounding_step

# Each end of a two-sided 95% interval.
ONE_SIDED = 0.975
# The ends of the range are held to one-sided 95% limits. A judgement.
ONE_SIDED_AT_ENDS = 0.95
# With four samples or fewer, the interval of the mean already holds every sample.
FEWEST_FOR_ENDS = 5


@dataclass(frozen=True)
class Error:
    """A standard error and its degrees of freedom."""

    size: float = 0.0
    df: float = 1.0

    def margin(self, one_sided: float) -> float:
        return float(special.stdtrit(self.df, one_sided)) * self.size


def interval(estimate: float, *errors: Error, one_sided: float = ONE_SIDED) -> Estimate:
    """The estimate with a t interval from one or more independent errors.

    Margins add in quadrature, so that a further error can only widen the interval.
    """
    margin = float(np.hypot.reduce([error.margin(one_sided) for error in errors]))
    return Estimate(float(estimate), float(estimate - margin), float(estimate + margin))


def resolution(values: Floats) -> float:
    """The step to which the values were rounded.

    The step of rounding. Among very few values a common divisor is chance, so the decimals decide.
    """
    if len(np.unique(values)) >= 4 and (step := rounding_step(values)):
        return step
    scale = float(np.abs(values).max(initial=0)) or 1.0
    step = 1.0
    while (
        step > 1e-7 * scale and np.abs(values - np.round(values / step) * step).max(initial=0) > 1e-11 * scale
    ):
        step /= 10
    return step


def paired_error(differences: Floats, steps: Floats, distinct: int) -> Error:
    """The standard error of a mean of paired differences.

    It is no less than rounding gives, which averages out only over `distinct` levels.
    """
    count = len(differences)
    variance = max(differences.var(ddof=1) / count, np.mean(steps**2) / 6 / distinct)
    return Error(float(np.sqrt(variance)), count - 1)


def variance_of_mean(replicates: Floats, step: float) -> float:
    """The variance of a mean of replicates, allowing for rounding.

    Replicates that scatter by under half a step share their rounding error.
    """
    variance = float(replicates.var(ddof=1))
    return max(variance / len(replicates), step**2 / 12 if variance < step**2 / 4 else 0.0)


def summed_error(variances: Floats, df: Floats) -> Error:
    """The standard error of a sum of independent terms, with Welch and Satterthwaite's df."""
    shares = variances / variances.sum()
    return Error(float(np.sqrt(variances.sum())), float(1 / np.sum(shares**2 / df)))


def line_at_samples(
    levels: Floats, differences: Floats, scale: Floats, step: float
) -> tuple[Floats, list[Error]]:
    """The fitted bias and its error at each sample, in units of `scale`.

    The fit is a constant plus a proportional bias, by least squares.
    """
    design = np.column_stack([np.ones(len(levels)), levels - levels.mean()]) / scale[:, None]
    basis = np.linalg.qr(design)[0]
    scaled, df = differences / scale, len(levels) - 2
    fitted = basis @ (basis.T @ scaled)
    variance = max(np.sum((scaled - fitted) ** 2) / df, np.mean((step / scale) ** 2) / 6)
    return fitted, [Error(float(size), df) for size in np.sqrt(variance * np.sum(basis**2, axis=1))]


@cache
def studentised_range(groups: int, df: int) -> float:
    """The 95th percentile of the studentised range.

    By quadrature over the least of the means and the logarithm of the SD, as `scipy.stats` is slow to import.
    """
    z = np.linspace(-7, 7, 57)
    spread = (2 * df) ** -0.5
    logs = np.linspace(-8 * spread - 20 / df, 8 * spread, 60 if df > 8 else 400)
    weights = np.exp(df * (logs - np.expm1(2 * logs) / 2))
    least = groups * np.exp(-z * z / 2) / np.sqrt(2 * np.pi) * (z[1] - z[0])
    low, high = 1.0, 100.0
    for _ in range(36):
        middle = (low + high) / 2
        within = (special.ndtr(z + middle * np.exp(logs)[:, None]) - special.ndtr(z)) ** (groups - 1)
        low, high = (middle, high) if weights @ within @ least < 0.95 * weights.sum() else (low, middle)
    return (low + high) / 2
