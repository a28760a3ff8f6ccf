"""Questions that the results raise: a factor that is missing, or a column that divides them unseen."""

import numpy as np

from mcreport.errors import InputError
from mcreport.ingest.detect.columns import holds_results
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.observations import Observation, grouped
from mcreport.ingest.experiments.roles import BlockPlan
from mcreport.ingest.values.cells import parse_cell

# To keep a question short.
_MOST_ANSWERS = 20
# A column of labels is asked about if it leaves less than this share of the scatter unexplained.
_UNEXPLAINED = 0.1
# That share is trusted only with this many degrees of freedom left. A judgement.
_FEWEST_LEFT = 6


def _unused(plan: BlockPlan, draft: Draft) -> list[Heading]:
    used = {column for column, _ in draft.mapping.roles()}
    return [each for each in plan.free if each.column not in used and each not in plan.statistics]


def ask_of_missing_factors(
    context: ReadContext, plan: BlockPlan, draft: Draft, observations: list[Observation]
) -> None:
    """Ask which column gives a required factor that no result has."""
    table = plan.block.table
    for factor in context.layout.factors:
        if not factor.required or any(factor.key in each.labels for each in observations):
            continue
        columns = [
            each
            for each in _unused(plan, draft)
            if not (each.is_personal or each.is_birth_date)
            and (holds_results(table, each) or not factor.numeric)
        ]
        if not columns:
            raise InputError(
                f"{table.place} does not give each result's {factor.label.lower()}. {context.layout.hint}"
            )
        context.ask(
            f"{table.place}: which column gives each result's {factor.label.lower()}? {context.layout.hint}",
            *(
                table.config.answer(table.title(each), columns={table.key(each): factor.key})
                for each in columns[:_MOST_ANSWERS]
            ),
        )


def ask_of_pooling(
    context: ReadContext, plan: BlockPlan, draft: Draft, observations: list[Observation]
) -> None:
    """Ask about unused columns that divide the results, lest several lots be taken for replicates of one."""
    table = plan.block.table
    measured = [each for each in observations if not np.isnan(each.value)]
    present = {key for each in measured for key in each.labels}
    missing = [each for each in context.named_factors if each.key not in present]
    cells = grouped(measured, lambda each: (each.analyte, *each.labels.items()))
    unused = _unused(plan, draft)
    for heading in unused:
        if heading.is_personal or heading.is_birth_date or not measured:
            continue
        labels = table.labels(heading).tolist()
        total = within = 0.0
        groups = 0
        for own in cells.values():
            parts = grouped(own, lambda each, labels=labels: labels[each.position])  # type: ignore[misc]
            groups += len(parts)
            total += _squares(own)
            within += sum(map(_squares, parts.values()))
        left = len(measured) - groups
        if groups == len(cells):
            continue
        # With nothing to say which rows belong together, the first column of labels probably does.
        leading = not present and not heading.column and "replicate" in context.layout.across
        explains = left >= max(_FEWEST_LEFT, groups) and within < _UNEXPLAINED * total
        numeric = holds_results(table, heading) and heading.is_context
        if leading or heading.may_be_subgroup or (explains and not numeric):
            key = table.key(heading)
            context.ask(
                f"{table.place}: column {table.title(heading)} divides results that would be taken together. "
                "What does it give?",
                *(
                    table.config.answer(f"The {each.label.lower()}", columns={key: each.key})
                    for each in missing
                ),
                *[table.config.answer("The analyte", columns={key: "analyte"})]
                * (not plan.columns_of("analyte")),
                table.config.answer("Nothing: the results are pooled", columns={key: "ignore"}),
            )


def note_failed_columns(context: ReadContext, plan: BlockPlan, draft: Draft) -> None:
    """Note the instruments or analytes that gave no number, lest they vanish from an accepted study."""
    table, used = plan.block.table, {column for column, _ in draft.mapping.roles()}
    failed = [
        each
        for each in table.headings
        if each.text and each.may_be_analyte and each.column > min(own.column for own in plan.results)
        if each not in plan.roles and each not in plan.results and each not in plan.statistics
        if each.column not in used and all(parse_cell(cell, ".") for cell in table.preview(each))
        if np.isnan(table.values(each)).all()
    ]
    if failed:
        context.notes.append(
            f"{table.place}: columns with no results were not judged: {table.title(*failed)}."
        )


def _squares(observations: list[Observation]) -> float:
    return float(np.var([each.value for each in observations])) * len(observations)
