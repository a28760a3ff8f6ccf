"""Cells that stand in for a result: codes such as 9999, runs of zeros, and an analyser's own words."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcreport.display import as_given, counted
from mcreport.errors import Answer, Question
from mcreport.ingest.detect.config import any_of, data_answer
from mcreport.ingest.detect.draft import DraftSeries
from mcreport.ingest.labels import Floats, Mask
from mcreport.ingest.values.cells import rough_number, tidy
from mcreport.study.data_settings import CellMeaning
from mcreport.study.settings import Analyte

_LOW_CODES = (-99, -99.9, -999, -999.9, -999.99, -9999, -99999, -999999, -888, -8888)
_CODES = (*_LOW_CODES, 9999, 9999.9, 9999.99, 99999, 99999.9, 999999, 9999999)
# An extreme value must come this often to be taken for a run of placeholders. A judgement.
_FEWEST_IN_A_RUN = 3
# It stands apart if its gap is this many times the spacing of its neighbours. A judgement.
_GAP_IN_SPACINGS = 5
# A code is no result if the other method's differs from it by more than this share. A judgement.
_UNCONFIRMED = 0.75
_MEANINGS = {
    "missing": "No result",
    "below": "Below the measuring interval",
    "above": "Above the measuring interval",
}
# Words of an analyser, and of no person's name.
_ANALYSERS = re.compile(
    r"\W*(?:(?:no|not|non|over|under|below|above|out|of|range|peak|found|limit|low|high|too|undetermined|undet"
    r"|detected|calculated|calc|target|tit(?:er|re)|min|max|signal|ct|cq|overflow|linear|linearity|result|test"
    r"|sample|cancel|canc|void|suppressed|incalculable|dil|rerun|repeat|v|vmax|vmin)\b\W*){1,4}",
    re.IGNORECASE,
)


def stated_cells(series: DraftSeries, settings: Analyte) -> dict[float, str]:
    """Give the series the meanings that the study file states for texts. Returns those for numbers."""
    stated = series.draft.table.config.given.cells | settings.cells
    numbers = {number: meaning for key, meaning in stated.items() if (number := rough_number(key)) == number}
    texts: dict[str, CellMeaning] = {}
    for key, meaning in stated.items():
        if np.isnan(rough_number(key)) and meaning != "result":
            matches = any_of([key])
            texts |= {
                text: meaning for cells in series.cells for text in cells.distinct() if matches(tidy(text))
            }
    for number, meaning in numbers.items():
        if meaning in ("below", "above"):
            for cells, values, sides in zip(series.cells, series.values.T, series.sides.T, strict=True):
                texts |= dict.fromkeys(cells[(values == number) & (sides == 0)].distinct(), meaning)
    series.scale = replace(series.scale, cells=texts)
    return dict(numbers)


def _among(values: Floats, numbers: Sequence[float]) -> Mask:
    return np.asarray((values[:, None] == numbers).any(axis=1))


def _comes_near(code: float, others: Floats) -> bool:
    return bool(code >= 2 * others.min(initial=0) if code < 0 else code <= 10 * others.max(initial=0))


def _could_reach(code: float, others: Floats) -> bool:
    """Whether a code could be a true result.

    Results that span orders of magnitude, as a hormone's do, can have one far above the rest.
    """
    positive = others[others > 0]
    return len(positive) > 0 and 0 < code < 30 * positive.max() and positive.max() > 100 * positive.min()


def _stands_apart(values: Floats, has_zeros: bool) -> list[float]:
    """The values that may be placeholders: a frequent extreme far from the rest, or a zero far from all."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 5:
        return []
    found = []
    for end, rest in ((0, distinct[1:]), (-1, distinct[:-1])):
        value, count = float(distinct[end]), counts[end]
        if count < _FEWEST_IN_A_RUN and value > 0:
            continue
        gap, spacing = np.abs(rest - value).min(), np.median(np.diff(rest[:6] if end == 0 else rest[-6:]))
        if value <= 0 and end == 0:
            apart = gap > 2 * np.ptp(rest) or (
                count >= _FEWEST_IN_A_RUN and gap > _GAP_IN_SPACINGS * spacing and not has_zeros
            )
        else:
            # Levels of a dilution series, or of a few pools, all come many times.
            common = count >= max(5, 0.1 * len(values), 4 * np.median(counts))
            apart = common and gap > _GAP_IN_SPACINGS * spacing
        found += [value] * bool(apart)
    return found


