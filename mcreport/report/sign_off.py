"""The rows of the sign-off's table of decisions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from mcreport.analysis.approvals import WORST_FIRST, Decided

_MOST_NAMES = 4


def decision_rows(decisions: Sequence[Decided]) -> list[Decided]:
    """Worst first. Like decisions share a row, as do the accepted analytes that still await one."""
    groups: dict[Decided, list[str]] = {}
    for each in sorted(decisions, key=lambda each: WORST_FIRST.index(each.verdict)):
        shares = each.outcome or each.verdict == "accepted"
        groups.setdefault(replace(each, analyte="") if shares else each, []).append(each.analyte)
    totals = Counter(each.verdict for each in decisions)
    return [
        replace(row, analyte=f"All {len(names)} with this verdict")
        if _MOST_NAMES < len(names) == totals[row.verdict]
        else replace(row, analyte=", ".join(names))
        for row, names in groups.items()
    ]
