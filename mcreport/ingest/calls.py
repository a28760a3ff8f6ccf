"""Deciding which of an analyte's methods are qualitative, and reading their words as calls."""

from collections import Counter
from dataclasses import replace

import numpy as np

from mcreport.display import counted
from mcreport.ingest.censoring import Results
from mcreport.ingest.dataset import INVALID, NEGATIVE, POSITIVE
from mcreport.ingest.layout import ROLES, X, Y
from mcreport.ingest.parts import Part, pick
from mcreport.ingest.values.cells import NO_RESULT, is_result, parse_cell, rough_number, tidy
from mcreport.ingest.values.words import PLUSES, call_of, is_call, own_words, word_key
from mcreport.study.qualitative import Claim, MinimumAgreement
from mcreport.study.settings import Analyte

# A quantitative test can give nothing but 0 and 1 on fewer samples than this.
_BEYOND_CHANCE = 10
_DIGITS = {0.0: NEGATIVE, 1.0: POSITIVE}


def _is_grade(text: str) -> bool:
    return word_key(text) in PLUSES - {"++++"}


class _Entries:
    """The cells of a part, controls aside. `own` are the study's words."""

    def __init__(self, part: Part, own: dict[str, float]) -> None:
        self.part, self.own = part, own
        self.heading = part.results[0].numbers.heading
        patients = np.flatnonzero(~part.control)
        self.counts: Counter[str] = Counter()
        values = np.concatenate([results.value[patients] for results in part.results])
        self.numbers = values[~np.isnan(values)]
        self.censored = any(results.side[patients].any() for results in part.results)
        for results in part.results:
            gaps = patients[np.isnan(results.numbers.value[patients])]
            self.counts.update(pick(results.numbers.texts, gaps))

    @property
    def has_pluses(self) -> bool:
        return any(word_key(text) in PLUSES for text in self.counts)

    @property
    def are_words(self) -> bool:
        """More words than numbers. ND, and `++++` among numbers, are a quantitative test's too."""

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


def read_calls(name: str, parts: list[Part], settings: Analyte) -> None:
    """Turn the results of each qualitative method into calls, or give the part a problem."""
    own = own_words(settings.words)
    found = {part.axis: _Entries(part, own) for part in parts}
    has_claim, has_minimum = settings.claim != Claim(), settings.minimum_agreement != MinimumAgreement()
    declared = bool(has_claim or has_minimum or own)
    for axis, entries in found.items():
        part, other = entries.part, found.get(1 - axis)
        # Levels of 0 and 1 are still levels.
        is_level = axis == X and not has_minimum and (has_claim or entries.heading.is_level)
        in_company = declared or bool(other and (other.are_words or other.could_be_words))
        coded = not is_level and (entries.are_own_codes or (entries.are_digits and declared))
        if entries.are_words or coded or (entries.could_be_words and in_company):
            part.calls = True
        elif not is_level and entries.are_digits and other:
            _weigh_digits(name, entries, other)
        if part.calls:
            only_dashes = {word_key(text) for text in entries.counts if is_call(text)} == {"-"}
            _take_calls(name, entries, entries.has_pluses or bool(only_dashes and other and other.has_pluses))
    if len(found) == 2 and found[X].part.calls and not found[Y].part.calls and found[Y].numbers.size:
        found[Y].part.problem = found[Y].part.problem or (
            f"The candidate method's results for {name} are numbers, but the comparative method's are words. "
            "Give the candidate's as positive or negative by its cut-off or, if the methods are the wrong "
            "way round, exchange them."
        )


def _weigh_digits(name: str, entries: _Entries, other: _Entries) -> None:
    """With nothing in the study file, 0 and 1 are calls only if the heading says so. Nor are they fitted."""
    part, heading = entries.part, entries.heading
    if part.units:
        return
    series = part.axis == Y and other.heading.is_level and len(np.unique(other.numbers)) > 2
    many = entries.numbers.size >= _BEYOND_CHANCE and bool(np.ptp(entries.numbers))
    if heading.says_call or (many and series and heading.words in (("result",), ("response",), ("outcome",))):
        part.calls = True
        part.notes.append(f"In column {heading.text!r}, 1 was read as positive and 0 as negative.")
    elif other.are_words or (many and (part.axis == Y or other.are_digits)):
        part.problem = part.problem or (
            f"The {ROLES[part.axis]} method's results for {name} are all 0 or 1. If these are negative and "
            f'positive, put words = {{ positive = ["1"], negative = ["0"] }} under [analytes."{name}"] in '
            "the study file. If they are measurements, give their unit in the data file."
        )


def _take_calls(name: str, entries: _Entries, dash_is_negative: bool) -> None:
    part, own = entries.part, entries.own
    keys = set(map(word_key, entries.counts))
    # Beside POS and NEG, NR could as well be "no result".
    unsure = {"nr"} if any(key.startswith("neg") for key in keys) and not _reactive(keys) else set()
    digits = entries.are_digits and not entries.are_words and not any(map(is_result, own))

    def meaning(text: str) -> float | None:
        key = word_key(text)
        if key in own:
            return own[key]
        if key in unsure:
            return None
        if (call := call_of(text)) is not None and (key != "-" or dash_is_negative):
            return call
        if is_result(text):
            return _DIGITS.get(rough_number(text)) if digits else None
        return np.nan if parse_cell(text, ".") == NO_RESULT else None

    part.unreadable, part.units, part.sd = "", [], None
    part.results = [
        _as_calls(name, part, results, {text: meaning(text) for text in set(results.numbers.texts)})
        for results in part.results
    ]
    dashes = sum(count for text, count in entries.counts.items() if word_key(text) == "-")
    if dashes and not dash_is_negative and "-" not in own:
        part.notes.append(
            f"In column {entries.heading.text!r}, {counted(dashes, 'cell')} with only a dash gave no result. "
            'If a dash means negative, put words.negative = ["-"] in the study file.'
        )


def _reactive(keys: set[str]) -> bool:
    return any(key == "r" or key.startswith(("react", "reakt")) for key in keys)


def _as_calls(name: str, part: Part, results: Results, meanings: dict[str, float | None]) -> Results:
    texts = results.numbers.texts
    value = np.array([meanings[text] for text in texts], np.float64)
    unknown = np.array([meanings[text] is None for text in texts], bool) & ~part.control
    for at, flag in results.failures.items():
        value[at], unknown[at] = INVALID if call_of(flag) == INVALID else np.nan, False
    for at in np.flatnonzero(unknown)[:1].tolist():
        problem = (
            "is not a known qualitative result. Correct it, or list it under "
            f'[analytes."{name}".words] in the study file as positive, negative, equivocal or invalid.'
        )
        error = part.export.table.cell_error(int(part.rows[at]), results.numbers.heading, texts[at], problem)
        part.unreadable = part.unreadable or str(error)
    codes = {at: tidy(texts[at]) for at in np.flatnonzero(~(value >= NEGATIVE)).tolist()}
    return replace(results, value=value, side=np.zeros(len(value), np.int8), codes=codes | results.failures)
