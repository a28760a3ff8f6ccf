"""Where two versions of a record's JSON or CSV differ."""

import math
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from mcreport.record.files import read_csv

# Iterative fits stop at slightly different points on different processors.
RELATIVE, ABSOLUTE = 1e-6, 1e-10
_COLUMNS = {"x": "comparative result", "y": "candidate result"}


class Change(NamedTuple):
    """One difference: its place, and the two values, cut short for a sentence."""

    place: str
    one: str
    other: str


def _brief(value: Any) -> str:
    return (
        "nothing"
        if value in (None, "")
        else f"a list of {len(value)}"
        if isinstance(value, list)
        else str(value)[:160]
    )


def _agree(one: Any, other: Any, tolerant: bool) -> bool:
    try:
        return one == other or (
            tolerant and math.isclose(float(one), float(other), rel_tol=RELATIVE, abs_tol=ABSOLUTE)
        )
    except (TypeError, ValueError, OverflowError):
        return False


def changed_values(
    one: Any, other: Any, *, tolerant: bool = False, path: tuple[str, ...] = ()
) -> Iterator[Change]:
    """The differences between two JSON values. If `tolerant`, numbers need only be close."""
    if isinstance(one, dict) and isinstance(other, dict):
        for key in {**one, **other}:
            yield from changed_values(one.get(key), other.get(key), tolerant=tolerant, path=(*path, key))
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for number, (first, second) in enumerate(zip(one, other, strict=True), 1):
            label = first.get("name", number) if isinstance(first, dict) else number
            yield from changed_values(first, second, tolerant=tolerant, path=(*path, str(label)))
    elif not _agree(one, other, tolerant and not isinstance(one, str)):
        place = " > ".join(part for part in path if part not in ("study", "analytes"))
        yield Change(place or "its content", _brief(one), _brief(other))


def changed_rows(one: bytes, other: bytes, *, tolerant: bool = False) -> Iterator[Change]:
    """The differences between two CSV files, whose rows are matched by sample and analyte."""
    tables: list[dict[str, list[dict[str, str]]]] = [{}, {}]
    for table, content in zip(tables, (one, other) if one != other else (), strict=False):
        for row in read_csv(content):
            keys = [key for key in ("sample", "row", "experiment", "analyte") if row.get(key)]
            named = (f"{key} " * (key in ("sample", "row")) + row[key].removeprefix("'") for key in keys)
            table.setdefault(" of ".join(named), []).append(row)
    for name in tables[0] | tables[1]:
        for first, second in zip_longest(tables[0].get(name, ()), tables[1].get(name, ())):
            if not first or not second:
                yield Change(name, *("a row" if row else "nothing" for row in (first, second)))
                continue
            for column in {**first, **second}:
                if not _agree(values := first.get(column), second.get(column), tolerant):
                    yield Change(
                        f"the {_COLUMNS.get(column, column)} of {name}",
                        _brief(values),
                        _brief(second.get(column)),
                    )
