"""Residuals, outliers and curvature for censored Deming regression, and its robust variant."""

from dataclasses import dataclass, replace

import numpy as np

from mcreport.stats.censored.curvature import curvature_p
from mcreport.stats.censored.model import LineModel
from mcreport.stats.censored.outliers import find_outliers
from mcreport.stats.censored.precision_profile import PrecisionProfileFit, fit_precision_profile
from mcreport.stats.censored.residuals import residuals
from mcreport.stats.censored.sample import require_enough, with_effective_limits
from mcreport.stats.fits import Line
from mcreport.stats.pairs import Floats, Mask, Options, Pairs, Precision

# In SDs of y − a − b·x: how far from the line an outlier is taken to be. A judgement.
DRAWN_IN_TO = 2.0


@dataclass(frozen=True, eq=False)
class CensoredDiagnosis:
    """The robust line with its residuals and checks.

    Arrays follow the order of the pairs. Without outliers, `line` is the plain censored Deming line.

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


def _drawn_in(pairs: Pairs, outliers: Mask, model: LineModel) -> Pairs:
    """Move each outlier's y to DRAWN_IN_TO SDs from the line, keeping its x and its side."""
    near = model.a + model.b * pairs.x + np.sign(model.gap(pairs)) * DRAWN_IN_TO * model.gap_sd(pairs.x)
    return replace(pairs, y=np.where(outliers, near, pairs.y), y_side=pairs.y_side * ~outliers)


def _robust_fit(pairs: Pairs, options: Options) -> tuple[PrecisionProfileFit, Mask, PrecisionProfileFit]:
    """The robust fit, the outliers, and the fit without them."""
    fit = fit_precision_profile(pairs, options)
    outliers, refit = find_outliers(pairs, fit, options)
    if outliers.any():
        fit = fit_precision_profile(_drawn_in(pairs, outliers, refit.model), options)
    return fit, outliers, refit


def robust_censored_deming(pairs: Pairs, interval: str, options: Options) -> Line:
    """Censored Deming regression, refitted with any outliers drawn in towards the line."""
    require_enough(pairs)
    return _robust_fit(with_effective_limits(pairs), options)[0].line(interval)


def diagnose(pairs: Pairs, options: Options) -> CensoredDiagnosis:
    """Fit the robust line, and find its residuals, outliers and curvature."""
    require_enough(pairs)
    order = pairs.canonical_order()
    as_given = order.argsort()
    pairs = with_effective_limits(pairs.take(order))
    fit, outliers, refit = _robust_fit(pairs, options)
    model = fit.model
    found = residuals(pairs, model)
    return CensoredDiagnosis(
        fit.line("analytical"),
        found.level[as_given],
        found.standardised[as_given],
        Precision(model.s0 * model.q**0.5, model.cv * model.q**0.5),
        found.variance[as_given],
        outliers[as_given],
        curvature_p(pairs.take(~outliers), refit),
    )
