"""Where today's rules would reach another verdict than the record's. That is advice, and no failure."""

from collections.abc import Iterator

from mcreport.analysis.results import Results
from mcreport.record.files import RESULTS
from mcreport.record.verification.opening import Record


def changed_verdicts(record: Record, today: Results) -> Iterator[str]:
    for recorded, analyte in zip(record.document(RESULTS)["analytes"], today.analytes, strict=True):
        if recorded["verdict"] != analyte.verdict:
            then, now = (verdict.replace("-", " ") for verdict in (recorded["verdict"], analyte.verdict))
            yield f"{analyte.name} was {then}, and would now be {now}. {analyte.statement}"
