"""Against a quantitative comparator or dilution levels: the curve, and a verdict on C50 or C95."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from mcreport.display import as_given, counted, hint, p_value, with_unit
from mcreport.errors import NotApplicable
from mcreport.ingest.dataset import EQUIVOCAL, NEGATIVE, POSITIVE, AnalyteData
from mcreport.kinds.comparison.checks.design import FEWEST_TO_ACCEPT
from mcreport.kinds.comparison.checks.rule import OURS, Rule
from mcreport.kinds.comparison.qualitative.claims import (
    RESTS_ON_EQUIVOCAL,
    TOO_FEW,
    Assessment,
    Judged,
    StatedClaim,
    judge,
)
from mcreport.kinds.comparison.qualitative.curves import (
    LEVELS,
    described,
    model_key,
    model_label,
    models_for,
    stated_rates,
)
from mcreport.kinds.comparison.qualitative.hit_rates import Responses
from mcreport.kinds.comparison.qualitative.results import CurveBand, CurveResult, Detection, Residuals
from mcreport.kinds.comparison.results import Check
from mcreport.kinds.comparison.statements import dissent
from mcreport.kinds.findings import Finding, Guard
from mcreport.stats.binary import Counts, Curve, Envelope, Model, fit_curve, residual_envelope, widened_level
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import BELOW, QUANTIFIED, Mask
from mcreport.study.qualitative import CurveSettings
from mcreport.study.settings import Analyte

# The conventional level, for the test of the curve's fit.
ALPHA = 0.05
_CLOSER_LEVELS = "Test more levels, closer together, where the results change from negative to positive."
# The blanks check fails if significantly more than this percentage are positive. A judgement.
MOST_POSITIVE_BLANKS = 5


@dataclass(frozen=True, eq=False)
class _Deciding:
    """The primary model. Where it has no `curve`, `refusal` says why."""

    responses: Responses
    counts: Counts
    settings: CurveSettings
    model: Model
    curve: Curve | None
    refusal: str
    envelope: Envelope | None

    def level(self, curve: Curve, key: str) -> Estimate:
        """The interval that decides. A model that was fixed in advance keeps its own."""
        if not curve.rising:
            return Estimate(np.nan)
        if not self.model.penalised:
            return curve.level_at(LEVELS[key])
        return widened_level(curve, LEVELS[key], *stated_rates(self.settings))


def _deciding(data: AnalyteData, settings: CurveSettings, used: Mask, seed: int) -> _Deciding:
    responses = Responses(data.x.value[used], data.x.side[used], data.y.value[used], settings.scale == "log")
    counts, model = responses.counts(), models_for(settings)[model_key(settings.model, settings.link)]
    try:
        curve = fit_curve(counts, model)
    except NotApplicable as refusal:
        return _Deciding(responses, counts, settings, model, None, refusal.marked, None)
    return _Deciding(responses, counts, settings, model, curve, "", residual_envelope(counts, curve, seed))


def _requirements(settings: Analyte) -> Iterator[StatedClaim]:
    if settings.claim.c50:
        yield StatedClaim("c50", "C50", settings.unit, *settings.claim.c50)
    if settings.claim.c95 is not None:
        yield StatedClaim("c95", "C95", settings.unit, highest=settings.claim.c95)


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
    blanks = Rule(
        "Blanks", f"No blank is positive; fails if significantly over {MOST_POSITIVE_BLANKS}% are", OURS
    )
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
    if deciding.envelope:
        p = deciding.envelope.p
        advice = "The curve does not describe these results. Check the levels, and look at the other models."
        checks["fit"] = fit.warns_if(p < ALPHA, p_value(p), advice, p=p)
    if blank.total:
        summary, advice = (
            f"{blank.count:,} of {blank.total:,} positive",
            "Look for contamination or carry-over.",
        )
        frequent = blank.percent.low > MOST_POSITIVE_BLANKS
        checks["blanks"] = (
            blanks.gives("fail", summary, advice)
            if frequent
            else blanks.warns_if(blank.count > 0, summary, advice)
        )
    return checks


def _passes_with_equivocal(deciding: _Deciding, requirement: StatedClaim, call: float) -> bool:
    with suppress(NotApplicable):
        curve = fit_curve(deciding.responses.counts(equivocal_as=call), deciding.model)
        return requirement.verdict(deciding.level(curve, requirement.key)) == "accepted"
    return False


def _guards(
    deciding: _Deciding, requirement: StatedClaim, found: Estimate, checks: Mapping[str, Check]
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


def _judged(deciding: _Deciding, requirement: StatedClaim, checks: Mapping[str, Check]) -> Judged:
    curve = deciding.curve
    found = deciding.level(curve, requirement.key) if curve else Estimate(np.nan)
    near = with_unit(as_given(requirement.highest or 0), requirement.unit)
    remedy = f"Test more replicates at levels around {near}, and below it."
    if requirement.key == "c95" and np.isinf(found.high):
        remedy = (
            f"Test more replicates at {near} and above, since the hit rate may level off short of 95%. "
            "Ruling that out takes about 60 there with no negative, or 120 with one."
        )
    return judge(requirement, found, _guards(deciding, requirement, found, checks), remedy)


def _band(curve: Curve, counts: Counts, log_scale: bool) -> CurveBand:
    levels = (np.geomspace if log_scale else np.linspace)(counts.level.min(), counts.level.max(), 61)
    return CurveBand(levels, *curve.band(levels))


def _assessment(deciding: _Deciding, settings: Analyte) -> Assessment:
    checks = _checks(deciding)
    return Assessment(
        judged=[_judged(deciding, requirement, checks) for requirement in _requirements(settings)],
        checks=checks,
        primary=model_key(settings.curve.model, settings.curve.link),
        primary_reason=(
            "The penalised probit stays finite in a small study. For a claim, its interval is widened to "
            "allow for false positives and false negatives."
            if deciding.model.penalised
            else hint("The study file fixed this model", "This model was fixed") + " in advance."
        ),
        unstated="claim for C50 or C95",
    )


def judge_detection(data: AnalyteData, settings: Analyte, used: Mask, seed: int) -> Assessment:
    """The verdict and the checks alone, without the other models, which take most of the time."""
    return _assessment(_deciding(data, settings.curve, used, seed), settings)


def assess_detection(data: AnalyteData, settings: Analyte, used: Mask, seed: int) -> Assessment:
    """Judges the claims on the deciding curve, and fits the other models beside it."""
    deciding = _deciding(data, settings.curve, used, seed)
    responses, counts, curve, envelope = (
        deciding.responses,
        deciding.counts,
        deciding.curve,
        deciding.envelope,
    )
    found, requirements = _assessment(deciding, settings), list(_requirements(settings))
    results: dict[str, CurveResult] = {}
    not_fitted: dict[str, str] = {}
    for key, model in models_for(settings.curve).items():
        try:
            each = curve if curve and key == found.primary else fit_curve(counts, model)
        except NotApplicable as refusal:
            not_fitted[model_label(key)] = refusal.marked
        else:
            results[key] = described(key, each, requirements)
    findings = [
        Finding("curve", "particular", note) for note in (curve.notes if curve else [deciding.refusal])
    ]
    if curve:
        others = {each.label: each.verdict for key, each in results.items() if key != found.primary}
        findings += dissent(found.verdict, others)
    if apart := int(np.sum(~responses.modelled & ((responses.level != 0) | (responses.side != QUANTIFIED)))):
        said = f"Counted, but not on the curve: {counted(apart, 'result')} at a censored or negative level."
        findings.append(Finding("off-the-curve", "particular", said, {"n": apart}))
    return replace(
        found,
        findings=findings,
        not_fitted=not_fitted,
        detection=Detection(
            responses.log_scale,
            responses.hit_rates(),
            results,
            _band(curve, counts, responses.log_scale) if curve else None,
            Residuals(envelope.expected, envelope.observed, envelope.low, envelope.high)
            if envelope
            else None,
        ),
    )
