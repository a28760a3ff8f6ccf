"""Sentences for the report on criteria that were changed after the results had been seen."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from mcreport.api import criteria
from mcreport.api.workspace.readings import AnalyteTests
from mcreport.study.settings import Study

# Columns that describe the study, and set no requirement.
_DESCRIPTIVE = re.compile(r"unit|specimen|.*_(source|reason|code|lot|number|words)")


def amendments(
    analytes: Iterable[tuple[AnalyteTests, str]],
    columns: Sequence[criteria.CriteriaColumn],
    old: Study,
    new: Study,
) -> Iterator[str]:
    """A sentence for each value that was replaced or removed. Each analyte comes with its new name."""
    for analyte, name in analytes:
        before, after = old.analyte(analyte.name), new.analyte(name)
        # Without criteria, its results were not shown.
        if not criteria.has_criteria(before, analyte.tests):
            continue
        for column in (each for each in columns if not _DESCRIPTIVE.fullmatch(each.key)):
            was, now = (criteria.cell_text(column, name, each) for each in (before, after))
            if was and was != now:
                change = f"was changed from {was} to {now or 'nothing'} on {date.today()}"
                yield f"{name}: “{column.label}” {change}, after the results had been seen."
