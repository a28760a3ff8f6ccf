"""The standardised residuals and outliers that all checks share, for censored results too."""

from dataclasses import dataclass

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.stats import censored
from mcreport.stats.curvature import curvature_p
from mcreport.stats.cusum import Cusum, cusum
from mcreport.stats.deming import true_levels
from mcreport.stats.departure import Axis, Departure, Sums
from mcreport.stats.fits import Line
from mcreport.stats.methods import fit_pairs
from mcreport.stats.pairs import Floats, Indices, Mask, Options, Pairs, Precision
from mcreport.stats.rounding import common_step, dithered, rounding_variance
from mcreport.stats.screening import Outliers, find_outliers
from mcreport.stats.spread import Spread, fit_spread, fit_with_spread

# The least from which to estimate a line, a spread and outliers. A judgement.
FEWEST_PAIRS = 8


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """A line through the pairs, with its residuals, spread and outliers.

    `residual` is standardised by `sd`, the SD of y − a − b·x at the estimated true `level`.

    `typical` marks the pairs that are neither censored nor flagged, and `departure` is theirs from the line.
    `method` names the regression whose analytical fit is `line`, if there is one.
    """

    line: Line
    level: Floats
    residual: Floats
    sd: Floats
    flagged: Mask
    typical: Mask
    spread: Spread
    curvature_p: float
    departure: Departure
    method: str = ""
    outliers: Outliers | None = None
    cusum: Cusum | None = None


def _departure(level: Floats, z: Floats, scatter: Precision, information: Floats | float = 1.0) -> Departure:
    if np.ptp(level) <= 1e-9 * np.abs(level).max():
        raise NotApplicable("The samples that were not flagged all have the same level.")
    axis = Axis.of(level, scatter)
    return Departure(axis, Sums.of(axis.terms(level) * np.sqrt(information).reshape(-1, 1), z))


def _of_censored(pairs: Pairs, options: Options) -> Diagnosis:
    found = censored.diagnose(pairs, options)
    typical, sd = pairs.complete & ~found.outliers, np.sqrt(found.scatter.variance(found.level))
    level, z = found.level[typical], found.residual[typical]
    return Diagnosis(
        found.line,
        found.level,
        found.residual,
        sd,
        found.outliers,
        typical,
        fit_spread(level, z * sd[typical], floor=rounding_variance(pairs.take(typical))),
        found.curvature_p,
        _departure(level, z, found.scatter, found.information[typical]),
        "robust-censored-deming" if found.outliers.any() else "censored-deming",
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
    z = (pairs.y - fitted.a - fitted.b * pairs.x) / sd
    return Diagnosis(
        Line(fitted.a, fitted.b),
        level,
        z,
        sd,
        outliers.flagged,
        typical,
        fitted.spread,
        curvature_p(fitted.level, fitted.residual, fitted.variance),
        _departure(level[typical], z[typical], fitted.spread.profile),
        outliers=outliers,
        cusum=_cusum(pairs.take(typical), sd, options, start if typical.all() else None),
    )


def diagnose(pairs: Pairs, options: Options) -> Diagnosis:
    """Examines the residuals of `pairs`, which are in canonical order. Raises NotApplicable if it cannot."""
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
