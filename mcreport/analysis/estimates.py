"""The bias that decides, and the same bias found in other ways."""

from dataclasses import dataclass, replace

import numpy as np

from mcreport.analysis.diagnosis import BiasBand, Diagnosis
from mcreport.analysis.evidence import Evidence
from mcreport.analysis.primary import Choice
from mcreport.analysis.results import Basis
from mcreport.errors import NotApplicable
from mcreport.stats.fits import Fit
from mcreport.stats.local import LocalFit, neighbours_for
from mcreport.stats.methods import fit_pairs, valid_interval
from mcreport.stats.pairs import Floats, Mask, Options, Pairs

RATIO_KEYS = ("low_ratio", "high_ratio")


@dataclass(frozen=True, eq=False)
class Estimates:
    """`others` are keyed as in `CROSS_CHECKS`. Where the primary model has no `fit`, `refusal` says why."""

    fit: Fit | None
    basis: Basis
    deciding: BiasBand
    others: dict[str, BiasBand]
    refusal: str = ""


def _no_band(levels: Floats) -> tuple[Floats, Floats, Floats]:
    nothing = np.full(len(levels), np.nan)
    return nothing, nothing, nothing


def _fit_primary(evidence: Evidence, choice: Choice) -> Fit:
    interval, found = valid_interval(choice.method, choice.interval), evidence.diagnosis
    if evidence.censored and found and (choice.method, interval) == ("censored-deming", "analytical"):
        return Fit(choice.method, interval, len(evidence.pairs), found.line)
    return fit_pairs(evidence.pairs, choice.method, interval, evidence.imprecision.options)


def _refit(pairs: Pairs, choice: Choice, options: Options) -> BiasBand:
    try:
        return fit_pairs(pairs, choice.method, choice.interval, options).bias_band
    except NotApplicable:
        return _no_band


def _at_other_ratios(evidence: Evidence, choice: Choice) -> dict[str, BiasBand]:
    if not evidence.imprecision.plausible:
        return {}
    return {
        key: _refit(evidence.pairs, choice, replace(evidence.imprecision.options, error_ratio=ratio))
        for key, ratio in zip(RATIO_KEYS, evidence.imprecision.plausible, strict=True)
    }


def _local(found: Diagnosis, used: Mask, *, closest: bool = False) -> BiasBand:
    """A local parabola or, to catch a bend too sharp for that, a line through a third as many samples."""
    neighbours = neighbours_for(int(used.sum()))
    window = (max(8, round(0.35 * neighbours)), 1) if closest else (neighbours, 2)
    residual, variance = (found.residual * found.sd)[used], found.sd[used] ** 2
    return LocalFit(found.line.a, found.line.b, found.level[used], residual, variance, *window).bias_band


def _moved(band: BiasBand, start: BiasBand, end: BiasBand) -> BiasBand:
    def moved(levels: Floats) -> tuple[Floats, Floats, Floats]:
        bias, low, high = np.array(band(levels)) + end(levels)[0] - start(levels)[0]
        return bias, low, high

    return moved


def estimate_bias(evidence: Evidence, choice: Choice, *, straight: bool) -> Estimates:
    try:
        fit = _fit_primary(evidence, choice)
    except NotApplicable as refusal:
        return Estimates(None, "line", _no_band, {}, str(refusal))
    found, pairs = evidence.diagnosis, evidence.pairs
    if found is None:
        return Estimates(fit, "line", fit.bias_band, {})
    # A model with no error ratio makes the same assumption silently, so a Deming model tests it.
    deming = choice.stand_in or choice
    ratios = _at_other_ratios(evidence, deming)
    if straight:
        others = {"curve": found.curved_bias, "closest": _local(found, found.typical, closest=True)}
        if found.flagged.any():
            others["without_outliers"] = _refit(
                pairs.take(~found.flagged), choice, evidence.imprecision.options
            )
        return Estimates(fit, "line", fit.bias_band, others | ratios)
    # Samples at the end of a bend are flagged for being far from the line, so they must stay in.
    local = _local(found, pairs.complete)
    others = {"line": fit.bias_band, "closest": _local(found, pairs.complete, closest=True)}
    if found.flagged.any():
        others["without_outliers"] = _local(found, found.typical)
    nominal = fit.bias_band if deming is choice else _refit(pairs, deming, evidence.imprecision.options)
    ratios = {key: _moved(local, nominal, band) for key, band in ratios.items()}
    return Estimates(fit, "local", local, others | ratios)
