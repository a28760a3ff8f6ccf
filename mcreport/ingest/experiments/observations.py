"""A result while it is being read, and the part of a sheet that it comes from."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TypeVar

from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.experiments.roles import BlockPlan

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, eq=False)
class TitledRows:
    """The rows of a block that lie under one title."""

    plan: BlockPlan
    lines: tuple[str, ...]


@dataclass(eq=False, slots=True)
class Observation:
    """One cell of results, with its labels and, once it is read, its value.

    `position` is its row's in the block, and `row` that in the file. `units` are its numeric labels'.

    The labels of the `personal` factors come from a column of names or patient numbers.
    """

    part: TitledRows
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


def grouped(
    observations: list[Observation], key: Callable[[Observation], Key]
) -> dict[Key, list[Observation]]:
    """The observations under each key, in order of appearance."""
    found: dict[Key, list[Observation]] = {}
    for observation in observations:
        found.setdefault(key(observation), []).append(observation)
    return found
