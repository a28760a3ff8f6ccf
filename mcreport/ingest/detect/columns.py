"""Finding single columns in a table: results, sample IDs, analytes and subgroups."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from statistics import median

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.detect.config import TableConfig
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.headings import Heading, IdRank
from mcreport.ingest.detect.layout import ColumnSet
from mcreport.ingest.values.cells import NO_RESULT, is_result, parse_cell, rough_number, tidy
from mcreport.ingest.values.words import tell_of_calls, word_key

_NUMBERS = re.compile(r"(?:[0-9]{1,15}(?:[.,][0-9]+)?(?: |$))+")
# Too short to be a patient number.
_SHORT_CODE = re.compile(r"[A-Za-z]{1,6}[-_ ]?[0-9]{1,4}")
# The share of a column that must look like IDs, leaving room for controls and summary rows. A judgement.
_MOSTLY = 0.7


def _only_numbers(table: HeadedTable, heading: Heading) -> bool:
    """Whether the first cells are all plain numbers: a quick test for the commonest case."""
    return _NUMBERS.fullmatch(" ".join(table.preview(heading))) is not None


def holds_results(table: HeadedTable, heading: Heading) -> bool:
    """Whether most of the column's entries, gaps aside, are results, with a number among them."""
    if _only_numbers(table, heading):
        return True
    cells = [cell for cell in table.preview(heading) if parse_cell(cell, ".") != NO_RESULT]
    found = list(filter(is_result, cells))
    return 2 * len(found) >= len(cells) and bool(re.search("[0-9]", "".join(found)))


def holds_calls(table: HeadedTable, heading: Heading, config: TableConfig) -> bool:
    """Whether most of the column's entries, gaps aside, are results, with more words than numbers."""
    if _only_numbers(table, heading):
        return False
    cells = table.preview(heading)
    calls = list(filter(config.is_call, cells))
    rest = [cell for cell in cells if not config.is_call(cell) and parse_cell(cell, ".") != NO_RESULT]
    words = [cell for cell in calls if parse_cell(cell, ".") is None]
    numbers = sum(bool(re.search("[0-9]", cell)) for cell in rest if is_result(cell))
    return (
        (tell_of_calls(calls) or not config.word_keys.isdisjoint(map(word_key, calls)))
        and 2 * len(calls) >= len(calls) + len(rest)
        and (not numbers or len(words) > numbers)
    )


def holds_digits(table: HeadedTable, heading: Heading) -> bool:
    """Whether the column's only numbers are 0 and 1."""
    numbers = {rough_number(cell) for cell in set(table.preview(heading, 5000)) if is_result(cell)}
    return bool(numbers) and numbers <= {0, 1}


def counts_samples(cells: list[str]) -> bool:
    """Whether the cells look like sample numbers: counting up, barcode-long or with leading zeros."""
    numbers = [cell for cell in cells if re.fullmatch("[0-9]{1,30}", cell)]
    if len(numbers) < max(3, _MOSTLY * len(cells)):
        return False
    values = sorted(set(map(int, numbers)))
    in_order = list(map(int, numbers)) in (values, values[::-1]) or values[0] <= 1
    return (
        (in_order and len(values) > 2 and values[-1] - values[0] < 1.25 * len(values))
        or (len(set(map(len, numbers))) == 1 and len(numbers[0]) >= 5 and values[-1] < 1.2 * values[0])
        or min(map(len, numbers)) >= 7
        or any(number.startswith("0") and len(number) > 1 for number in numbers)
    )


def could_be_ids(table: HeadedTable, heading: Heading) -> bool:
    """Whether this is a first column of whole numbers, no two alike."""
    cells = table.preview(heading)
    return heading.column == 0 and all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)


def named_method(table: HeadedTable, name: str, setting: str) -> ColumnSet:
    """The columns that the setting `x` or `y` names.

    `name` is a heading, the stem of numbered replicates, or several headings with commas between them.
    """
    names = [name]
    if not table.matching(name):
        for group in replicate_sets(table.headings):
            if len(group.results) > 1 and group.label.casefold() == tidy(name).casefold():
                return replace(group, stated=True)
        if all(part.strip() and table.matching(part) for part in name.split(",")):
            names = name.split(",")
    results = tuple(table.named(part, setting) for part in names)
    return ColumnSet(", ".join(heading.name for heading in results), results, stated=True)


def replicate_sets(headings: list[Heading]) -> list[ColumnSet]:
    """Group columns with one stem and the numbers 1, 2, ... as replicates. Others stay alone."""
    by_stem = defaultdict(list)
    for heading in headings:
        stem, number = heading.replicate
        by_stem[stem.casefold(), bool(number)].append(heading)
    sets = []
    for group in by_stem.values():
        if len(group) > 1 and sorted(each.replicate[1] for each in group) == list(range(1, len(group) + 1)):
            sets.append(ColumnSet(group[0].replicate[0], tuple(group)))
        else:
            sets += [ColumnSet.of(heading) for heading in group]
    return sorted(sets, key=lambda method: method.results[0].column)


