"""Limits that are not written with the result: flag columns, and words such as `<LoQ` or `ND`."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mcreport.display import as_given, counted, listed
from mcreport.ingest.companions import censoring_side, is_failure
from mcreport.ingest.headings import Heading
from mcreport.ingest.numbers import Numbers
from mcreport.ingest.table import Table
from mcreport.ingest.values.cells import parse_cell, tidy
from mcreport.ingest.values.words import is_call

_HARMLESS_FLAG = re.compile(
    r"hh?|ll?|n|a|high|low|normal|abnormal|critical|ok|none|nan?|[-=*!0]*", re.IGNORECASE
)
_REMEDY = "Give measuring_interval = [lowest, highest] for the {role} method in the study file"


@dataclass(frozen=True, eq=False)
class Results:
    """A column of results with its flags applied.

    `unsure` marks a `<` or `>` from a flag column, where the number beside it need not be the limit.
    `codes` holds what stood in place of each missing result, by position, and `failures` the flags
    that withdrew a result.
    """

    numbers: Numbers
    value: NDArray[np.float64]
    side: NDArray[np.int8]
    unsure: NDArray[np.bool_]
    codes: dict[int, str]
    failures: dict[int, str]


def apply_flags(
    table: Table, numbers: Numbers, flags: dict[Heading, list[str]], rows: NDArray[np.intp], notes: list[str]
) -> Results:
    """`flags` holds whole columns of the table, and `rows` says where in them the numbers are."""
    value, side = numbers.value.copy(), numbers.side.copy()
    unsure = np.zeros(len(value), bool)
    codes = {at: tidy(numbers.texts[at]) for at in np.flatnonzero(np.isnan(value) & (side == 0)).tolist()}
    failures: dict[int, str] = {}
    for heading, column in flags.items():
        positions: dict[str, list[int]] = {}
        for at, row in enumerate(rows.tolist()):
            positions.setdefault(column[row], []).append(at)
        unknown = []
        for text, found in positions.items():
            flag, where = tidy(text), np.array(found)
            cell = parse_cell(flag, ".") or parse_cell(flag, ",")
            stated = censoring_side(flag) if heading.is_censoring else None
            sign = stated or (cell.side if cell else 0)
            if sign:
                if (clash := where[side[where] == -sign]).size:
                    raise table.cell_error(
                        int(rows[clash[0]]), heading, flag, "contradicts the result. Correct one."
                    )
                where = where[side[where] == 0]
                if stated:
                    where = where[~np.isnan(value[where])]
                    _refuse_upper_limit(table, heading, flag, numbers.value, where, rows)
                elif cell and not np.isnan(cell.value):
                    value[where] = _flag_limit(table, heading, flag, int(rows[found[0]]))
                else:
                    unsure[where] = True
                side[where] = sign
            elif is_failure(flag):
                value[where], side[where] = np.nan, 0
                failures.update(dict.fromkeys(found, flag))
            elif (heading.is_censoring and stated is None) or re.search("[<>≤≥]", flag):
                problem = "is not understood. Use < for below the limit, > for above it, or leave it empty."
                raise table.cell_error(int(rows[found[0]]), heading, flag, problem)
            elif stated is None and not _HARMLESS_FLAG.fullmatch(flag):
                unknown += [
                    int(rows[at])
                    for at in found
                    if at not in failures and (at not in codes or is_call(codes[at]))
                ]
        if unknown:
            notes.append(
                f"Column {heading.text!r} has flags of unknown meaning in {table.row_list(sorted(unknown))}. "
                "Those results were used as they stand."
            )
    return Results(numbers, value, side, unsure, codes | failures, failures)


def _flag_limit(table: Table, heading: Heading, flag: str, row: int) -> float:
    readings = {cell.value for mark in ".," if (cell := parse_cell(flag, mark))}
    if len(readings) > 1:
        raise table.cell_error(
            row, heading, flag, "can be read two ways. Write it with no thousands separator."
        )
    return readings.pop()


def _refuse_upper_limit(
    table: Table,
    heading: Heading,
    flag: str,
    value: NDArray[np.float64],
    where: NDArray[np.intp],
    rows: NDArray[np.intp],
) -> None:
    """A plain yes means "below", which the highest result in a column cannot well be."""
    if where.size and flag.casefold() not in ("left", "below", "right", "above"):
        top = where[np.argmax(value[where])]
        if np.sum(np.delete(value, where) < value[top]) > max(2, 0.9 * (len(value) - len(where))):
            problem = (
                "means below the limit, but this is among the highest results. Use < and > in this column."
            )
            raise table.cell_error(int(rows[top]), heading, flag, problem)


def settle_limits(
    table: Table,
    results: Results,
    rows: NDArray[np.intp],
    chosen: NDArray[np.intp],
    interval: tuple[float, float] | None,
    role: str,
    notes: list[str],
) -> None:
    """Give a limit to each of the chosen results that lacks one, from the method's measuring interval.

    A flagged number is either the limit or a reading beyond it, so the weaker of the two bounds is true in
    both cases. With no interval it is taken as the limit only if every such flag has the same number.
    """
    value, heading = results.value, results.numbers.heading
    for sign, end in ((-1, 0), (1, 1)):
        where = chosen[(results.side[chosen] == sign) & (results.unsure[chosen] | np.isnan(value[chosen]))]
        if not where.size:
            continue
        if interval:
            value[where] = (np.fmax if sign < 0 else np.fmin)(value[where], interval[end])
            source = "from the measuring interval"
        else:
            doubtful = where[~((value[where] == value[where[0]]) & (value[where] > 0))]
            if doubtful.size:
                at = int(doubtful[0])
                problem = (
                    f"is marked {'below' if sign < 0 else 'above'} a limit that the file does not give. "
                    f"{_REMEDY.format(role=role)}, or write the limit in the cell, as in <0.5."
                )
                raise table.cell_error(int(rows[at]), heading, results.numbers.texts[at], problem)
            source = "the number beside the flag"
        bounds = listed(
            [("<" if sign < 0 else ">") + as_given(limit) for limit in np.unique(value[where])], 3
        )
        notes.append(
            f"In column {heading.name!r}, {counted(len(where), 'result')} became {bounds}, {source}."
        )
