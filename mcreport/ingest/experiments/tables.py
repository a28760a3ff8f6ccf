"""Every table that is to be read, with the roles of its columns."""

from collections.abc import Sequence

from mcreport.display import hint, listed
from mcreport.errors import InputError
from mcreport.ingest.detect.tables import NoTable
from mcreport.ingest.experiments.blocks import Block, find_blocks
from mcreport.ingest.experiments.captions import read_title
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.results import find_results
from mcreport.ingest.experiments.roles import BlockPlan, check_stated, find_roles
from mcreport.ingest.experiments.sheets import Sheet, ask_of_strays, choose_sheets
from mcreport.ingest.files.grid import DataFile


def find_plans(context: ReadContext, files: Sequence[DataFile]) -> list[BlockPlan]:
    """A plan for every block that holds results."""
    found: dict[Sheet, list[Block]] = {}
    sheets, empty = choose_sheets(context, files), []
    for sheet in sheets:
        try:
            found[sheet] = find_blocks(context, sheet)
        except NoTable as error:
            empty.append((sheet, error))
    found = {sheet: found[sheet] for sheet in ask_of_strays(context, list(found))}
    check_stated([block for blocks in found.values() for block in blocks])
    plans = []
    for sheet, blocks in found.items():
        try:
            plans += _plans(context, sheet, blocks, len(found) > 1)
        except NoTable as error:
            empty.append((sheet, error))
        except InputError as error:
            if not error.questions:
                raise
            context.questions += error.questions
    for sheet, fault in empty:
        if not plans or sheet.settings.read or sheet.grid.content.unstored or not sheet.grid.name:
            raise fault
    if empty:
        context.notes.append(f"Sheets with no results: {listed([repr(sheet.name) for sheet, _ in empty])}.")
    if not plans:
        raise InputError(
            "No sheet is left to read. "
            + hint("Correct read under [data.sheets] in the study file", "Say which sheet to read")
            + "."
        )
    return plans


def _plans(context: ReadContext, sheet: Sheet, blocks: list[Block], several: bool) -> list[BlockPlan]:
    plans, fault = {}, None
    for number, block in enumerate(blocks, 1):
        plan = find_roles(context, block)
        titles = [*(block.lines if len(blocks) > 1 else ()), *[sheet.name] * several]
        given = {*plan.roles.values(), *read_title(context, titles).labels}
        given |= {sheet.settings.titles or "", context.settings.sheet_names or ""}
        try:
            find_results(context, plan, [key for key in context.factors if key not in given])
            plans[number] = plan
        except NoTable as error:
            fault = error
    if fault and not plans:
        raise fault
    kinds = {frozenset(plan.roles.values()) - {"ignore", "replicate"} for plan in plans.values()}
    if len(kinds) > 1 and sheet.settings.table is None:
        context.ask(
            f"{sheet.grid.place} holds tables that are laid out differently. Which has the results?",
            *(sheet.config.answer(plan.block.table.description(), table=at) for at, plan in plans.items()),
            sheet.config.answer("All of them", table="all"),
        )
        return list(plans.values())[:1]
    for plan in plans.values():
        if plan.statistics:
            table = plan.block.table
            context.notes.append(
                f"{table.place}: columns of statistics were set aside: {table.title(*plan.statistics)}."
            )
    return list(plans.values())
