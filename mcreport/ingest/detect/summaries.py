"""Rows that are no samples: statistics, repeated headers, comments and closing text."""

import re
from collections import Counter
from itertools import takewhile

import numpy as np

from mcreport.ingest.detect.config import TableConfig
from mcreport.ingest.detect.controls import is_control
from mcreport.ingest.detect.headed_table import HeadedTable, shapes
from mcreport.ingest.detect.layout import TableLayout
from mcreport.ingest.labels import Labels
from mcreport.ingest.values.cells import is_result, parse_cell, rough_number, rounding_tolerance
from mcreport.ingest.values.words import is_call

# Labels are matched with every digit as 9.
_STATISTIC = (
    r"means?|averages?|avg|median|s\.?d\.?|st(?:an)?d?(?:ard)?\.? ?(?:dev(?:iation)?|err(?:or)?)(?:\.[sp]?)?"
    r"|sem?|cv|rsd|variance|min(?:imum)?|max(?:imum)?|range|count|sum|totals?|subtotal|slope|intercept|bias"
    r"|correlation|r\^?[29²]|n|r|summary|statistics|mittelwert|mw|summe|durchschnitt|standardabweichung|vk|anzahl|moyenne|media|promedio|[ée]cart.type"
    r"|x\u0304|x-?bar|ø|σ"
)
_SUMMARY = re.compile(
    rf"(?:(?:grand|overall|column|%) ?)?(?:{_STATISTIC})(?: (?:values?|results?|diff\w*|of .*|[xy]))?"
    r"(?: ?\(.*\))?[ %:=.]*",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-=_*]{12,}")
# How far closing text is looked for from the end, and a page heading above a header. A judgement.
_FOOT_ROWS, _PAGE_HEADING_ROWS = 50, 4


def row_labels(table: HeadedTable, layout: TableLayout) -> Labels:
    """Each row's ID or, failing that, its first text: people type "Mean" wherever there is room."""
    labels = table.labels(layout.sample) if layout.sample else Labels.repeated("", table.size)
    has_ids = any(labels.texts)
    others = [
        each
        for each in table.headings[: layout.results[0].column + 1]
        if each not in (layout.sample, layout.analyte, layout.method)
    ]
    for heading in [*others, *filter(None, [layout.analyte if has_ids else None])]:
        if not (unlabelled := ~labels.where(bool)).any():
            break
        texts = table.labels(heading)
        words = {
            text for text in texts[unlabelled].distinct() if text[:1].isalpha() or text[:1] in tuple("#%*=-")
        }
        if heading in layout.results:
            words = {text for text in words if _is_text(text, table.config)}
        elif heading == layout.analyte:
            words = {text for text in words if len(text) > 2 and is_summary(text)}
        if words:
            both = Labels.joined([labels, texts])
            own, other = np.split(both.codes, 2)
            labels = Labels(
                both.texts, np.where(unlabelled & texts.where(words.__contains__), other, own)
            ).compacted()
    return labels


def repeated_headers(table: HeadedTable, layout: TableLayout) -> set[int]:
    """The positions of rows that repeat the header, as at a page break."""
    x, y = layout.results[0], layout.results[-1]
    cells = table.cells
    if not x.text or (is_result(x.text) and is_result(y.text)) or (is_call(x.text) and is_call(y.text)):
        return set()
    header = cells.store.row(cells.store.after(cells.region.header_row) - 1)
    again = [
        cells.raw(each.column).where(header[each.column : each.column + 1].__contains__) for each in (x, y)
    ]
    return set(np.flatnonzero(again[0] & again[1]).tolist())


def page_furniture(table: HeadedTable, headers: set[int]) -> set[int]:
    """The positions of rules of dashes, and of page headings around a repeated header."""
    cells, store = table.cells, table.cells.store

    def form(position: int) -> str:
        return re.sub(r"\d+", "9", "".join("".join(store.row(position)).split()))

    header = store.after(cells.region.header_row) - 1
    around = {form(at) for at in range(max(header - _PAGE_HEADING_ROWS, 0), cells.start) if at != header}
    # A line of numbers alone could be anything.
    around = {each for each in around if re.search(r"[^\W\d]{3}", each)}
    near = {row + step for row in headers for step in range(-_PAGE_HEADING_ROWS, 3)} | {0}
    forms = {row: form(cells.start + row) for row in sorted(near) if 0 <= row < table.size}
    return {row for row, own in forms.items() if (row and own in around) or _RULE.fullmatch(own)}


def summary_rows(table: HeadedTable, layout: TableLayout, labels: Labels, aside: set[int]) -> set[int]:
    """The positions of rows of statistics and text, with those that are already `aside`."""
    results = [table.labels(heading) for heading in layout.results]
    aside = aside | _summaries(labels, results, bool(layout.sample), table.config)
    aside |= _unlabelled_summary(table, layout, labels, results, aside)
    return aside | _summaries_by_value(table, layout, labels, results, aside)


def is_summary(label: str) -> bool:
    """Whether a label names a statistic, such as Mean or SD."""
    return _SUMMARY.fullmatch(label) is not None


