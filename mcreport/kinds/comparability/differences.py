"""One instrument's differences from its target, and their intervals."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mcreport.kinds.comparability import statistics
from mcreport.kinds.comparability.criteria import run_error
from mcreport.kinds.comparability.reference import median_of
from mcreport.kinds.comparability.results import LevelBias
from mcreport.kinds.comparability.statistics import Error, interval
from mcreport.kinds.comparability.table import Table
from mcreport.kinds.section import Measured
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats, Indices

# The least for an SD of the differences, or else of the replicates. Both are a judgement.
FEWEST_SAMPLES = 3
FEWEST_REPLICATES = 3


@dataclass(frozen=True, eq=False)
class Differences:
    """The differences of instrument `own` from the median of `peers`, in the samples `rows`."""

    table: Table
    own: int
    peers: list[int]
    rows: Indices
    measured: Mapping[str, Measured]

    @cached_property
    def targets(self) -> Floats:
        return median_of(self.table.means[self.rows][:, self.peers])

    @cached_property
    def values(self) -> Floats:
        return self.table.means[self.rows, self.own] - self.targets

    @property
    def by_material(self) -> bool:
        """Too few samples to show their own scatter, so that replicates must."""
        return len(self.rows) < FEWEST_SAMPLES

    @property
    def enough(self) -> bool:
        if not self.by_material:
            return True
        sizes = [len(values) for row in self.rows for values, _ in self._terms(row)]
        return min(sizes, default=0) >= FEWEST_REPLICATES

    def _terms(self, row: int) -> list[tuple[Floats, float]]:
        """The replicates whose means make up this sample's difference, each with its weight."""
        cells = self.table.cells
        others = sorted((cells[row, at] for at in self.peers if (row, at) in cells), key=lambda v: v.mean())
        middle = others[(len(others) - 1) // 2 : len(others) // 2 + 1]
        return [(cells[row, self.own], 1.0), *((values, 1 / len(middle)) for values in middle)]

    def errors(self, scale: Floats) -> tuple[Error, Error]:
        """Those of the mean in units of `scale`: within the run, and from run to run."""
        step, run = self.table.step, run_error(self.measured, self.targets, scale, len(self.peers))
        if not self.by_material:
            distinct = len(np.unique(self.targets))
            return statistics.paired_error(self.values / scale, step / scale, distinct), run
        terms = [
            (statistics.variance_of_mean(values, step) * (weight / size / len(scale)) ** 2, len(values) - 1)
            for row, size in zip(self.rows, scale, strict=True)
            for values, weight in self._terms(row)
        ]
        variances, df = np.array(terms).T
        return statistics.summed_error(variances, df), run

    def mean(self, scale: Floats) -> Estimate:
        return interval(float(np.mean(self.values / scale)), *self.errors(scale))

    def levels(self, allowed: Floats) -> tuple[LevelBias, ...]:
        """Each material's bias, or the line's at each end and wherever else it uses most of the allowance."""
        targets = self.targets
        if self.by_material:
            singly = (replace(self, rows=self.rows[at : at + 1]) for at in range(len(targets)))
            return tuple(
                LevelBias(float(level), each.mean(np.ones(1)), float(size))
                for each, level, size in zip(singly, targets, allowed, strict=True)
            )
        # Over so short a range, a line would only follow the target's own error.
        narrow = np.ptp(targets) <= 2 * allowed.min()
        if len(targets) < statistics.FEWEST_FOR_ENDS or narrow:
            return ()
        fitted, errors = statistics.line_at_samples(targets, self.values, allowed, self.table.step)
        places = {targets[at]: at for at in (targets.argmin(), np.abs(fitted).argmax(), targets.argmax())}
        found = []
        for level, at in sorted(places.items()):
            run = run_error(self.measured, targets[[at]], allowed[[at]], len(self.peers))
            share = interval(fitted[at], errors[at], run, one_sided=statistics.ONE_SIDED_AT_ENDS)
            found.append(LevelBias(float(level), share.scaled(float(allowed[at])), float(allowed[at])))
        return tuple(found)
