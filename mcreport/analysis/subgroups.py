"""Each site, lot or matrix on its own: a pooled line can hide two biases that cancel."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from mcreport.analysis.decision import Decision, decide, held_back
from mcreport.analysis.guards import OF_THE_INTERVAL, guard
from mcreport.analysis.results import Subgroup
from mcreport.analysis.section import Measured
from mcreport.analysis.selection import evidence_from
from mcreport.display import listed
from mcreport.ingest.dataset import AnalyteData
from mcreport.stats.pairs import Mask
from mcreport.study.settings import Analyte

UNNAMED = "(not given)"


def judge_subgroups(
    data: AnalyteData, settings: Analyte, used: Mask, accept_c: bool, measured: Mapping[str, Measured]
) -> Iterator[Subgroup]:
    for factor, labels in data.groups.items():
        of_sample = np.array([label or UNNAMED for label in labels])
        names = np.unique(of_sample[used]).tolist()
        for name in names if len(names) > 1 else []:
            evidence, rows = evidence_from(data, settings, used & (of_sample == name), measured)
            decision = decide(evidence, accept_c)
            yield Subgroup(factor, name, len(rows), decision.choice.method, decision.verdict, decision.limits)


def held_back_by(subgroups: Sequence[Subgroup], decision: Decision) -> Decision:
    """A limit that fails in any subgroup is not accepted for the whole."""
    limits, guards = list(decision.limits), list(decision.guards)
    for position, limit in enumerate(limits):
        failed = [f"{each.factor} {each.name}" for each in subgroups if each.limits[position].outcome == "E"]
        if failed and limit.verdict != "not-accepted":
            others = (each for each in guards[position] if each.code not in OF_THE_INTERVAL)
            guards[position] = (*others, guard("subgroup", groups=listed(failed)))
            limits[position] = held_back(limit, guards[position])
    return replace(decision, limits=tuple(limits), guards=tuple(guards))
