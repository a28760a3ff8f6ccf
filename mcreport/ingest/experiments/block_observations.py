"""From a block to an observation for each cell of results, with the labels of its row and its column."""

import numpy as np

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.ingest.detect.columns import holds_results
from mcreport.ingest.detect.decimals import decimal_marks
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.labels import (
    column_labels,
    is_share,
    number_label,
    numbered_days,
    numeric_labels,
)
from mcreport.ingest.experiments.observations import Observation, TitledRows
from mcreport.ingest.experiments.roles import BlockPlan
from mcreport.ingest.experiments.rows import RowKinds
from mcreport.ingest.labels import Labels, Rows
from mcreport.ingest.read.rows import UNNAMED_ANALYTE
from mcreport.ingest.read.table import store_of
from mcreport.study.decimal_marks import MARKS


def gather(
    context: ReadContext, plan: BlockPlan, kinds: RowKinds, draft: Draft
) -> tuple[list[Observation], dict[int, str]]:
    """A block's observations, still without values, and the decimal mark of each column that needs one."""
    table = plan.block.table
    unskipped = np.flatnonzero(~kinds.text)
    rows = np.flatnonzero(draft.patients)
    if not rows.size:
        return [], {}
    after = np.searchsorted(unskipped, list(kinds.titles))
    starts = set(unskipped[after[after < len(unskipped)]].tolist())
    texts = {
        heading: column_labels(context, plan, heading, unskipped, starts)
        for heading, role in plan.roles.items()
        if role == "analyte" or role in context.factors
    }
    texts = {heading: {row: own[row] for row in rows.tolist()} for heading, own in texts.items()}
    _choose_among_twins(context, plan, texts)
    numeric = [
        each for each in texts if plan.roles[each] != "analyte" and context.factors[plan.roles[each]].numeric
    ]
    analytes = [Labels.of(list(texts[each].values())) for each in plan.columns_of("analyte")]
    groups = [rows[own] for own in analytes[0].groups().values()] if analytes else [rows]
    attributes = np.array(list(kinds.attributes), np.intp)
    groups = [np.r_[own, attributes] for own in groups]
    marks = decimal_marks(draft, ((each.column, own) for each in (*plan.results, *numeric) for own in groups))
    numbers = {
        each: numeric_labels(context, draft, each, plan.roles[each], texts[each], marks.get(each.column, "."))
        for each in numeric
    }
    parts, observations = _parts(plan, kinds, rows), []
    upright = store_of(table.grid).numbers if table.cells.region.transposed else None
    for heading, caption in plan.results.items():
        own = _label_columns(plan, heading, texts)
        fixed = caption.labels | {
            key: numeric_labels(
                context,
                draft,
                heading,
                key,
                {row: table.labels(heading).at(row)},
                marks.get(heading.column, "."),
            )[row][0]
            for row, key in kinds.attributes.items()
        }
        fixed |= as_numbers(context, caption.labels, table.place)
        personal = frozenset(
            role for role, each in own.items() if each.is_personal and each.words != ("name",)
        )
        blank = ~table.labels(heading).where(bool)
        for row in rows.tolist():
            labels, units = dict(fixed), {}
            for role, each in own.items():
                if each in numbers:
                    labels[role], units[role] = numbers[each][row]
                else:
                    labels[role] = " ".join(filter(None, [fixed.get(role), texts[each][row]]))
            number = upright[heading.column] if upright is not None else table.cells.numbers[row]
            analyte = labels.pop("analyte", "")
            if "analyte" in own and not (analyte or caption.analyte or blank[row]):
                raise table.cells.error(row, own["analyte"].column, UNNAMED_ANALYTE)
            analyte = analyte or caption.analyte
            observations.append(
                Observation(
                    parts[row],
                    heading,
                    row,
                    int(number),
                    analyte,
                    labels,
                    blank[row],
                    caption.unit,
                    units,
                    personal,
                )
            )
    observations.sort(key=lambda each: (each.row, each.position, each.heading.column))
    return observations, marks


