"""Every regression on the same pairs, as a check on the primary one."""

from collections.abc import Mapping
from dataclasses import replace

from mcreport.analysis.decision import Decision, read_band
from mcreport.analysis.outcomes import overall
from mcreport.analysis.results import FitResult
from mcreport.display import counted
from mcreport.errors import NotApplicable
from mcreport.stats.fits import Fit
from mcreport.stats.methods import INTERVALS, METHODS, fit_pairs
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


def _fit(decision: Decision, name: str, interval: str | None) -> Fit:
    evidence, method = decision.evidence, METHODS[name]
    if name == decision.choice.method:
        if decision.estimates.fit is None:
            raise NotApplicable(decision.estimates.refusal)
        return decision.estimates.fit
    if method.takes_censored and not evidence.censored:
        raise NotApplicable("No result is censored.")
    if method.needs_quantified_x:
        return _fit_on_quantified_x(evidence.pairs, name, interval, evidence.imprecision.options)
    pairs = evidence.pairs if method.takes_censored else evidence.pairs.take(evidence.pairs.complete)
    return fit_pairs(pairs, name, interval, evidence.imprecision.options)


def fit_all(decision: Decision, intervals: Mapping[str, str]) -> tuple[dict[str, FitResult], dict[str, str]]:
    """The fits, and the reason for each method that does not apply."""
    fits, not_fitted = {}, {}
    for name, method in METHODS.items():
        try:
            fit = _fit(decision, name, intervals.get(name))
        except NotApplicable as refusal:
            not_fitted[name] = str(refusal)
            continue
        readings = read_band(decision.criteria, fit.bias_band)
        fits[name] = FitResult(
            label=method.label,
            interval=fit.interval,
            interval_label=INTERVALS[fit.interval],
            n=fit.n,
            slope=fit.slope,
            intercept=fit.intercept,
            limits=tuple(readings),
            verdict=overall(c.verdict(r) for c, r in zip(decision.criteria, readings, strict=True)),
            complete_pairs_only=fit.n < len(decision.evidence.pairs),
            notes=fit.notes,
            details=fit.line.details,
        )
    return fits, not_fitted
