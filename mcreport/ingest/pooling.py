"""A guard against reading several analytes as one, because their column's heading is not a known one."""

import re

import numpy as np
from numpy.typing import NDArray

from mcreport.ingest import limits
from mcreport.ingest.headings import Heading
from mcreport.ingest.needs import SettingNeeded
from mcreport.ingest.table import Table
from mcreport.ingest.values.cells import is_result

_GRADE = re.compile(r"low|mid|medium|high|normal|abnormal|[hln]|yes|no|pos|neg|level|pool", re.IGNORECASE)


def refuse_pooling(
    table: Table, unused: list[Heading], rows: NDArray[np.intp], ids: list[str], values: NDArray[np.float64]
) -> None:
    """Ask about a column whose entries have results of different sizes: for the same samples, or with
    little overlap.
    """
    measured = np.flatnonzero(~np.isnan(values))
    rows, values, ids = rows[measured], values[measured], [ids[at] for at in measured.tolist()]
    for heading in unused:
        first = table.preview(heading)
        if heading.is_personal or not first or 2 * sum(map(bool, map(_GRADE.fullmatch, first))) > len(first):
            continue
        if not heading.sample_rank and (heading.is_context or heading.is_flag or heading.is_unit):
            continue
        if not heading.sample_rank and any(map(is_result, first)):
            continue
        column = table.column(heading)
        codes: dict[str, int] = {}
        group = np.array([codes.setdefault(column[row], len(codes)) for row in rows.tolist()], np.intp)
        if "" in codes or not 1 < len(codes) <= min(limits.MAX_ANALYTES, len(rows) / 2):
            continue
        medians = [abs(np.median(values[group == code])) for code in codes.values()]
        crossed = all(ids) and len(set(zip(ids, group.tolist(), strict=True))) > 1.5 * len(set(ids))
        if max(medians) > 1.2 * min(medians) and (crossed or _kept_apart(group, values)):
            raise SettingNeeded(
                f"{table.place}: the results differ in size with column {heading.text!r}, as if it named "
                f'their analytes. If it does, put analyte = "{heading.text}" under [data] in the study file. '
                'If they are all of one analyte, put analyte = "".',
                "analyte",
                [heading.text, ""],
            )


def _kept_apart(group: NDArray[np.intp], values: NDArray[np.float64]) -> bool:
    """Whether the groups explain most of the variance of the ranks. Two with no overlap explain 75%."""
    sizes = np.bincount(group)
    ranks = np.argsort(np.argsort(values)) - (len(values) - 1) / 2
    explained = np.sum(np.bincount(group, ranks) ** 2 / sizes) / np.sum(ranks**2)
    by_chance = (len(sizes) - 1) / (len(values) - 1)
    return len(values) >= 8 and explained > by_chance + 0.6 * (1 - by_chance)
