"""The verdict: the primary model's outcome at each limit, held back by the guards."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from mcreport.analysis.checks import run_checks
from mcreport.analysis.checks.design import FEWEST_TO_ACCEPT
from mcreport.analysis.diagnosis import BiasBand
from mcreport.analysis.evidence import Evidence
from mcreport.analysis.outcomes import Criterion, criteria_for, overall
from mcreport.analysis.primary import Choice, choose_primary
from mcreport.analysis.results import Check, LimitResult, Reading, Verdict
from mcreport.errors import NotApplicable
from mcreport.stats.fits import Estimate, Fit
from mcreport.stats.methods import fit_pairs, valid_interval


@dataclass(frozen=True)
class Guard:
    """Why a limit cannot be accepted, and what would settle it."""

    reason: str
    remedy: str


@dataclass(frozen=True, eq=False)
class Decision:
    """Where the primary model has no `fit`, `refusal` says why."""

    evidence: Evidence
    checks: Mapping[str, Check]
    choice: Choice
    fit: Fit | None
    refusal: str
    criteria: list[Criterion]
    limits: tuple[LimitResult, ...]
    guards: tuple[tuple[Guard, ...], ...]

    @property
    def verdict(self) -> Verdict:
        return overall(limit.verdict for limit in self.limits)


def _fit_primary(evidence: Evidence, choice: Choice) -> Fit:
    interval = valid_interval(choice.method, choice.interval)
    if (
        evidence.censored
        and evidence.diagnosis
        and (choice.method, interval) == ("censored-deming", "analytical")
    ):
        return Fit(choice.method, interval, len(evidence.pairs), evidence.diagnosis.line)
    return fit_pairs(evidence.pairs, choice.method, interval, evidence.imprecision.options)


def _no_band(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return (np.full(len(levels), np.nan),) * 3


def _cross_checks(evidence: Evidence, choice: Choice) -> dict[str, BiasBand]:
    bands = {"curve": evidence.diagnosis.curved_bias} if evidence.diagnosis else {}
    if evidence.flagged.any():
        bands["without_outliers"] = _no_band
        with suppress(NotApplicable):
            kept = evidence.pairs.take(~evidence.flagged)
            refit = fit_pairs(kept, choice.method, choice.interval, evidence.imprecision.options)
            bands["without_outliers"] = refit.bias_band
    return bands


def _study_guards(evidence: Evidence, checks: Mapping[str, Check]) -> Iterator[Guard]:
    if checks["sample_count"].status == "fail":
        yield Guard(f"there are fewer than {FEWEST_TO_ACCEPT} pairs", checks["sample_count"].advice)
    elif evidence.diagnosis is None:
        yield Guard("the residuals could not be examined", evidence.undiagnosed)
    if checks["scatter"].status == "fail" and not evidence.settings.scatter_reason:
        yield Guard(
            "the scatter is more than twice the combined imprecision",
            "Find the cause of the scatter, or record the director's scatter_reason in the study file.",
        )


def _limit_guards(
    evidence: Evidence, criterion: Criterion, reading: Reading, others: Mapping[str, Reading]
) -> Iterator[Guard]:
    """Whatever stands between this limit and an acceptance, besides the study as a whole."""
    at, bias = evidence.given(criterion.level), reading.bias
    more = f"Measure more samples near {at}."
    investigate = "Investigate the flagged samples: correct them, or exclude them with a reason."
    passes = {key: criterion.verdict(other) == "accepted" for key, other in others.items()}
    if not criterion.covered:
        yield Guard("the limit is outside the range of the data", f"Measure samples on both sides of {at}.")
    elif not np.isfinite([bias.low, bias.high]).all():
        yield Guard("the interval for the bias is unbounded", more)
    elif bias.high - bias.low <= 1e-9 * np.ptp(evidence.pairs.x):
        remedy = "Check that the columns are independent measurements, and export them with more digits."
        yield Guard("the interval for the bias has no width", remedy)
    elif criterion.verdict(reading) == "inconclusive":
        if passes.get("without_outliers"):
            yield Guard("it passes only without the flagged outliers", investigate)
        else:
            yield Guard("the interval for the bias crosses the allowance", more)
    elif passes.get("without_outliers") is False or not evidence.covers(criterion.level, with_flagged=False):
        yield Guard("it passes only with the flagged outliers", investigate)
    elif passes.get("curve") is False:
        yield Guard("it passes on the straight line, but not when curvature is allowed for", more)


def decide(evidence: Evidence, accept_c: bool = False) -> Decision:
    checks, choice, criteria = (
        run_checks(evidence),
        choose_primary(evidence),
        criteria_for(evidence, accept_c),
    )
    shared = list(_study_guards(evidence, checks))
    try:
        fit, refusal = _fit_primary(evidence, choice), ""
    except NotApplicable as error:
        fit, refusal = None, str(error)
        shared = [Guard("the primary model could not be fitted", refusal)]
    levels = np.array(evidence.settings.limits, dtype=float)

    def readings(band: BiasBand) -> list[Reading]:
        biases = np.transpose(band(levels)).tolist()
        return [criterion.read(Estimate(*bias)) for criterion, bias in zip(criteria, biases, strict=True)]

    crossed = {key: readings(band) for key, band in _cross_checks(evidence, choice).items()} if fit else {}
    limits, all_guards = [], []
    for i, (criterion, reading) in enumerate(
        zip(criteria, readings(fit.bias_band if fit else _no_band), strict=True)
    ):
        others = {key: found[i] for key, found in crossed.items()}
        verdict, guards = criterion.verdict(reading), []
        if verdict in ("accepted", "inconclusive"):
            guards = shared + (list(_limit_guards(evidence, criterion, reading, others)) if fit else [])
        percent = reading.bias.scaled(100 / abs(criterion.level)) if criterion.level else Estimate(np.nan)
        all_guards.append(tuple(guards))
        limits.append(
            LimitResult(
                level=criterion.level,
                allowable=criterion.allowable,
                allowable_rule=criterion.rule,
                bias=reading.bias,
                bias_percent=percent,
                outcome=reading.outcome,
                verdict="inconclusive" if guards else verdict,
                reasons=tuple(f"{guard.reason.capitalize()}." for guard in guards),
                cross_checks=others,
            )
        )
    return Decision(evidence, checks, choice, fit, refusal, criteria, tuple(limits), tuple(all_guards))
