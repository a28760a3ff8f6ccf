"""The tables of a sheet: each has a header of one or two rows, and perhaps titles above it."""

import re
from dataclasses import dataclass, field, replace

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.header import SEARCHED_ROWS, first_header, region_at
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.detect.summaries import is_summary
from mcreport.ingest.detect.tables import NoTable
from mcreport.ingest.experiments.captions import factors_headed, heads_replicates, read_caption
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.sheets import Sheet
from mcreport.ingest.mapping import Region
from mcreport.ingest.read.results import unstored_message
from mcreport.ingest.read.store import Store
from mcreport.ingest.read.table import row_list, store_of, table_in
from mcreport.ingest.values.cells import NO_RESULT, is_result, parse_cell, parse_either_mark, tidy

# How far above a header its titles are looked for. A judgement.
_MOST_TITLE_LINES = 12
_STARTS_AS_A_NUMBER = re.compile(r"\W*\d")


@dataclass(eq=False)
class Block:
    """One table of a sheet.

    `upper` and `lower` are each column's two headings, and `lines` the text just above them.
    """

    sheet: Sheet
    table: HeadedTable
    upper: list[str]
    lower: list[str]
    lines: list[str] = field(default_factory=list)


def cells_of(store: Store, at: int) -> list[str]:
    """The tidied cells of the row at this position."""
    return list(map(tidy, store.row(at)))


def line_of(cells: list[str]) -> str:
    """The row's text if it is a title: one cell, or captions each with a value."""
    filled = list(filter(None, cells))
    if len(filled) == 1:
        return filled[0]
    captions, values = filled[::2], filled[1::2]
    if len(captions) == len(values) and all(each.endswith(":") for each in captions):
        return "; ".join(f"{caption} {value}" for caption, value in zip(captions, values, strict=True))
    return ""


def _title_of(cells: list[str]) -> str:
    """As `line_of`, for rows above the first header, where `Unit` beside `mg/dL` needs no colon."""
    filled = list(filter(None, cells))
    return line_of(cells) or (": ".join(filled) if len(filled) == 2 else "")


def _names_a_role(context: ReadContext, text: str) -> bool:
    return bool(factors_headed(context, text) or heads_replicates(text) or Heading.parse(0, text).is_analyte)


def _heads_numbers(context: ReadContext, cells: list[str]) -> bool:
    """Whether the row is a header with numbers, such as `Day, 1, 2, 3` or `Replicate, 10, 150, 300`."""
    filled = list(filter(None, cells))
    numbers = [text for text in filled if is_result(text)]
    words = [text for text in filled if not is_result(text)]
    if len(numbers) < 2 or not words or filled[0] != words[0]:
        return False
    keys = factors_headed(context, words[0])
    counts = numbers[:2] == ["1", "2"] and all(map(str.isdigit, numbers))
    # Control, Pool and Target also label rows of results.
    sure = heads_replicates(words[0]) or "day" in keys or "run" in keys
    return _names_a_role(context, words[0]) and (counts or sure)


