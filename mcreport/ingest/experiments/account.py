"""How the files were read: what became of each column, and the keys that say so."""

from collections.abc import Iterator
from typing import Any

from mcreport.ingest.dataset import ColumnUse
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.roles import BlockPlan
from mcreport.study.writer import merged


def column_uses(plan: BlockPlan, draft: Draft) -> Iterator[ColumnUse]:
    """The role of every column of one block."""
    table = plan.block.table
    companions: dict[int, str] = dict(draft.mapping.roles())
    for heading in table.headings:
        role = plan.roles.get(heading) or companions.get(heading.column, "ignore")
        if heading.text or table.preview(heading, 1):
            analyte = plan.results[heading].analyte if heading in plan.results else ""
            yield ColumnUse(table.place, heading.column + 1, heading.text[:200], role, analyte)


def statement(context: ReadContext, drafts: dict[BlockPlan, Draft]) -> dict[str, Any]:
    """The keys of the kind's section that repeat this reading: those stated, and each column's role.

    Summary rows are found afresh, so that later files can be read.
    """
    found: dict[str, Any] = {}
    sheets = [plan.block.sheet for plan in drafts]
    for plan, draft in drafts.items():
        table, sheet = plan.block.table, plan.block.sheet
        keys: dict[str, Any] = {key: draft.found[key] for key in ("decimal", "flags") if key in draft.found}
        # Blocks of one sheet can differ, and then no one set of roles holds for it.
        if sheets.count(sheet) == 1:
            keys["columns"] = {}
            for heading in table.headings:
                if caption := plan.results.get(heading):
                    own = {"analyte": caption.analyte, "labels": caption.labels}
                    own = {key: value for key, value in own.items() if value}
                    keys["columns"][table.key(heading)] = {"role": "result", **own} if own else "result"
                elif heading in plan.roles and heading.text != plan.corner:
                    keys["columns"][table.key(heading)] = plan.roles[heading]
        if len(sheet.file.grids) > 1 and not sheet.config.section:
            keys["sheet"] = sheet.name
        found = merged(found, sheet.config.placed(keys))
    stated = context.settings.model_dump(mode="json", exclude_defaults=True, exclude={"files"})
    return merged(found, stated)
