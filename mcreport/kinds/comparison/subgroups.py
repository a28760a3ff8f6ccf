"""A verdict for each site, lot or matrix, since a pooled line can hide two biases that cancel."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from mcreport.display import listed
from mcreport.ingest.dataset import AnalyteData
from mcreport.kinds.comparison.guards import OF_THE_INTERVAL, guard
from mcreport.kinds.comparison.results import Subgroup
from mcreport.kinds.comparison.selection import evidence_from
from mcreport.kinds.comparison.verdict import Judgement, decide, held_back
from mcreport.kinds.section import Measured
from mcreport.stats.pairs import Mask, Pairs
from mcreport.study.settings import Analyte

UNNAMED = "(not given)"


def members(data: AnalyteData, used: Mask) -> Iterator[tuple[str, str, Mask]]:
    """The factor, name and samples of each subgroup, for the factors that divide the samples used."""
    for factor, labels in data.groups.items():
        of_sample = np.array([label or UNNAMED for label in labels])
        names = np.unique(of_sample[used]).tolist()
        for name in names if len(names) > 1 else []:
            yield factor, name, used & (of_sample == name)


def _correlation(pairs: Pairs) -> float:
    x, y = pairs.x[pairs.complete], pairs.y[pairs.complete]
    return float(np.corrcoef(x, y)[0, 1]) if len(x) > 2 and np.ptp(x) and np.ptp(y) else np.nan


def judge_subgroups(
    data: AnalyteData, settings: Analyte, used: Mask, accept_c: bool, measured: Mapping[str, Measured]
) -> Iterator[Subgroup]:
    """Analyse each subgroup on its own, as the whole study is analysed."""
    for factor, name, inside in members(data, used):
        evidence, rows = evidence_from(data, settings, inside, measured)
        judgement = decide(evidence, accept_c)
        found = Subgroup(
            factor, name, len(rows), judgement.choice.method, judgement.verdict, judgement.limits
        )
        if len(x := evidence.quantified_x):
            found = replace(found, low=float(x.min()), high=float(x.max()), r=_correlation(evidence.pairs))
        if fit := judgement.estimates.fit:
            found = replace(found, slope=fit.slope, intercept=fit.intercept)
        yield found


def held_back_by(subgroups: Sequence[Subgroup], judgement: Judgement) -> Judgement:
    """Make a limit inconclusive if any subgroup fails it, unless it is already not accepted."""
    limits, guards = list(judgement.limits), list(judgement.guards)
    for position, limit in enumerate(limits):
        failed = [f"{each.factor} {each.name}" for each in subgroups if each.limits[position].outcome == "E"]
        if failed and limit.verdict != "not-accepted":
            others = (each for each in guards[position] if each.code not in OF_THE_INTERVAL)
            guards[position] = (*others, guard("subgroup", groups=listed(failed)))
            limits[position] = held_back(limit, guards[position])
    return replace(judgement, limits=tuple(limits), guards=tuple(guards))
