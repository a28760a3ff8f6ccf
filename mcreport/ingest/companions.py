"""Columns that qualify a column of results: its flags, its standard deviations and its units."""

import math
import re
from collections.abc import Callable, Iterable

from mcreport.errors import InputError
from mcreport.ingest.columns import holds_results
from mcreport.ingest.headings import Heading
from mcreport.ingest.layout import Layout, Series
from mcreport.ingest.table import Table
from mcreport.ingest.values.cells import FAILURE, parse_cell

_ANY_SIGN = re.compile("[<>≤≥＜＞]")


def _belongs(companion: Heading, method: Series, result: Heading) -> bool:
    """`Old flag` goes with `Old` and with `Old result`, and `x1 flag` with `x1` alone."""
    subject = companion.subject
    if subject in (result.subject, Heading.parse(0, method.label).subject):
        return bool(subject)
    return len(subject) == 1 and companion.role != 0 and companion.role == result.role


def _named(table: Table, method: Series, result: Heading, kind: Callable[[Heading], bool]) -> list[Heading]:
    return [heading for heading in table.headings if kind(heading) and _belongs(heading, method, result)]


def sd_column(table: Table, layout: Layout, method: Series) -> Heading | None:
    """The SD of the method's result. One in per cent is a CV, and one beside replicates is theirs."""
    found = _named(table, method, method.results[0], lambda each: each.is_sd and each not in layout.results)
    usable = len(found) == 1 and "%" not in found[0].text.replace(method.results[0].unit or "\0", "")
    return found[0] if usable and (len(method.results) == 1 or abs(method.role) == 3) else None


def _nearest_left(companions: Iterable[Heading], results: Iterable[Heading]) -> dict[Heading, Heading]:
    """The column of results that each companion follows, with at most one other between them."""
    at = {result.column: result for result in results}
    found = {each: at.get(each.column - 1) or at.get(each.column - 2) for each in companions}
    return {companion: result for companion, result in found.items() if result}


def unit_columns(table: Table, layout: Layout) -> dict[Series, list[Heading]]:
    """Columns that give a unit on each row: by their headings, or one for all, or one after each."""
    results = set(layout.results)
    units = [heading for heading in table.headings if heading.is_unit and heading not in results]
    bare = [heading for heading in units if not heading.subject]
    follows = _nearest_left(bare, results)
    for_all = not layout.is_wide and (len(bare) == 1 or len(layout.series) == 1 or len(follows) < len(bare))
    return {
        series: [heading for heading in units if _belongs(heading, series, series.results[0])]
        + [heading for heading in bare if for_all or follows.get(heading) in series.results]
        for series in layout.series
    }


def _holds_signs(table: Table, heading: Heading) -> bool:
    if not table.mentions(heading, _ANY_SIGN) or (not heading.is_flag and holds_results(table, heading)):
        return False
    cells = (parse_cell(text, ".") for text in set(table.column(heading)) if _ANY_SIGN.search(text))
    return any(cell and cell.side and (heading.is_flag or math.isnan(cell.value)) for cell in cells)


def flag_columns(table: Table, layout: Layout) -> dict[Heading, list[Heading]]:
    """The flags of each column of results, found by their headings or else by standing beside it."""
    used = {*layout.results, layout.sample, layout.analyte, layout.method}
    others = [each for each in table.headings if each not in used]
    signed = {heading for heading in others if _holds_signs(table, heading)}
    possible = {heading for heading in others if heading.is_flag or heading in signed}
    flags = {
        result: _named(table, method, result, possible.__contains__)
        for method in layout.series
        for result in method.results
    }
    subjects = {heading.subject for heading in table.headings if heading not in possible} - {()}
    loose = {each for each in possible if each.subject not in subjects}.difference(*flags.values())
    beside = {
        heading.column: heading for heading in others if heading in loose or not table.preview(heading, 1)
    }
    bare = [result for result in layout.results if not flags[result]]
    offsets = [step for step in (1, -1, 2) if all(result.column + step in beside for result in bare)]
    if bare and offsets and offsets[:2] != [1, -1]:
        for result in bare:
            flags[result] = [beside[result.column + offsets[0]]]
    unplaced = sorted(loose.difference(*flags.values()), key=lambda heading: heading.column)
    if len(layout.series) == 1 and (len(flags) == 1 or not signed.intersection(unplaced)):
        flags = {result: own + unplaced for result, own in flags.items()}
    elif layout.is_wide and unplaced:
        follows = _nearest_left(unplaced, flags)
        # Flags that all stand just before a result, or one that closes the row, may not be the last one's.
        before = all(
            any(each.column == result.column - 1 for result in flags) for each in unplaced if each in signed
        )
        closing = len(loose) == 1 and unplaced[0].column > layout.results[-1].column
        named = all(each.is_flag for each in unplaced)
        if len(follows) == len(unplaced) and not closing and (named or not before):
            for flag, result in follows.items():
                flags[result].append(flag)
    for heading in sorted(loose.difference(*flags.values()), key=lambda heading: heading.column):
        if heading in signed or (heading.is_censoring and any(map(_marks_censoring, table.column(heading)))):
            raise InputError(
                f"{table.place}: column {heading.column + 1} ({heading.text!r}) marks results as beyond a "
                f"limit, but not which method's or analyte's. Head it like '{layout.results[0].name} flag', "
                "or write the sign with the result, as in <0.5."
            )
    return flags


_CENSORING = {
    **dict.fromkeys(["", "0", "0.0", "0,0", "false", "f", "no", "n", "none", "na", "nan", "-", "="], 0),
    **dict.fromkeys(["1", "1.0", "1,0", "true", "t", "yes", "y", "left", "below"], -1),
    **dict.fromkeys(["right", "above"], 1),
}


def censoring_side(text: str) -> int | None:
    """What an entry under a heading such as `x_censored` says, or None if it is not a yes or a no."""
    return _CENSORING.get(text.strip().casefold())


def _marks_censoring(text: str) -> bool:
    return censoring_side(text) != 0


def is_failure(flag: str) -> bool:
    return FAILURE.fullmatch(flag) is not None
