"""A block as a `Draft`, so that `detect` finds its flags, units, hidden rows and controls."""

import numpy as np

from mcreport.ingest.detect.controls import controls_phrase
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.flag_columns import unit_columns
from mcreport.ingest.detect.flags import find_flags
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.detect.layout import ColumnSet, TableLayout
from mcreport.ingest.detect.rows import find_rows
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.roles import BlockPlan
from mcreport.ingest.experiments.rows import RowKinds
from mcreport.ingest.mapping import ResultColumn, ResultSet, TableMapping
from mcreport.study.experiment_settings import ExperimentColumn


def draft_of(context: ReadContext, plan: BlockPlan, kinds: RowKinds) -> Draft:
    """The block's draft, with its rows and its columns of flags and units found."""
    source, cells = plan.block.table, plan.block.table.cells
    given = source.config.given
    text = cells.numbers[kinds.text].tolist()
    columns = {
        f"#{each.column + 1}": plan.stated.get(each) or ExperimentColumn(role=role)
        for each, role in plan.roles.items()
    } | {f"#{each.column + 1}": ExperimentColumn(role="ignore") for each in plan.statistics}
    sample = next(iter(plan.columns_of("sample")), None)
    # Titles, statistics and labels that are written once have been dealt with.
    config = source.config.changed(
        columns=columns,
        titles="ignore",
        keep_rows=tuple(cells.numbers.tolist()),
        skip_rows=(*given.skip_rows, *text),
        fill_down=dict.fromkeys(columns, False),
        # Where samples have levels, they are materials, and a blank or a control is one of them.
        keep_controls=given.keep_controls or "sample" not in context.factors or "level" in context.factors,
    )
    sets: dict[tuple[object, ...], list[Heading]] = {}
    for heading, caption in plan.results.items():
        sets.setdefault((caption.analyte, *caption.labels.items()), []).append(heading)
    series = tuple(
        ColumnSet(own[0].name, tuple(own), None, plan.results[own[0]].analyte) for own in sets.values()
    )
    layout = TableLayout(series, ("", ""), sample, next(iter(plan.columns_of("analyte")), None))

    def with_rows(keep_controls: bool) -> Draft:
        table = source.under(config.changed(keep_controls=keep_controls))
        draft = Draft(table, layout, source, "", TableMapping(0, source.grid.name, cells.region, ()))
        find_rows(draft)
        return draft

    draft = with_rows(config.given.keep_controls)
    if not draft.patients.any():
        # The experiment was run on controls alone.
        draft = with_rows(True)
    _note_rows(context, draft, kinds)
    flags, units = find_flags(draft), unit_columns(draft.table, layout)
    draft.choose(
        results=tuple(
            ResultSet(
                tuple(ResultColumn(each.column, flags=flags.get(each, ())) for each in own.results),
                unit_columns=tuple(dict.fromkeys(each.column for each in units[own])),
            )
            for own in series
        )
    )
    return draft


def _note_rows(context: ReadContext, draft: Draft, kinds: RowKinds) -> None:
    cells = draft.table.cells
    text = kinds.text.copy()
    text[[*kinds.titles, *kinds.attributes]] = False
    stated = np.isin(cells.numbers, list(draft.mapping.skipped)) & ~kinds.text
    for rows, note in (
        (text, "statistics or text in {} were set aside."),
        (stated, "left out, as stated: {}."),
    ):
        if rows.any():
            context.notes.append(f"{cells.place}: " + note.format(cells.row_list(np.flatnonzero(rows))))
    if controls := len(draft.mapping.controls):
        context.notes.append(f"{cells.place}: set aside {controls_phrase(controls)}")
