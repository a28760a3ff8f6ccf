"""Analyses one quantitative analyte's method comparison."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from mcreport.display import hint
from mcreport.ingest.dataset import AnalyteData
from mcreport.kinds.comparison import statements
from mcreport.kinds.comparison.additional_samples import to_settle
from mcreport.kinds.comparison.all_fits import fit_all
from mcreport.kinds.comparison.differences import differences_of
from mcreport.kinds.comparison.heterogeneity import pooling_tests, subgroup_differences
from mcreport.kinds.comparison.imprecision import ROLES
from mcreport.kinds.comparison.patients import total_error, with_consequences
from mcreport.kinds.comparison.results import AnalyteResult, Band, Check, LimitResult
from mcreport.kinds.comparison.selection import Selection, evidence_from
from mcreport.kinds.comparison.subgroups import held_back_by, judge_subgroups
from mcreport.kinds.comparison.unit_mistakes import unit_mistake
from mcreport.kinds.comparison.verdict import Judgement, decide
from mcreport.kinds.section import Measured
from mcreport.study.settings import Analyte


def _limits(judgement: Judgement, with_excluded: Judgement | None) -> Iterator[LimitResult]:
    for position, (limit, criterion) in enumerate(zip(judgement.limits, judgement.criteria, strict=True)):
        others = dict(limit.cross_checks)
        if with_excluded:
            other = with_excluded.limits[position]
            others["with_excluded"] = criterion.read(other.bias)
        verdicts = {key: criterion.verdict(at_limit) for key, at_limit in others.items()}
        yield with_consequences(
            replace(limit, cross_checks=others, cross_check_verdicts=verdicts), judgement.evidence
        )


def _checks(judgement: Judgement, data: AnalyteData) -> dict[str, Check]:
    checks = dict(judgement.checks)
    if data.time_problem:
        checks["drift"] = replace(checks["drift"], advice=data.time_problem)
    scatter, axis = checks["scatter"], judgement.evidence.imprecision.lone_axis
    if axis is not None and "ratio" in scatter.values:
        advice = (
            f" Or the {ROLES[1 - axis]} method is the less precise: state its SD or CV"
            + hint(", as sd or cv_percent")
            + "."
        )
        checks["scatter"] = replace(
            scatter,
            figure=f"{scatter.figure}, assuming that both methods are as precise as the {ROLES[axis]} one",
            advice=scatter.advice + advice * (scatter.status != "pass"),
        )
    return checks


def _band(judgement: Judgement) -> Band | None:
    x = judgement.evidence.quantified_x
    if judgement.estimates.fit is None or not len(x):
        return None
    levels = np.linspace(x.min(), x.max(), 41)
    # Wide ranges are drawn on a log axis, which needs points at the low end too.
    if x.max() > 10 * (lowest := x[x > 0].min(initial=np.inf)):
        levels = np.union1d(levels, np.geomspace(lowest, x.max(), 41))
    return Band(levels, *judgement.estimates.bands(levels)[0])


def analyse_analyte(
    data: AnalyteData, settings: Analyte, accept_c: bool, measured: Mapping[str, Measured]
) -> AnalyteResult:
    """Runs the checks, fits and subgroups, and assembles the analyte's result."""
    selection = Selection.of(data, settings)
    used = selection.used
    evidence, rows = evidence_from(data, settings, used, measured)
    subgroups = tuple(judge_subgroups(data, settings, used, accept_c, measured))
    judgement = held_back_by(subgroups, decide(evidence, accept_c))
    with_excluded = None
    if selection.excluded:
        whole = evidence_from(data, settings, selection.paired, measured)[0]
        with_excluded = decide(whole, accept_c)
    replicates = [each.replicates[rows] for each in (data.x, data.y) if each.replicates is not None]
    fits, not_fitted = fit_all(judgement)
    samples = selection.samples(evidence.diagnosis, rows)
    counts = selection.counts(samples)
    unusable = None if used.any() else data.problem or "No sample is left with a result from both methods."
    findings = [
        unit_mistake(evidence.pairs, data.name),
        *subgroup_differences(data, evidence, rows),
        *statements.findings(judgement, fits, with_excluded, counts),
    ]
    return AnalyteResult(
        name=data.name,
        unit=settings.unit,
        n=len(rows),
        verdict=judgement.verdict,
        statement=unusable or statements.statement(judgement),
        to_settle=() if unusable else to_settle(judgement),
        concerns=(*filter(None, [] if unusable else findings), *statements.about_reading(data.notes)),
        primary=None if unusable else judgement.choice.method,
        primary_reason=statements.primary_reason(judgement, fits),
        basis=judgement.basis,
        error_ratio=evidence.imprecision.options.error_ratio,
        error_ratio_source=evidence.imprecision.source,
        error_ratio_range=evidence.imprecision.plausible,
        counts=counts,
        checks=_checks(judgement, data),
        fits=fits,
        not_fitted=not_fitted,
        limits=tuple(_limits(judgement, with_excluded)),
        differences=differences_of(evidence, replicates),
        total_error=total_error(evidence, rows),
        subgroups=subgroups,
        pooling=tuple(pooling_tests(data, evidence, rows)),
        unusable=unusable,
        settings=settings,
        samples=samples,
        band=_band(judgement),
    )
