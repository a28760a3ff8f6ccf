"""Studies that no interval can vouch for, because the data or the allowance make no sense."""

from collections.abc import Iterator

from mcreport.analysis.evidence import Evidence
from mcreport.analysis.findings import Guard
from mcreport.analysis.outcomes import Criterion


def study_guards(evidence: Evidence) -> Iterator[Guard]:
    yield from ()


def limit_guards(evidence: Evidence, criterion: Criterion) -> Iterator[Guard]:
    yield from ()
