"""The words and signs in which a qualitative test reports. A cell matches whole, or not at all."""

import re
from collections.abc import Sequence
from functools import lru_cache

from mcreport.ingest.dataset import CALLS, EQUIVOCAL, INVALID, NEGATIVE, POSITIVE
from mcreport.ingest.values.cells import tidy
from mcreport.ingest.values.names import without_accents
from mcreport.study.qualitative import Words

_FOUND = (
    r"rea[ck]ti[vf][eoa]?|detected|detectable|detectee?|detectad[oa]|nachgewiesen|nachweisbar|presente?"
    r"|vorhanden"
)
_GRADE = r"(?:weak(?:ly)?|strong(?:ly)?|low|high|schwach|stark|faiblement|fortement)?"
_POSITIVE = rf"{_GRADE}(?:pos|positi[vf][eoa]?|{_FOUND})(?:faible|debil)?"
_NEGATIVE = rf"neg|negati[vf][eoa]?|(?:not?|non|none|nicht|un)(?:{_FOUND}|detect)|absente?|ausente"
_EQUIVOCAL = (
    r"equiv(?:ocal|oque|oco)?|indet(?:ermin(?:ate|ee?|ad[oa]))?|inconclusive|borderline|gr[ae]yzone|doubtful"
    r"|grenzwertig|fraglich|grauzone|graubereich|douteux|zonegrise|dudos[oa]|zonagris"
)
# These cannot be anything but a qualitative result.
_PLAIN = {
    POSITIVE: re.compile(rf"(?:{_POSITIVE})(?:[1-4]\+|\+{{1,4}})?"),
    NEGATIVE: re.compile(rf"(?:{_NEGATIVE}|targetnotdetected)-?"),
    EQUIVOCAL: re.compile(_EQUIVOCAL),
}
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "ja", "wahr", "oui", "vrai", "si", "verdadero"), POSITIVE),
    **dict.fromkeys(("no", "n", "false", "nein", "falsch", "non", "faux", "falso"), NEGATIVE),
}
PLUSES = frozenset(("+", "++", "+++", "++++", "1+", "2+", "3+", "4+"))
_SHORT = {
    **_ANSWERS,
    **dict.fromkeys((*PLUSES, "p", "r", "det"), POSITIVE),
    **dict.fromkeys(("-", "nr", "nd", "notdet", "nonreac", "nonreact"), NEGATIVE),
    **dict.fromkeys(("+/-", "-/+", "+-", "±", "eq", "eqv", "ind"), EQUIVOCAL),
}
_INVALID = re.compile(r"inv|invalid[eoa]?|err(?:or|eur)?|fail(?:ed|ure)?|ungultig|fehler|novalido|nonvalide")
# As in "CT Positive" and "SARS-CoV-2 Negative".
_AFTER_A_TARGET = re.compile(
    r"(?!NO|UN|FALSE|MAY|PRE|PROB|POSS)[A-Z]{2,5}(?:-[\w-]{1,8}|\d{0,2}) (Positive|Negative)"
)


@lru_cache(maxsize=4096)
def word_key(text: str) -> str:
    """A word for matching: without case, accents, spaces, brackets, or hyphens and full stops. Signs stay."""
    plain = without_accents(tidy(text)).casefold()
    return re.sub(r"(?<=[a-z])(?:-(?=[a-z])|\.)", "", re.sub(r"[ _()]", "", plain))


def own_words(words: Words) -> dict[str, float]:
    """The call for each of the study's own words, by `word_key`."""
    return {word_key(word): call for call, name in CALLS.items() for word in getattr(words, name)}


@lru_cache(maxsize=4096)
def call_of(text: str) -> float | None:
    """The call that a cell stands for among qualitative results: a key of `CALLS`, or None.

    >>> CALLS[call_of("Non-reactive")]
    'negative'
    """
    if len(text) > 80:
        return None
    key = word_key(targeted[1] if (targeted := _AFTER_A_TARGET.fullmatch(tidy(text))) else text)
    if _INVALID.fullmatch(key):
        return INVALID
    return next((call for call, words in _PLAIN.items() if words.fullmatch(key)), _SHORT.get(key))


def is_call(text: str) -> bool:
    """Whether the text could be a positive, negative or equivocal result."""
    return call_of(text) not in (None, INVALID)


def is_plain_call(text: str) -> bool:
    """Whether the text can be nothing but a qualitative result, as Reactive is and R is not."""
    return is_call(text) and word_key(text) not in _SHORT


def are_answers(cells: Sequence[str]) -> bool:
    """Whether the calls are all yes and no, which may as well say who was fasting."""
    return all(word_key(cell) in _ANSWERS for cell in cells if is_call(cell) and cell != "-")


def tell_of_calls(cells: Sequence[str]) -> bool:
    """Whether the cells are surely qualitative results.

    Dashes and ND alone could be gaps, N a flag and P phosphate.
    """
    keys = {word_key(cell) for cell in cells if is_call(cell)} - {"-"}
    return len(keys) > 1 or bool(keys - {"nd", "n", "nr", "p", "r"})
