"""The results arranged by sample and instrument."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from mcreport.ingest.entries import Entries
from mcreport.kinds.comparability.results import PairDifference, RangeTest, SampleResults
from mcreport.kinds.comparability.statistics import resolution, studentised_range
from mcreport.kinds.wording import as_reported
from mcreport.stats.degeneracy import is_copy
from mcreport.stats.pairs import Floats, Pairs

ONE_MATERIAL = "One material"
# Results given to a finer step than this share of their level seldom agree by chance.
_FINE_STEP = 0.002


@dataclass(frozen=True, eq=False)
class Table:
    """The results by sample (row) and instrument (column).

    `cells` has the replicates by (sample, instrument).

    A cell with a censored one has none, and a `side`.
    """

    samples: tuple[str, ...]
    names: tuple[str, ...]
    cells: dict[tuple[int, int], Floats]
    means: Floats
    side: Floats
    remarks: dict[tuple[int, int], str]
    step: float

    @classmethod
    def of(cls, entries: Entries) -> Self:
        methods, labels = entries.labels["method"], _sample_labels(entries)
        names = {name: at for at, name in enumerate(dict.fromkeys(filter(None, methods)))}
        samples: dict[str, int] = {}
        places: dict[tuple[int, int], list[int]] = {}
        for at, (label, method) in enumerate(zip(labels, methods, strict=True)):
            if method:
                places.setdefault((samples.setdefault(label, len(samples)), names[method]), []).append(at)
        means, side = np.full((len(samples), len(names)), np.nan), np.zeros((len(samples), len(names)))
        cells, remarks = {}, {}
        for cell, own in places.items():
            if censored := [at for at in own if entries.side[at]]:
                side[cell] = entries.side[censored[0]]
                remarks[cell] = as_reported(float(entries.value[censored[0]]), int(side[cell]))
            elif len(values := entries.value[own][np.isfinite(entries.value[own])]):
                cells[cell], means[cell] = values, values.sum() / len(values)
        step = resolution(np.concatenate([np.empty(0), *cells.values()]))
        return cls(tuple(samples), tuple(names), cells, means, side, remarks, step)

    def rows(self) -> tuple[SampleResults, ...]:
        columns = range(len(self.names))
        return tuple(
            SampleResults(
                sample,
                tuple(float(self.means[row, at]) if (row, at) in self.cells else None for at in columns),
                tuple(len(self.cells.get((row, at), ())) for at in columns),
                tuple(self.remarks.get((row, at), "") for at in columns),
            )
            for row, sample in enumerate(self.samples)
        )

    @cached_property
    def copies(self) -> list[tuple[int, int]]:
        """The pairs of instruments whose results are the same, or too nearly so."""
        return [pair for pair in combinations(range(len(self.names)), 2) if self._copied(*pair)]

    def _copied(self, first: int, second: int) -> bool:
        shared = [
            (a, b)
            for row in range(len(self.samples))
            for a, b in zip(self.cells.get((row, first), ()), self.cells.get((row, second), ()), strict=False)
        ]
        if len(shared) < 3:
            return False
        x, y = np.array(shared).T
        equal = np.abs(x - y) <= 1e-12 * np.abs(x)
        fine = np.sum(equal & (self.step < _FINE_STEP * np.abs(x)))
        return bool(equal.all() or fine >= max(3, 0.75 * len(x)) or is_copy(Pairs.quantified(x, y)))

    def pairs(self) -> tuple[PairDifference, ...]:
        found = []
        for first, second in combinations(range(len(self.names)), 2):
            differences = self.means[:, second] - self.means[:, first]
            if np.isfinite(differences).any():
                mean = float(np.nanmean(differences))
                found.append(PairDifference(self.names[first], self.names[second], mean))
        return tuple(found)

    def range_test(self) -> RangeTest | None:
        groups, sizes = len(self.names), {len(values) for values in self.cells.values()}
        if len(self.samples) != 1 or len(self.cells) != groups or len(sizes) != 1 or sizes == {1}:
            return None
        size = sizes.pop()
        sd = float(np.sqrt(np.mean([values.var(ddof=1) for values in self.cells.values()])))
        critical = studentised_range(groups, groups * (size - 1)) * sd / size**0.5
        return RangeTest(tuple(self.means[0].tolist()), float(np.ptp(self.means)), sd, critical)


def _sample_labels(entries: Entries) -> list[str]:
    """Without names, a row that spans instruments is a sample, and results listed singly are one material."""
    given = entries.labels.get("sample") or [""] * len(entries.value)
    spans = len(set(zip(entries.row, entries.labels["method"], strict=True))) > len(set(entries.row))
    if not any(given) and not spans:
        return [ONE_MATERIAL] * len(given)
    return [label or f"Row {row}" for label, row in zip(given, entries.row, strict=True)]
