"""Each row's labels: filled in under one that is written once, and in one spelling."""

import re
from itertools import pairwise

import numpy as np

from mcreport.display import counted
from mcreport.errors import InputError
from mcreport.ingest.detect.config import data_answer
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.experiments.captions import COUNTED, read_caption
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.roles import BlockPlan
from mcreport.ingest.labels import Rows
from mcreport.ingest.read.results import UNSTORED
from mcreport.ingest.read.rows import numbered
from mcreport.ingest.values.cells import STORED_NUMBER, parse_either_mark, tidy
from mcreport.ingest.values.dates import UnusableTimes, days_since_first

_SHARE = re.compile(r"(\d{1,4}) ?/ ?([1-9]\d{0,3})")
_CLOCK = re.compile(r"[ T]*(?<!\d)\d\d?:\d\d.*", re.IGNORECASE)
_DATE = re.compile(
    r".*\d.*[-/. ].*[-/. ].*|\d+[-/ ][^\W\d]{3,}|[^\W\d]{3,}[-/ ]\d+|\d+/\d+|\d{5,8}(?:[.,]\d+)?"
)
# Labels are filled down unasked if this share of them have an empty cell below. A judgement.
_WRITTEN_ONCE = 0.75


def column_labels(
    context: ReadContext, plan: BlockPlan, heading: Heading, rows: Rows, starts: set[int]
) -> dict[int, str]:
    """One column's label for each row, by position, filled down where it is written once.

    `rows` hold results, and nothing is carried into one of the `starts`, under a title.
    """
    table, role = plan.block.table, plan.roles[heading]
    for row in rows[numbered(table.cells, table.cells.unstored.get(heading.column, ()))[rows]][:1]:
        raise table.cells.error(row, heading.column, UNSTORED)
    texts = table.labels(heading)[rows].tolist()
    if role in COUNTED:
        bare = {text: read_caption(context, text) for text in set(texts) if text[:1].isalpha()}
        same = {
            text: own.labels[role] for text, own in bare.items() if [*own.labels] == [role] and not own.rest
        }
        texts = [same.get(text, text) for text in texts]
    if _is_filled_down(context, plan, heading, texts, rows):
        for at in range(1, len(texts)):
            texts[at] = texts[at] or ("" if rows[at] in starts else texts[at - 1])
    return dict(zip(rows.tolist(), texts, strict=True))


def _is_filled_down(
    context: ReadContext, plan: BlockPlan, heading: Heading, texts: list[str], rows: Rows
) -> bool:
    table = plan.block.table
    for name, wanted in plan.block.sheet.settings.fill_down.items():
        if heading in table.matching(name):
            return wanted
    written = np.array(list(map(bool, texts)))
    measured = np.any([table.labels(each)[rows].where(bool) for each in plan.results], axis=0)
    gaps = ~written & measured & np.maximum.accumulate(written)
    if not gaps.any():
        return False
    repeated = any(text and text == after for text, after in pairwise(texts))
    if written[0] and not repeated and np.sum(written[:-1] & ~written[1:]) >= _WRITTEN_ONCE * written.sum():
        return True
    context.ask(
        f"{table.place}: column {table.title(heading)} is empty in {counted(int(gaps.sum()), 'row')}, from "
        f"row {table.cells.numbers[rows[gaps][0]]}. Do those belong with the row above, as under a merged "
        "cell?",
        *table.fill_down_answers(heading),
    )
    return True


def number_label(text: str, mark: str, share: bool, percent: bool) -> tuple[str, str] | None:
    """A numeric factor's label and its unit, or None if it is no number. A `share` can be 25% or 1/4."""
    if not text:
        return "", ""
    if share and (parts := _SHARE.fullmatch(tidy(text))):
        return written(int(parts[1]) / int(parts[2])), ""
    cell = parse_either_mark(text, mark)
    if cell is None or cell.side:
        return None
    if np.isnan(cell.value):
        return "", ""
    if share and (percent or cell.unit == "%"):
        return written(float(f"{cell.value!r}e-2") if "e" not in repr(cell.value) else cell.value / 100), ""
    return written(cell.value), cell.unit


def written(value: float) -> str:
    """A number as a label, with no closing `.0`."""
    return repr(float(value)).removesuffix(".0")


def numeric_labels(
    context: ReadContext, draft: Draft, heading: Heading, key: str, texts: dict[int, str], mark: str
) -> dict[int, tuple[str, str]]:
    """A numeric factor's label and unit for each row, by position. Any other text is refused."""
    table, found = draft.table, {}
    raw = table.cells.raw(heading.column)
    stored: dict[str, str] = {}
    percent = bool(re.search(r"%|percent|pct", heading.text, re.IGNORECASE))
    for row, text in texts.items():
        # A workbook's own number has no decimal mark to decide.
        stored.setdefault(text, "." if raw.at(row)[:1] == STORED_NUMBER else mark)
        label = number_label(text, stored[text], is_share(key), percent)
        if label is None:
            problem = f"is not a number, as the {context.factors[key].label.lower()} must be. Correct it."
            raise table.cells.error(row, heading.column, problem)
        found[row] = label[0], label[1] or heading.unit
    return found


def is_share(key: str) -> bool:
    """Whether the factor is a share, which may be written as 25% or 1/4."""
    return key == "fraction"


def numbered_days(context: ReadContext, labels: set[str]) -> dict[str, str]:
    """Dates as the numbers of their days, so that times on one date are one day and no date is printed."""
    dates = sorted(text for text in labels if _DATE.fullmatch(text))
    bare = [_CLOCK.sub("", text) for text in dates]
    readings, problem = {}, ""
    for order in [context.settings.date_order] if context.settings.date_order else ["dmy", "mdy", "ymd"]:
        try:
            days = np.floor(days_since_first(bare, order)) if dates else np.zeros(0)
        except UnusableTimes as error:
            problem = str(error)
            continue
        readings[order] = days
    if not readings:
        raise InputError(
            f"The days cannot be told apart, as {problem}. Correct the dates, or number the days."
        )
    groupings = {
        tuple(np.unique(days, return_index=True, return_inverse=True)[1].tolist())
        for days in readings.values()
    }
    if len({tuple(sorted(each)) for each in groupings}) > 1:
        context.ask(
            "The dates can be read in more than one way. Which comes first?",
            *(
                data_answer({"d": "Day", "m": "Month", "y": "Year"}[each[0]], date_order=each)
                for each in readings
            ),
        )
    days = min(readings.values(), key=lambda each: np.nanmax(each, initial=0))
    known = {text: day for text, day in zip(dates, days.tolist(), strict=True) if day == day}
    ranks = {day: rank for rank, day in enumerate(sorted(set(known.values())), 1)}
    prefix = "date " if labels - {""} - known.keys() else ""
    return {text: f"{prefix}{ranks[day]}" for text, day in known.items()}
