"""What each row of a table is: a sample, a control, or no sample at all."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import compress, takewhile

import numpy as np
from numpy.typing import NDArray

from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.cells import STORED_NUMBER, is_result, parse_cell, rough_number, tidy
from mcreport.ingest.columns import holds_results
from mcreport.ingest.headings import Heading
from mcreport.ingest.layout import Hints, Layout
from mcreport.ingest.table import Table
from mcreport.ingest.words import is_call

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
_CONTROL = re.compile(
    r"(?:(?:low|high|mid|normal|abnormal|pos\w*|neg\w*|level ?\d|l\d|bio-?rad|quality|reagent|water)[-_ ]*)?"
    r"(?:i?qc[lmhn]?|ctrl|ctl|(?:preci)?controls?|kontrolle|contr[oô]le|cal|calib\w*|std|standard|blank"
    r"|liquichek|lyphochek|multiqual|precinorm|precipath|pccc|bio-?rad)(?:low|high)?(?![a-z])(?![-_ ]?\d{5})",
    re.IGNORECASE,
)
_ALSO_A_NAME = re.compile(r"(?:blank|cal|standard)\b(?![-_ ]*(?:low|high|level))(\D*)", re.IGNORECASE)
_PERSON = re.compile(r"[^\W\d_][^\W\d_'-]*(?:[-'.,^ ]+[^\W\d_]+)+\.?|[^\W\d_]{4,}")
_FOOT_ROWS = 50


@dataclass(frozen=True, eq=False)
class SampleRows:
    """The rows that are samples, by position in the table. `ids` is empty for each where there are none."""

    rows: NDArray[np.intp]
    ids: list[str]
    private: bool
    control: NDArray[np.bool_]
    notes: list[str]


def tidied(texts: list[str]) -> list[str]:
    """`tidy` for a column, which mostly needs nothing done."""
    joined = "\0".join(texts)
    if joined.isascii() and not re.search(r"""[\s'"]""", bare := joined.replace(STORED_NUMBER, "")):
        return texts if len(bare) == len(joined) else bare.split("\0")
    known = {text: tidy(text) for text in set(texts)}
    return list(map(known.__getitem__, texts))


def sample_rows(table: Table, layout: Layout, hints: Hints) -> SampleRows:
    results = [table.column(heading) for heading in layout.results]
    ids = tidied(table.column(layout.sample)) if layout.sample else [""] * len(table.numbers)
    labels = _labels(table, layout, ids, hints)
    aside = _repeated_headers(table, layout, results) | _summaries(
        labels, results, bool(layout.sample), hints
    )
    aside |= _unlabelled_summary(table, layout, labels, results, aside)
    aside |= _summaries_by_value(table, layout, labels, results, aside)
    keep = np.ones(len(ids), bool)
    keep[list(aside)] = False
    rows = np.flatnonzero(keep)
    notes = _check_lengths(table, layout, rows)
    if aside:
        notes.append(f"Summary or text in {table.row_list(sorted(aside))} was not read as a sample.")
    control = np.zeros(len(ids), bool) if hints.study.data.keep_controls else _controls(table, layout, labels)
    if layout.sample and not layout.is_side_by_side and not all(ids):
        unnamed = [row for row in rows[~control[rows]].tolist() if not ids[row]]
        if unnamed:
            notes.append(
                f"There is no sample ID in {table.row_list(unnamed)}, so nothing there was paired. "
                "Give the ID on every row."
            )
    ids = list(compress(ids, keep.tolist()))
    head = [
        text for text, is_control in zip(ids[:200], control[rows], strict=False) if text and not is_control
    ]
    named = 2 * sum(map(bool, map(_PERSON.fullmatch, head))) > len(head)
    private = layout.sample is not None and (layout.sample.is_personal or named)
    return SampleRows(rows, ids, private, control[rows], notes)


def _controls(table: Table, layout: Layout, labels: list[str]) -> NDArray[np.bool_]:
    """By the ID, the sample type, or the name, where an analyser puts "QC level 1" for want of a patient."""
    control = np.zeros(len(labels), bool)
    naming = [each for each in table.headings if each.names_patient]
    labelled_by_name = bool(naming) and layout.sample in (None, *naming)
    for heading in (None, *naming, *(each for each in table.headings if each.is_sample_type)):
        texts = tidied(table.column(heading)) if heading else labels
        found = set(filter(_CONTROL.match, set(texts)))
        if heading in naming or (heading is None and labelled_by_name):
            # "Blank" alone is a control where it is all that identifies the row.
            names = filter(None, map(_ALSO_A_NAME.fullmatch, found))
            found = found - {name[0] for name in names if name[1] or heading}
        if found:
            control |= np.fromiter(map(found.__contains__, texts), bool, len(texts))
    return control


def _labels(table: Table, layout: Layout, ids: list[str], hints: Hints) -> list[str]:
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
        elif like_a_sample or _CONTROL.match(label) or _continues_words(results, row):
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
    odd = {label for label in odd if _shape(label) != usual[0][0] and not _CONTROL.match(label)}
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


def _check_lengths(table: Table, layout: Layout, rows: NDArray[np.intp]) -> list[str]:
    """Refuse a row with too few or too many cells if a neighbour's number could have slid into a result."""
    lengths = table.lengths[rows]
    if not rows.size or lengths.min() == lengths.max() >= len(table.headings):
        return []
    last = max(heading.column for heading in layout.results)
    for heading in table.headings[last + 1 : last + 50]:
        texts = table.column(heading)
        short = rows[(lengths > last) & (lengths <= heading.column)]
        complete = rows[lengths > heading.column]
        if (
            len(short) < len(complete)
            and holds_results(table, heading)
            and all(texts[row] for row in complete)
        ):
            for row in short[:1]:
                raise table.misaligned(table.numbers[row], table.lengths[row])
        for row in rows[lengths > max(len(table.headings), np.median(lengths))]:
            if heading.column == last + 1 and is_result(texts[row]):
                raise table.misaligned(table.numbers[row], table.lengths[row])
    if (cut := rows[lengths <= last]).size:
        return [f"The last cells are missing from {table.row_list(cut.tolist())}, and were taken as empty."]
    return []


def analyte_rows(
    table: Table, heading: Heading | None, rows: NDArray[np.intp]
) -> dict[str, NDArray[np.intp]]:
    """Positions within `rows` for each analyte, in order of appearance. Letter case makes no new analyte."""
    if heading is None:
        return {"": np.arange(len(rows))}
    texts = table.column(heading)
    texts = [texts[row] for row in rows.tolist()]
    names: dict[str, tuple[int, str]] = {}
    codes = {}
    for text in dict.fromkeys(texts):
        if not (name := tidy(text)):
            raise table.cell_error(
                int(rows[texts.index(text)]), heading, "", "leaves the analyte unknown. Name it on every row."
            )
        codes[text] = names.setdefault(name.casefold(), (len(names), name))[0]
        limits.enforce(len(names), limits.MAX_ANALYTES, "analytes", table.place)
    code = np.fromiter(map(codes.__getitem__, texts), np.int16, len(texts))
    return {name: np.flatnonzero(code == number) for number, name in names.values()}


def refuse_oversize(table: Table, layout: Layout) -> None:
    """Before any cell is parsed. The margin is for rows that turn out not to be samples."""
    counts = Counter(table.column(layout.analyte)) if layout.analyte else {"": len(table.numbers)}
    limits.enforce(len(counts) // 10, limits.MAX_ANALYTES, "analytes", table.place)
    names = {
        tidy(text).casefold() for text, count in counts.items() if count > 1 and not _SUMMARY.fullmatch(text)
    }
    names -= {"", layout.analyte.text.casefold() if layout.analyte else ""}
    names |= {series.analyte.casefold() for series in layout.series} - {""}
    limits.enforce(len(names), limits.MAX_ANALYTES, "analytes", table.place)
    most = max(counts.values(), default=0) // (2 if layout.method else 1)
    limits.enforce(most - 1000, limits.MAX_PAIRS, "pairs for one analyte", table.place)