def as_numbers(context: ReadContext, labels: dict[str, str], place: str) -> dict[str, str]:
    """The numeric factors' labels from a heading or a title, as numbers. An ambiguous one is refused."""
    found = {}
    for key, text in labels.items():
        if context.factors[key].numeric:
            marks = context.settings.decimal or MARKS
            readings = {number_label(text, mark, is_share(key), False) for mark in marks}
            if len(readings) > 1 or (label := readings.pop()) is None:
                raise InputError(
                    f"{place}: the {context.factors[key].label.lower()} {text[:20]!r} is not plainly a "
                    f"number. Give it in a column, or "
                    + hint("state decimal under [data] in the study file", "choose the decimal mark")
                    + "."
                )
            found[key] = label[0]
    return found


def _parts(plan: BlockPlan, kinds: RowKinds, rows: Rows) -> dict[int, TitledRows]:
    lines = [*plan.block.lines, *filter(None, [plan.corner])]
    part, found = TitledRows(plan, tuple(lines)), {}
    # A title over the header holds for every part, unless it is the first of those below.
    common = lines if 0 in kinds.titles else lines[:-1]
    for row in sorted({*rows.tolist(), *kinds.titles}):
        if row in kinds.titles:
            above = part.lines if row - 1 in kinds.titles else common
            part = TitledRows(plan, (*above, kinds.titles[row]))
        found[row] = part
    return found


def _label_columns(
    plan: BlockPlan, result: Heading, texts: dict[Heading, dict[int, str]]
) -> dict[str, Heading]:
    """A result's columns of labels, by role. Tables that stand side by side have theirs on their left."""
    found = {}
    for heading in sorted(texts, key=lambda each: each.column):
        if plan.roles[heading] not in found or heading.column < result.column:
            found[plan.roles[heading]] = heading
    return found


def _beside_the_point(role: str, cells: dict[Heading, list[str]]) -> list[Heading]:
    """Of several columns for one role, those that do not group the rows: constants and barcodes."""
    counts = {heading: len(set(own)) for heading, own in cells.items()}
    constant = [each for each in cells if counts[each] == 1]
    unique = [
        each for each in cells if role == "level" and each.sample_rank and counts[each] == len(cells[each])
    ]
    # A column of barcodes says no more than a column with one level does.
    if unique and len(unique) < len(cells) and len(constant) + len(unique) == len(cells):
        return unique if all("level" in each.words for each in constant) else []
    return (
        [*constant, *unique] if len({*constant, *unique}) < len(cells) and role in ("level", "sample") else []
    )


def _choose_among_twins(context: ReadContext, plan: BlockPlan, texts: dict[Heading, dict[int, str]]) -> None:
    """Keep one column for each factor. Of two such as Date and Day, ask if they group rows differently."""
    table = plan.block.table
    for role in dict.fromkeys(plan.roles[each] for each in texts):
        twins = plan.columns_of(role)
        between = any(twins[0].column < each.column < twins[-1].column for each in plan.results)
        if len(twins) == 1 or (between and len({plan.name(each) for each in twins}) == 1):
            continue
        for heading in _beside_the_point(role, {each: list(texts[each].values()) for each in twins}):
            plan.roles[heading] = "ignore"
            del texts[heading]
        twins, groupings = plan.columns_of(role), set()
        for heading in twins:
            cells = list(texts[heading].values())
            days = numbered_days(context, set(cells)) if role == "day" else {}
            groupings.add(tuple(Labels.of([days.get(cell, cell) for cell in cells]).codes.tolist()))
        numeric = len(twins) > 1 and (
            role == "order" or (role in context.factors and context.factors[role].numeric)
        )
        # IDs that would be printed come before names.
        kept = min(twins, key=lambda each: (each.is_personal, role != "day" and holds_results(table, each)))
        if len(groupings) > 1 or numeric:
            name = context.factors[role].label.lower() if role in context.factors else role
            context.ask(
                f"{table.place}: which of columns {table.title(*twins)} gives the {name}?",
                *(
                    table.config.answer(
                        table.title(each),
                        columns={table.key(other): role if other == each else "ignore" for other in twins},
                    )
                    for each in twins
                ),
            )
        for heading in twins:
            if heading != kept:
                plan.roles[heading] = "ignore"
                del texts[heading]
