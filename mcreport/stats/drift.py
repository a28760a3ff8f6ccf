"""A steady change in the residuals over a study's run order or dates."""

import numpy as np

from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats
from mcreport.stats.wald import t_interval, two_sided_p

# Leaves the test two degrees of freedom.
FEWEST_TIMES = 4


def change_over_time(time: Floats, residual: Floats) -> tuple[Estimate, float] | None:
    """The change from the first time to the last, and its p value; None with too few distinct times.

    Samples that share a time share that run's calibration, so each time counts once, by its mean.
    """
    times, run, sizes = np.unique(time, return_inverse=True, return_counts=True)
    if len(times) < FEWEST_TIMES:
        return None
    means, df = np.bincount(run, residual) / sizes, len(times) - 2
    lever = (times - np.average(times, weights=sizes)) / np.ptp(times)
    spread = sizes @ lever**2
    change = float((sizes * lever) @ means / spread)
    se = np.sqrt(sizes @ (means - np.average(means, weights=sizes) - change * lever) ** 2 / (df * spread))
    return t_interval(change, float(se), df), two_sided_p(change / (float(se) + 1e-9), df)
