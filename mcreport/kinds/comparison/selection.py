"""Which of an analyte's samples are analysed."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from mcreport.display import hint
from mcreport.errors import InputError, did_you_mean
from mcreport.ingest.dataset import AnalyteData
from mcreport.kinds.comparison.diagnosis import Diagnosis
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.imprecision import imprecision_of
from mcreport.kinds.comparison.results import Samples
from mcreport.kinds.section import Measured
from mcreport.stats.pairs import Indices, Mask, Pairs
from mcreport.study.settings import Analyte


def exclusions(data: AnalyteData, settings: Analyte) -> dict[int, str]:
    """The reason for each excluded sample, by its position. Every sample that the study names must exist."""
    named = [*(each.sample for each in settings.exclusions), *(each.sample for each in settings.sample_notes)]
    positions: dict[str, list[int]] = {sample: [] for sample in named}
    for position, sample in enumerate(data.sample if positions else []):
        positions.get(sample, []).append(position)
    for sample in (sample for sample, found in positions.items() if not found):
        near = did_you_mean(get_close_matches(sample, data.sample[:5000], 1))
        absent = (
            hint("The study file", "An exclusion or a note")
            + f" names sample '{sample}' of {data.name}, which is not in the data."
        )
        raise InputError(f"{absent} {near}".rstrip())
    return {position: e.reason for e in settings.exclusions for position in positions[e.sample]}


@dataclass(frozen=True, eq=False)
class Selection:
    """The samples that are analysed.

    `used` marks the `paired` samples that are not `excluded`, which has their reasons by position.
    """

    data: AnalyteData
    paired: Mask
    used: Mask
    excluded: dict[int, str]

    @classmethod
    def of(cls, data: AnalyteData, settings: Analyte) -> "Selection":
        paired = np.array(data.status, dtype=object) == "paired"
        excluded = {position: why for position, why in exclusions(data, settings).items() if paired[position]}
        return cls(data, paired, paired & ~np.isin(np.arange(len(paired)), list(excluded)), excluded)

    @property
    def _censored(self) -> Mask:
        return self.used & ((self.data.x.side != 0) | (self.data.y.side != 0))

    def samples(self, diagnosis: Diagnosis | None = None, rows: Indices | None = None) -> Samples:
        """Each sample's status, remark and residual.

        `rows` are the positions of the pairs in `diagnosis`.
        """
        status, remark = np.array(self.data.status, dtype=object), list(self.data.remark)
        for position, reason in self.excluded.items():
            status[position], remark[position] = "excluded", reason
        status[self.used], status[self._censored] = "analysed", "censored"
        level, residual = np.full((2, len(status)), np.nan)
        if diagnosis and rows is not None:
            status[rows[diagnosis.flagged]] = "outlier"
            level[rows], residual[rows] = diagnosis.level, diagnosis.residual
        return Samples(self.data, status.tolist(), remark, self.used, level, residual)

    def counts(self, samples: Samples) -> dict[str, int]:
        found = Counter(samples.status)
        return {
            "read": len(samples.status),
            "paired": int(self.used.sum()),
            "unmatched": found["unmatched"],
            "no_result": found["no-result"],
            "control": found["control"],
            "excluded": found["excluded"],
            "censored": int(self._censored.sum()),
            "outliers": found["outlier"],
        }


def evidence_from(
    data: AnalyteData, settings: Analyte, used: Mask, measured: Mapping[str, Measured] | None = None
) -> tuple[Evidence, Indices]:
    """The evidence from the `used` samples, and the position of each of its pairs in the data."""
    sds = (None, None) if data.x.sd is None or data.y.sd is None else (data.x.sd, data.y.sd)
    everything = Pairs(data.x.value, data.y.value, data.x.side, data.y.side, *sds)
    rows = np.flatnonzero(used)[everything.take(used).canonical_order()]
    pairs = everything.take(rows)
    x, y = (None if r.replicates is None else r.replicates[rows] for r in (data.x, data.y))
    imprecision = imprecision_of(pairs, settings, (x, y), measured)
    time = None if data.time is None else data.time[rows]
    return Evidence.gather(pairs, [data.sample[row] for row in rows], settings, imprecision, time), rows
