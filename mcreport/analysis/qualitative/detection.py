"""Against a quantitative comparator or dilution levels: the curve, and a verdict on C50 or C95."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from mcreport.analysis.checks.design import FEWEST_TO_ACCEPT
from mcreport.analysis.checks.rule import OURS, Rule
from mcreport.analysis.findings import Finding, Guard
from mcreport.analysis.qualitative.claims import (
    RESTS_ON_EQUIVOCAL,
    TOO_FEW,
    Assessment,
    Judged,
    Requirement,
    judge,
)
from mcreport.analysis.qualitative.curves import LEVELS, described, model_key, model_label, models_for
from mcreport.analysis.qualitative.hit_rates import Responses
from mcreport.analysis.qualitative_results import CurveBand, CurveResult, Detection, Residuals
from mcreport.analysis.results import Check
from mcreport.analysis.wording import dissent
from mcreport.display import as_given, counted, p_value, with_unit
from mcreport.errors import NotApplicable
from mcreport.ingest.dataset import EQUIVOCAL, NEGATIVE, POSITIVE, AnalyteData
from mcreport.stats.binary import Counts, Curve, Model, fit_curve, residual_envelope
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import BELOW, QUANTIFIED, Mask
from mcreport.study.settings import Analyte

ALPHA = 0.05
_CLOSER_LEVELS = "Test more levels, closer together, where the results change from negative to positive."


@dataclass(frozen=True, eq=False)
class _Deciding:
    """The primary model. Where it has no `curve`, `refusal` says why."""

    responses: Responses
    counts: Counts
    model: Model
    curve: Curve | None
    refusal: str
    fit_p: float


def _requirements(settings: Analyte) -> Iterator[Requirement]:
    if settings.claim.c50:
        yield Requirement("c50", "C50", settings.unit, *settings.claim.c50)
    if settings.claim.c95 is not None:
        yield Requirement("c95", "C95", settings.unit, highest=settings.claim.c95)


def _checks(deciding: _Deciding) -> dict[str, Check]:
    counts, curve, responses = deciding.counts, deciding.curve, deciding.responses
    n, mixed = (
        int(counts.total.sum()),
        int(np.sum((counts.positives > 0) & (counts.positives < counts.total))),
    )
    count = Rule(
        "Sample count", f"At least {FEWEST_TO_ACCEPT} positive or negative results on the curve", OURS
    )
    overlap = Rule(
        "Overlap", "Positives and negatives overlap, at two or more levels if levels are repeated", OURS
    )
    fit = Rule(
        "Fit of the curve",
        f"Global test of the quantile residuals, p at least {ALPHA}",
        "Dunn and Smyth 1996",
    )
    blanks = Rule("Blanks", "No blank is positive; fails if significantly over 5% are", OURS)
    repeated = 2 * len(counts.level) <= n
    apart = curve is None or curve.separated
    found = (
        f"{counted(mixed, 'level')} with both results"
        if repeated
        else "No overlap"
        if apart
        else "They overlap"
    )
    blank = responses.hits((responses.level == 0) & (responses.side == QUANTIFIED) & responses.log_scale)
    checks = {
        "sample_count": count.warns_if(n < FEWEST_TO_ACCEPT, counted(n, "result"), TOO_FEW.remedy, n=n),
        "overlap": overlap.warns_if(apart or (repeated and mixed < 2), found, _CLOSER_LEVELS),
        "fit": fit.not_assessed("There is no curve to test."),
        "blanks": blanks.not_assessed("Include samples at level 0 to check for false positives."),
    }
    if np.isfinite(deciding.fit_p):
        advice = "The curve does not describe these results. Check the levels, and look at the other models."
        checks["fit"] = fit.warns_if(
            deciding.fit_p < ALPHA, p_value(deciding.fit_p), advice, p=deciding.fit_p
        )
    if blank.total:
        figure, advice = (
            f"{blank.count:,} of {blank.total:,} positive",
            "Look for contamination or carry-over.",
        )
        frequent = blank.percent.low > 5
        checks["blanks"] = (
            blanks.gives("fail", figure, advice)
            if frequent
            else blanks.warns_if(blank.count > 0, figure, advice)
        )
    return checks


def _passes_with_equivocal(deciding: _Deciding, requirement: Requirement, call: float) -> bool:
    with suppress(NotApplicable):
        curve = fit_curve(deciding.responses.counts(equivocal_as=call), deciding.model)
        return requirement.verdict(curve.level_at(LEVELS[requirement.key])) == "accepted"
    return False


def _guards(
    deciding: _Deciding, requirement: Requirement, found: Estimate, checks: Mapping[str, Check]
) -> Iterator[Guard]:
    responses, levels = deciding.responses, deciding.counts.level
    if deciding.curve is None:
        yield Guard("no-fit", "the curve could not be fitted", deciding.refusal)
    elif not deciding.curve.rising:
        yield Guard(
            "not-rising",
            "positives do not become more frequent with the level",
            "Check the levels and the results.",
        )
    elif not np.isfinite(found.estimate):
        yield Guard(
            "undetermined",
            "these data do not determine it",
            "Test more results, or decide on a simpler model.",
        )
    elif not levels.min() <= found.estimate <= levels.max():
        yield Guard("outside-range", "it lies outside the levels tested", "Test levels on both sides of it.")
    if checks["sample_count"].status != "pass":
        yield TOO_FEW
    if deciding.curve and checks["overlap"].status != "pass":
        yield Guard(
            "little-overlap", "too few levels have both results to show the curve's slope", _CLOSER_LEVELS
        )
    if checks["fit"].status == "warn":
        yield Guard("poor-fit", "the curve does not fit the results", checks["fit"].advice)
    if checks["blanks"].status == "fail":
        yield Guard("positive-blanks", "blanks are often positive", checks["blanks"].advice)
    if requirement.verdict(found) != "accepted":
        return
    # The counts speak for themselves, whatever the curve says, and include levels that are only a limit.
    above = responses.hits((responses.level >= (requirement.highest or 0)) & (responses.side != BELOW))
    if above.percent.high < 100 * LEVELS[requirement.key]:
        reason = "too few results at or above the claimed level are positive"
        yield Guard("too-few-hits", reason, "Investigate the negative results at high levels.")
    if (responses.call == EQUIVOCAL).any() and not all(
        _passes_with_equivocal(deciding, requirement, call) for call in (NEGATIVE, POSITIVE)
    ):
        yield RESTS_ON_EQUIVOCAL


def _judged(deciding: _Deciding, requirement: Requirement, checks: Mapping[str, Check]) -> Judged:
    curve = deciding.curve
    found = curve.level_at(LEVELS[requirement.key]) if curve and curve.rising else Estimate(np.nan)
    near = with_unit(as_given(requirement.highest or 0), requirement.unit)
    remedy = f"Test more replicates at levels around {near}, and below it."
    return judge(requirement, found, _guards(deciding, requirement, found, checks), remedy)


def _band(curve: Curve, counts: Counts, log_scale: bool) -> CurveBand:
    levels = (np.geomspace if log_scale else np.linspace)(counts.level.min(), counts.level.max(), 61)
    return CurveBand(levels, *curve.band(levels))


def assess_detection(data: AnalyteData, settings: Analyte, used: Mask, seed: int) -> Assessment:
    log_scale = settings.curve.scale == "log"
    responses = Responses(data.x.value[used], data.x.side[used], data.y.value[used], log_scale)
    counts, models, requirements = (
        responses.counts(),
        models_for(settings.curve),
        list(_requirements(settings)),
    )
    primary = model_key(settings.curve.model, settings.curve.link)
    curves: dict[str, Curve] = {}
    not_fitted: dict[str, str] = {}
    for key, model in models.items():
        try:
            curves[key] = fit_curve(counts, model)
        except NotApplicable as refusal:
            not_fitted[model_label(key)] = str(refusal)
    curve = curves.get(primary)
    envelope = residual_envelope(counts, curve, seed) if curve else None
    refused = not_fitted.get(model_label(primary), "")
    deciding = _Deciding(
        responses, counts, models[primary], curve, refused, envelope.p if envelope else np.nan
    )
    checks = _checks(deciding)
    results: dict[str, CurveResult] = {
        key: described(key, each, requirements) for key, each in curves.items()
    }
    findings = [Finding("curve", "particular", note) for note in (curve.notes if curve else [refused])]
    if curve:
        findings += dissent(results[primary].verdict, {each.label: each.verdict for each in results.values()})
    if apart := int(np.sum(~responses.modelled & ((responses.level != 0) | (responses.side != QUANTIFIED)))):
        said = f"Counted, but not on the curve: {counted(apart, 'result')} at a censored or negative level."
        findings.append(Finding("off-the-curve", "particular", said, {"n": apart}))
    return Assessment(
        judged=[_judged(deciding, requirement, checks) for requirement in requirements],
        checks=checks,
        primary=primary,
        primary_reason=(
            "The penalised probit stays finite, and its interval holds, in a small study."
            if settings.curve.model == "penalised"
            else "The study file fixed this model in advance."
        ),
        unstated="claim for C50 or C95",
        findings=findings,
        not_fitted=not_fitted,
        detection=Detection(
            log_scale,
            responses.hit_rates(),
            results,
            _band(curve, counts, log_scale) if curve else None,
            Residuals(envelope.expected, envelope.observed, envelope.low, envelope.high)
            if envelope
            else None,
        ),
    )
