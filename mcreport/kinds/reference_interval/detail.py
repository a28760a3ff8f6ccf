"""What a reference-interval study adds to `results.json`."""

from dataclasses import dataclass
from typing import Literal

from mcreport.display import as_given, decimals_for
from mcreport.kinds.reference_interval.rule import Count
from mcreport.kinds.verdicts import Verdict
from mcreport.kinds.wording import as_reported
from mcreport.stats.fits import Estimate

Place = Literal["inside", "below", "above", "undetermined", "not-judged"]


@dataclass(frozen=True)
class Sample:
    """One person's first result. `repeat_outside` is set where it is inside and a later one may not be."""

    name: str
    row: int
    value: float
    side: int
    place: Place
    repeat_outside: bool = False
    outlier: bool = False

    @property
    def outside(self) -> bool:
        return self.place in ("below", "above")

    @property
    def result(self) -> str:
        return as_reported(self.value, self.side)

    @property
    def described(self) -> str:
        named = self.name not in ("", f"row {self.row}")
        return f"{self.name} ({self.result}, row {self.row})" if named else f"row {self.row} ({self.result})"


@dataclass(frozen=True)
class Partition:
    """The result for one partition, such as women.

    `name` is empty for everybody. `deciding` is the count of the samples that `basis` names.
    """

    name: str
    lower: float | None
    upper: float | None
    verdict: Verdict
    n: int
    below: int
    above: int
    outside: int
    sets: tuple[Count, ...]
    basis: str
    deciding: Count
    median: float
    share_filled: float
    nonparametric_lower: Estimate | None
    nonparametric_upper: Estimate | None
    samples: tuple[Sample, ...]

    @property
    def interval(self) -> str:
        if self.lower is None:
            return "not stated" if self.upper is None else f"≤ {as_given(self.upper)}"
        if self.upper is None:
            return f"≥ {as_given(self.lower)}"
        return f"{as_given(self.lower)} to {as_given(self.upper)}"


@dataclass(frozen=True)
class CarriedLimit:
    """A stated limit on the candidate's scale. `deciding` is NaN outside the compared range.

    A move of more than `tolerance` is material.
    """

    partition: str
    end: Literal["lower", "upper"]
    stated: float
    by_line: float
    deciding: Estimate
    in_range: bool
    tolerance: float
    material: bool

    @property
    def decimals(self) -> int:
        return decimals_for(self.tolerance, 2)


@dataclass(frozen=True)
class Detail:
    """The fields that a reference-interval study adds to `results.json`."""

    partitions: tuple[Partition, ...]
    carried_over: tuple[CarriedLimit, ...]
    missing_rows: tuple[int, ...]
    repeated_rows: tuple[int, ...]
    unplaced_rows: tuple[int, ...]
