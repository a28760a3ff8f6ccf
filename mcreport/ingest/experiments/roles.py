"""Which columns of a block hold labels: the analyte, the replicate's number and the kind's factors."""

import re
from dataclasses import dataclass, field

import numpy as np

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.ingest.detect.columns import analyte_column, holds_results
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.detect.summaries import is_summary
from mcreport.ingest.experiments.blocks import Block
from mcreport.ingest.experiments.captions import (
    Caption,
    factors_headed,
    heads_replicates,
    read_caption,
)
from mcreport.ingest.experiments.context import COLUMN_KEYS, ReadContext, as_column
from mcreport.ingest.values.cells import is_result
from mcreport.study.experiment_settings import ExperimentColumn

_DATE = re.compile(r"\d{1,4}[-/. ]\w{1,3}[-/. ]\d{2}")
# The share of a column's entries that must name one role. A judgement.
_MOSTLY = 0.7


@dataclass(eq=False)
class BlockPlan:
    """The role of each column of a block.

    `roles` has all but the `results`, whose captions label them. `corner` is a title that stands in the place
    of the first heading, and `statistics` are columns such as Mean.
    """

    block: Block
    stated: dict[Heading, ExperimentColumn]
    roles: dict[Heading, str] = field(default_factory=dict)
    results: dict[Heading, Caption] = field(default_factory=dict)
    statistics: list[Heading] = field(default_factory=list)
    corner: str = ""

    def columns_of(self, role: str) -> list[Heading]:
        """The columns with this role, from left to right."""
        return sorted((each for each, own in self.roles.items() if own == role), key=lambda each: each.column)

    @property
    def free(self) -> list[Heading]:
        """The columns that have entries and no role."""
        table = self.block.table
        return [
            each
            for each in table.headings
            if each not in self.roles and each not in self.results and table.preview(each)
        ]

    def name(self, heading: Heading) -> str:
        """A column's own heading, without one that spans it."""
        return self.block.lower[heading.column] or self.block.upper[heading.column]


def stated_columns(block: Block) -> dict[str, ExperimentColumn]:
    """The columns that the study file names for this block's sheet."""
    given = block.sheet.settings
    stated = {name: as_column(own) for name, own in given.columns.items()}
    for key, role in COLUMN_KEYS.items():
        if name := getattr(given, key):
            stated[name] = ExperimentColumn(role=role)
    return stated


def check_stated(blocks: list[Block]) -> None:
    """Refuse a column that the study file names, if none of the tables that it is named for has it."""
    wanted: dict[str, list[Block]] = {}
    for block in blocks:
        names = [name for name, own in stated_columns(block).items() if own.role != "ignore"]
        for name in [*names, *block.sheet.settings.fill_down]:
            wanted.setdefault(name, []).append(block)
    for name, own in wanted.items():
        if not any(block.table.matching(name) for block in own):
            own[0].table.named(name, "columns")


def find_roles(context: ReadContext, block: Block) -> BlockPlan:
    """A plan with the block's columns of labels found, but not yet its results."""
    table, given = block.table, block.sheet.settings
    stated = {each: own for name, own in stated_columns(block).items() for each in table.matching(name)}
    plan = BlockPlan(block, stated, {each: own.role for each, own in stated.items() if own.role != "result"})
    closed = {role for key, role in COLUMN_KEYS.items() if getattr(given, key) == ""}
    closed |= set(plan.roles.values())

    def free() -> list[Heading]:
        return [each for each in plan.free if each not in stated]

    for heading in free():
        if heads_replicates(plan.name(heading)) and not _holds_decimals(plan, heading):
            plan.roles[heading] = "replicate"
    headed = {each: _factors_for(context, plan, each) for each in free()}
    for heading, keys in sorted(headed.items(), key=lambda item: len(item[1])):
        if keys := [key for key in keys if key not in closed]:
            plan.roles[heading] = next((key for key in keys if key not in plan.roles.values()), keys[0])
    if "analyte" not in closed and (found := analyte_column(table, free(), table.config)):
        plan.roles[found] = "analyte"
    first = next((each for each in table.headings if table.preview(each)), None)
    for heading in free():
        key = _named_by_cells(context, plan, heading)
        if key and key not in (*closed, *plan.roles.values()) and (heading == first or not heading.text):
            plan.roles[heading] = key
            plan.corner = plan.corner or heading.text
    if first and first in plan.roles and first not in stated:
        # Over `Rep 1` and `Rep 2`, the heading `Day` is that of the headings beside it.
        key = _named_by_cells(context, plan, first)
        beside = any(plan.roles[first] in read_caption(context, each).labels for each in block.lower)
        if key and (_is_corner(plan) or (key == "replicate" and beside)):
            plan.roles[first] = key
    if "day" in context.factors and "day" not in (*closed, *plan.roles.values()):
        dated = [each for each in free() if each.time_scale == "days" and _DATE.match(table.preview(each)[0])]
        plan.roles.update(dict.fromkeys(dated, "day"))
    _refuse_personal(context, plan)
    return plan


def _is_corner(plan: BlockPlan) -> bool:
    return any(map(is_result, plan.block.lower)) and not any(plan.block.upper)


def _holds_decimals(plan: BlockPlan, heading: Heading) -> bool:
    values = plan.block.table.values(heading)
    return bool((values[~np.isnan(values)] % 1).any())


def _factors_for(context: ReadContext, plan: BlockPlan, heading: Heading) -> list[str]:
    table = plan.block.table
    keys = factors_headed(context, plan.name(heading)) or factors_headed(context, heading.text)
    numeric = any(re.match(r"\W*\d", cell) for cell in table.preview(heading))
    if keys and read_caption(context, plan.name(heading)).labels and holds_results(table, heading):
        # `High pool` heads a factor in one file, and one level's results in another.
        others = [each for each in table.headings if each != heading]
        if any(read_caption(context, plan.name(each)).labels for each in others):
            return []
    if holds_results(table, heading):
        # Beside POCT, `Lab` heads results. So does `Control` over numbers that all differ.
        cells = table.preview(heading)
        varied, decimals = 2 * len(set(cells)) > len(cells) > 2, _holds_decimals(plan, heading)
        keys = [key for key in keys if key != "method" or not (varied or decimals)]
        keys = [
            key for key in keys if key != "level" or not (varied and decimals and "day" in context.factors)
        ]
    return [key for key in keys if numeric or not context.factors[key].numeric]


def _named_by_cells(context: ReadContext, plan: BlockPlan, heading: Heading) -> str:
    """The role of a column whose entries say what they are, as `Day 1` and `Day 2` do."""
    cells = [cell for cell in plan.block.table.preview(heading) if not is_summary(cell)]
    cells = [
        cell for cell in cells if not factors_headed(context, cell) or read_caption(context, cell).labels
    ]
    said = [
        "" if own.rest or own.analyte else "replicate" if own.replicate else " ".join(own.labels)
        for own in (read_caption(context, cell) for cell in cells)
    ]
    key = max(said, key=said.count, default="")
    return (
        key
        if said.count(key) > _MOSTLY * len(said) and (key == "replicate" or key in context.factors)
        else ""
    )


def _refuse_personal(context: ReadContext, plan: BlockPlan) -> None:
    for heading, role in plan.roles.items():
        if role in context.factors and heading.is_birth_date and {"group", "age"}.isdisjoint(heading.words):
            raise InputError(
                f"{plan.block.table.place}: column {heading.text!r} could identify patients, so "
                f"cannot be printed. Give it no role" + hint(" under [data] in the study file") + "."
            )
