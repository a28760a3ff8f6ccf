"""Tables with a column for each analyte, or a pair of columns."""

import re
from dataclasses import replace

from mcreport.display import hint, listed
from mcreport.ingest import limits
from mcreport.ingest.detect.columns import (
    counts_samples,
    disagreement,
    holds_calls,
    holds_results,
    replicate_sets,
    typical_size,
)
from mcreport.ingest.detect.config import TableConfig, unsettled
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.headings import Heading, analyte_in
from mcreport.ingest.detect.layout import ColumnSet
from mcreport.ingest.mapping import X, Y
from mcreport.ingest.values.cells import is_result
from mcreport.ingest.values.names import name_key
from mcreport.ingest.values.units import is_unit
from mcreport.ingest.values.words import are_answers, is_plain_call

# Replicates' medians are far closer than this, and those of IgG1 and IgG2 further apart.
_REPLICATES_DISAGREE = 0.1


def analyte_series(
    table: HeadedTable, free: list[Heading], config: TableConfig
) -> tuple[list[ColumnSet], list[str]]:
    """The columns that hold an analyte's results, and a note on those that only might."""
    limits.enforce(len(free) // 12, limits.MAX_ANALYTES, "analytes", table.place)
    found = [heading for heading in free if _holds_analyte(table, heading, config)]
    found, notes = _without_remarks(table, found, config)
    with_units = 2 * sum(bool(heading.unit) for heading in found) > len(found)
    doubtful = [
        heading
        for heading in found
        if not (heading.unit or heading.says_result or config.knows_analyte(analyte_in(heading.name)))
        and _whole_numbers(cells := table.preview(heading))
        and (with_units or counts_samples(cells))
    ]
    sets = [
        each
        for series in replicate_sets([heading for heading in found if heading not in doubtful])
        for each in _true_replicates(table, series, config)
    ]
    averaged = {name_key(series.label) for series in sets if len(series.results) > 1}
    sets = [series for series in sets if not _is_their_mean(series, averaged)]
    note = (
        f"In {table.place}, {listed([repr(each.text) for each in doubtful])} had whole numbers and no "
        f"unit, and did not count as analytes. To read one, "
        + hint("give it a section in the study file", "say that its column holds an analyte")
        + "."
    )
    return sets, [note, *notes] if doubtful else notes


def _without_remarks(
    table: HeadedTable, found: list[Heading], config: TableConfig
) -> tuple[list[Heading], list[str]]:
    """The columns without those that hold remarks, and a note on any.

    Beside other results, yes and no may say who was fasting, and a few + and - may be flags.
    """

    def is_remark(heading: Heading) -> bool:
        named = heading.says_result or heading.says_call or config.knows_analyte(analyte_in(heading.name))
        cells = table.preview(heading)
        if named or heading.cue or any(map(is_plain_call, cells)) or not holds_calls(table, heading, config):
            return False
        return are_answers(cells) or 2 * len(table.preview(heading, table.size)) < table.size

    remarks = list(filter(is_remark, found))
    if len(remarks) in (0, len(found)):
        return found, []
    note = (
        f"In {table.place}, {listed([repr(each.text) for each in remarks])} had only signs, or yes "
        f"and no, and did not count as analytes. To read one, "
        + hint("give it a section in the study file", "say that its column holds an analyte")
        + "."
    )
    return [heading for heading in found if heading not in remarks], [note]


def _whole_numbers(cells: list[str]) -> bool:
    numbers = list(filter(is_result, cells))
    return bool(numbers) and all(map(str.isdigit, numbers))


def _holds_analyte(table: HeadedTable, heading: Heading, config: TableConfig) -> bool:
    in_study = name_key(heading.name) in config.analyte_keys and not heading.is_birth_date
    if marked_column(table, heading):
        return False
    if heading.may_hold_calls and holds_calls(table, heading, config):
        return True
    cells = table.preview(heading)
    if not (heading.may_be_analyte or in_study):
        return _is_measured(table, heading)
    return holds_results(table, heading) or (
        bool(cells) and (in_study or bool(heading.unit) or config.knows_analyte(heading.name))
    )


def _is_measured(table: HeadedTable, heading: Heading) -> bool:
    """Whether a heading such as `GRA#` is a cell count and no serial number: it has decimals or a unit."""
    if heading.words[-1:] != ("#",) or heading.sample_rank or heading.is_personal or heading.is_context:
        return False
    return holds_results(table, heading) and (
        bool(heading.unit) or not _whole_numbers(table.preview(heading))
    )


def marked_column(table: HeadedTable, heading: Heading) -> Heading | None:
    """The column of numbers just before this one, if this one extends its heading and holds only marks."""
    for other in table.headings[max(heading.column - 2, 0) : heading.column]:
        if (
            other.name
            and heading.name.startswith(other.name)
            and not heading.name[len(other.name) :][:1].isalnum()
        ):
            marks = all(
                len(cell) < 4 and not (is_result(cell) or is_plain_call(cell) or is_unit(cell))
                for cell in table.preview(heading)
            )
            if marks and holds_results(table, other) and not heading.is_unit:
                return other
    return None


def may_be_several(series: ColumnSet) -> bool:
    """Whether numbered columns could be different tests, as HSV1 and HSV2 are."""
    plain = "rep" in series.results[0].name.casefold() or name_key(series.label) in ("r", "run", "aliquot")
    return len(series.results) > 1 and bool(analyte_in(series.label)) and not plain


def _true_replicates(table: HeadedTable, series: ColumnSet, config: TableConfig) -> list[ColumnSet]:
    if not may_be_several(series):
        return [series]
    apart = [ColumnSet.of(heading) for heading in series.results]
    if any(holds_calls(table, heading, config) for heading in series.results):
        return apart
    sizes = [typical_size(table, each) for each in apart]
    return apart if disagreement(min(sizes), max(sizes)) > _REPLICATES_DISAGREE else [series]


def _is_their_mean(series: ColumnSet, averaged: set[str]) -> bool:
    stem = re.sub("mean|average|avg|median", "", name_key(series.label))
    return series.results[0].is_average and stem in averaged


def with_names(table: HeadedTable, sets: list[ColumnSet], names: list[str]) -> list[ColumnSet]:
    """The sets with their analytes' names, one set for each analyte and method.

    Units tell apart two columns of one name and method, such as Neut (%) and Neut (10^9/L).
    """
    named: dict[tuple[int | None, str], list[ColumnSet]] = {}
    for series, name in zip(sets, names, strict=True):
        named.setdefault((series.axis, name.casefold()), []).append(replace(series, analyte=name))
    found: list[ColumnSet] = []
    for twins in named.values():
        if len({series.results[0].unit for series in twins}) == len(twins) > 1:
            found += [
                replace(each, analyte=f"{each.analyte} {each.results[0].unit}".strip()) for each in twins
            ]
        else:
            found.append(_one_of(table, twins))
    return sorted(found, key=lambda series: series.results[0].column)


def _one_of(table: HeadedTable, twins: list[ColumnSet]) -> ColumnSet:
    """Of several columns for one analyte and method, the stated one, or the first if they are copies."""
    first = max(twins, key=lambda series: series.results[0] in table.stated)
    columns = [heading for series in twins for heading in series.results]
    cells = [table.labels(heading).tolist() for heading in columns] if len(twins) > 1 else []
    if first.results[0] in table.stated or all(each == cells[0] for each in cells):
        return first
    role = first.setting()
    config, keys = table.config, [table.key(heading) for heading in columns]
    raise unsettled(
        f"{table.place}: columns {table.title(*columns)} seem to hold {first.analyte} by one method, but "
        "differ. Which is used?",
        [
            *(
                config.answer(table.title(heading), columns=dict.fromkeys(keys, "ignore") | {key: role})
                for heading, key in zip(columns[:12], keys, strict=False)
            ),
            config.answer("All, as replicates", columns=dict.fromkeys(keys, role)),
        ],
    )


def pairs_by_cue(table: HeadedTable, sets: list[ColumnSet]) -> list[ColumnSet]:
    """The series under headings such as `Na_old`, `Na_new`, `K_old`, `K_new`; or none."""
    sets = [replace(each, axis=each.cue.axis) for each in sets if each.cue and analyte_in(each.label)]
    names = [analyte_in(series.label) for series in sets]
    return with_names(table, sets, names) if _paired(sets, names) else []


def _paired(sets: list[ColumnSet], names: list[str]) -> list[tuple[ColumnSet, ColumnSet]]:
    x, y = (
        {name_key(name): series for series, name in zip(sets, names, strict=True) if series.axis == axis}
        for axis in (X, Y)
    )
    return [(x[key], y[key]) for key in x if key in y]


def pairs_by_tag(table: HeadedTable, sets: list[ColumnSet]) -> tuple[list[ColumnSet], tuple[str, str]] | None:
    """The series and the methods' names under headings such as `Na Alpha`, `Na Beta`, `K Alpha`, `K Beta`.

    The method's name may be at either end.
    """
    readings = []
    for step in (1, -1):
        tagged: dict[str, list[tuple[ColumnSet, list[str]]]] = {}
        for series in sets:
            if len(words := re.findall(r"[^\s_()\[\]]+", series.label)[::step]) > 1:
                tagged.setdefault(words[0].casefold(), []).append((series, words))
        groups = [group for group in tagged.values() if len(group) > 1]
        if len(groups) != 2 or 2 * sum(map(len, groups)) <= len(sets):
            continue
        found, names, tags = [], [], []
        for axis, group in enumerate(groups):
            length = 1
            while all(len(words) > length + 1 and words[length] == group[0][1][length] for _, words in group):
                length += 1
            tags.append(" ".join(group[0][1][:length][::step]))
            found += [replace(series, axis=axis) for series, _ in group]
            names += [" ".join(words[length:][::step]) for _, words in group]
        if len(pairs := _paired(found, names)) > 1:
            gap = sum(disagreement(typical_size(table, x), typical_size(table, y)) for x, y in pairs)
            readings.append((gap / len(pairs), found, names, (tags[0], tags[1])))
    if not readings:
        return None
    # Two analytes by two methods read both ways, and the methods are the ones that agree.
    _, found, names, labels = min(readings, key=lambda reading: reading[0])
    return with_names(table, found, names), labels
