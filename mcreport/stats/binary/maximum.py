"""Fitting a curve by maximum likelihood, and checking that the data identify it."""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy import special

from mcreport.errors import NotApplicable
from mcreport.stats.binary.counts import Counts, best_step, condensed, steepest_gap
from mcreport.stats.binary.curve import Curve
from mcreport.stats.binary.likelihood import Likelihood
from mcreport.stats.binary.model import Model
from mcreport.stats.binary.newton import maximise
from mcreport.stats.binary.profile import DROP, Peak
from mcreport.stats.pairs import Floats

# Heavy tails and misclassification imitate each other below this many results.
FEWEST_FOR_BOTH_TAILS = 5000
# A standard error in the coordinates of the search; 10 is a factor of e¹⁰ in the slope.
FLAT_RIDGE = 10.0
# Starting values of asinh b, in ranges.
SLOPES = np.array([[0.25, 0.9], [1.5, 2.1], [2.7, 3.3], [4.2, 6.0]])
# The most that condensing the levels may change the log-likelihood: a thousandth of DROP.
CONDENSING_ERROR = 2e-3
RATE_NAMES = {"false_positive": "false-positive rate", "false_negative": "false-negative rate"}


def fit_curve(counts: Counts, model: Model) -> Curve:
    """Fit by maximum likelihood or, if the model is penalised, maximise ℓ + ½ ln det I (Firth 1993)."""
    counts = counts.grouped()
    _check(counts, model)
    exact = _standardise(counts, model)
    bins = 32
    while True:
        peak = _climb(replace(exact, counts=condensed(exact.counts, bins)), exact.counts)
        log_likelihood = float(exact.plain(peak.shape))
        if peak.likelihood.counts is exact.counts:
            break
        if abs(peak.likelihood.plain(peak.shape) - log_likelihood) < CONDENSING_ERROR:
            break
        bins *= 3
    separated, doubt = counts.separated(), _not_identified(counts, peak)
    notes = (doubt,) if doubt else _notes(peak, separated)
    return Curve(model, int(counts.total.sum()), log_likelihood, separated, not doubt, notes, peak)


def _check(counts: Counts, model: Model) -> None:
    """Raise NotApplicable if this model cannot be fitted to these counts."""
    if model.penalised and (model.link != "probit" or model.misclassified or model.berkson):
        raise NotApplicable("The penalty is for the plain probit only.")
    if model.berkson and model.link == "t" and model.df is not None and model.df <= 2:
        raise NotApplicable("A Berkson error with a stated SD or CV needs more than 2 degrees of freedom.")
    if len(counts.level) < 2:
        raise NotApplicable("A curve needs results at two or more levels.")
    if model.log and counts.level[0] <= 0:
        raise NotApplicable("A level of zero or less has no logarithm. Use the linear scale.")
    if not (counts.positives.any() and counts.negatives.any()):
        word = "positive" if counts.positives.any() else "negative"
        raise NotApplicable(f"Every result is {word}, so the levels tested do not show where results change.")
    if not model.penalised and counts.separated():
        raise NotApplicable(
            "The positive and negative results do not overlap (separation), so maximum likelihood gives "
            "no finite slope."
        )


def _standardise(counts: Counts, model: Model) -> Likelihood:
    """The likelihood on a standardised axis.

    Centred where the hit rate changes, so that the intercept stays small however steep the curve.
    """
    w = np.log10(counts.level) if model.log else counts.level
    gap = steepest_gap(counts)
    centre, width = float(w[gap] + w[gap + 1]) / 2, float(w[-1] - w[0])
    if width <= 1e-12 * abs(centre):
        raise NotApplicable("The levels are too close together for a curve.")
    spread = width * float(((w - centre) / width).std())
    return Likelihood(model, replace(counts, level=(w - centre) / spread), centre, spread)


