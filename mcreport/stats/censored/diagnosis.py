"""The profile model's line, with what is needed to check it, and the fit that resists its outliers."""

from dataclasses import dataclass, replace

import numpy as np

from mcreport.stats.censored.curvature import curvature_p
from mcreport.stats.censored.model import Model
from mcreport.stats.censored.outliers import find_outliers
from mcreport.stats.censored.profile import ProfileFit, fit_profile
from mcreport.stats.censored.residuals import residuals
from mcreport.stats.censored.sample import require_enough, with_effective_limits
from mcreport.stats.fits import Line
from mcreport.stats.pairs import Floats, Mask, Options, Pairs, Precision

# In SDs of y − a − b·x: how far from the line an outlier is taken to be.
DRAWN_IN_TO = 2.0


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Arrays follow the order of the pairs. `line` is the robust one, which without outliers is the plain
    one.

    `level` is the estimated true value, on the x scale, and `scatter` describes y − a − b·x there. A censored
    pair's `residual` is only a bound. `information` is the share of its weight that a complete pair keeps,
    given that it escaped censoring. `curvature_p` leaves the outliers out.
    """

    line: Line
    level: Floats
    residual: Floats
    scatter: Precision
    information: Floats
    outliers: Mask
    curvature_p: float


def _drawn_in(pairs: Pairs, outliers: Mask, model: Model) -> Pairs:
    """Each outlier keeps its x and its side of the line."""
    near = model.a + model.b * pairs.x + np.sign(model.gap(pairs)) * DRAWN_IN_TO * model.gap_sd(pairs.x)
    return replace(pairs, y=np.where(outliers, near, pairs.y), y_side=pairs.y_side * ~outliers)


def _resisting(pairs: Pairs, options: Options) -> tuple[ProfileFit, Mask, ProfileFit]:
    """The robust fit, the outliers, and the fit without them."""
    fit = fit_profile(pairs, options)
    outliers, refit = find_outliers(pairs, fit, options)
    if outliers.any():
        fit = fit_profile(_drawn_in(pairs, outliers, refit.model), options)
    return fit, outliers, refit


def robust_censored_deming(pairs: Pairs, interval: str, options: Options) -> Line:
    require_enough(pairs)
    return _resisting(with_effective_limits(pairs), options)[0].line(interval)


def diagnose(pairs: Pairs, options: Options) -> Diagnosis:
    require_enough(pairs)
    order = pairs.canonical_order()
    as_given = order.argsort()
    pairs = with_effective_limits(pairs.take(order))
    fit, outliers, refit = _resisting(pairs, options)
    model = fit.model
    found = residuals(pairs, model)
    return Diagnosis(
        fit.line("analytical"),
        found.level[as_given],
        found.standardised[as_given],
        Precision(model.s0 * model.q**0.5, model.cv * model.q**0.5),
        found.variance[as_given],
        outliers[as_given],
        curvature_p(pairs.take(~outliers), refit),
    )