def _zero_among_results(series: DraftSeries) -> bool:
    """Whether the zeros are in rows with other analytes' results, so are true counts, as of blasts."""
    table, layout = series.draft.table, series.draft.layout
    rows = series.rows[series.exact[:, 0] == 0] if layout.is_wide else series.rows[:0]
    others = (each.results[0] for each in layout.series if each.analyte != series.columns.analyte)
    return rows.size > 0 and any((table.values(heading)[rows] > 0).all() for heading in others)


def find_placeholders(name: str, numeric: list[DraftSeries], stated: dict[float, str]) -> list[Question]:
    """Mark each series' numbers that stand for no result, and return questions on the doubtful ones."""
    exact = [series.exact[~np.isnan(series.exact)] for series in numeric]
    others = [values[~_among(values, (*_CODES, *stated))] for values in exact]
    doubtful: Counter[float] = Counter()
    has_zeros = all(map(_zero_among_results, numeric))
    for series, values, own in zip(numeric, exact, others, strict=True):
        missing = [number for number, meaning in stated.items() if meaning == "missing"]
        for code in np.unique(values[_among(values, _CODES)]).tolist():
            if code not in stated and not _comes_near(code, own):
                missing.append(code)
                if any(_comes_near(code, each) or _could_reach(code, each) for each in others):
                    doubtful[code] += int(np.sum(values == code))
        for value in _stands_apart(own, has_zeros) if len(numeric) > 1 else ():
            doubtful[value] += int(np.sum(own == value))
        series.scale = replace(series.scale, missing=tuple(missing))
    return [ask_of_number(name, value, count) for value, count in doubtful.items()]


def unconfirmed_codes(x: Floats, y: Floats) -> Counter[float]:
    """Codes that were taken as results, though the other method's result for the sample is far from them."""
    found: Counter[float] = Counter()
    for own, other in ((x, y), (y, x)):
        found.update(own[_among(own, _CODES) & (np.abs(other - own) > _UNCONFIRMED * np.abs(own))].tolist())
    return found


def ask_of_number(name: str, value: float, count: int) -> Question:
    """Ask whether a suspicious number is a result or only fills the cell."""
    key = as_given(value).replace("−", "-")
    return Question(
        f"{name} has {key} in {counted(count, 'cell')}, unlike its other results. What does it mean?",
        [
            Answer(text, {"analytes": {name: {"cells": {key: meaning}}}})
            for meaning, text in (
                ("missing", "No result: it only fills the cell"),
                ("result", "It is a result"),
            )
        ],
    )


def ask_of_words(series: DraftSeries) -> list[Question]:
    """Ask what an analyser's unknown words mean.

    Any other text that cannot be read makes its analyte unusable, and is never quoted.
    """
    found = []
    for heading, cells in zip(series.columns.results, series.cells, strict=True):
        unreadable = series.draft.table.cells.parsed(heading.column).unreadable[cells.codes]
        found += [tidy(text) for text in cells[unreadable].distinct() if text not in series.scale.cells]
    return [
        Question(
            f"Some results are written as {text!r}. What does that mean?",
            word_answers(text),
        )
        for text in filter(_ANALYSERS.fullmatch, found)
    ]


def word_answers(text: str) -> list[Answer]:
    """The answers to what an unknown word in a cell of results means."""
    return [data_answer(said, cells={text: meaning}) for meaning, said in _MEANINGS.items()]
