"""The value of each observation: numbers, limits, flags, codes for no result, and exclusions."""

import re
from dataclasses import replace

import numpy as np

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.ingest.detect.decimals import ask_of_thousands
from mcreport.ingest.detect.draft import Draft, DraftSeries
from mcreport.ingest.detect.placeholders import find_placeholders, stated_cells, word_answers
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.observations import Observation, grouped
from mcreport.ingest.mapping import Scale, SeriesKey
from mcreport.ingest.read.results import ColumnResults
from mcreport.ingest.values.cells import same_name, tidy
from mcreport.ingest.values.units import is_unit, unit_key

_WORDS = re.compile(r"[^\d,^]{1,30}")


def without_empty_cells(observations: list[Observation]) -> list[Observation]:
    """Drop a template's unused cells. An empty cell among results stays, as a missing result."""
    kept = set()
    for own in grouped(observations, lambda each: (each.part, each.analyte)).values():
        filled = [each for each in own if not each.blank]
        columns, rows = {each.heading for each in filled}, {each.position for each in filled}
        labels = {tuple(each.labels.items()) for each in filled}
        order = list(dict.fromkeys(each.position for each in own))
        between = {
            row
            for above, row, below in zip(order, order[1:], order[2:], strict=False)
            if {above, below} <= rows
        }
        last = max(rows, default=-1)
        for each in own:
            unstored = each.row in each.part.plan.block.table.cells.unstored.get(each.heading.column, ())
            beside = bool(each.labels) and tuple(each.labels.items()) in labels and each.position < last
            among = each.position in rows or each.position in between or beside
            if not each.blank or unstored or (among and each.heading in columns):
                kept.add(each)
    return [each for each in observations if each in kept]


def mark_exclusions(context: ReadContext, observations: list[Observation]) -> None:
    """Give the observations that the study file excludes their reasons."""
    rows = grouped(observations, lambda each: each.row)
    for exclusion in context.settings.exclusions:
        found = [
            each
            for each in rows.get(exclusion.row, ())
            for block in [each.part.plan.block]
            if not exclusion.sheet or same_name(exclusion.sheet, block.sheet.name)
            if not exclusion.column or each.heading in block.table.matching(exclusion.column)
        ]
        place = f"row {exclusion.row}" + (f", column {exclusion.column!r}" if exclusion.column else "")
        if not found:
            raise InputError(
                hint("exclusions under [data]", "An exclusion")
                + f" names {place}, which holds no result. Correct it."
            )
        if len({each.part.plan.block.sheet for each in found}) > 1:
            raise InputError(
                hint("exclusions under [data]", "An exclusion")
                + f" names {place}, which several sheets have. Add its sheet."
            )
        for observation in found:
            observation.exclusion = exclusion.reason


def read_cells(
    context: ReadContext, draft: Draft, marks: dict[int, str], observations: list[Observation]
) -> list[tuple[str, str]]:
    """Fill in one block's observations. Returns notes, each with its analyte."""
    draft.choose_marks(marks)
    sets = draft.mapping.results
    set_of = {each.column: at for at, own in enumerate(sets) for each in own.columns}
    notes = []
    for (name, at), own in grouped(
        observations, lambda each: (each.analyte, set_of[each.heading.column])
    ).items():
        settings = context.study.analyte(name)
        rows = np.unique([each.position for each in own])
        series = DraftSeries(
            draft, SeriesKey(0, at, "", "candidate"), rows, Scale(name, decimal=settings.decimal)
        )
        stated = stated_cells(series, settings)
        context.questions += ask_of_thousands(name, [series]) or find_placeholders(name, [series], stated)
        interval = settings.candidate.measuring_interval or context.study.candidate.measuring_interval
        columns = {each.column: each for each in sets[at].columns}
        for heading, cells in grouped(own, lambda each: each.heading).items():
            scale = _with_words(context, draft, replace(series.scale, interval=interval), cells)
            positions = np.array([each.position for each in cells])
            wanted = np.array([not each.exclusion for each in cells])
            read = ColumnResults(
                draft.table.cells, columns[heading.column], scale, positions, wanted, "candidate"
            )
            if read.faults:
                raise InputError(read.faults[0].shown)
            if read.notes and (settings.candidate.factor or settings.candidate.offset):
                raise InputError(
                    f"{draft.table.place}: column {draft.table.title(heading)} has results beyond a "
                    f"limit that "
                    "it does not give, in another unit. Write the limit in the cell, as in <0.5."
                )
            notes += [(name, note) for note in read.notes]
            for place, observation in enumerate(cells):
                observation.value, observation.side = float(read.value[place]), int(read.side[place])
                observation.remark = read.remarks.get(place, "") or "empty" * bool(
                    np.isnan(observation.value)
                )
                _give_unit(draft, observation, sets[at].unit_columns)
    return notes


def _with_words(context: ReadContext, draft: Draft, scale: Scale, observations: list[Observation]) -> Scale:
    """Ask about unknown words. Other text, which could be a name or a mistyped number, is refused."""
    table, column = draft.table.cells, observations[0].heading.column
    raw, unreadable = table.raw(column), table.parsed(column).unreadable
    for observation in observations:
        text = raw.at(observation.position)
        if observation.exclusion or not unreadable[raw.codes[observation.position]] or text in scale.cells:
            continue
        flags = [
            flag
            for own in draft.mapping.results
            for each in own.columns
            if each.column == column
            for flag in each.flags
        ]
        if any(
            flag.meanings[table.labels(flag.column).at(observation.position)] == "faulty" for flag in flags
        ):
            continue
        fault = table.fault(observation.position, column, "is not a number. What does it mean?")
        if _WORDS.fullmatch(tidy(text)) and fault.shown != fault.recorded:
            context.ask(fault.shown, *word_answers(tidy(text)))
            scale = replace(scale, cells=scale.cells | {text: "missing"})
    return scale


def _give_unit(draft: Draft, observation: Observation, columns: tuple[int, ...]) -> None:
    table, column = draft.table.cells, observation.heading.column
    own = table.parsed(column).units.get(int(table.raw(column).codes[observation.position]), "")
    units = [
        own,
        *filter(is_unit, (table.labels(each).at(observation.position) for each in columns)),
        observation.unit,
    ]
    units = list(filter(None, units))
    if len(set(map(unit_key, units))) > 1 and not np.isnan(observation.value) and not observation.exclusion:
        raise table.error(
            observation.position, column, f"is in {units[0]} and in {units[-1]}. Correct one of them."
        )
    observation.unit = units[0] if units else ""
