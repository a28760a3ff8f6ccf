"""Outliers in censored Deming regression: pairs too far from a fit that leaves them out."""

from contextlib import suppress

import numpy as np
from scipy import special

from mcreport.errors import NotApplicable
from mcreport.stats.censored.model import LineModel
from mcreport.stats.censored.precision_profile import PrecisionProfileFit, fit_precision_profile
from mcreport.stats.pairs import Floats, Mask, Options, Pairs

# The largest share of the pairs that can be flagged: a judgement.
MOST_OUTLIERS = 0.05
# The chance of flagging any sound pair in one tail, shared among the pairs (Bonferroni).
FALSE_ALARM = 0.005
# After this many rounds suspects can only be cleared, so the search must end.
TRIMMING_ROUNDS = 3
# For speed, a refit uses no more pairs than this, which is ample to judge an outlier by.
REFIT_PAIRS = 3000


def find_outliers(
    pairs: Pairs, fit: PrecisionProfileFit, options: Options
) -> tuple[Mask, PrecisionProfileFit]:
    """The outliers, and the fit without them.

    The most distant 5% are left out together, so that they cannot mask each other. Those that the refit
    can account for are taken back, until all that remain are too far from a fit to the rest.
    """
    most = max(1, int(MOST_OUTLIERS * len(pairs)))
    excess = _excess(pairs, fit)
    # A gross error can pull the fit through itself, so a line that it cannot move names suspects too.
    suspects = _largest(excess, most) | _largest(_from_quartile_line(pairs, fit), most)
    refit, round_ = fit, 0
    while True:
        # If the rest determine no line, the last fit has to judge.
        with suppress(NotApplicable):
            refit = fit_precision_profile(_thinned(pairs.take(~suspects)), options)
            excess = _excess(pairs, refit)
        if round_ < TRIMMING_ROUNDS:
            chosen = _largest(excess, most) & (excess > 1)
        else:
            chosen = suspects & (excess > 1)
        if not chosen.any():
            return chosen, fit
        if (chosen == suspects).all():
            return chosen, refit
        suspects, round_ = chosen, round_ + 1


def _thinned(pairs: Pairs) -> Pairs:
    """At most REFIT_PAIRS pairs, evenly spaced in the order given."""
    return pairs.take(np.rint(np.linspace(0, len(pairs) - 1, min(len(pairs), REFIT_PAIRS))).astype(np.intp))


def _largest(values: Floats, count: int) -> Mask:
    chosen = np.zeros(len(values), dtype=bool)
    chosen[np.argsort(-values, kind="stable")[:count]] = True
    return chosen


def _from_quartile_line(pairs: Pairs, fit: PrecisionProfileFit) -> Floats:
    """Distances, up to a factor, from a line whose slope is the ratio of the interquartile ranges."""
    x, y = pairs.x[pairs.complete], pairs.y[pairs.complete]
    run, rise = np.ptp(np.quantile([x, y], [0.25, 0.75], axis=1), axis=0)
    b = rise / run if rise > 0 and run > 0 else fit.model.b
    model = LineModel(float(np.median(y - b * x)), b, fit.likelihood.typical, 1.0, fit.model.ratio)
    smaller = np.minimum(np.abs(pairs.x), np.abs(model.on_x_scale(pairs.y)))
    return np.abs(model.gap(pairs)) / model.gap_sd(smaller)


def _excess(pairs: Pairs, fit: PrecisionProfileFit) -> Floats:
    """Each pair's |y − a − b·x| as a multiple of the most that a new pair at its level should show."""
    model, m = fit.model, fit.m
    level = model.level(pairs)
    spread = np.sqrt(model.gap_sd(level) ** 2 * m / (m - 2) + fit.variance(fit.heights(level)))
    # Four parameters are estimated; three more degrees of freedom hold false alarms down in small studies.
    df = max(m - 7, 3)
    return np.abs(model.gap(pairs)) / spread / -special.stdtrit(df, FALSE_ALARM / len(pairs))
