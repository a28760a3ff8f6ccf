"""Which columns of a table hold the results, the sample IDs and the analytes."""

import re
from collections import defaultdict
from dataclasses import dataclass

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.ingest.cells import NO_RESULT, is_result, parse_cell, tidy
from mcreport.ingest.headings import Heading
from mcreport.ingest.table import Table
from mcreport.study.data_settings import DataSettings

# Too short to be a patient number.
_SHORT_CODE = re.compile(r"[A-Za-z]{1,6}[-_ ]?[0-9]{1,4}")


@dataclass(frozen=True)
class MethodColumns:
    """One method's column of results, or its replicates."""

    label: str
    results: tuple[Heading, ...]

    @property
    def role(self) -> int:
        return self.results[0].role


@dataclass(frozen=True)
class Layout:
    x: MethodColumns
    y: MethodColumns
    sample: Heading | None
    analyte: Heading | None
    times: tuple[Heading, ...]
    notes: tuple[str, ...]

    @property
    def results(self) -> tuple[Heading, ...]:
        return self.x.results + self.y.results


def choose_columns(table: Table, settings: DataSettings) -> Layout:
    sample, analyte = (
        _one_named(table, name, key)
        for name, key in ((settings.sample, "sample"), (settings.analyte, "analyte"))
    )
    time = _one_named(table, settings.time, "time")
    x, y, notes = _methods(table, settings, [sample, analyte, time])
    rest = [heading for heading in table.headings if heading not in (*x.results, *y.results, sample, analyte)]
    if len({*x.results, *y.results, sample, analyte} - {None}) < (
        len(x.results + y.results) + (sample is not None) + (analyte is not None)
    ):
        raise InputError(
            f"{table.place}: one column is named twice among x, y, sample and analyte. Correct one."
        )
    analyte = analyte or _analyte_column(table, rest)
    sample = sample or _sample_column(table, [heading for heading in rest if heading not in (analyte, time)])
    if time and (time.is_birth_date or time in x.results + y.results):
        raise InputError(
            f"{table.place}: column {time.text!r}, which was given for time, does not say when the samples "
            "were measured. Name the column with the run order or the date of measurement."
        )
    return Layout(x, y, sample, analyte, (time,) if time else _time_columns(rest), tuple(notes))


def _time_columns(headings: list[Heading]) -> tuple[Heading, ...]:
    """Dates before run orders, which may start afresh each day; the candidate's before the comparative's."""
    found = [heading for heading in headings if heading.time_scale]
    return tuple(sorted(found, key=lambda heading: (heading.time_scale == "rank", -heading.role)))


def holds_results(table: Table, heading: Heading) -> bool:
    """Whether most of the column's entries, gaps aside, are results, with a number among them."""
    cells = [cell for cell in table.preview(heading) if parse_cell(cell, ".") != NO_RESULT]
    found = list(filter(is_result, cells))
    return 2 * len(found) >= len(cells) and bool(re.search("[0-9]", "".join(found)))


def _counts_samples(cells: list[str]) -> bool:
    """Whole numbers that count up, or are as long as a barcode, or have leading zeros."""
    numbers = [cell for cell in cells if re.fullmatch("[0-9]{1,30}", cell)]
    if len(numbers) < max(3, 0.7 * len(cells)):
        return False
    values = sorted(set(map(int, numbers)))
    in_order = list(map(int, numbers)) in (values, values[::-1]) or values[0] <= 1
    return (
        (in_order and len(values) > 2 and values[-1] - values[0] < 1.25 * len(values))
        or (len(set(map(len, numbers))) == 1 and len(numbers[0]) >= 5 and values[-1] < 1.2 * values[0])
        or min(map(len, numbers)) >= 7
        or any(number.startswith("0") and len(number) > 1 for number in numbers)
    )


def _matching(table: Table, name: str) -> list[Heading]:
    name = tidy(name)
    for matches in (
        lambda heading: heading.text == name,
        lambda heading: heading.text.casefold() == name.casefold(),
        lambda heading: heading.name.casefold() == name.casefold(),
    ):
        if found := list(filter(matches, table.headings)):
            return found
    return []


def _one_named(table: Table, name: str | None, setting: str) -> Heading | None:
    if not name:
        return None
    found = _matching(table, name)
    if len(found) > 1:
        raise InputError(
            f"{table.place} has {len(found)} columns headed {name!r}. Give each its own heading."
        )
    if not found:
        raise InputError(
            f"{table.place} has no column {name!r}, which was given for {setting}. "
            f"Its columns are {table.heading_list()}."
        )
    return found[0]


def _named_method(table: Table, name: str, setting: str) -> MethodColumns:
    """A heading, the stem of numbered replicates, or several headings with commas between them."""
    names = [name]
    if not _matching(table, name):
        for group in _replicate_sets(table.headings):
            if len(group.results) > 1 and group.label.casefold() == tidy(name).casefold():
                return group
        if all(part.strip() and _matching(table, part) for part in name.split(",")):
            names = name.split(",")
    results = tuple(filter(None, (_one_named(table, part, setting) for part in names)))
    return MethodColumns(", ".join(heading.name for heading in results), results)


