"""The columns of a comparison's table that hold results, sample IDs, analytes and methods."""

from dataclasses import dataclass, field

from mcreport.ingest.detect.headings import Heading, MethodCue
from mcreport.ingest.mapping import AXES, Counts, X, Y


@dataclass(frozen=True)
class ColumnSet:
    """A column of results, or its replicates. It is `stated` if the study file says so.

    `axis` is None where a column gives each row's method, and `analyte` is empty where a column gives each
    row's analyte or nothing does.
    """

    label: str
    results: tuple[Heading, ...]
    axis: int | None = None
    analyte: str = ""
    stated: bool = False

    @classmethod
    def of(cls, heading: Heading) -> "ColumnSet":
        """A set of one column."""
        return cls(heading.name, (heading,))

    @property
    def cue(self) -> MethodCue:
        """The method that the first heading points to."""
        return self.results[0].cue

    def setting(self) -> dict[str, str]:
        """The entry under `columns` in the study file that gives a column this method and analyte."""
        return {"role": "result" if self.axis is None else AXES[self.axis], "analyte": self.analyte}


@dataclass(frozen=True)
class TableLayout:
    """Which columns of a comparison's table hold what.

    `axes` gives the axis of each casefolded entry in the `method` column. `guessed` is true where nothing but
    their order says which method is which.
    """

    series: tuple[ColumnSet, ...]
    labels: tuple[str, str]
    sample: Heading | None
    analyte: Heading | None
    method: Heading | None = None
    axes: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    guessed: bool = False
    counts: Counts | None = None

    @property
    def results(self) -> tuple[Heading, ...]:
        """Every column of results, from left to right."""
        found = (heading for series in self.series for heading in series.results)
        return tuple(sorted(found, key=lambda heading: heading.column))

    @property
    def used(self) -> set[Heading]:
        """The columns of results, sample IDs, analytes and methods."""
        return {*self.results, *filter(None, (self.sample, self.analyte, self.method))}

    @property
    def is_wide(self) -> bool:
        """Whether analytes have columns of their own."""
        return len({series.analyte for series in self.series}) > 1

    @property
    def is_side_by_side(self) -> bool:
        """Whether each row has both methods' results."""
        return {series.axis for series in self.series} == {X, Y}
