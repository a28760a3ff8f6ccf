"""The column that a spreadsheet's heading names. Some columns hold only a part of a setting."""

import datetime
import re
from difflib import get_close_matches
from typing import get_args

from mcreport.errors import InputError, did_you_mean
from mcreport.ingest.mapping import ROLES
from mcreport.study.cells.columns import Criterion
from mcreport.study.cells.forms import PERCENT, SIGNED, TEXT, Form
from mcreport.study.cells.notation import Mistake, Notation, shifted
from mcreport.study.cells.table import COLUMNS
from mcreport.study.decision import Approval


class _Day(Form):
    def read(self, text: str, notation: Notation) -> datetime.date:
        try:
            return datetime.datetime.fromisoformat(text).date()
        except ValueError:
            raise Mistake("is not a date. Write it as year-month-day, such as 2027-02-01.") from None


class _Outcome(Form):
    def read(self, text: str, notation: Notation) -> str:
        if (outcome := text.casefold().replace(" ", "-")) not in get_args(Approval):
            raise Mistake("is not a decision. Write approved, approved with conditions or rejected.")
        return outcome


class _Fraction(Form):
    has_numbers = True
    takes_percent = True

    def read(self, text: str, notation: Notation) -> float:
        number = notation.read(text.removesuffix("%"))
        return shifted(number, -2) if notation.in_percent or text.endswith("%") else number


_FURTHER = {
    "analyte": TEXT,
    "notes": TEXT,
    **{"clia": TEXT, "clia_fraction": _Fraction(), "cvi": PERCENT, "cvg": PERCENT},
    **{"decision": _Outcome(), "decision_reason": TEXT, "effective": _Day()},
    **{f"{role}_{end}": SIGNED for role in ROLES for end in ("low", "high")},
}
_ALL = COLUMNS | {key: Criterion(key, key, "", form) for key, form in _FURTHER.items()}
_ALIKE = {"old": "comparative", "current": "comparative", "new": "candidate", "method": "", "percent": ""}
_SYNONYMS = {
    **{"units": "unit", "limit": "limits", "allowance": "allowable"},
    **dict.fromkeys(("note", "comment", "comments"), "notes"),
    **dict.fromkeys(("decision", "bias", "measuring", "interval", "reagent", "date"), ""),
}


def _words(heading: str, synonyms: dict[str, str]) -> str:
    """A heading's words for matching: with the method first, and without a column's number."""
    words = [synonyms.get(word, word) for word in re.findall(r"c95|c50|[^\W\d_]+", heading.casefold())]
    return " ".join(sorted(filter(None, words), key=lambda word: word not in ROLES))


_NAMED = {_words(name, _ALIKE): each for each in _ALL.values() for name in (each.key, each.label)}


def says_percent(heading: str) -> bool:
    """Whether the heading says that its numbers are percentages."""
    return "%" in heading or "percent" in heading.casefold()


def column_headed(heading: str, place: str) -> Criterion:
    """The column that a heading names. An unknown heading is refused, with the nearest known one."""
    name = _words(heading, _ALIKE | _SYNONYMS)
    if not (column := _NAMED.get(_words(heading, _ALIKE)) or _NAMED.get(name)):
        known = [key.replace("_", " ") for key in _ALL]
        near = [f"{role} {name}" for role in ROLES if f"{role} {name}" in known]
        advice = did_you_mean(near or get_close_matches(name, known, 1)) or f"Use {', '.join(known)}."
        raise InputError(f"{place}: unknown column. {advice}")
    if says_percent(heading) and not column.form.takes_percent:
        raise InputError(f"{place}: this column does not hold percentages. Correct the heading.")
    return column
