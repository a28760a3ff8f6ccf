"""Where today's rules would reach another verdict than the record's. That is advice, and no failure."""

from collections.abc import Iterator

from mcreport.kinds.results import Results
from mcreport.record.files import RESULTS
from mcreport.record.verification.reader import Record


def changed_verdicts(record: Record, today: Results) -> Iterator[str]:
    """A sentence for each verdict that differs between the record and today's results."""
    then = record.document(RESULTS)
    now = [(each.name, each.verdict, each.statement) for each in today.analytes]
    now += [(f"{each.analyte} ({each.kind})", each.verdict, each.statement) for each in today.experiments]
    for recorded, (name, verdict, statement) in zip(
        [*then["analytes"], *then["experiments"]], now, strict=True
    ):
        if recorded["verdict"] != verdict:
            was, would = (each.replace("-", " ") for each in (recorded["verdict"], verdict))
            yield f"{name} was {was}, and would now be {would}. {statement}"
