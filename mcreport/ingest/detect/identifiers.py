"""Which columns pair the samples, and whether the columns of IDs agree."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from mcreport.display import hint
from mcreport.errors import Answer, InputError, Question
from mcreport.ingest.detect.columns import counts_samples, identifies_samples
from mcreport.ingest.detect.config import data_answer, unsettled
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.headings import Heading, IdRank
from mcreport.ingest.detect.layout import TableLayout
from mcreport.ingest.labels import Rows

_MEASURED = re.compile(r".*(?:\d:\d\d|\d[-/.]\d+[-/.]\d).*|[<>-]?\d+[.,]\d+")
# Every pair of columns is compared, so these bound the work.
_MOST_COLUMNS, _MOST_ROWS = 12, 2000
# A column is a counter if this share of its cells are numbers, and of those count up by one. A judgement.
_MOSTLY = 0.7


def _key(text: str) -> str:
    return text.casefold().replace(" ", "").lstrip("0")


def _entries(table: HeadedTable, heading: Heading) -> set[str]:
    return set(map(_key, table.labels(heading).texts)) - {""}


def _is_counter(table: HeadedTable, heading: Heading) -> bool:
    """Whether the column's whole numbers only count the rows or the samples."""
    cells = list(dict.fromkeys(table.preview(heading, 200)))
    # Under a heading such as `Seq`, a letter may lead the count.
    pattern = "[A-Z]?([0-9]{1,6})" if heading.sample_rank is IdRank.NUMBER else "([0-9]{1,6})"
    numbers = [int(match[1]) for cell in cells if (match := re.fullmatch(pattern, cell))]
    return len(numbers) > max(2, _MOSTLY * len(cells)) and bool(np.mean(np.diff(numbers) == 1) > _MOSTLY)


def _id_columns(table: HeadedTable, layout: TableLayout, *, loosely: bool = False) -> list[Heading]:
    """The columns that could identify samples. Racks, times and small numbers come again by chance."""
    found = []
    for heading in table.headings:
        cells = table.preview(heading, 200)
        if (
            heading in (*layout.results, layout.analyte, layout.method)
            or len(set(cells)) < min(3, len(cells))
            or not cells
        ):
            continue
        headed = heading.sample_rank or heading.names_patient or heading.words[-1:] in (("id",), ("no",))
        coded = counts_samples(cells) or not all(re.fullmatch(r"\d{1,4}|.{1,2}", cell) for cell in cells)
        context = (
            heading.is_context
            or heading.is_birth_date
            or heading.is_unit
            or any(map(_MEASURED.fullmatch, cells[:5]))
        )
        if (headed or coded or loosely) and (not context or heading.sample_rank >= IdRank.SPECIMEN):
            found.append(heading)
    return sorted(found, key=lambda heading: -heading.sample_rank)[:_MOST_COLUMNS]


def _answer(tables: Sequence[HeadedTable], headings: Sequence[Heading]) -> Answer:
    keys = [table.key(heading) for table, heading in zip(tables, headings, strict=True)]
    titles = dict.fromkeys(table.title(heading) for table, heading in zip(tables, headings, strict=True))
    return data_answer(" and ".join(titles), sample=keys if len(set(keys)) > 1 else keys[0])


def which_ids(problem: str, placed: Sequence[tuple[HeadedTable, TableLayout]]) -> InputError:
    """The error that asks which columns pair the samples, offering those that share entries.

    `placed` are a table of each method's, or the one that holds both.
    """
    tables = [table for table, _ in placed]
    options = [_id_columns(table, layout, loosely=True) for table, layout in placed]
    entries = [
        {heading: _entries(table, heading) for heading in own}
        for table, own in zip(tables, options, strict=True)
    ]
    tried = tuple(
        layout.sample if identifies_samples(table, layout.sample) else None for table, layout in placed
    )
    answers = []
    for headings in product(*options):
        sets = [own[heading] for own, heading in zip(entries, headings, strict=True)]
        if 2 * len(set.intersection(*sets)) >= min(map(len, sets)) and headings != tried:
            answers.append(_answer(tables, headings))
    if answers:
        return unsettled(f"{problem} Which column pairs them?", answers)
    listing = " ".join(f"The columns of {table.place} are {table.heading_list()}." for table in tables)
    return unsettled(
        f"{problem} {listing} No two share their entries. Check that the files are for the same "
        f"samples, or name "
        + hint(
            'the IDs under [data] in the study file: sample = "...", or sample = ["...", "..."] '
            "for two exports",
            "the column that holds the sample IDs",
        )
        + ".",
        (),
    )


