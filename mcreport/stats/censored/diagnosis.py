"""The profile model's line, with what is needed to check it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mcreport.stats.censored.curvature import curvature_p, fit_parabola
from mcreport.stats.censored.outliers import find_outliers
from mcreport.stats.censored.profile import fit_profile
from mcreport.stats.censored.residuals import residuals
from mcreport.stats.censored.sample import require_enough, with_effective_limits
from mcreport.stats.fits import Line
from mcreport.stats.pairs import Floats, Mask, Options, Pairs


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Arrays follow the order of the pairs. `line`, `level`, `residual` and `sd` come from all pairs.

    `level` is the estimated true value, on the x scale, and `sd` the SD of y − a − b·x there. A censored
    pair's `residual` is only a bound. `curvature_p` and `curved_bias` leave the outliers out; the latter
    gives the bias and the ends of its interval at any levels, from a parabola.
    """

    line: Line
    level: Floats
    residual: Floats
    sd: Floats
    outliers: Mask
    curvature_p: float
    curved_bias: Callable[[Floats], tuple[Floats, Floats, Floats]] = field(repr=False)


def diagnose(pairs: Pairs, options: Options) -> Diagnosis:
    require_enough(pairs)
    order = pairs.canonical_order()
    as_given = order.argsort()
    pairs = with_effective_limits(pairs.take(order))
    fit = fit_profile(pairs, options)
    found = residuals(pairs, fit.model)
    outliers, refit = find_outliers(pairs, fit, options)
    kept = pairs.take(~outliers)
    return Diagnosis(
        fit.line("analytical"),
        found.level[as_given],
        found.standardised[as_given],
        found.sd[as_given],
        outliers[as_given],
        curvature_p(kept, refit),
        fit_parabola(kept, refit).bias,
    )
