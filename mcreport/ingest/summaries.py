"""Rows that are no samples: statistics, repeated headers, comments and closing text."""

import re
from collections import Counter
from itertools import takewhile

import numpy as np

from mcreport.errors import InputError
from mcreport.ingest.controls import is_control
from mcreport.ingest.layout import Hints, Layout
from mcreport.ingest.table import Table
from mcreport.ingest.values.cells import is_result, parse_cell, rough_number, tidied, tidy
from mcreport.ingest.values.words import is_call

_STATISTIC = (
    r"means?|averages?|avg|median|s\.?d\.?|st(?:an)?d?(?:ard)?\.? ?(?:dev(?:iation)?|err(?:or)?)(?:\.[sp]?)?"
    r"|sem?|cv|rsd|variance|min(?:imum)?|max(?:imum)?|range|count|sum|totals?|subtotal|slope|intercept|bias"
    r"|correlation|r\^?[2²]|n|r|summary|statistics|mittelwert|mw|summe|durchschnitt|standardabweichung|vk|anzahl|moyenne|media|promedio|[ée]cart.type"
    r"|x\u0304|x-?bar|ø|σ"
)
_SUMMARY = re.compile(
    rf"(?:(?:grand|overall|column|%) ?)?(?:{_STATISTIC})(?: (?:values?|results?|diff\w*|of .*|[xy]))?"
    r"(?: ?\(.*\))?[ %:=.]*",
    re.IGNORECASE,
)
_FOOT_ROWS = 50


def row_labels(table: Table, layout: Layout, ids: list[str], hints: Hints) -> list[str]:
    """Each row's ID or, failing that, its first text: people type "Mean" wherever there is room."""
    labels = ids
    for heading in table.headings[: layout.results[0].column + 1]:
        if not all(labels) and heading not in (layout.sample, layout.analyte, layout.method):
            texts = tidied(table.column(heading))
            words = {text for text in set(texts) if text[:1].isalpha() or text[:1] in "#%*=-"}
            if heading in layout.results:
                words = {text for text in words if _is_text(text, hints)}
            labels = [
                label or (text if text in words else "") for label, text in zip(labels, texts, strict=True)
            ]
    if layout.analyte and not all(labels):
        texts = tidied(table.column(layout.analyte))
        words = (
            {text for text in set(texts) if len(text) > 2 and _SUMMARY.fullmatch(text)} if any(ids) else set()
        )
        labels = [label or (text if text in words else "") for label, text in zip(labels, texts, strict=True)]
    return labels


def rows_aside(table: Table, layout: Layout, labels: list[str], hints: Hints) -> set[int]:
    results = [table.column(heading) for heading in layout.results]
    aside = _repeated_headers(table, layout, results)
    aside |= _summaries(labels, results, bool(layout.sample), hints)
    aside |= _unlabelled_summary(table, layout, labels, results, aside)
    return aside | _summaries_by_value(table, layout, labels, results, aside)


def _repeated_headers(table: Table, layout: Layout, results: list[list[str]]) -> set[int]:
    """The header again, as at a page break. Under a title of its own it starts another table."""
    x, y = layout.results[0].text, layout.results[-1].text
    if is_result(x) or (is_call(x) and is_call(y)) or x not in results[0]:
        return set()
    rows = {row for row, text in enumerate(results[0]) if text == x and tidy(results[-1][row]) == y}
    for row in sorted(rows):
        above = [table.column(heading)[row - 1] for heading in table.headings[:1]]
        titled = row > 0 and not any(texts[row - 1].strip() for texts in results[1:] or results)
        if titled and not layout.analyte and not re.search(r"\d", above[0]):
            raise InputError(
                f"{table.place}, row {table.numbers[row]}: a second table starts here. Make one table, "
                "with an 'analyte' column if the tables are for different analytes."
            )
    return rows


def is_summary(label: str) -> bool:
    return _SUMMARY.fullmatch(label) is not None