def _starts(likelihood: Likelihood, counts: Counts) -> Floats:
    """The best points of a coarse grid in each of several ranges of slope, as there can be several maxima.

    Even the penalised probit has two where levels are unevenly spaced. The lines of the grid pass through
    the middle of the steepest gap, or through a level at its side.
    """
    model, gap = likelihood.model, steepest_gap(counts)
    rate = counts.positives.sum() / counts.total.sum()
    sign = 1 if counts.positives[: gap + 1].sum() < rate * counts.total[: gap + 1].sum() else -1
    b = sign * np.sinh(SLOPES)[..., None, None]
    through = np.array([0, *counts.level[gap : gap + 2]])[:, None]
    a = np.array([-1, 0, 1, special.ndtri(rate)]) - b * through
    tails = np.array(list(product((0.1, 0.3, 0.7), repeat=len(model.estimated) - 2)))
    grid = np.empty((*a.shape, len(tails), len(model.estimated)))
    grid[..., 0], grid[..., 1], grid[..., 2:] = np.arcsinh(a)[..., None], np.arcsinh(b)[..., None], tails
    ranges = grid.reshape(len(SLOPES), -1, len(model.estimated))
    kept = 3 if model.misclassified else 1
    return np.vstack([r[np.argsort(-likelihood.objective(likelihood.shape(r)))[:kept]] for r in ranges])


def _climb(likelihood: Likelihood, counts: Counts) -> Peak:
    points, values = maximise(
        lambda points, _: likelihood.objective(likelihood.shape(points)), _starts(likelihood, counts)
    )
    order = np.argsort(-values)
    return Peak(likelihood, points[order[values[order] > values.max() - DROP]], float(values.max()))


def _not_identified(counts: Counts, peak: Peak) -> str | None:
    """The reason why the data do not identify the model, or None if they do."""
    model = peak.likelihood.model
    estimated, (low, high) = model.estimated, model.rates
    opening = "These data cannot identify this model: "
    if len(estimated) > len(counts.level):
        return f"{opening}it has {len(estimated)} parameters and there are {len(counts.level)} levels."
    if "df" in estimated and len(estimated) > 3 and counts.total.sum() < FEWEST_FOR_BOTH_TAILS:
        return (
            f"{opening}with fewer than {FEWEST_FOR_BOTH_TAILS:,} results, heavy tails cannot be told from "
            "misclassification. State the degrees of freedom or both rates."
        )
    if model.misclassified:
        ceiling = None if high is None else 1 - high
        if max(best_step(counts, rising, low, ceiling) for rising in (True, False)) > peak.value - DROP:
            return f"{opening}a sudden step with some misclassified results fits about as well as any curve."
    if not model.penalised and peak.covariance.diagonal().max() > FLAT_RIDGE**2:
        return f"{opening}very different values of its parameters fit equally well."
    if "df" in estimated:
        limits = peak.limits["df"]
        if limits.low == 0 and limits.high == peak.likelihood.greatest_tau:
            return f"{opening}any number of degrees of freedom fits about as well. State the number."
    return None


def _notes(peak: Peak, separated: bool) -> tuple[str, ...]:
    likelihood, shape = peak.likelihood, peak.shape
    notes = []
    if separated:
        notes.append(
            "The positive and negative results do not overlap (separation), so the data set no upper limit "
            "to the steepness of the curve. The penalty keeps it finite."
        )
    if peak.could_be_flat:
        notes.append(
            "The hit rate does not clearly change with the level, so C5, C50 and C95 have no limits."
        )
    for name, at_bound in zip(likelihood.model.estimated, peak.at_bound, strict=True):
        if not at_bound:
            continue
        if name in RATE_NAMES:
            fact = f"The {RATE_NAMES[name]} is estimated at its bound of zero"
        elif shape.tau < likelihood.greatest_tau / 2:
            fact = "The degrees of freedom are estimated at their bound of infinity, which is the probit"
        else:
            fact = f"The degrees of freedom are estimated at their bound of {1 / likelihood.greatest_tau:g}"
        notes.append(f"{fact}, so there is a profile interval and no standard error.")
    if likelihood.attenuation(shape.b, shape.tau) == 0:
        notes.append(
            "The stated Berkson error exceeds the whole spread of the observed curve, so no corrected "
            "figures are given."
        )
    return tuple(notes)
