"""One view of the residuals, for censored and uncensored results alike, that all checks share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.stats import censored
from mcreport.stats.curvature import Parabola
from mcreport.stats.cusum import Cusum, cusum
from mcreport.stats.deming import true_levels
from mcreport.stats.fits import Line
from mcreport.stats.methods import fit_pairs
from mcreport.stats.pairs import Floats, Indices, Mask, Options, Pairs
from mcreport.stats.rounding import common_step, dithered, rounding_variance
from mcreport.stats.screening import Outliers, find_outliers
from mcreport.stats.spread import Spread, fit_spread, fit_with_spread

FEWEST_PAIRS = 8

BiasBand = Callable[[Floats], tuple[Floats, Floats, Floats]]


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """`residual` is standardised by `sd`, the SD of y − a − b·x at the estimated true `level`.

    `typical` marks the pairs that are neither censored nor flagged.
    """

    line: Line
    level: Floats
    residual: Floats
    sd: Floats
    flagged: Mask
    typical: Mask
    spread: Spread
    curvature_p: float
    curved_bias: BiasBand
    outliers: Outliers | None = None
    cusum: Cusum | None = None


def _of_censored(pairs: Pairs, options: Options) -> Diagnosis:
    found = censored.diagnose(pairs, options)
    typical = pairs.complete & ~found.outliers
    floor = rounding_variance(pairs.take(typical))
    spread = fit_spread(found.level[typical], (found.residual * found.sd)[typical], floor=floor)
    return Diagnosis(
        found.line,
        found.level,
        found.residual,
        found.sd,
        found.outliers,
        typical,
        spread,
        found.curvature_p,
        found.curved_bias,
    )


def _cusum(pairs: Pairs, sd: Floats, options: Options, line: Line | None) -> Cusum:
    """`line` is these pairs' Passing-Bablok line, where it is already known."""
    # Coarsely rounded results lie in stripes, which the test would take for runs.
    if common_step(pairs) * len(pairs) ** 0.5 > 2 * np.median(sd):
        pairs, line = dithered(pairs, options.seed), None
    line = line or fit_pairs(pairs, "passing-bablok", "none", options).line
    return cusum(pairs, line.a, line.b)


def _of_quantified(pairs: Pairs, options: Options) -> Diagnosis:
    k = options.error_ratio
    start = fit_pairs(pairs, "passing-bablok", "none", options).line
    outliers = find_outliers(pairs, k, (start.a, start.b))
    typical = ~outliers.flagged
    fitted = fit_with_spread(pairs.take(typical), k)
    level = true_levels(pairs, fitted.a, fitted.b, k)
    sd = np.sqrt(fitted.spread.profile.variance(level))
    parabola = Parabola(fitted.a, fitted.b, fitted.level, fitted.residual, fitted.variance)
    return Diagnosis(
        Line(fitted.a, fitted.b),
        level,
        (pairs.y - fitted.a - fitted.b * pairs.x) / sd,
        sd,
        outliers.flagged,
        typical,
        fitted.spread,
        parabola.p,
        parabola.bias_band,
        outliers,
        _cusum(pairs.take(typical), sd, options, start if typical.all() else None),
    )


def diagnose(pairs: Pairs, options: Options) -> Diagnosis:
    """`pairs` are in canonical order."""
    if len(pairs) < FEWEST_PAIRS:
        raise NotApplicable(f"The residuals of fewer than {FEWEST_PAIRS} pairs cannot be examined.")
    return _of_quantified(pairs, options) if pairs.complete.all() else _of_censored(pairs, options)


def gross_errors(pairs: Pairs, options: Options) -> Indices:
    """Outliers among the complete pairs, to name when a censored fit fails for no other visible reason."""
    rows = np.flatnonzero(pairs.complete)
    try:
        return rows[diagnose(pairs.take(rows), options).flagged]
    except NotApplicable:
        return rows[:0]
