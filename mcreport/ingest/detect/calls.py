"""Deciding which of an analyte's methods are qualitative, and what their words mean."""

from collections import Counter
from dataclasses import replace

import numpy as np

from mcreport.display import counted, hint
from mcreport.errors import Answer, Question
from mcreport.ingest.dataset import INVALID, NEGATIVE, POSITIVE
from mcreport.ingest.detect.draft import DraftSeries
from mcreport.ingest.mapping import X, Y
from mcreport.ingest.values.cells import NO_RESULT, is_result, parse_cell, rough_number
from mcreport.ingest.values.words import PLUSES, call_of, is_call, own_words, word_key
from mcreport.study.qualitative import Claim, MinimumAgreement
from mcreport.study.settings import Analyte

# A sample is seldom run so often, unless it is a level of a dilution series.
_LEAST_IN_A_SERIES = 3
# A quantitative test can give nothing but 0 and 1 on fewer samples than this.
_BEYOND_CHANCE = 10
_DIGITS = {0.0: NEGATIVE, 1.0: POSITIVE}


def _is_grade(text: str) -> bool:
    return word_key(text) in PLUSES - {"++++"}


class _SeriesCells:
    """The numbers and words in a series' cells, without controls. `own` are the study's words."""

    def __init__(self, series: DraftSeries, own: dict[str, float]) -> None:
        self.series, self.own = series, own
        self.heading = series.columns.results[0]
        self.qualitative = False
        self.numbers = series.values[~np.isnan(series.values)]
        self.censored = bool(series.sides.any())
        self.counts: Counter[str] = Counter()
        for cells, values in zip(series.cells, series.values.T, strict=True):
            self.counts.update(cells[np.isnan(values)].tolist())

    @property
    def has_pluses(self) -> bool:
        return any(word_key(text) in PLUSES for text in self.counts)

    @property
    def are_words(self) -> bool:
        """Whether there are more words than numbers. ND, and `++++` among numbers, do not count."""

        def is_word(text: str) -> bool:
            if parse_cell(text, ".") is None:
                return is_call(text) or word_key(text) in self.own or word_key(text)[:1].isalpha()
            stated = self.own.get(word_key(text), INVALID) != INVALID
            return not self.numbers.size and (stated or _is_grade(text))

        words = sum(count for text, count in self.counts.items() if is_word(text))
        return words > self.numbers.size or (self.are_digits and any(map(_is_grade, self.counts)))

    @property
    def could_be_words(self) -> bool:
        return not self.numbers.size and any(map(is_call, self.counts))

    @property
    def are_own_codes(self) -> bool:
        codes = [rough_number(key) for key in self.own]
        return bool(self.numbers.size) and bool(np.isin(self.numbers, codes).all())

    @property
    def are_digits(self) -> bool:
        return bool(self.numbers.size) and not self.censored and bool(np.isin(self.numbers, (0, 1)).all())


def choose_calls(name: str, compared: list[DraftSeries], settings: Analyte) -> list[Question]:
    """Give each qualitative method the meaning of its words, or a problem.

    Returns the questions whose answers would remove those problems.
    """
    own, questions = own_words(settings.words), []
    found = {series.axis: _SeriesCells(series, own) for series in compared}
    has_claim, has_minimum = settings.claim != Claim(), settings.minimum_agreement != MinimumAgreement()
    declared = bool(has_claim or has_minimum or own)
    for axis, entries in found.items():
        other = found.get(1 - axis)
        # Levels of 0 and 1 are still levels.
        is_level = axis == X and not has_minimum and (has_claim or entries.heading.is_level)
        in_company = declared or bool(other and (other.are_words or other.could_be_words))
        coded = not is_level and (entries.are_own_codes or (entries.are_digits and declared))
        if entries.are_words or coded or (entries.could_be_words and in_company):
            entries.qualitative = True
        elif not is_level and entries.are_digits and other:
            questions += _weigh_digits(name, entries, other)
        if entries.qualitative:
            only_dashes = {word_key(text) for text in entries.counts if is_call(text)} == {"-"}
            _take_calls(entries, entries.has_pluses or bool(only_dashes and other and other.has_pluses))
    if len(found) == 2 and found[X].qualitative and not found[Y].qualitative and found[Y].numbers.size:
        found[Y].series.refuse(
            f"The candidate method's results for {name} are numbers, but the comparative method's are words. "
            "Give the candidate's as positive or negative by its cut-off or, if the methods are the wrong "
            "way round, exchange them."
        )
    elif len(found) == 2 and found[Y].qualitative and not found[X].qualitative:
        _against_levels(found[Y].series)
    return questions


