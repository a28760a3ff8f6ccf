"""Standardised residuals and outliers, found without trusting any one sample.

Textbook rules on raw residuals flag the highest samples of most clean studies, because scatter
grows with the level. Here a robust line and spread come first, and the rules follow.
"""

from dataclasses import dataclass

import numpy as np

from mcreport.stats.outliers import generalised_esd
from mcreport.stats.pairs import Floats, Mask, Pairs
from mcreport.stats.rounding import common_step
from mcreport.stats.spread import SpreadFit, fit_with_spread

# Standardising by an estimated spread adds false alarms, so this gives under 5% in practice.
ESD_ALPHA = 0.025
# EP09-style: the ESD test flags at most 5% of the pairs, and the other rule is 4 × Sy.x.
MOST_OUTLIERS = 0.05
SYX_MULTIPLE = 4.0


@dataclass(frozen=True, eq=False)
class Outliers:
    """The flagged pairs, and how many each rule found.

    `largest` is the most extreme standardised residual and `critical` the ESD's limit for it.
    """

    flagged: Mask
    by_esd: int
    beyond_syx: int
    largest: float
    critical: float


def _standardised(fitted: SpreadFit, step: float) -> Floats:
    """Residuals in units of their own SD, which a sample's leverage changes.

    A sample that pulled the line has less than its share of scatter, and one that was weighted
    down has more.
    """
    weights, variance = fitted.weights, fitted.variance
    lever = fitted.level - np.average(fitted.level, weights=weights)
    rows = np.column_stack([np.full(len(lever), weights.sum() ** -0.5), lever / np.sqrt(weights @ lever**2)])
    pull = weights * np.sum(rows**2, axis=1)
    line_variance = np.sum(rows @ (rows.T * weights**2 * variance @ rows) * rows, axis=1)
    sd = np.sqrt(np.maximum(variance * (1 - 2 * pull) + line_variance, 0.01 * variance) + step**2 / 24)
    return fitted.residual / sd


def find_outliers(pairs: Pairs, k: float, robust_start: tuple[float, float]) -> Outliers:
    """The generalised ESD test (at most 5% of the pairs), then the 4 × Sy.x rule on what it leaves.

    In a study so large that clean data pass 4 × Sy.x, that rule flags only beyond the ESD's limit.
    """
    fitted, step = fit_with_spread(pairs, k, robust_start), common_step(pairs)
    z = _standardised(fitted, step)
    test = generalised_esd(z, max(1, int(MOST_OUTLIERS * len(z))), ESD_ALPHA)
    by_esd = np.isin(np.arange(len(z)), test.outliers)
    # Results one rounding step apart agree as closely as they can without being equal.
    material = np.abs(fitted.residual) > 1.25 * step + 1e-9 * np.abs(pairs.y).max()
    syx = np.sqrt(np.sum(z[~by_esd] ** 2) / (np.sum(~by_esd) - 2))
    flagged = material & (by_esd | (np.abs(z) > max(SYX_MULTIPLE, test.critical[0]) * syx))
    beyond_syx = material & (np.abs(z) > SYX_MULTIPLE * syx)
    return Outliers(
        flagged,
        int(np.sum(by_esd & material)),
        int(beyond_syx.sum()),
        float(test.statistics[0]),
        float(test.critical[0]),
    )
