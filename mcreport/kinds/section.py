"""The result of one experiment on one analyte, in the form that every kind shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mcreport.ingest.entries import Entries
from mcreport.kinds.findings import Finding
from mcreport.kinds.verdicts import NOT_IN_JSON, Verdict, interval_verdict
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Precision


@dataclass(frozen=True)
class Requirement:
    """A labelled estimate, the bounds that it must keep within, and its verdict.

    Where a maker's claim is verified, `claimed` is that claim and `highest` its verification limit.
    """

    label: str
    found: Estimate
    lowest: float | None
    highest: float | None
    verdict: Verdict
    unit: str = ""
    claimed: float | None = None

    @classmethod
    def by_interval(
        cls, label: str, found: Estimate, lowest: float | None, highest: float | None, unit: str = ""
    ) -> "Requirement":
        """A requirement whose verdict follows from its interval alone."""
        return cls(label, found, lowest, highest, interval_verdict(found, lowest, highest), unit)


@dataclass(frozen=True)
class Measured:
    """One method's imprecision, for other experiments to use. `df` is that of `within_lab`."""

    repeatability: Precision
    within_lab: Precision
    df: float


@dataclass(frozen=True, kw_only=True)
class Section:
    """The result of one experiment on one analyte.

    `statement` is the verdict in words, and `to_settle` what would end an inconclusive one.

    `detail` is the kind's own dataclass, whose fields join these in `results.json`. `measured` is by the
    method's role, `candidate` or `comparative`.
    """

    kind: str = ""
    analyte: str = ""
    unit: str = ""
    n: int
    verdict: Verdict
    statement: str
    requirements: tuple[Requirement, ...] = ()
    concerns: tuple[Finding, ...] = ()
    to_settle: tuple[str, ...] = ()
    detail: Any = field(default=None, metadata=NOT_IN_JSON)
    measured: Mapping[str, Measured] = field(default_factory=dict, metadata=NOT_IN_JSON)
    entries: Entries | None = field(default=None, metadata=NOT_IN_JSON, repr=False)
    settings: Any = field(default=None, metadata=NOT_IN_JSON, repr=False)
