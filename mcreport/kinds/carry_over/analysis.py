"""Judges carry-over against the allowance, or else against three SDs of the low sample."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.ingest.entries import Entries
from mcreport.ingest.values.units import unit_key
from mcreport.kinds.carry_over import statements
from mcreport.kinds.carry_over.detail import Detail, Group
from mcreport.kinds.carry_over.estimates import difference, floored_sd, reporting_step
from mcreport.kinds.carry_over.sequence import Result, Unordered, sequence, without_spare_cells
from mcreport.kinds.carry_over.settings import Keys
from mcreport.kinds.context import Context
from mcreport.kinds.findings import Finding, Guard
from mcreport.kinds.section import Requirement, Section
from mcreport.kinds.verdicts import Verdict, interval_verdict
from mcreport.kinds.wording import row_numbers
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats
from mcreport.study.allowance import Allowance

LABEL = "Carry-over"
FEWEST = 3


def _allowance(entries: Entries, context: Context) -> Allowance | None:
    spec = context.keys(Keys).allowable_carry_over
    allowance = None if spec is None else Allowance.parse(spec)
    if allowance and allowance.unit and entries.unit and unit_key(allowance.unit) != unit_key(entries.unit):
        raise InputError(
            f"{entries.analyte}: "
            + hint("allowable_carry_over", "the allowable carry-over")
            + f" is in {allowance.unit}, but the results are in {entries.unit}. State it in the unit of "
            f"the results."
        )
    return allowance


def _chosen(results: Sequence[Result], level: str, follows: str | None = None) -> list[Result]:
    return [
        r for r in results if r.level == level and follows in (None, r.follows) and math.isfinite(r.value)
    ]


def _values(results: Sequence[Result]) -> Floats:
    return np.array([each.value for each in results])


def _group(values: Floats) -> Group:
    n = len(values)
    return Group(n, float(values.mean()) if n else math.nan, float(values.std(ddof=1)) if n > 1 else math.nan)


def _haematology_percent(results: Sequence[Result]) -> float:
    shares = []
    for start in range(len(results) - 5):
        six = results[start : start + 6]
        if [r.follows for r in six[1:]] == ["high"] * 3 + ["low"] * 2 and six[5].level == "low":
            h3, l1, _, l3 = six[2:]
            if h3.value > l3.value and not (h3.side or l1.side or l3.side):
                shares.append(100 * (l1.value - l3.value) / (h3.value - l3.value))
    return float(np.mean(shares)) if shares else math.nan


def _measure(results: tuple[Result, ...], labelled: bool, allowance: Allowance | None) -> Detail:
    highs, after_high, after_low = (
        _values(_chosen(results, *which)) for which in (("high",), ("low", "high"), ("low", "low"))
    )
    lows = _values(_chosen(results, "low"))
    # Blanks that all read zero do not show their decimals.
    step = reporting_step(lows if lows.any() else np.r_[lows, highs])
    found = difference(after_high, after_low, step)
    excess = _group(highs).mean - _group(after_low).mean
    limit = 3 * floored_sd(after_low, step)
    if allowance:
        limit = allowance.at(excess) if excess > 0 else allowance.absolute or math.nan
    return Detail(
        rule="allowance" if allowance else "three-sd",
        limit=limit,
        carry_over=found,
        carry_over_percent=found.scaled(100 / excess) if excess > 0 else Estimate(math.nan),
        haematology_percent=_haematology_percent(results),
        high=_group(highs),
        low_after_high=_group(after_high),
        low_after_low=_group(after_low),
        reporting_step=step,
        levels_from="labels" if labelled else "results",
        results=results,
    )


def _misplaced(results: Sequence[Result]) -> list[int]:
    """The rows whose results are nearer to the other level's median than to their own."""
    highs, lows = _chosen(results, "high"), _chosen(results, "low")
    if not highs or not lows:
        return []
    middle = (np.median(_values(highs)) + np.median(_values(lows))) / 2
    return sorted([r.row for r in highs if r.value <= middle] + [r.row for r in lows if r.value >= middle])


