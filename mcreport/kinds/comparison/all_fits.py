"""Fits every regression method to the same pairs, as a check on the primary one."""

from dataclasses import replace

import numpy as np

from mcreport.display import counted
from mcreport.errors import NotApplicable
from mcreport.kinds.comparison.results import FitResult
from mcreport.kinds.comparison.verdict import Judgement, levels_of, read_band
from mcreport.kinds.verdicts import overall
from mcreport.stats.fits import Fit
from mcreport.stats.methods import INTERVALS, METHODS, fit_pairs, valid_interval
from mcreport.stats.pairs import QUANTIFIED, Options, Pairs


def _fit_on_quantified_x(pairs: Pairs, name: str, interval: str | None, options: Options) -> Fit:
    if (pairs.y_side == QUANTIFIED).all():
        raise NotApplicable("No candidate result is censored.")
    fit = fit_pairs(pairs.take(pairs.x_side == QUANTIFIED), name, interval, options)
    if fit.n == len(pairs):
        return fit
    left_out = counted(len(pairs) - fit.n, "pair")
    note = f"It leaves out {left_out} with a censored comparative result, and so cannot decide."
    return replace(fit, line=replace(fit.line, notes=(*fit.notes, note)))


def fit_named(pairs: Pairs, name: str, interval: str | None, options: Options) -> Fit:
    """Fit the named method to those of the pairs that it can use."""
    valid_interval(name, interval)
    method = METHODS[name]
    if method.takes_censored and pairs.complete.all():
        raise NotApplicable("No result is censored.")
    if method.needs_quantified_x:
        return _fit_on_quantified_x(pairs, name, interval, options)
    return fit_pairs(pairs if method.takes_censored else pairs.take(pairs.complete), name, interval, options)


def _fit(judgement: Judgement, name: str) -> Fit:
    if name != judgement.choice.method:
        if (
            name == "robust-censored-deming"
            and judgement.evidence.censored
            and not judgement.evidence.flagged.any()
        ):
            raise NotApplicable("With no outlier flagged, it is the same as censored Deming.")
        return fit_named(judgement.evidence.pairs, name, None, judgement.evidence.imprecision.options)
    if judgement.estimates.fit is None:
        raise NotApplicable(judgement.estimates.refusal)
    return judgement.estimates.fit


def fit_all(judgement: Judgement) -> tuple[dict[str, FitResult], dict[str, str]]:
    """Fit every method. Returns the fits, and the reason for each method that does not apply."""
    fits, not_fitted = {}, {}
    for name, method in METHODS.items():
        try:
            fit = _fit(judgement, name)
        except NotApplicable as refusal:
            not_fitted[name] = refusal.marked
            continue
        readings = read_band(judgement.criteria, np.array(fit.bias_band(levels_of(judgement.criteria))))
        fits[name] = FitResult(
            label=method.label,
            interval=fit.interval,
            interval_label=INTERVALS[fit.interval],
            n=fit.n,
            slope=fit.slope,
            intercept=fit.intercept,
            limits=tuple(readings),
            verdict=overall(c.verdict(r) for c, r in zip(judgement.criteria, readings, strict=True)),
            complete_pairs_only=fit.n < len(judgement.evidence.pairs),
            notes=fit.notes,
            details=fit.line.details,
        )
    return fits, not_fitted