def _against_levels(calls: DraftSeries) -> None:
    """Decide whether the rows of one ID are separate results, and not reruns."""
    mapping, layout = calls.draft.mapping, calls.draft.layout
    sizes = np.ones(1, int)
    if layout.sample:
        ids = calls.draft.table.labels(layout.sample).folded()[calls.rows]
        sizes = np.where(ids.where(bool), np.bincount(ids.codes, minlength=1)[ids.codes], 1)
    stated = mapping.repeats in ("replicates", "separate") or (
        not mapping.repeats and mapping.replicate is not None
    )
    if layout.counts or stated or 2 * np.sum(sizes >= _LEAST_IN_A_SERIES) > len(sizes):
        calls.scale = replace(calls.scale, separate=True)
        if not layout.counts and (sizes > 1).any():
            calls.note("Rows with the same sample ID were counted as separate results at their level.")


def _weigh_digits(name: str, entries: _SeriesCells, other: _SeriesCells) -> list[Question]:
    """Decide what a column of 0 and 1 is, where the study file does not say.

    They are calls if the heading says so. If they only might be, the series is refused and asked about.
    """
    series, heading = entries.series, entries.heading
    if series.has_unit:
        return []
    dosed = series.axis == Y and other.heading.is_level and len(np.unique(other.numbers)) > 2
    many = entries.numbers.size >= _BEYOND_CHANCE and bool(np.ptp(entries.numbers))
    if heading.says_call or (many and dosed and heading.words in (("result",), ("response",), ("outcome",))):
        entries.qualitative = True
        series.note(f"In column {heading.text!r}, 1 was read as positive and 0 as negative.")
    elif other.are_words or (many and (series.axis == Y or other.are_digits)):
        series.refuse(
            f"The {series.key.method} method's results for {name} are all 0 or 1. If these are negative and "
            "positive, say so"
            + hint(
                f' with words = {{ positive = ["1"], negative = ["0"] }} under [analytes."{name}"] '
                "in the study file"
            )
            + ". If they are measurements, give their unit in the data file."
        )
        meanings = [("1", "0"), ("0", "1")]
        answers = [
            Answer(
                f"{yes} is positive", {"analytes": {name: {"words": {"positive": [yes], "negative": [no]}}}}
            )
            for yes, no in meanings
        ]
        return [Question(f"The results for {name} are all 0 or 1. What do they mean?", answers)]
    return []


def _take_calls(entries: _SeriesCells, dash_is_negative: bool) -> None:
    """Give the series the call that each of its texts stands for."""
    series, own = entries.series, entries.own
    keys = set(map(word_key, entries.counts))
    # Beside POS and NEG, NR could as well be "no result".
    unsure = {"nr"} if any(key.startswith("neg") for key in keys) and not _reactive(keys) else set()
    digits = entries.are_digits and not entries.are_words and not any(map(is_result, own))

    def meaning(text: str) -> float | None:
        key = word_key(text)
        if key in own:
            return own[key]
        if series.scale.cells.get(text) == "missing":
            return np.nan
        if key in unsure:
            return None
        if (call := call_of(text)) is not None and (key != "-" or dash_is_negative):
            return call
        if is_result(text):
            return _DIGITS.get(rough_number(text)) if digits else None
        return np.nan if parse_cell(text, ".") == NO_RESULT else None

    meanings = {text: meaning(text) for cells in series.cells for text in cells.distinct()}
    series.scale = replace(
        series.scale, calls={text: call for text, call in meanings.items() if call is not None}
    )
    dashes = sum(count for text, count in entries.counts.items() if word_key(text) == "-")
    if dashes and not dash_is_negative and "-" not in own:
        series.note(
            f"In column {entries.heading.text!r}, {counted(dashes, 'cell')} with only a dash gave "
            "no result." + hint(' If a dash means negative, put words.negative = ["-"] in the study file.')
        )


def _reactive(keys: set[str]) -> bool:
    return any(key == "r" or key.startswith(("react", "reakt")) for key in keys)
