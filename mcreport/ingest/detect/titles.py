"""Lines of text that divide a table into blocks, such as one for each analyte."""

import re
from collections import Counter

import numpy as np

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.detect.controls import is_control
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.summaries import is_summary, shape
from mcreport.ingest.labels import Labels
from mcreport.ingest.read.store import Store
from mcreport.ingest.values.cells import tidy

_NAMES_ANALYTE = re.compile(
    r"(?:analyte|test|assay|compound|component|parameter)(?: name)? ?\d* ?: ?(.+)", re.I
)
_PAGE = re.compile(r"(?:page|seite|p[aá]gina)\b.*|[\W_]*", re.IGNORECASE)


def _line(store: Store, position: int) -> str:
    """The row's text, if it is one cell, or a caption and a cell."""
    cells = list(filter(None, map(tidy, store.row(position)))) if position >= 0 else []
    if len(cells) == 2 and _NAMES_ANALYTE.fullmatch(both := f"{cells[0].rstrip(':')}: {cells[1]}"):
        return both
    return cells[0] if len(cells) == 1 and not _PAGE.fullmatch(cells[0]) else ""


def find_titles(draft: Draft, labels: Labels, headers: set[int]) -> set[int]:
    """Find the titles between blocks of rows, and return their positions.

    `headers` are the positions of the repeated headers.
    """
    table, cells = draft.table, draft.table.cells
    results = [table.labels(heading) for heading in draft.layout.results]
    blank = ~np.any([texts.where(bool) for texts in results[1:] or results], axis=0)
    usual = Counter(map(shape, labels[~blank][:200].tolist()))
    lone = [
        row
        for row in np.flatnonzero(blank[:-1] & ~blank[1:] & labels.where(bool)[:-1]).tolist()
        if table.config.knows_analyte(label := labels.at(row))
        or (shape(label) not in usual and (" " in label or not re.search(r"\d", label)))
        if not (is_summary(label) or is_control(label) or table.config.is_entry(results[0].at(row)))
    ]
    rows = sorted({*lone, *(row - 1 for row in headers if row)})[: 2 * limits.MAX_ANALYTES]
    found = {
        row: text for row in rows if (text := _line(cells.store, cells.start + row)) and not is_summary(text)
    }
    titles = {int(cells.numbers[row]): text for row, text in found.items()}
    header = cells.region.upper_row or cells.region.header_row
    if titles and 0 not in found:
        above = _line(cells.store, cells.store.after(header) - 2)
        titles = {0: above or "First block"} | titles
    # A header can also come again with another name in its first cell.
    renamed = {int(cells.numbers[row]): table.labels(table.headings[0]).at(row) for row in sorted(headers)}
    if not titles and table.headings[0] not in draft.layout.results and all(renamed.values()):
        titles = {0: table.headings[0].text} | renamed
    if len({text.casefold() for text in titles.values()}) > 1 or 0 in found:
        named = {row: _NAMES_ANALYTE.fullmatch(text) for row, text in titles.items()}
        draft.titles = {row: match[1] if match else titles[row] for row, match in named.items()}
        _choose_meaning(draft, all(named.values()), bool(headers))
    return set(found)


def _choose_meaning(draft: Draft, captioned: bool, under_headers: bool) -> None:
    config, layout, names = draft.table.config, draft.layout, list(draft.titles.values())
    lone = not (layout.analyte or layout.is_wide)
    meaning = config.given.titles
    if meaning is None and lone and captioned:
        meaning = draft.found["titles"] = "analytes"
    if meaning in ("analytes", "subgroups"):
        draft.choose(titles=draft.titles, titles_are_analytes=meaning == "analytes" and lone)
    elif (
        meaning is None
        and lone
        and len(names) > 1
        and (0 not in draft.titles or under_headers or any(map(config.knows_analyte, names)))
    ):
        ask_of_titles(draft)
        # A title could be a patient's name, so none is tried as an analyte's.
        raise InputError(draft.questions[-1].marked, draft.questions)


def ask_of_titles(draft: Draft) -> None:
    """Ask whether the titles name analytes, subgroups or nothing."""
    config, layout = draft.table.config, draft.layout
    rows = listed([str(row) for row in draft.titles if row])
    draft.ask(
        f"{draft.table.place} is divided into blocks by lines of text, in row {rows}. What do those name?",
        *[config.answer("Analytes: each block is analysed apart", titles="analytes")]
        * (not (layout.analyte or layout.is_wide)),
        config.answer("Subgroups of one analyte, such as sites or days", titles="subgroups"),
        config.answer("Nothing: the blocks are pooled", titles="ignore"),
        rows=np.flatnonzero(np.isin(draft.table.cells.numbers, list(draft.titles))),
    )
