"""A result while it is being read, and the part of a sheet that it comes from."""

from dataclasses import dataclass, field

from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.experiments.roles import Plan


@dataclass(frozen=True, eq=False)
class Part:
    """The rows of a block that lie under one title."""

    plan: Plan
    lines: tuple[str, ...]


@dataclass(eq=False, slots=True)
class Record:
    """`position` is its row's in the block, and `row` that in the file. `units` are its numeric labels'.

    The labels of the `personal` factors come from a column of names or patient numbers.
    """

    part: Part
    heading: Heading
    position: int
    row: int
    analyte: str
    labels: dict[str, str]
    blank: bool
    unit: str = ""
    units: dict[str, str] = field(default_factory=dict)
    personal: frozenset[str] = frozenset()
    value: float = float("nan")
    side: int = 0
    remark: str = ""
    exclusion: str = ""