def _shape(label: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", label))


def _summaries(labels: list[str], results: list[list[str]], has_ids: bool, hints: Hints) -> set[int]:
    """Rows labelled as statistics, comment lines, and the text that closes a file."""
    distinct = set(labels)
    # N and R are samples where the samples are lettered.
    lettered = sum(len(label) == 1 and label.isalpha() for label in set(labels[:50])) > 3
    words = {label for label in filter(_SUMMARY.fullmatch, distinct) if len(label) > 2 or not lettered}
    prose = {label for label in distinct if label.count(" ") > 1 or label[:1] == "#"} - words
    rows = set()
    if words or prose:
        rows = {
            row
            for row, label in enumerate(labels)
            if label in words
            or (label in prose and not any(texts[row].strip() for texts in results[1:] or results))
            if label in words or not hints.is_entry(results[0][row])
        }
    foot = range(max(0, len(labels) - _FOOT_ROWS), len(labels))
    measured = (
        row
        for row in range(len(labels))
        if row not in rows and any(hints.is_entry(texts[row]) for texts in results[::-1])
    )
    shapes = {
        _shape(labels[row])
        for row, _ in zip(measured, range(min(200, max(1, len(labels) // 2))), strict=False)
    }
    closing: list[int] = []
    for row in reversed(foot):
        label = labels[row]
        like_a_sample = _shape(label) in shapes or (has_ids and " " not in label and re.search(r"\d", label))
        if row in rows:
            # Whatever follows a statistic at the foot, and has no sample's ID, is another statistic.
            rows.update(closing)
        elif like_a_sample or is_control(label) or _continues_words(results, row):
            break
        elif not closing and label and all(_is_text(texts[row], hints) for texts in results):
            rows.add(row)
        else:
            closing.append(row)
    return rows


def _continues_words(results: list[list[str]], row: int) -> bool:
    """Under results in words, a full row of unknown words is a sample's."""
    above = [tidy(texts[row - 1]) for texts in results]
    worded = any(is_call(text) and text != "-" and not is_result(text) for text in above)
    return worded and len(results) > 1 and all(texts[row].strip() for texts in results)


def _is_text(text: str, hints: Hints) -> bool:
    return not text.strip() or (parse_cell(text, ".") is None and not hints.is_entry(text))


def _unlabelled_summary(
    table: Table, layout: Layout, labels: list[str], results: list[list[str]], aside: set[int]
) -> set[int]:
    """Rows with no label at the foot, from one that holds the mean or the sum of the columns above it."""
    for row in range(max(3, len(labels) - 6), len(labels)):
        apart = table.numbers[row] > table.numbers[row - 1] + 1 or (layout.sample and labels[row - 1])
        if (
            apart
            and not any(labels[row:])
            and _totals(results, row, [at for at in range(row) if at not in aside])
        ):
            return set(range(row, len(labels)))
    return set()


def _summaries_by_value(
    table: Table, layout: Layout, labels: list[str], results: list[list[str]], aside: set[int]
) -> set[int]:
    """An analyte's last rows, if their labels are like no sample's and one holds a statistic of the rest."""
    usual = Counter(map(_shape, labels[:200])).most_common(1)
    odd = {label for label in set(labels) if label and not re.search(r"\d", label)}
    odd = {label for label in odd if _shape(label) != usual[0][0] and not is_control(label)}
    if not odd:
        return set()
    blocks: dict[tuple[str, ...], list[int]] = {}
    keys = [table.column(heading) for heading in (layout.analyte, layout.method) if heading]
    for row, (_, *key) in enumerate(zip(labels, *keys, strict=True)):
        if row not in aside:
            blocks.setdefault(tuple(key), []).append(row)
    found: set[int] = set()
    for rows in blocks.values():
        foot = list(takewhile(lambda row: labels[row] in odd, rows[:-9:-1]))
        if matched := [row for row in foot if _totals(results, row, rows[: -len(foot)])]:
            found.update(row for row in foot if row >= min(matched))
    return found


def _totals(results: list[list[str]], row: int, above: list[int]) -> bool:
    """Whether each number in the row is the mean, the sum or the SD of its column in the rows above."""
    filled = [texts for texts in results if is_result(texts[row])]
    for texts in filled:
        known = {text: rough_number(text) for text in {texts[at] for at in above}}
        values = np.array([known[texts[at]] for at in above])
        values = values[~np.isnan(values)]
        decimals = len(re.split("[.,]", tidy(texts[row]) + ".")[1])
        tolerance = 0.5001 * 10.0 ** -min(decimals, 6)
        if len(values) < 3 or not any(
            abs(rough_number(texts[row]) - each) <= tolerance
            for each in (values.mean(), values.sum(), values.std(ddof=1))
        ):
            return False
    return bool(filled) and not any(is_call(texts[row]) and tidy(texts[row]) != "-" for texts in results)
