"""Judges carry-over against the allowance, or else against three SDs of the low sample."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.ingest.entries import Entries
from mcreport.ingest.values.units import unit_key
from mcreport.kinds.carry_over import statements
from mcreport.kinds.carry_over.detail import Detail, Group
from mcreport.kinds.carry_over.estimates import difference, floored_sd, reporting_step
from mcreport.kinds.carry_over.guards import CENSORED_HIGHS, FEWEST, NEGATIVE, UNDECIDED, data_guards
from mcreport.kinds.carry_over.sequence import (
    Result,
    Unordered,
    results_at,
    sequence,
    values_of,
    without_spare_cells,
)
from mcreport.kinds.carry_over.settings import Keys
from mcreport.kinds.context import Context
from mcreport.kinds.findings import Finding
from mcreport.kinds.section import Requirement, Section
from mcreport.kinds.verdicts import Verdict, interval_verdict
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats
from mcreport.study.allowance import Allowance

LABEL = "Carry-over"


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
        values_of(results_at(results, *which)) for which in (("high",), ("low", "high"), ("low", "low"))
    )
    lows = values_of(results_at(results, "low"))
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
    if allowance and allowance.percent and any(r.side for r in results_at(results, "high")):
        return True
    understating = [r.side for r in results_at(results, "low", "high")]
    understating += [-r.side for r in results_at(results, "low", "low")]
    return any(understating) and (not allowance or min(understating) < 0 or detail.carry_over.estimate < 0)


def analyse(entries: Entries, context: Context) -> Section:
    """Estimates one analyte's carry-over and gives the verdict."""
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
    guards = list(data_guards(detail, bool(context.settings.allowance_reason)))
    if verdict == "not-accepted" and _may_overstate(detail, allowance):
        verdict = "inconclusive"
        guards = guards or [CENSORED_HIGHS]
    elif guards and verdict != "not-accepted":
        verdict = "inconclusive"
    elif verdict == "inconclusive":
        guards = [UNDECIDED if allowance else NEGATIVE]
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