def _replicate_sets(headings: list[Heading]) -> list[MethodColumns]:
    """Columns with one stem and the numbers 1, 2, ... together, and every other column alone."""
    by_stem = defaultdict(list)
    for heading in headings:
        stem, number = heading.replicate
        by_stem[stem.casefold(), bool(number)].append(heading)
    sets = []
    for group in by_stem.values():
        if len(group) > 1 and sorted(each.replicate[1] for each in group) == list(range(1, len(group) + 1)):
            sets.append(MethodColumns(group[0].replicate[0], tuple(group)))
        else:
            sets += [MethodColumns(heading.name, (heading,)) for heading in group]
    return sorted(sets, key=lambda method: method.results[0].column)


def _candidates(table: Table, taken: list[Heading | None]) -> list[MethodColumns]:
    def is_candidate(heading: Heading) -> bool:
        if abs(heading.role) == 3:
            return True
        if heading.role and not heading.is_analyte:
            return bool(re.search("[0-9]", "".join(table.preview(heading))))
        return holds_results(table, heading) and bool(
            heading.role or not _counts_samples(table.preview(heading))
        )

    usable = [
        each for each in table.headings if each not in taken and each.may_hold_results and is_candidate(each)
    ]
    measured = [heading for heading in usable if not heading.is_average]
    sets = _replicate_sets(measured if len(measured) > 1 else usable)
    # "Method 1" and "Method 2" with nothing else are the two methods.
    if len(sets) == 1 and len(sets[0].results) == 2 and sets[0].role in (0, 1) and not any(taken[3:]):
        return [MethodColumns(heading.name, (heading,)) for heading in sets[0].results]
    return sets


def _with_role(candidates: list[MethodColumns], sign: int) -> MethodColumns | None:
    plain = [method for method in candidates if method.role == 3 * sign]
    found = plain or [method for method in candidates if method.role * sign > 0]
    return found[0] if len(found) == 1 else None


def _methods(
    table: Table, settings: DataSettings, taken: list[Heading | None]
) -> tuple[MethodColumns, MethodColumns, list[str]]:
    x, y = (
        _named_method(table, name, key) if name else None
        for name, key in ((settings.x, "x"), (settings.y, "y"))
    )
    if x and y:
        return x, y, []
    given = x or y
    candidates = _candidates(table, [*taken, *(given.results if given else ())])
    x, y = x or _with_role(candidates, -1), y or _with_role(candidates, 1)
    notes = []
    if not (x and y):
        if given and len(candidates) == 1:
            x, y = (given, candidates[0]) if settings.x else (candidates[0], given)
        elif not given and len(candidates) == 2 and _are_two_methods(*candidates):
            x, y = sorted(candidates, key=lambda method: method.role)
        else:
            raise InputError(
                f"{table.place}: cannot tell which two columns hold the results. Its columns are "
                f"{table.heading_list()}. Name the comparative method's with --x and the candidate's with "
                "--y (x and y under [data] in the study file). Each sample's two results must be on one row."
            )
        notes.append(
            f"{x.label!r} was taken as the comparative method (x) and {y.label!r} as the candidate (y). "
            "If that is wrong, name the columns with --x and --y."
        )
    notes += [
        f"{listed([repr(heading.name) for heading in method.results])} were taken as replicates and averaged."
        for method in (x, y)
        if len(method.results) > 1 and abs(method.role) < 3 and method is not given
    ]
    return x, y, notes


def _are_two_methods(left: MethodColumns, right: MethodColumns) -> bool:
    """Not so for two columns with one heading, or for `Old Na` and `Old K`."""
    return left.label.casefold() != right.label.casefold() and not (
        left.role == right.role and abs(left.role) > 1
    )


def _analyte_column(table: Table, headings: list[Heading]) -> Heading | None:
    """Names before numeric test codes. Decimals under `Test` are a third method's results."""
    found = [
        heading
        for heading in headings
        if heading.is_analyte
        and (cells := table.preview(heading))
        and (not holds_results(table, heading) or all(map(str.isdigit, cells)))
        and not (len(set(cells)) == len(cells) > 20 and heading.words[-1] in ("id", "test"))
    ]
    return min(
        found, key=lambda heading: (holds_results(table, heading), "code" in heading.words), default=None
    )


def _sample_column(table: Table, headings: list[Heading]) -> Heading | None:
    """A heading that says so, or a first column of short codes. Any other could identify patients."""
    if known := [heading for heading in headings if heading.sample_rank and table.preview(heading)]:
        return max(known, key=lambda heading: heading.sample_rank)
    first = next((heading for heading in table.headings if table.preview(heading)), None)
    if (
        first in headings
        and first is not None
        and not first.is_personal
        and (first.may_hold_results or not first.words)
    ):
        cells = table.preview(first)
        coded = sum(map(bool, map(_SHORT_CODE.fullmatch, cells))) > 0.7 * len(cells)
        if coded or (_counts_samples(cells) and max(map(len, filter(str.isdigit, cells))) < 5):
            return first
    return None
