"""The Tobit line and its intervals."""

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.stats.censored.likelihood_ratio import line_uncertainty
from mcreport.stats.censored.newton import Maximum
from mcreport.stats.censored.sample import sample_notes, with_effective_limits
from mcreport.stats.fits import Line
from mcreport.stats.pairs import QUANTIFIED, Options, Pairs
from mcreport.stats.tobit.gibbs import sample_posterior
from mcreport.stats.tobit.likelihood import Likelihood

# A judgement: two more than the model has parameters.
FEWEST_QUANTIFIED = 5
# In units of σ/√n. A smaller move of the limits shifts the line by a small part of its standard error.
NEGLIGIBLE_MOVE = 0.25
LIMITS_MOVED = (
    "The results are coarsely rounded, so Tobit regression moved each limit by up to half a rounding step, "
    "to where it cuts the unrounded results."
)


def tobit(pairs: Pairs, interval: str, options: Options) -> Line:
    """The maximum-likelihood line, with an `analytical`, `profile` or `bayesian` interval, or `none`.

    `details` holds the plain large-sample figures. For m quantified results, the `analytical` interval
    multiplies those variances by m/(m − 2) and uses t on m − 2 degrees of freedom, which is exact when
    nothing is censored.
    """
    _require_estimable(pairs)
    likelihood, maximum, notes = _fit(pairs)
    height, b, log_scale = map(float, maximum.point.theta)
    centre, m, covariance = likelihood.centre, likelihood.m, maximum.covariance
    a, at_zero = height - b * centre, np.array([1, -centre, 0])
    details = {
        "scale": float(np.exp(log_scale)),
        "intercept_se": float(np.sqrt(at_zero @ covariance @ at_zero)),
        "slope_se": float(np.sqrt(covariance[1, 1])),
        "log_scale_se": float(np.sqrt(covariance[2, 2])),
        "log_likelihood": maximum.point.value,
    }
    if interval == "bayesian":
        posterior = sample_posterior(likelihood, maximum, options.seed)
        return Line(a, b, posterior, notes, details | posterior.details)
    return Line(a, b, line_uncertainty(maximum, centre, m, interval), notes, details)


def _require_estimable(pairs: Pairs) -> None:
    if (pairs.x_side != QUANTIFIED).any():
        raise NotApplicable("Tobit regression cannot use censored comparative results. Use censored-deming.")
    levels = pairs.x[pairs.complete]
    if len(levels) < FEWEST_QUANTIFIED:
        raise NotApplicable(
            f"Tobit regression needs at least {FEWEST_QUANTIFIED} quantified candidate results; "
            f"this study has {len(levels)}."
        )
    # About a single level, the line turns without end unless censored results resist it both ways.
    turning = pairs.y_side * (pairs.x - levels[0])
    if np.ptp(levels) == 0 and not turning.min() < 0 < turning.max():
        raise NotApplicable(
            "Every quantified candidate result is at the same level, so Tobit regression finds no best "
            "slope. Add samples at other levels."
        )


def _fit(pairs: Pairs) -> tuple[Likelihood, Maximum, tuple[str, ...]]:
    """Fit at the limits as stated, or at the effective ones if coarse rounding would bias the line."""
    likelihood, notes = Likelihood(pairs), () if pairs.complete.all() else sample_notes(pairs)
    maximum, effective = likelihood.maximum(), with_effective_limits(pairs)
    move = np.abs(effective.y - pairs.y).max() / np.exp(maximum.point.theta[2]) * np.sqrt(len(pairs))
    if move < NEGLIGIBLE_MOVE:
        return likelihood, maximum, notes
    likelihood = Likelihood(effective)
    return likelihood, likelihood.maximum(), (*notes, LIMITS_MOVED)
