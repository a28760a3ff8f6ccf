"""Which sheets of a workbook to read: one, one for each analyte, or one for each method."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.ingest.headings import shared_name
from mcreport.ingest.layout import Hints, Layout
from mcreport.ingest.layouts import both_methods_layout
from mcreport.ingest.methods import stated_methods
from mcreport.ingest.needs import SettingNeeded
from mcreport.ingest.table import NoTable, Table, find_table
from mcreport.ingest.values.cells import tidy
from mcreport.ingest.workbooks import Workbook

_NO_ANALYTE = re.compile(
    r"(?:sheet|tabelle|feuille|feuil|hoja|blad|table|page|data|daten|raw|cleaned|clean|copy|backup|final|draft"
    r"|first|second|original|edited|run|day|week|lot|site|batch|results?|export|summary|statistics|stats"
    r"|notes?|info|read ?me|i?qc|controls?|calibration|limits|settings|precision|charts?|[\W\d_])++|.*\(\d\)",
    re.IGNORECASE,
)


class Placed(NamedTuple):
    """A table with its layout, and its analyte if the sheet's name gives that."""

    table: Table
    layout: Layout
    analyte: str = ""


def sheet_tables(book: Workbook, place: str, hints: Hints) -> dict[str, Table]:
    """The sheet that the settings name, or the visible ones that hold a table."""
    names = book.visible_sheets
    if hints.sheet:
        names = [name for name in book.sheets if tidy(name).casefold() == tidy(hints.sheet).casefold()]
        if not names:
            raise _sheet_needed(place, f"no sheet {hints.sheet!r}", book.sheets)
    tables: dict[str, Table] = {}
    for name in names:
        try:
            tables[name] = find_table(book.rows(name), f"{place}, sheet {name!r}", hints.named)
        except NoTable:
            if len(names) == 1:
                raise
    if not tables:
        raise _sheet_needed(place, "no sheet with results under a row of headings", names)
    return tables


def _sheet_needed(place: str, found: str, names: list[str]) -> SettingNeeded:
    return SettingNeeded(
        f"{place} has {found}. Its sheets are {listed(list(map(repr, names)), most=40)}. Name the one to "
        'read under [data] in the study file: sheet = "...", or sheet = ["...", "..."] for one per method.',
        "sheet",
        names,
    )


def method_sheets(tables: dict[str, Table], hints: Hints) -> list[str]:
    """The sheets of the two methods, if the workbook is laid out so."""
    names = [name for name in tables if not hints.knows_analyte(name) or name.casefold() == "alt"]
    stated = stated_methods(names, hints) if len(names) > 1 else None
    if not stated:
        names = [name for name in names if not _NO_ANALYTE.fullmatch(name) and not hints.knows_analyte(name)]
    names = list(stated or names)
    if len(names) != 2:
        return []
    for name in names:
        try:
            if not both_methods_layout(tables[name], hints).guessed or not stated:
                return []
        except InputError:
            continue
    return names


def placed_sheets(
    tables: dict[str, Table], place: str, hints: Hints, lay_out: Callable[[Table], Layout]
) -> list[Placed]:
    """The only sheet with results, or all of those that are for different analytes."""
    if len(tables) == 1:
        ((name, table),) = tables.items()
        layout = lay_out(table)
        return [Placed(table, layout, name if hints.knows_analyte(name) and not hints.study.analytes else "")]
    layouts = {}
    for name, table in tables.items():
        try:
            layouts[name] = lay_out(table)
        except InputError:
            if hints.knows_analyte(name):
                raise
    chosen = [name for name in layouts if not _NO_ANALYTE.fullmatch(name)]
    if len(chosen) < 2 and not any(map(hints.knows_analyte, chosen)):
        # Summary figures can pass for results, so only a sheet with sample IDs outranks another table.
        chosen = (
            [name for name, layout in layouts.items() if layout.sample] if len(layouts) > 1 else list(layouts)
        )
        if len(chosen) != 1 or (layouts[chosen[0]].guessed and not layouts[chosen[0]].sample):
            raise _sheet_needed(place, "more than one sheet with a table", list(tables))
        placed = [Placed(tables[chosen[0]], layouts[chosen[0]])]
    else:
        placed = [_of_analyte(name, tables[name], layouts[name], hints) for name in chosen]
    if unread := [repr(name) for name in tables if name not in chosen]:
        first = placed[0].layout
        note = f"These sheets of {place} were not read: {listed(unread)}."
        placed[0] = placed[0]._replace(layout=replace(first, notes=(*first.notes, note)))
    return placed


def _of_analyte(name: str, table: Table, layout: Layout, hints: Hints) -> Placed:
    """The sheet's name is the analyte's, unless the table has a better one."""
    if layout.analyte or layout.is_wide:
        return Placed(table, layout)
    own = layout.series[0].analyte or shared_name(*layout.labels)
    series = tuple(replace(each, analyte="") for each in layout.series)
    better = hints.knows_analyte(own) and not hints.knows_analyte(name)
    return Placed(table, replace(layout, series=series), own if better else tidy(name))
