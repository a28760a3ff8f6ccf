"""Finding single columns in a table: results, sample IDs, analytes and times."""

import re
from collections import defaultdict
from statistics import median

from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.headings import Heading
from mcreport.ingest.layout import Hints, Series
from mcreport.ingest.needs import SettingNeeded
from mcreport.ingest.table import Table
from mcreport.ingest.values.cells import NO_RESULT, is_result, parse_cell, rough_number, tidy
from mcreport.ingest.values.words import tell_of_calls, word_key

# Too short to be a patient number.
_SHORT_CODE = re.compile(r"[A-Za-z]{1,6}[-_ ]?[0-9]{1,4}")


def holds_results(table: Table, heading: Heading) -> bool:
    """Whether most of the column's entries, gaps aside, are results, with a number among them."""
    cells = [cell for cell in table.preview(heading) if parse_cell(cell, ".") != NO_RESULT]
    found = list(filter(is_result, cells))
    return 2 * len(found) >= len(cells) and bool(re.search("[0-9]", "".join(found)))


def holds_calls(table: Table, heading: Heading, hints: Hints) -> bool:
    """Whether most of the column's entries, gaps aside, are results, with more words than numbers."""
    cells = table.preview(heading)
    calls = list(filter(hints.is_call, cells))
    rest = [cell for cell in cells if not hints.is_call(cell) and parse_cell(cell, ".") != NO_RESULT]
    words = [cell for cell in calls if parse_cell(cell, ".") is None]
    numbers = sum(bool(re.search("[0-9]", cell)) for cell in rest if is_result(cell))
    return (
        (tell_of_calls(calls) or not hints.word_keys.isdisjoint(map(word_key, calls)))
        and 2 * len(calls) >= len(calls) + len(rest)
        and (not numbers or len(words) > numbers)
    )


def holds_digits(table: Table, heading: Heading) -> bool:
    """Nothing but 0 and 1."""
    numbers = {rough_number(cell) for cell in set(table.preview(heading, 5000)) if is_result(cell)}
    return bool(numbers) and numbers <= {0, 1}


def counts_samples(cells: list[str]) -> bool:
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


def could_be_ids(table: Table, heading: Heading) -> bool:
    """A first column of whole numbers, no two alike."""
    cells = table.preview(heading)
    return heading.column == 0 and all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)


def matching(table: Table, name: str) -> list[Heading]:
    name = tidy(name)
    for matches in (
        lambda heading: heading.text == name,
        lambda heading: heading.text.casefold() == name.casefold(),
        lambda heading: heading.name.casefold() == name.casefold(),
    ):
        if found := list(filter(matches, table.headings)):
            return found
    return []


def one_named(table: Table, name: str | None, setting: str) -> Heading | None:
    if not name:
        return None
    found = matching(table, name)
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


def named_method(table: Table, name: str, setting: str) -> Series:
    """A heading, the stem of numbered replicates, or several headings with commas between them."""
    names = [name]
    if not matching(table, name):
        for group in replicate_sets(table.headings):
            if len(group.results) > 1 and group.label.casefold() == tidy(name).casefold():
                return group
        if all(part.strip() and matching(table, part) for part in name.split(",")):
            names = name.split(",")
    results = tuple(filter(None, (one_named(table, part, setting) for part in names)))
    return Series(", ".join(heading.name for heading in results), results)


def replicate_sets(headings: list[Heading]) -> list[Series]:
    """Columns with one stem and the numbers 1, 2, ... together, and every other column alone."""
    by_stem = defaultdict(list)
    for heading in headings:
        stem, number = heading.replicate
        by_stem[stem.casefold(), bool(number)].append(heading)
    sets = []
    for group in by_stem.values():
        if len(group) > 1 and sorted(each.replicate[1] for each in group) == list(range(1, len(group) + 1)):
            sets.append(Series(group[0].replicate[0], tuple(group)))
        else:
            sets += [Series(heading.name, (heading,)) for heading in group]
    return sorted(sets, key=lambda method: method.results[0].column)


