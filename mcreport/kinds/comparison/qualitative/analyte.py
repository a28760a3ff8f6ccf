"""Analyses one analyte whose candidate method reports positive or negative."""

import numpy as np

from mcreport.display import counted
from mcreport.ingest.dataset import EQUIVOCAL, INVALID, AnalyteData
from mcreport.kinds.comparison import statements
from mcreport.kinds.comparison.qualitative.claims import Assessment
from mcreport.kinds.comparison.qualitative.concordance import assess_concordance
from mcreport.kinds.comparison.qualitative.detection import assess_detection
from mcreport.kinds.comparison.qualitative.pooling import about_pooling, pooling_tests
from mcreport.kinds.comparison.qualitative.results import Qualitative, QualitativeSubgroup
from mcreport.kinds.comparison.qualitative.subgroups import assess_subgroups, held_back_by
from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.comparison.selection import Selection
from mcreport.kinds.findings import Finding
from mcreport.stats.pairs import Mask, Options
from mcreport.study.settings import Analyte


def analyse_qualitative(data: AnalyteData, settings: Analyte) -> AnalyteResult:
    """Judges the agreement or the detection claims, with subgroups, and assembles the result."""

    def assess(used: Mask) -> Assessment:
        if data.x.calls:
            return assess_concordance(data, settings, used)
        return assess_detection(data, settings, used, Options.seed)

    def either(call: float) -> Mask:
        return (data.y.value == call) | (data.x.calls & (data.x.value == call))

    def with_subgroups(used: Mask) -> tuple[Assessment, tuple[QualitativeSubgroup, ...]]:
        groups = tuple(assess_subgroups(data, used, either(EQUIVOCAL), assess))
        return held_back_by(groups, assess(used)), groups

    selection = Selection.of(data, settings)
    (found, subgroups), samples = with_subgroups(selection.used), selection.samples()
    counts = selection.counts(samples)
    equivocal = int(np.sum(either(EQUIVOCAL) & selection.used))
    invalid = int(np.sum(either(INVALID) & (np.array(data.status) == "no-result")))
    pooling = tuple(pooling_tests(data, selection.used, either(EQUIVOCAL)))
    findings = [
        *statements.about_exclusions(
            found.verdict, with_subgroups(selection.paired)[0].verdict if selection.excluded else None, counts
        ),
        *statements.troubled_checks(found.checks),
        *about_pooling(pooling),
        *found.findings,
        *(
            Finding(code, "routine", f"{lead}: {counted(n, 'sample')}.", {"n": n})
            for code, lead, n in (
                ("equivocal", "Equivocal, and left out of the figures", equivocal),
                ("invalid", "Invalid", invalid),
            )
            if n
        ),
        *statements.about_unpaired(counts | {"no_result": counts["no_result"] - invalid}),
        *statements.about_reading(data.notes),
    ]
    return AnalyteResult(
        name=data.name,
        unit=settings.unit,
        n=counts["paired"],
        verdict=found.verdict,
        statement=found.statement,
        to_settle=found.to_settle,
        concerns=tuple(findings),
        primary=found.primary,
        primary_reason=found.primary_reason,
        counts=counts,
        checks=found.checks,
        not_fitted=found.not_fitted,
        settings=settings,
        samples=samples,
        pooling=pooling,
        qualitative=Qualitative(
            tuple(each.claim for each in found.judged),
            equivocal,
            invalid,
            found.detection,
            found.concordance,
            subgroups,
        ),
    )
