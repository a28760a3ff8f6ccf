"""What the figures show of one analyte."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcreport.display import counted
from mcreport.kinds.comparison.figures.groups import marked_groups
from mcreport.kinds.comparison.results import AnalyteResult, FitResult
from mcreport.stats.pairs import Floats, Mask, Sides


@dataclass(frozen=True, eq=False)
class Points:
    """The samples that have both results: those analysed, and those excluded.

    `groups` has the members of each subgroup that gets a mark of its own, by its name in the key.
    """

    sample: list[str]
    x: Floats
    y: Floats
    x_side: Sides
    y_side: Sides
    level: Floats
    residual: Floats
    time: Floats
    outlier: Mask
    excluded: Mask
    groups: dict[str, Mask]

    @property
    def censored(self) -> Mask:
        return (self.x_side != 0) | (self.y_side != 0)

    @property
    def beyond_both(self) -> Mask:
        """Censored on the same side by both methods, so that the difference has no bound."""
        return (self.x_side != 0) & (self.x_side == self.y_side)

    @property
    def beyond_both_note(self) -> str:
        count = int(self.beyond_both.sum())
        return f"Not shown: {counted(count, 'sample')} beyond the limits of both methods." if count else ""


@dataclass(frozen=True)
class Subject:
    """An analyte to be plotted, with the study's names for the two methods."""

    analyte: AnalyteResult
    usual_comparative: str
    usual_candidate: str

    @property
    def comparative(self) -> str:
        return self.analyte.settings.comparative.name or self.usual_comparative

    @property
    def candidate(self) -> str:
        return self.analyte.settings.candidate.name or self.usual_candidate

    @property
    def primary(self) -> FitResult | None:
        return self.analyte.fits.get(self.analyte.primary or "")

    @property
    def curved(self) -> bool:
        """Whether the linearity check failed."""
        return self.analyte.basis == "local"

    @property
    def levels(self) -> Floats:
        """The decision limits."""
        return np.array([limit.level for limit in self.analyte.limits], dtype=float)

    @cached_property
    def points(self) -> Points:
        samples = self.analyte.samples
        x, y = samples.data.x, samples.data.y
        status = np.array(samples.status, dtype=str)
        excluded = (status == "excluded") & np.isfinite(x.value) & np.isfinite(y.value)
        rows = np.flatnonzero(samples.analysed | excluded)
        return Points(
            sample=[samples.data.sample[row] for row in rows],
            x=x.value[rows],
            y=y.value[rows],
            x_side=x.side[rows],
            y_side=y.side[rows],
            level=samples.level[rows],
            residual=samples.residual[rows],
            time=np.full(len(rows), np.nan) if samples.data.time is None else samples.data.time[rows],
            outlier=status[rows] == "outlier",
            excluded=excluded[rows],
            groups={name: inside[rows] for name, inside in marked_groups(self.analyte).items()},
        )