def _agreement(
    tables: Sequence[HeadedTable], headings: Sequence[Heading], rows: Sequence[Rows]
) -> tuple[int, int]:
    """Over the pairs: how often the two entries are the same, and how often one is another pair's."""
    ours, theirs = (
        list(map(_key, table.labels(heading)[own].tolist()))
        for table, heading, own in zip(tables, headings, rows, strict=True)
    )
    same = sum(one == other for one, other in zip(ours, theirs, strict=True) if one)
    if 2 * len(set(ours)) < len(ours) or same == len(ours):
        return same * (2 * len(set(ours)) >= len(ours)), 0
    present = _entries(tables[1], headings[1])
    elsewhere = sum(one != other and one in present for one, other in zip(ours, theirs, strict=True))
    return (same, elsewhere) if 2 * (same + elsewhere) >= len(ours) else (0, 0)


def _doubts(drafts: Sequence[Draft], rows: Sequence[Rows]) -> Iterator[Question]:
    tables = [draft.table for draft in drafts]
    chosen = [draft.layout.sample for draft in drafts if draft.layout.sample]
    counted = all(map(_is_counter, tables, chosen))
    options = [
        [
            each
            for each in _id_columns(draft.table, draft.layout)
            if each in draft.unused and not _is_counter(draft.table, each)
        ]
        for draft in drafts
    ]
    confirmed, rivals = False, []
    for headings in product(*([sample, *own] for sample, own in zip(chosen, options, strict=True))):
        if list(headings) != chosen and (tables[0] is not tables[1] or headings[0] == headings[1]):
            same, elsewhere = _agreement(tables, headings, rows)
            confirmed |= same > 0 and not elsewhere
            rivals += [headings] * (elsewhere > 0)
    named = any(each.sample_rank >= IdRank.ID or each.names_patient for own in options for each in own)
    if rivals or (counted and named and not confirmed):
        places = " and ".join(dict.fromkeys(table.place for table in tables))
        problem = (
            "the columns of IDs pair the rows differently"
            if rivals
            else "the rows would be paired by a mere count"
        )
        yield Question(
            f"In {places}, {problem}. Which holds the sample IDs?",
            [_answer(tables, headings) for headings in (*rivals, chosen)],
        )


def ask_of_pairing(drafts: Sequence[Draft], rows: Sequence[Rows]) -> None:
    """Ask which column holds the IDs, if another pairs the rows differently or this only counts them.

    `drafts` are each method's, and `rows` have each pair's row in those.
    """
    if all(draft.layout.sample and not draft.table.column_for("sample") for draft in drafts):
        drafts[0].questions += _doubts(drafts, [own[:: len(own) // _MOST_ROWS + 1] for own in rows])


def ask_of_second_ids(draft: Draft) -> None:
    """Ask how to pair two lists that stand side by side, if their own IDs differ within rows."""
    table, layout = draft.table, draft.layout
    if (
        not layout.is_side_by_side
        or layout.counts
        or table.column_for("sample")
        or table.config.given.sample == ""
    ):
        return
    found = sorted(
        (each for each in _id_columns(table, layout) if each == layout.sample or each in draft.unused),
        key=lambda each: each.column,
    )
    rows = np.flatnonzero(draft.patients)
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    for left, right in ((one, other) for at, one in enumerate(found) for other in found[at + 1 :]):
        if _is_counter(table, left) and left.sample_rank < IdRank.ID:
            continue
        if _agreement([table] * 2, (left, right), [rows] * 2)[1]:
            first = next(each for each in layout.series if layout.results[0] in each.results)
            by_axis = (right, left) if first.axis else (left, right)
            draft.ask(
                f"In {table.place}, the IDs in columns {table.title(left, right)} differ within rows. "
                f"How are "
                "the results paired?",
                table.config.answer(
                    "By ID: each method has its own column of IDs", sample=list(map(table.key, by_axis))
                ),
                table.config.answer("By row", sample=table.key(left)),
            )
            return
