"""One analyte, from the samples as read to its result."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from mcreport.analysis import wording
from mcreport.analysis.all_fits import fit_all
from mcreport.analysis.decision import Decision, decide
from mcreport.analysis.differences import differences_of
from mcreport.analysis.evidence import Evidence
from mcreport.analysis.imprecision import imprecision_of
from mcreport.analysis.patients import total_error, with_consequences
from mcreport.analysis.results import AnalyteResult, Band, Check, LimitResult, Reading, Samples, SampleStatus
from mcreport.analysis.settling import to_settle
from mcreport.errors import InputError
from mcreport.ingest.dataset import AnalyteData
from mcreport.stats.pairs import Indices, Mask, Pairs
from mcreport.study.settings import Analyte


def _exclusions(data: AnalyteData, settings: Analyte) -> dict[int, str]:
    """The reason for each excluded sample, by its position."""
    positions: dict[str, list[int]] = {exclusion.sample: [] for exclusion in settings.exclusions}
    for position, sample in enumerate(data.sample if positions else []):
        positions.get(sample, []).append(position)
    for sample in (sample for sample, found in positions.items() if not found):
        hint = "".join(
            f" Did you mean '{near}'?" for near in get_close_matches(sample, data.sample[:5000], 1)
        )
        raise InputError(
            f"The study file excludes sample '{sample}' of {data.name}, which is not in the data.{hint}"
        )
    return {position: e.reason for e in settings.exclusions for position in positions[e.sample]}


def evidence_from(data: AnalyteData, settings: Analyte, used: Mask) -> tuple[Evidence, Indices]:
    """The evidence, and where each of its pairs stands in the data."""
    sds = (None, None) if data.x.sd is None or data.y.sd is None else (data.x.sd, data.y.sd)
    everything = Pairs(data.x.value, data.y.value, data.x.side, data.y.side, *sds)
    rows = np.flatnonzero(used)[everything.take(used).canonical_order()]
    pairs = everything.take(rows)
    x, y = (None if r.replicates is None else r.replicates[rows] for r in (data.x, data.y))
    imprecision = imprecision_of(pairs, settings, (x, y))
    time = None if data.time is None else data.time[rows]
    return Evidence.gather(pairs, [data.sample[row] for row in rows], settings, imprecision, time), rows


def _samples(data: AnalyteData, evidence: Evidence, rows: Indices, excluded: dict[int, str]) -> Samples:
    status = np.array(data.status, dtype=object)
    remark = list(data.remark)
    for position, reason in excluded.items():
        status[position], remark[position] = "excluded", reason
    status[rows] = np.where(
        evidence.flagged, "outlier", np.where(evidence.pairs.complete, "analysed", "censored")
    )
    level, residual = np.full((2, len(status)), np.nan)
    if evidence.diagnosis:
        level[rows], residual[rows] = evidence.diagnosis.level, evidence.diagnosis.residual
    statuses: list[SampleStatus] = status.tolist()
    return Samples(data, statuses, remark, np.isin(np.arange(len(status)), rows), level, residual)


def _counts(samples: Samples, evidence: Evidence) -> dict[str, int]:
    found = Counter(samples.status)
    return {
        "read": len(samples.status),
        "paired": len(evidence.pairs),
        "unmatched": found["unmatched"],
        "no_result": found["no-result"],
        "control": found["control"],
        "excluded": found["excluded"],
        "censored": int(np.sum(~evidence.pairs.complete)),
        "outliers": found["outlier"],
    }


def _limits(decision: Decision, with_excluded: Decision | None) -> Iterator[LimitResult]:
    for position, (limit, criterion) in enumerate(zip(decision.limits, decision.criteria, strict=True)):
        others = dict(limit.cross_checks)
        if with_excluded:
            other = with_excluded.limits[position]
            others["with_excluded"] = Reading(other.level, other.bias, other.outcome)
        verdicts = {key: criterion.verdict(reading) for key, reading in others.items()}
        yield with_consequences(
            replace(limit, cross_checks=others, cross_check_verdicts=verdicts), decision.evidence
        )


def _checks(decision: Decision, data: AnalyteData) -> dict[str, Check]:
    checks = dict(decision.checks)
    if data.time_problem:
        checks["drift"] = replace(checks["drift"], advice=data.time_problem)
    return checks


def _band(decision: Decision) -> Band | None:
    x = decision.evidence.quantified_x
    if decision.estimates.fit is None or not len(x):
        return None
    levels = np.linspace(x.min(), x.max(), 41)
    # Wide ranges are drawn on a log axis, which needs points at the low end too.
    if x.max() > 10 * (lowest := x[x > 0].min(initial=np.inf)):
        levels = np.union1d(levels, np.geomspace(lowest, x.max(), 41))
    return Band(levels, *decision.estimates.deciding(levels))


def analyse_analyte(data: AnalyteData, settings: Analyte, accept_c: bool) -> AnalyteResult:
    paired = np.array(data.status, dtype=object) == "paired"
    excluded = {position: why for position, why in _exclusions(data, settings).items() if paired[position]}
    evidence, rows = evidence_from(data, settings, paired & ~np.isin(np.arange(len(paired)), list(excluded)))
    decision = decide(evidence, accept_c)
    with_excluded = decide(evidence_from(data, settings, paired)[0], accept_c) if excluded else None
    replicates = [each.replicates[rows] for each in (data.x, data.y) if each.replicates is not None]
    fits, not_fitted = fit_all(decision)
    samples = _samples(data, evidence, rows, excluded)
    counts = _counts(samples, evidence)
    return AnalyteResult(
        name=data.name,
        unit=settings.unit,
        n=len(rows),
        verdict=decision.verdict,
        statement=wording.statement(decision),
        to_settle=to_settle(decision),
        findings=tuple(wording.findings(decision, fits, with_excluded, counts)),
        primary=decision.choice.method,
        primary_reason=decision.choice.reason,
        basis=decision.estimates.basis,
        error_ratio=evidence.imprecision.options.error_ratio,
        error_ratio_source=evidence.imprecision.source,
        error_ratio_range=evidence.imprecision.plausible,
        counts=counts,
        checks=_checks(decision, data),
        fits=fits,
        not_fitted=not_fitted,
        limits=tuple(_limits(decision, with_excluded)),
        differences=differences_of(evidence, replicates),
        total_error=total_error(evidence, rows),
        subgroups=(),
        unusable=None,
        settings=settings,
        samples=samples,
        band=_band(decision),
    )
