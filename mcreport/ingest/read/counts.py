"""A table of counts at each level, as the table of single results that it stands for."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import repeat

from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.files.grid import Content
from mcreport.ingest.mapping import Counts, Region
from mcreport.ingest.read.store import NumberedRow, Store
from mcreport.ingest.read.table import Table
from mcreport.ingest.values.cells import FRACTION

_WHOLE = re.compile(r"([0-9]{1,12})(?:[.,]0{1,2})?")
_BLANK = re.compile(r"blank|blanc|blanco|leerwert|ntc|neg(?:ative)?(?: control)?", re.IGNORECASE)


def single_results(table: Table, counts: Counts) -> Table:
    """The table with a row for each counted result, under the number of the row that counted it."""
    numbers = table.numbers.tolist()
    calls = {row: _calls(table, counts, row) for row, at in enumerate(numbers) if at not in counts.skipped}
    carried = {row: [table.labels(column).at(row) for column in counts.carried] for row in calls}
    sizes: Counter[tuple[str, ...]] = Counter()
    for row, own in calls.items():
        sizes[tuple(carried[row])] += sum(own.values())
    remedy = "Check that the columns hold counts of results."
    most = max(sizes.values(), default=0)
    limits.enforce(most, limits.MAX_PAIRS, "pairs for one analyte", table.place, remedy)
    limits.enforce(sizes.total(), limits.MAX_ROWS, "results", table.place)
    if not most:
        raise InputError(f"{table.place} counts no results. Check that it was saved complete.")
    header = max(table.region.header_row, 1)

    def rows() -> Iterator[NumberedRow]:
        names = [table.headings[column] for column in counts.carried]
        yield header, ["Sample", table.headings[counts.level], "Result", *names]
        for row, own in calls.items():
            for call, count in own.items():
                cells = [f"Row {numbers[row]}", _level(table, counts, row), call, *carried[row]]
                yield from repeat((numbers[row], cells), count)

    results = Table(Store(rows(), table.place), Region(header), table.place, Content(()))
    results.units[1] = table.units[counts.level]
    return results


def _stated(table: Table, counts: Counts, row: int) -> dict[str, int]:
    stated: dict[str, int] = {}
    for kind, column in counts.kinds:
        text = table.labels(column).at(row)
        if kind == "positive" and counts.fractions:
            if not (match := FRACTION.fullmatch(text)):
                problem = "is not a count such as 19/20. Format the column as text and enter it again."
                raise table.error(row, column, problem)
            own = {"positive": int(match[1]), "total": int(match[2])}
        elif match := _WHOLE.fullmatch(text):
            own = {kind: int(match[1])}
        elif kind in ("equivocal", "invalid") and text in ("", "-"):
            own = {}
        else:
            raise table.error(row, column, "is not a count. Give a whole number, with no separators.")
        if any(stated.setdefault(key, count) != count for key, count in own.items()):
            raise table.error(row, column, "does not agree with the row's other total. Correct one.")
    return stated


def _calls(table: Table, counts: Counts, row: int) -> dict[str, int]:
    """The number of each call."""
    calls, positives = _stated(table, counts, row), dict(counts.kinds)["positive"]
    if (total := calls.pop("total", None)) is None:
        return calls
    invalid, left = calls.get("invalid", 0), total - sum(calls.values())
    if "negative" not in calls:
        calls["negative"] = left + invalid * (not counts.total_has_invalid)
        if calls["negative"] < 0:
            others = ", with the row's other counts," if len(calls) > 2 else ""
            raise table.error(row, positives, f"is{others} more than the total of {total:,}. Correct one.")
    elif left not in (0, -invalid):
        problem = f"and the row's other counts do not add up to the total of {total:,}. Correct one."
        raise table.error(row, positives, problem)
    return calls


def _level(table: Table, counts: Counts, row: int) -> str:
    text = table.labels(counts.level).at(row)
    if not text:
        raise table.error(row, counts.level, "gives no level. Write it on every row, 0 for a blank.")
    return "0" if _BLANK.fullmatch(text) else table.raw(counts.level).at(row) or text