def analyte_column(table: Table, headings: list[Heading], hints: Hints) -> Heading | None:
    """Names before numeric test codes. Decimals under `Test` are a third method's results."""
    found = [
        heading
        for heading in headings
        if heading.is_analyte
        and (cells := table.preview(heading, 2 * limits.MAX_ANALYTES))
        and (not holds_results(table, heading) or all(map(str.isdigit, cells)))
        and not (heading.role and holds_calls(table, heading, hints))
        and not (
            len(set(cells)) == len(cells) > 20
            and heading.words[-1] in ("id", "test")
            and not any(map(hints.knows_analyte, cells))
        )
    ]
    found = found or [heading for heading in headings if _lists_analytes(table, heading, hints)]
    return min(
        found, key=lambda heading: (holds_results(table, heading), "code" in heading.words), default=None
    )


def _lists_analytes(table: Table, heading: Heading, hints: Hints) -> bool:
    if (
        (heading.is_personal and heading.words != ("name",))
        or heading.is_flag
        or heading.is_unit
        or heading.is_context
        or heading.sample_rank > 2
    ):
        return False
    names = set(table.preview(heading, 5000))
    # NA alone is a gap, and K or CA alone could be anything.
    known = [name for name in names if hints.knows_analyte(name)]
    return len(known) > 1 and 3 * len(known) >= len(names)


def typical_size(table: Table, series: Series) -> float:
    sizes = [abs(size) for size in map(rough_number, table.preview(series.results[0])) if size == size]
    return median(sizes or [0])


def disagreement(first: float, second: float) -> float:
    """From 0 for equal sizes to 1."""
    return abs(first - second) / (first + second or 1)


def sample_column(table: Table, headings: list[Heading]) -> Heading | None:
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
        cells = list(dict.fromkeys(table.preview(first)))
        coded = sum(map(bool, map(_SHORT_CODE.fullmatch, cells))) > 0.7 * len(cells)
        cells = table.preview(first)
        if coded or (counts_samples(cells) and max(map(len, filter(str.isdigit, cells))) < 5):
            return first
    return None


def identifies_samples(table: Table, heading: Heading | None) -> bool:
    """A count of the rows, under `No` or `Seq`, would pair unrelated samples."""
    return heading is not None and (
        heading.sample_rank > 1
        or not any(re.fullmatch("[0-9]{1,4}", cell) for cell in table.preview(heading))
    )


def patient_column(table: Table) -> Heading | None:
    """The patient number or else the name, if there is just one."""
    personal = [
        each for each in table.headings if each.is_personal and each.names_patient and table.preview(each)
    ]
    numbers = [each for each in personal if re.search("[0-9]", table.preview(each)[0])]
    found = numbers or personal
    return found[0] if len(found) == 1 else None


def sample_needed(table: Table, problem: str) -> SettingNeeded:
    return SettingNeeded(
        f"{problem} The columns of {table.place} are {table.heading_list()}. Name the one with the sample "
        'IDs under [data] in the study file: sample = "...", or sample = ["...", "..."] for two exports.',
        "sample",
        [heading.text for heading in table.headings if heading.text and not heading.is_birth_date],
    )


def time_columns(table: Table, name: str | None, results: list[Heading]) -> tuple[Heading, ...]:
    """Dates before run orders, which may start afresh each day; the candidate's before the comparative's."""
    if time := one_named(table, name, "time"):
        if time.is_birth_date or time in results:
            raise InputError(
                f"{table.place}: column {time.text!r}, which was given for time, does not say when the "
                "samples were measured. Name the column with the run order or the date of measurement."
            )
        return (time,)
    found = [heading for heading in table.headings if heading.time_scale and heading not in results]
    return tuple(sorted(found, key=lambda heading: (heading.time_scale == "rank", -heading.role)))


def group_columns(table: Table, names: tuple[str, ...] | None) -> list[Heading]:
    if names is None:
        return [heading for heading in table.headings if heading.is_subgroup]
    found = [heading for name in names for heading in matching(table, name)[:1]]
    for heading in found:
        if heading.names_patient or (heading.is_birth_date and "group" not in heading.words):
            raise InputError(
                f"{table.place}: column {heading.text!r} could identify patients, so cannot be printed. "
                "Remove it from subgroups in the study file."
            )
    return found