def _is_header(context: ReadContext, cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    if len(filled) < 2 or line_of(cells):
        return False
    if any(_STARTS_AS_A_NUMBER.match(text) and is_result(text) for text in filled):
        return not _STARTS_AS_A_NUMBER.match(filled[0]) and _heads_numbers(context, cells)
    if any(parse_cell(text, ".") == NO_RESULT for text in filled if text not in ("Na", "#")):
        return False
    captions = [read_caption(context, text) for text in filled[:50]]
    results = sum(each.replicate or (each.says_result and not each.rest) for each in captions)
    keys = [key for each in captions for key in each.labels]
    return bool(results or any(keys.count(key) > 1 for key in keys))


def _first_header(context: ReadContext, store: Store) -> int | None:
    found = first_header(store, set())
    rows = [cells_of(store, at) for at in range(min(len(store.numbers), SEARCHED_ROWS))]
    for at, cells in enumerate(rows[:-1]):
        if found is not None and at > found and sum(map(bool, rows[found])) >= sum(map(bool, cells)):
            return found
        if _heads_numbers(context, cells):
            return at
        numbers = [text for text in cells if is_result(text)]
        if numbers and not line_of(cells) and found is not None and at > found:
            # A heading that spans numbered columns, whose own row has nothing in its corner.
            spanning = sum(map(bool, rows[at - 1])) < len(numbers) and not cells[0]
            return at if spanning and numbers[:2] == ["1", "2"] else found
    if found is not None:
        return found
    numeric = next((at for at, cells in enumerate(rows) if any(map(is_result, cells))), 0)
    return numeric - 1 if numeric else None


def _spans(context: ReadContext, upper: list[str], lower: list[str]) -> bool:
    """Whether a row is the upper half of a header, and not a title."""
    filled = [at for at, text in enumerate(upper) if text]
    if not filled or any(":" in text for text in upper) or len(upper) > len(lower) + 2:
        return False
    over = [at for at in filled if at < len(lower) and lower[at]]
    names = [text.casefold() for text in lower if text]
    if len(over) > 1 and len(set(names)) < len(names):
        return True
    if any(_names_a_role(context, upper[at]) and is_result(lower[at]) for at in over):
        return True
    beside = [at for at in filled if at not in over and _names_a_role(context, upper[at])]
    captions = [read_caption(context, upper[at]) for at in over if at]
    return bool(over and beside) or sum(bool(each.labels or each.analyte) for each in captions) > 1


def _region(context: ReadContext, store: Store, at: int) -> Region:
    region = replace(region_at(store, at), upper_row=0)
    adjacent = at > 0 and store.numbers[at - 1] == store.numbers[at] - 1
    if adjacent and _spans(context, cells_of(store, at - 1), cells_of(store, at)):
        return replace(region, upper_row=int(store.numbers[at - 1]))
    return region


def _headers(context: ReadContext, store: Store, first: int, stop: int) -> list[int]:
    """The position of each header's lower row."""
    found, header = [first], cells_of(store, first)
    worded = not any(map(is_result, header))
    for at in range(first + 1, stop - 1):
        raw = store.row(at)
        if worded and is_result(raw[-1] or raw[len(raw) // 2]):
            continue
        cells = cells_of(store, at)
        own, known = (list(filter(None, each[1:])) for each in (cells, header))
        again = own == known and bool(own) and (cells[0] == header[0] or not any(map(is_result, own)))
        numbered = any(map(is_result, cells))
        if again or (not numbered and _is_header(context, cells) and not is_summary(cells[0])):
            if found[-1] == at - 1:
                found.pop()
            found.append(at)
            header, worded = cells, not numbered
    return found


def _lines_above(store: Store, top: int, floor: int) -> list[int]:
    """The positions of the titles over the row at `top`."""
    found: list[int] = []
    for at in range(top - 1, max(floor, top - 1 - _MOST_TITLE_LINES), -1):
        line = _title_of(cells_of(store, at)) if floor < 0 else line_of(cells_of(store, at))
        if floor < 0 and not line:
            continue
        if not line or (floor >= 0 and (parse_either_mark(line))):
            break
        found.insert(0, at)
        # Further up, an unfilled row of the block before could pass for a title.
        if floor >= 0 and store.numbers[at] > store.numbers[at - 1] + 1:
            break
    return found


def find_blocks(context: ReadContext, sheet: Sheet) -> list[Block]:
    """The sheet's tables, from top to bottom. Raises NoTable if there is none."""
    grid, given = sheet.grid, sheet.settings
    store = store_of(grid, given.transposed)
    limits.enforce(len(store.numbers), limits.MAX_PAIRS, "rows for one experiment", grid.place)
    first = _first_header(context, store) if given.header_row is None else store.after(given.header_row) - 1
    if given.header_row == 0:
        regions = [Region(0)]
    elif first is None or first < 0:
        if unstored := grid.content.unstored:
            raise NoTable(unstored_message(grid.place, unstored))
        raise NoTable(
            f"{grid.place}: found no row of headings with results under it. {context.layout.hint} If the "
            f"file has headings, "
            + hint("give their row as header_row under [data] in the study file", "say which row has them")
            + "."
        )
    else:
        stop = store.after(given.last_row) if given.last_row else len(store.numbers)
        headers = _headers(context, store, first, stop)
        limits.enforce(len(headers), 4 * limits.MAX_ANALYTES, "tables", grid.place)
        regions = [_region(context, store, at) for at in headers]
    stated = ("header_row", "upper_row", "units_row")
    regions[0] = replace(
        regions[0], **{key: row for key in stated if (row := getattr(given, key)) is not None}
    )
    tops = [store.after(each.upper_row or each.header_row) - 1 for each in regions]
    floors = [-1, *(store.after(each.header_row) - 1 for each in regions)]
    titles = [_lines_above(store, top, floor) for top, floor in zip(tops, floors, strict=False)]
    ends = [int(store.numbers[min([top, *own])]) - 1 for top, own in zip(tops[1:], titles[1:], strict=True)]
    blocks = [
        _block(sheet, replace(region, last_row=end, transposed=given.transposed), store, own)
        for region, end, own in zip(regions, [*ends, given.last_row or None], titles, strict=True)
    ]
    above = [at for at in range(tops[0]) if sum(map(is_result, cells_of(store, at))) > 1]
    if above:
        rows = row_list(store.numbers[above].tolist())
        context.notes.append(f"{grid.place}: the numbers above the header, in {rows}, were not read.")
    if given.last_row and store.after(given.last_row) < len(store.numbers):
        context.notes.append(f"{grid.place}: the rows below row {given.last_row} were not read, as stated.")
    if isinstance(given.table, int):
        if given.table > len(blocks):
            raise InputError(
                f"{grid.place} has no table {given.table}. "
                + hint("Correct table under [data]", "Choose another table")
                + "."
            )
        context.notes += [f"{grid.place}: only table {given.table} was read, as stated."] * (len(blocks) > 1)
        blocks = [blocks[given.table - 1]]
    if not any(block.table.size for block in blocks):
        raise NoTable(f"{grid.place} has headings but no results. {context.layout.hint}")
    return blocks


def _block(sheet: Sheet, region: Region, store: Store, titles: list[int]) -> Block:
    table = HeadedTable(table_in(sheet.grid, region), sheet.grid, sheet.config)
    upper, lower = (
        ((cells_of(store, store.after(row) - 1) if row else []) + [""] * table.cells.width)[
            : table.cells.width
        ]
        for row in (region.upper_row, region.header_row)
    )
    for at in range(1, len(upper)):
        upper[at] = upper[at] or (upper[at - 1] if lower[at] else "")
    return Block(sheet, table, upper, lower, [_title_of(cells_of(store, at)) for at in titles])
