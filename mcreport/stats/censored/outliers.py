"""Outliers under the profile model: pairs too far from a fit that leaves them out."""

import numpy as np
from scipy import special

from mcreport.errors import NotApplicable
from mcreport.stats.censored.profile import ProfileFit, fit_profile, thinned
from mcreport.stats.pairs import Floats, Mask, Options, Pairs

MOST_OUTLIERS = 0.05
# One tail, shared among the pairs.
FALSE_ALARM = 0.005
TRIMMING_ROUNDS = 3


def find_outliers(pairs: Pairs, fit: ProfileFit, options: Options) -> tuple[Mask, ProfileFit]:
    """The outliers, and the fit without them.

    The most distant 5% are left out together, so that they cannot mask each other. Those that the refit
    can account for are taken back, until all that remain are too far from a fit to the rest.
    """
    most = max(1, int(MOST_OUTLIERS * len(pairs)))
    suspects, refit = np.zeros(len(pairs), dtype=bool), fit
    excess = _excess(pairs, fit)
    for round_ in range(len(pairs)):
        if round_ < TRIMMING_ROUNDS and (round_ == 0 or (excess > 1).any()):
            chosen = np.zeros(len(pairs), dtype=bool)
            chosen[np.argsort(-excess, kind="stable")[:most]] = True
            if (chosen == suspects).all():
                chosen &= excess > 1
        else:
            chosen = suspects & (excess > 1)
        if not chosen.any():
            return chosen, fit
        if (chosen == suspects).all():
            break
        suspects = chosen
        try:
            refit = fit_profile(thinned(pairs.take(~suspects)), options)
        except NotApplicable:
            return suspects & (excess > 1), refit
        excess = _excess(pairs, refit)
    return suspects, refit


def _excess(pairs: Pairs, fit: ProfileFit) -> Floats:
    """Each pair's |y − a − b·x| as a multiple of the most that a new pair at its level should show."""
    model, m = fit.model, fit.m
    level = model.level(pairs)
    spread = np.sqrt(model.gap_sd(level) ** 2 * m / (m - 2) + fit.variance(fit.heights(level)))
    return np.abs(model.gap(pairs)) / spread / -special.stdtrit(m - 4, FALSE_ALARM / len(pairs))
