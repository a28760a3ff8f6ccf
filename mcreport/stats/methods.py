"""The regression methods by name, and the intervals that are valid for each."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from mcreport.errors import InputError, NotApplicable, did_you_mean
from mcreport.stats.censored import censored_deming, censored_deming_normal, robust_censored_deming
from mcreport.stats.deming import deming, weighted_deming
from mcreport.stats.fits import Fit, Line
from mcreport.stats.general_deming import general_deming
from mcreport.stats.least_squares import ols, wls
from mcreport.stats.pairs import Options, Pairs
from mcreport.stats.rank import passing_bablok, passing_bablok_equivariant, theil_sen
from mcreport.stats.robust_deming import robust_deming
from mcreport.stats.tobit import tobit

INTERVALS = {
    "analytical": "analytical",
    "jackknife": "jackknife",
    "satterthwaite": "jackknife, effective df",
    "bootstrap": "percentile bootstrap",
    "bca": "BCa bootstrap",
    "profile": "profile likelihood",
    "bayesian": "Bayesian credible",
    "none": "none",
}


@dataclass(frozen=True)
class Method:
    """A regression method. The first of its `intervals` is the default; `none` is always valid.

    A method that `takes_censored` results takes them in x too, unless it `needs_quantified_x`.
    """

    label: str
    line: Callable[[Pairs, str, Options], Line]
    intervals: tuple[str, ...]
    takes_censored: bool = False
    needs_quantified_x: bool = False


_RESAMPLED = ("jackknife", "satterthwaite", "bootstrap", "bca")
_RANK = ("bootstrap", "bca", "analytical")
_LIKELIHOOD = ("analytical", "profile")

METHODS = {
    "ols": Method("Ordinary least squares", ols, ("analytical", *_RESAMPLED)),
    "wls": Method("Weighted least squares", wls, ("analytical", *_RESAMPLED)),
    "deming": Method("Deming", deming, (*_RESAMPLED, "analytical")),
    "weighted-deming": Method("Weighted Deming", weighted_deming, _RESAMPLED),
    "general-deming": Method("General Deming", general_deming, (*_RESAMPLED, "analytical")),
    "robust-deming": Method("Robust Deming", robust_deming, _RESAMPLED),
    "passing-bablok": Method("Passing-Bablok", passing_bablok, _RANK),
    "passing-bablok-equivariant": Method("Equivariant Passing-Bablok", passing_bablok_equivariant, _RANK),
    "theil-sen": Method("Theil-Sen", theil_sen, _RANK),
    "censored-deming": Method("Censored Deming", censored_deming, _LIKELIHOOD, takes_censored=True),
    "robust-censored-deming": Method(
        "Robust censored Deming", robust_censored_deming, _LIKELIHOOD, takes_censored=True
    ),
    "censored-deming-normal": Method(
        "Constant-SD censored Deming", censored_deming_normal, _LIKELIHOOD, takes_censored=True
    ),
    "tobit": Method("Tobit", tobit, (*_LIKELIHOOD, "bayesian"), takes_censored=True, needs_quantified_x=True),
}


def valid_interval(method: str, interval: str | None) -> str:
    """The interval to use with this method. An unknown name or an unsound pairing is refused."""
    if method not in METHODS:
        hint = did_you_mean(get_close_matches(str(method).lower(), METHODS, 1))
        raise InputError(
            f"'{method}' is not a regression method. The methods are {', '.join(METHODS)}. {hint}"
        )
    valid = (*METHODS[method].intervals, "none")
    if interval is not None and interval not in valid:
        why = ": the jackknife is not consistent for a median" * (
            interval == "jackknife" and valid[:-1] == _RANK
        )
        raise InputError(f"The interval '{interval}' is not valid for {method}{why}. Use {', '.join(valid)}.")
    return interval or valid[0]


def fit_pairs(pairs: Pairs, method: str, interval: str | None, options: Options) -> Fit:
    """Fits the named method. Raises NotApplicable if it cannot be used on these pairs."""
    interval = valid_interval(method, interval)
    if not (METHODS[method].takes_censored or pairs.complete.all()):
        raise NotApplicable(f"{method} cannot use censored results. Use censored-deming, or leave them out.")
    if len(pairs) < 3:
        raise NotApplicable(f"A regression needs at least 3 pairs, and there are {len(pairs)}.")
    if not (pairs.x_side == 0).any():
        raise NotApplicable("Every comparative result is censored. Measure samples within its interval.")
    if np.ptp(pairs.x) == 0:
        raise NotApplicable("Every comparative result is the same, so no line can be fitted.")
    line = METHODS[method].line(pairs.take(pairs.canonical_order()), interval, options)
    return Fit(method, interval, len(pairs), line)
