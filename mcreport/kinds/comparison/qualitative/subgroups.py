"""Each site, lot or matrix of a qualitative test on its own: a pooled figure can hide one that fails."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from mcreport.display import listed
from mcreport.ingest.dataset import POSITIVE, AnalyteData
from mcreport.kinds.comparison.qualitative.claims import Assessment, Judged
from mcreport.kinds.comparison.qualitative.results import QualitativeSubgroup
from mcreport.kinds.comparison.subgroups import members
from mcreport.kinds.findings import Guard
from mcreport.stats.pairs import Mask
from mcreport.stats.proportions import wilson

_REMEDY = "Find why the subgroups differ, or validate each in a study of its own."


def assess_subgroups(
    data: AnalyteData, used: Mask, equivocal: Mask, assess: Callable[[Mask], Assessment]
) -> Iterator[QualitativeSubgroup]:
    """Assesses each site, lot or matrix as a study of its own."""
    for factor, name, inside in members(data, used):
        found, called = assess(inside), inside & ~equivocal
        curve = found.detection.models.get(found.primary) if found.detection else None
        yield QualitativeSubgroup(
            factor=factor,
            name=name,
            n=int(inside.sum()),
            verdict=found.verdict,
            claims=tuple(each.claim for each in found.judged),
            positives=wilson(int((data.y.value[called] == POSITIVE).sum()), int(called.sum())),
            equivocal=int((inside & equivocal).sum()),
            table=found.concordance.table if found.concordance else None,
            levels=curve.levels if curve else {},
        )


def held_back_by(subgroups: Sequence[QualitativeSubgroup], whole: Assessment) -> Assessment:
    """The whole assessment, with each claim that a subgroup fails made inconclusive unless rejected."""
    judged = list(whole.judged)
    for position, each in enumerate(judged):
        failed = [f"{g.factor} {g.name}" for g in subgroups if g.claims[position].verdict == "not-accepted"]
        if failed and each.claim.verdict != "not-accepted":
            others = (guard for guard in each.guards if guard.code != "too-wide")
            guards = (*others, Guard("subgroup", f"the requirement is not met for {listed(failed)}", _REMEDY))
            reasons = tuple(guard.sentence for guard in guards)
            judged[position] = Judged(replace(each.claim, verdict="inconclusive", reasons=reasons), guards)
    return replace(whole, judged=judged)