def _guards(detail: Detail, reasoned: bool) -> Iterator[Guard]:
    """What holds back an acceptance."""
    after_high, after_low = detail.low_after_high, detail.low_after_low
    if min(after_high.n, after_low.n) < FEWEST:
        yield Guard(
            "too-few-lows",
            f"the low results are too few: {after_high.n} after a high and {after_low.n} after a low",
            f"Repeat the sequence until at least {FEWEST} lows follow a high and {FEWEST} follow a low.",
        )
    if censored := [r.row for r in _chosen(detail.results, "low") if r.side and r.follows != "unknown"]:
        yield Guard(
            "censored-lows",
            f"the low sample was reported only as a limit in {row_numbers(censored)}",
            "Use a low sample that gives a number, or export the analyser's unrounded results.",
        )
    if misplaced := _misplaced(detail.results):
        yield Guard(
            "levels-overlap",
            f"the results in {row_numbers(misplaced)} do not fit their high or low labels",
            "Check the labels, and use a high sample that is far above the low one.",
        )
    elif detail.limit > (detail.high.mean - after_low.mean) / 2:
        if detail.rule == "three-sd":
            yield Guard(
                "high-too-low",
                "the high sample is too near the low one, for their scatter, to show carry-over",
                "Use a high sample near the top of the measuring range.",
            )
        elif not reasoned:
            yield Guard(
                "allowance-implausible",
                "the allowance is over half the difference between the high and the low sample",
                "If a percentage was meant, add its %. Otherwise use a higher sample, or record why "
                "the allowance is meant" + hint(", as allowance_reason") + ".",
            )


def _by_rule(detail: Detail) -> Verdict:
    found, limit = detail.carry_over, detail.limit * (1 + 1e-9)
    if math.isnan(found.estimate + limit):
        return "inconclusive"
    enough = min(detail.low_after_high.n, detail.low_after_low.n) >= FEWEST
    if detail.rule == "allowance" or not enough:
        return interval_verdict(found, -limit, limit)
    if found.estimate > limit:
        return "not-accepted"
    return "inconclusive" if found.estimate < -limit else "accepted"


def _may_overstate(detail: Detail, allowance: Allowance | None) -> bool:
    """Whether a rejection could be due to taking censored results at their limits."""
    results = detail.results
    if allowance and allowance.percent and any(r.side for r in _chosen(results, "high")):
        return True
    understating = [r.side for r in _chosen(results, "low", "high")]
    understating += [-r.side for r in _chosen(results, "low", "low")]
    return any(understating) and (not allowance or min(understating) < 0 or detail.carry_over.estimate < 0)


def analyse(entries: Entries, context: Context) -> Section:
    allowance = _allowance(entries, context)
    entries = without_spare_cells(entries)
    n = int(np.isfinite(entries.value).sum())
    try:
        results, labelled = sequence(entries)
    except Unordered as problem:
        return Section(
            n=n,
            verdict="inconclusive",
            statement=str(problem),
            concerns=tuple(statements.about_entries(entries)),
            to_settle=(problem.remedy,),
        )
    detail = _measure(results, labelled, allowance)
    verdict = _by_rule(detail)
    guards = list(_guards(detail, bool(context.settings.allowance_reason)))
    if verdict == "not-accepted" and _may_overstate(detail, allowance):
        verdict = "inconclusive"
        guards = guards or [statements.CENSORED_HIGHS]
    elif guards and verdict != "not-accepted":
        verdict = "inconclusive"
    elif verdict == "inconclusive":
        guards = [statements.UNDECIDED if allowance else statements.NEGATIVE]
    limit = None if math.isnan(detail.limit) else detail.limit
    requirement = Requirement(LABEL, detail.carry_over, None, limit, verdict, entries.unit)
    if allowance and limit:
        requirement = replace(requirement, lowest=-limit)
    held = guards if verdict == "inconclusive" else []
    return Section(
        n=n,
        verdict=verdict,
        statement=statements.statement(detail, verdict, allowance, held, entries.unit),
        requirements=(requirement,),
        concerns=(
            *(Finding(guard.code, "warned", guard.sentence) for guard in guards if not held),
            *statements.about_entries(entries),
            *statements.findings(detail, verdict, entries.unit),
        ),
        to_settle=(statements.FAILED,)
        if verdict == "not-accepted"
        else tuple(guard.remedy for guard in held),
        detail=detail,
    )
