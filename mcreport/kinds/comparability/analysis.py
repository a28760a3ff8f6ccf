"""Compares instruments or reagent lots with a reference, or with the median of the others."""

from dataclasses import replace

import numpy as np

from mcreport.display import hint, listed
from mcreport.errors import InputError
from mcreport.ingest.entries import Entries
from mcreport.kinds.comparability.concerns import concerns
from mcreport.kinds.comparability.criteria import Criteria
from mcreport.kinds.comparability.differences import FEWEST_SAMPLES
from mcreport.kinds.comparability.drift import drift_of, series_of
from mcreport.kinds.comparability.reference import MEDIAN, choose_reference, median_of, offsets, peers
from mcreport.kinds.comparability.results import Comparability, Drift, Instrument
from mcreport.kinds.comparability.rule import TOO_FEW, judge
from mcreport.kinds.comparability.settings import EarlierBias, Keys
from mcreport.kinds.comparability.table import Table
from mcreport.kinds.context import Context
from mcreport.kinds.findings import Finding
from mcreport.kinds.section import Requirement, Section
from mcreport.kinds.verdicts import Verdict, in_words, verdict_rank, worst_verdict
from mcreport.stats.fits import Estimate

_NO_ALLOWANCE = (
    hint("Add allowable to the analyte's settings", "State an allowable bias")
    + ', such as "10%" or "4% or 3".'
)


def analyse(entries: Entries, context: Context) -> Section:
    """Judges each instrument or lot. The analyte's verdict is the worst of theirs."""
    if "method" not in entries.labels:
        raise InputError(
            "No instrument or lot is named for these results. Give each a column, or add a column "
            "headed Instrument or Lot. For repeated results from one instrument, "
            + hint("use --kind precision", "choose a precision study")
            + "."
        )
    table, criteria = Table.of(entries), Criteria.of(context.settings)
    unit = entries.unit or context.settings.unit
    n = sum(map(len, table.cells.values()))
    detail = Comparability(
        allowance=criteria.describe(unit),
        allowance_source=criteria.source(),
        run_to_run_included=bool(context.measured),
        names=table.names,
        results=table.rows(),
    )
    if len(table.names) < 2:
        return Section(
            n=n,
            verdict="inconclusive",
            statement="There are no results from a second instrument or lot.",
            concerns=tuple(concerns(entries, detail, context.settings)),
            to_settle=(TOO_FEW.remedy,),
            detail=detail,
        )
    reference, why = choose_reference(table.names, context.data.x)
    offset = offsets(table, criteria.at(median_of(table.means)))
    judged = [
        judge(table, own, peers(table, own, offset), criteria, context.measured, float(offset[own]))
        if reference is None
        else judge(table, own, [reference], criteria, context.measured, None)
        for own in range(len(table.names))
        if own != reference
    ]
    instruments = tuple(found for found, _ in judged)
    against = MEDIAN if reference is None else table.names[reference]
    drift, unlinked = _drift(instruments, against, criteria, context.keys(Keys))
    detail = replace(
        detail,
        reference=against,
        reference_reason=why,
        by_material=len(table.samples) < FEWEST_SAMPLES and any(each.difference for each in instruments),
        instruments=instruments,
        pairs=table.pairs(),
        range_test=table.range_test(),
        drift=drift,
    )
    remedies = [
        guard.remedy for found, guards in judged if found.verdict != "not-accepted" for guard in guards
    ]
    return Section(
        n=n,
        verdict=worst_verdict(each.verdict for each in instruments),
        statement=_statement(detail, "the median of the others" if reference is None else against),
        requirements=tuple(_requirement(each, criteria, unit) for each in instruments),
        concerns=(*unlinked, *concerns(entries, detail, context.settings)),
        to_settle=tuple(dict.fromkeys(filter(None, remedies))) + (_NO_ALLOWANCE,) * (not criteria.bias),
        detail=detail,
    )


def _requirement(found: Instrument, criteria: Criteria, unit: str) -> Requirement:
    """In the allowance's own terms, or in allowances where it is an amount here and a percentage there."""
    label = f"Mean difference, {found.name}"
    if found.share is None:
        estimate = found.difference or Estimate(np.nan)
        return Requirement(label, estimate, None, None, found.verdict, unit)
    allowed, targets = np.array([(each.allowable, each.target) for each in found.samples if each.allowable]).T
    size, shown_in = 100.0, "% of allowance"
    if np.all(allowed == criteria.nearest(targets[0]).absolute):
        size, shown_in = allowed[0], unit
    elif targets.min() > 0 and np.ptp(allowed / targets) < 1e-12:
        size, shown_in = 100 * allowed[0] / targets[0], "%"
    size = float(f"{size:.12g}")
    return Requirement(label, found.share.scaled(size), -size, size, found.verdict, shown_in)


def _statement(detail: Comparability, against: str) -> str:
    if not detail.allowance:
        return (
            f"No allowable bias is stated, so the differences from {against} are not judged. {_NO_ALLOWANCE}"
        )
    groups: dict[tuple[Verdict, tuple[str, ...]], list[str]] = {}
    for each in sorted(detail.instruments, key=lambda each: verdict_rank(each.verdict)):
        groups.setdefault((each.verdict, each.reasons), []).append(each.name)
    sentences = [f"Compared with {against}, with an allowance of {detail.allowance}."]
    for (verdict, reasons), names in groups.items():
        because = f": {'; '.join(reasons)}" if reasons else ""
        verb = "is" if len(names) == 1 else "are"
        sentences.append(f"{listed(names)} {verb} {in_words(verdict)}{because}.")
    return " ".join(sentences)


def _drift(
    instruments: tuple[Instrument, ...], against: str, criteria: Criteria, keys: Keys
) -> tuple[tuple[Drift, ...], list[Finding]]:
    """Each instrument's drift, and a finding if earlier studies could not be used."""
    drifts, linked = [], []
    for each in instruments:
        if each.percent is None or not keys.earlier_biases:
            continue
        now = EarlierBias(
            instrument=each.name,
            against=against,
            percent=each.percent.estimate,
            margin=each.percent.high - each.percent.estimate or None,
        )
        series, earlier = series_of(now, keys.earlier_biases, keys.earlier_series)
        if earlier:
            level = float(np.median([sample.target for sample in each.samples if sample.target > 0]))
            allowable = 100 * criteria.nearest(level).at(level) / level if criteria.bias else None
            drifts.append(drift_of(series, [*earlier, now], allowable))
            linked += earlier
    reports = {each.report for each in linked if each.report}
    unused = [each for each in keys.earlier_biases if each not in linked and each.report not in reports]
    if not unused:
        return tuple(drifts), []
    names = listed(list(dict.fromkeys(f"{each.instrument} against {each.against}" for each in unused)))
    text = (
        f"Left out of the drift: the earlier {names}. The names must lead to this study's, and each bias "
        "must be known in percent."
    )
    return tuple(drifts), [Finding("earlier-not-linked", "particular", text, {"count": len(unused)})]
