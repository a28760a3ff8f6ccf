"""The rows of the sign-off's table of decisions."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from mcreport.kinds.decisions import Decided
from mcreport.kinds.verdicts import verdict_rank

# Beyond these numbers a row counts its analytes and does not name them: judgements of what is legible.
_MOST_NAMES = 4
_MOST_NAMES_OF_THE_REST = 8
_CHECK_FAILS = "(a check fails)"


def decision_rows(decisions: Sequence[Decided], with_failed_check: Collection[str] = ()) -> list[Decided]:
    """The table's rows, worst first.

    Like decisions share a row, as do the accepted analytes that still await one. Accepted analytes
    `with_failed_check` are set apart, and always named.
    """
    groups: dict[Decided, list[str]] = {}
    for each in sorted(decisions, key=lambda each: verdict_rank(each.verdict)):
        shares = each.outcome or each.verdict == "accepted"
        remark = _CHECK_FAILS if each.verdict == "accepted" and each.analyte in with_failed_check else ""
        groups.setdefault(replace(each, analyte=remark) if shares else each, []).append(each.analyte)
    # A long row goes last among its verdict's, where it needs no names.
    groups = dict(
        sorted(
            groups.items(),
            key=lambda group: (
                verdict_rank(group[0].verdict),
                group[0].analyte != _CHECK_FAILS,
                len(group[1]) > _MOST_NAMES_OF_THE_REST,
            ),
        )
    )
    totals = Counter(each.verdict for each in decisions)
    last = {row.verdict: row for row in groups}

    def label(row: Decided, names: list[str]) -> str:
        if row.analyte == _CHECK_FAILS:
            return f"{', '.join(names)} {_CHECK_FAILS}"
        if _MOST_NAMES < len(names) == totals[row.verdict]:
            return f"All {len(names)} with this verdict"
        if len(names) > _MOST_NAMES_OF_THE_REST and row == last[row.verdict]:
            return f"The other {len(names)} with this verdict"
        return ", ".join(names)

    return [replace(row, analyte=label(row, names)) for row, names in groups.items()]