def analyte_column(table: HeadedTable, headings: list[Heading], config: TableConfig) -> Heading | None:
    """The column that names each row's analyte, if any.

    Names are preferred to numeric test codes. Decimals under `Test` are a third method's results.
    """
    found = [
        heading
        for heading in headings
        if heading.is_analyte
        and (cells := table.preview(heading, 2 * limits.MAX_ANALYTES))
        and (not holds_results(table, heading) or all(map(str.isdigit, cells)))
        and not (heading.cue and holds_calls(table, heading, config))
        and not (
            len(set(cells)) == len(cells) > 20
            and heading.words[-1] in ("id", "test")
            and not any(map(config.knows_analyte, cells))
        )
    ]
    found = found or [heading for heading in headings if _lists_analytes(table, heading, config)]

    def unlikeliness(heading: Heading) -> tuple[int, bool, bool]:
        # Beside the components, a panel's name has fewer entries. A row's own number has far more.
        names = Counter(table.preview(heading, 5000) if len(found) > 1 else ())
        return (
            -sum(count > 2 for count in names.values()),
            holds_results(table, heading),
            "code" in heading.words,
        )

    return min(found, key=unlikeliness, default=None)


def _lists_analytes(table: HeadedTable, heading: Heading, config: TableConfig) -> bool:
    """Whether a column under an unknown heading holds several familiar analytes' names."""
    if (
        (heading.is_personal and heading.words[-1] != "name")
        or heading.is_flag
        or heading.is_unit
        or heading.is_context
        or heading.sample_rank >= IdRank.SPECIMEN
        or (_only_numbers(table, heading) and not "".join(table.preview(heading)).isdigit())
    ):
        return False
    names = set(table.preview(heading, 5000))
    # NA alone is a gap, and K or CA alone could be anything.
    known = [name for name in names if config.knows_analyte(name)]
    # Clinics K1 and K2 are not potassium.
    stems = {name.rstrip("0123456789") if len(name) < 4 and name[:1] in "kK" else name for name in known}
    return len(stems) > 1 and 3 * len(known) >= len(names)


def typical_size(table: HeadedTable, series: ColumnSet) -> float:
    """The median absolute value of the series' first results."""
    sizes = [abs(size) for size in map(rough_number, table.preview(series.results[0])) if size == size]
    return median(sizes or [0])


def disagreement(first: float, second: float) -> float:
    """The relative difference of two sizes, from 0 for equal ones to 1."""
    return abs(first - second) / (first + second or 1)


def sample_column(table: HeadedTable, headings: list[Heading]) -> Heading | None:
    """The column of sample IDs: one headed so, or a first column of short codes.

    No other is taken, as it could identify patients.
    """
    if known := [
        heading
        for heading in headings
        if heading.sample_rank and re.search(r"\w", "".join(table.preview(heading)))
    ]:
        return max(known, key=lambda heading: heading.sample_rank)
    first = next((heading for heading in table.headings if table.preview(heading)), None)
    if (
        first in headings
        and first is not None
        and not first.is_personal
        and (first.may_hold_results or not first.words)
    ):
        cells = list(dict.fromkeys(table.preview(first)))
        coded = sum(map(bool, map(_SHORT_CODE.fullmatch, cells))) > _MOSTLY * len(cells)
        cells = table.preview(first)
        if coded or (counts_samples(cells) and max(map(len, filter(str.isdigit, cells))) < 5):
            return first
    return None


def identifies_samples(table: HeadedTable, heading: Heading | None) -> bool:
    """Whether the column can be used to pair samples.

    A count of the rows, under `No` or `Seq`, would pair unrelated samples.
    """
    return heading is not None and (
        heading.sample_rank >= IdRank.ID
        or not any(re.fullmatch("[0-9]{1,4}", cell) for cell in table.preview(heading))
    )


def patient_column(table: HeadedTable) -> Heading | None:
    """The column of patient numbers or else of names, if there is just one."""
    personal = [
        each for each in table.unstated if each.is_personal and each.names_patient and table.preview(each)
    ]
    # A letter for the kind of row identifies nobody.
    personal = [
        each
        for each in personal
        if max(map(len, table.preview(each))) > 1 or table.preview(each)[0].isdigit()
    ]
    numbers = [each for each in personal if re.search("[0-9]", table.preview(each)[0])]
    found = numbers or personal
    return found[0] if len(found) == 1 else None


def numeric_columns(table: HeadedTable) -> list[Heading]:
    """The columns that hold measurements of any kind, whatever their headings say."""
    return [
        heading
        for heading in table.unstated
        if holds_results(table, heading) and not heading.is_birth_date and not heading.time_scale
        if not (heading.sample_rank >= IdRank.ID and heading.words != ("lab",))
        and not counts_samples(table.preview(heading))
    ]


def stated_subgroups(table: HeadedTable) -> list[Heading]:
    """The subgroup columns that the study file names. One that could identify patients is refused."""
    names = table.config.given.subgroups
    found = (
        table.with_role("subgroup")
        if names is None
        else [h for name in names for h in table.matching(name)[:1]]
    )
    for heading in found:
        if heading.names_patient or (heading.is_birth_date and "group" not in heading.words):
            raise InputError(
                f"{table.place}: column {heading.text!r} could identify patients, so cannot be "
                f"printed. Remove it from " + hint("subgroups in the study file", "the subgroups") + "."
            )
    return found
