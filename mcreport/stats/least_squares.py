"""Ordinary and weighted least squares. Both take x to be free of error."""

from dataclasses import replace

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.stats.fits import Line
from mcreport.stats.moments import MomentEstimator
from mcreport.stats.pairs import Floats, Options, Pairs
from mcreport.stats.resampling import resampled_line
from mcreport.stats.wald import Wald


def _least_squares(pairs: Pairs, weights: Floats, interval: str, options: Options) -> Line:
    estimator = MomentEstimator(pairs.x, pairs.y, weights, lambda m: m.sxy / m.sxx)
    line = resampled_line(estimator, interval, options)
    df = len(pairs) - 2
    sd = float(np.sqrt(weights @ (pairs.y - line.a - line.b * pairs.x) ** 2 / df))
    if interval == "analytical":
        m = estimator.moments(estimator.sums)
        wald = Wald(
            line.a, line.b, float(m.x_mean), sd / float(m.weight) ** 0.5, sd / float(m.sxx) ** 0.5, df
        )
        line = replace(line, uncertainty=wald)
    return replace(line, details={"residual_sd": sd})


def ols(pairs: Pairs, interval: str, options: Options) -> Line:
    """Ordinary least squares of y on x."""
    return _least_squares(pairs, np.ones(len(pairs)), interval, options)


def wls(pairs: Pairs, interval: str, options: Options) -> Line:
    """Weighted least squares. Weights are 1/x² from the observed x, and are not iterated."""
    if pairs.x.min() <= 0:
        raise NotApplicable("Its weights, 1/x², need every comparative result to be above zero.")
    return _least_squares(pairs, pairs.x**-2, interval, options)