def shape(label: str) -> str:
    """The label with each run of letters as a, and each run of digits as 9."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", label))


def _summaries(labels: Labels, results: list[Labels], has_ids: bool, config: TableConfig) -> set[int]:
    """Rows labelled as statistics, comment lines, and the text that closes a file."""
    forms = shapes(labels)
    # N and R are samples where the samples are lettered, and R2 is where there is an R1.
    lettered = sum(len(label) == 1 and label.isalpha() for label in labels.texts[:50]) > 3
    words = {form for form in filter(is_summary, forms.texts) if len(form) > 2 or not lettered}
    words = {
        form for form in words if "9" not in form or len(labels[forms.where(form.__eq__)].distinct()) == 1
    }
    words -= {
        form
        for form in words
        if form.casefold() == "r9" and labels.where(re.compile("[rR][^2]").fullmatch).any()
    }
    prose = {form for form in forms.texts if form.count(" ") > 1 or form[:1] == "#"} - words
    rows = set(np.flatnonzero(forms.where(words.__contains__)).tolist())
    if prose:
        alone = forms.where(prose.__contains__) & ~np.any(
            [texts.where(bool) for texts in results[1:] or results], axis=0
        )
        rows |= {row for row in np.flatnonzero(alone).tolist() if not config.is_entry(results[0].at(row))}
    foot = range(max(0, len(labels) - _FOOT_ROWS), len(labels))
    measured = (
        row
        for row in range(len(labels))
        if row not in rows and any(config.is_entry(texts.at(row)) for texts in results[::-1])
    )
    usual = {
        shape(labels.at(row))
        for row, _ in zip(measured, range(min(200, max(1, len(labels) // 2))), strict=False)
    }
    closing: list[int] = []
    for row in reversed(foot):
        label = labels.at(row)
        like_a_sample = shape(label) in usual or (has_ids and " " not in label and re.search(r"\d", label))
        if row in rows:
            # Whatever follows a statistic at the foot, and has no sample's ID, is another statistic.
            rows.update(closing)
        elif like_a_sample or is_control(label) or _continues_words(results, row):
            break
        elif not closing and label and all(_is_text(texts.at(row), config) for texts in results):
            rows.add(row)
        else:
            closing.append(row)
    return rows


def _continues_words(results: list[Labels], row: int) -> bool:
    """Whether a full row of unknown words lies under results in words, and so is a sample's."""
    above = [texts.at(row - 1) for texts in results]
    worded = any(is_call(text) and text != "-" and not is_result(text) for text in above)
    return worded and len(results) > 1 and all(texts.at(row) for texts in results)


def _is_text(text: str, config: TableConfig) -> bool:
    return not text.strip() or (parse_cell(text, ".") is None and not config.is_entry(text))


def _unlabelled_summary(
    table: HeadedTable, layout: TableLayout, labels: Labels, results: list[Labels], aside: set[int]
) -> set[int]:
    """Rows with no label at the foot, from one that holds the mean or the sum of the columns above it."""
    for row in range(max(3, len(labels) - 6), len(labels)):
        apart = table.cells.numbers[row] > table.cells.numbers[row - 1] + 1 or (
            layout.sample and labels.at(row - 1)
        )
        if (
            apart
            and not any(labels[row:].tolist())
            and _totals(results, row, [at for at in range(row) if at not in aside])
        ):
            return set(range(row, len(labels)))
    return set()


def _summaries_by_value(
    table: HeadedTable, layout: TableLayout, labels: Labels, results: list[Labels], aside: set[int]
) -> set[int]:
    """An analyte's last rows, if their labels are like no sample's and one holds a statistic of the rest."""
    usual = Counter(map(shape, labels[:200].tolist())).most_common(1)
    odd = {label for label in shapes(labels).texts if label and "9" not in label}
    odd = {label for label in odd if shape(label) != usual[0][0] and not is_control(label)}
    if not odd:
        return set()
    blocks: dict[tuple[str, ...], list[int]] = {}
    keys = [table.labels(heading).tolist() for heading in (layout.analyte, layout.method) if heading]
    for row, (_, *key) in enumerate(zip(labels.tolist(), *keys, strict=True)):
        if row not in aside:
            blocks.setdefault(tuple(key), []).append(row)
    found: set[int] = set()
    for rows in blocks.values():
        foot = list(takewhile(lambda row: labels.at(row) in odd, rows[:-9:-1]))
        if matched := [row for row in foot if _totals(results, row, rows[: -len(foot)])]:
            found.update(row for row in foot if row >= min(matched))
    return found


def _totals(results: list[Labels], row: int, above: list[int]) -> bool:
    """Whether each number in the row is the mean, the sum or the SD of its column in the rows above."""
    filled = [texts for texts in results if is_result(texts.at(row))]
    for texts in filled:
        cells = texts[np.array(above, np.intp)].compacted()
        values = np.array(list(map(rough_number, cells.texts)))[cells.codes]
        values = values[~np.isnan(values)]
        tolerance = rounding_tolerance(texts.at(row))
        if len(values) < 3 or not any(
            abs(rough_number(texts.at(row)) - each) <= tolerance
            for each in (values.mean(), values.sum(), values.std(ddof=1))
        ):
            return False
    return bool(filled) and not any(is_call(texts.at(row)) and texts.at(row) != "-" for texts in results)
