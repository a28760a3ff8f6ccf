"""Columns that qualify a column of results: its flags, its standard deviations and its units."""

import math
from collections.abc import Callable, Iterable

from mcreport.ingest.detect.columns import holds_results
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.detect.layout import ColumnSet, TableLayout
from mcreport.ingest.detect.wide import marked_column
from mcreport.ingest.values.cells import parse_cell
from mcreport.ingest.values.units import is_unit
from mcreport.study.data_settings import Role

_SIGNS = "<>≤≥＜＞"


def _belongs(companion: Heading, method: ColumnSet, result: Heading) -> bool:
    """Whether a companion column's heading ties it to this column of results.

    `Old flag` goes with `Old` and with `Old result`, and `x1 flag` with `x1` alone.
    """
    subject = companion.subject
    if subject in (result.subject, Heading.parse(0, method.label).subject):
        return bool(subject)
    return len(subject) == 1 and companion.cue != 0 and companion.cue == result.cue


def _stated(table: HeadedTable, results: Iterable[Heading], *roles: Role) -> list[Heading]:
    """The columns with these roles that are of any of these results. Without `of`, a column is of all."""
    found = []
    for heading in table.with_role(*roles):
        of = table.stated[heading].of
        owners = {each for name in ([of] if isinstance(of, str) else of) for each in table.matching(name)}
        if of and not owners:
            table.named(of if isinstance(of, str) else of[0], "of")
        if not of or not owners.isdisjoint(results):
            found.append(heading)
    return found


def _named(
    table: HeadedTable, method: ColumnSet, result: Heading, kind: Callable[[Heading], bool]
) -> list[Heading]:
    return [heading for heading in table.unstated if kind(heading) and _belongs(heading, method, result)]


def sd_column(table: HeadedTable, layout: TableLayout, method: ColumnSet) -> Heading | None:
    """The column with the SD of the method's result, if any.

    One in per cent is a CV, and one beside replicates is theirs, so neither is taken.
    """
    if stated := _stated(table, method.results, "sd"):
        return stated[0]
    found = _named(table, method, method.results[0], lambda each: each.is_sd and each not in layout.results)
    usable = len(found) == 1 and "%" not in found[0].text.replace(method.results[0].unit or "\0", "")
    return found[0] if usable and (len(method.results) == 1 or method.cue.is_plain) else None


def _nearest_left(companions: Iterable[Heading], results: Iterable[Heading]) -> dict[Heading, Heading]:
    """The column of results that each companion follows, with at most one other between them."""
    at = {result.column: result for result in results}
    found = {each: at.get(each.column - 1) or at.get(each.column - 2) for each in companions}
    return {companion: result for companion, result in found.items() if result}


def _holds_units(table: HeadedTable, heading: Heading) -> bool:
    """Whether the cells are units: a column headed `Unit` can also be the ward."""
    return bool(heading.text or table.preview(heading, 1)) and any(
        map(is_unit, table.labels(heading).texts if heading.text else table.preview(heading))
    )


def unit_columns(table: HeadedTable, layout: TableLayout) -> dict[ColumnSet, list[Heading]]:
    """Each series' columns of units: matched by heading, or one for all, or one after each."""
    results = set(layout.results)
    units = [
        heading
        for heading in table.unstated
        if heading not in layout.used
        and (heading.is_unit or not heading.text or heading.words == ("dimension",))
        if _holds_units(table, heading)
    ]
    bare = [heading for heading in units if not heading.subject or not heading.is_unit]
    follows = _nearest_left(bare, results)
    for_all = not layout.is_wide and (len(bare) == 1 or len(layout.series) == 1 or len(follows) < len(bare))
    return {
        series: _stated(table, series.results, "unit")
        + [heading for heading in units if _belongs(heading, series, series.results[0])]
        + [heading for heading in bare if for_all or follows.get(heading) in series.results]
        for series in layout.series
    }


def holds_signs(table: HeadedTable, heading: Heading) -> bool:
    """Whether the column marks results as beyond a limit, with signs such as < and >."""
    if not table.cells.store.holds_any(heading.column, _SIGNS):
        return False
    if not heading.is_flag and holds_results(table, heading):
        return False
    cells = (
        parse_cell(text, ".") for text in table.labels(heading).texts if not set(_SIGNS).isdisjoint(text)
    )
    return any(cell and cell.side and (heading.is_flag or math.isnan(cell.value)) for cell in cells)


def _holds_scores(table: HeadedTable, heading: Heading) -> bool:
    """Whether a column headed as a flag holds a score: a different number on nearly every row."""
    cells = table.preview(heading, 200) if holds_results(table, heading) else []
    varied = len(set(cells)) > 3 and 2 * max(map(cells.count, cells)) < len(cells)
    return varied and (len(cells) > 0.9 * min(table.size, 200) or heading.is_derived)


def _holds_marks(table: HeadedTable, heading: Heading) -> bool:
    """Whether a column with no heading holds only a letter or a sign here and there."""
    cells = [] if heading.text else table.preview(heading)
    return bool(cells) and all(len(cell) < 3 and not cell.isdigit() and not is_unit(cell) for cell in cells)


def flag_columns(
    table: HeadedTable, layout: TableLayout
) -> tuple[dict[Heading, list[Heading]], list[Heading]]:
    """The flag columns of each column of results, and those that belong to none.

    They are matched by their headings, or by standing beside the results.
    """
    used = layout.used
    others = [each for each in table.unstated if each not in used]
    signed = {heading for heading in others if holds_signs(table, heading)}
    marks = {heading: owner for heading in others if (owner := marked_column(table, heading))}
    possible = signed | {
        each
        for each in others
        if (each.is_flag and not _holds_scores(table, each)) or _holds_marks(table, each)
    }
    flags = {
        result: _named(table, method, result, possible.__contains__) if possible else []
        for method in layout.series
        for result in method.results
    }
    for heading, owner in marks.items():
        if owner in flags and heading not in flags[owner]:
            flags[owner].append(heading)
    possible -= marks.keys()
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
    left = sorted(loose.difference(*flags.values()), key=lambda heading: heading.column)
    states = [each for each in others if (each.is_status or each.says_valid) and each not in possible]
    # An empty column can hold a place in the pattern, but is no flag.
    flags = {
        result: [each for each in own if table.preview(each, 1) or each.is_flag or each in marks]
        + _stated(table, [result], "flag", "censored", "valid")
        + states * (len(layout.series) == 1)
        for result, own in flags.items()
    }
    return flags, left + states * (len(layout.series) > 1)
