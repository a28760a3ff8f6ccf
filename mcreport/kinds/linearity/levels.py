"""Gathers the results into levels, and settles where each level lies along the series."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mcreport.display import as_given, hint, listed
from mcreport.errors import Answer, InputError, Question
from mcreport.ingest.entries import Entries
from mcreport.kinds.wording import as_reported
from mcreport.stats.pairs import Floats

# A pool with none of the high sample is a blank if it reads below this share of the next level.
BLANK_BELOW = 0.02
_NUMBER = r"\d+(?:\.\d+)?"
_ANSWERS = {
    "equally-spaced": "They are equally spaced mixtures of a low and a high pool",
    "assigned": "They are the assigned values, in the unit of the results",
    "proportional": "They are shares of the high pool, or relative concentrations",
    "dilution-factors": "They are dilution factors: 4 has a quarter of the concentration of 1",
}
# What marks another kind of study, by judgement: few materials with many results each, or many samples
# that are mostly measured once.
_FEW_MATERIALS, _MANY_RESULTS_EACH = 3, 15
_MANY_SAMPLES, _FEW_RESULTS_EACH = 20, 1.5


@dataclass(frozen=True, eq=False)
class Level:
    """One level of the series, at position `x`.

    `results` are the plain numbers, and `written` has every entry as the report prints it.
    """

    name: str
    x: float
    results: Floats
    written: tuple[str, ...]
    censored: bool
    blank: bool = False

    @property
    def usable(self) -> bool:
        """Whether it has results and none is censored. The mean of the rest would lean towards the line."""
        return len(self.results) > 0 and not self.censored

    @cached_property
    def mean(self) -> float:
        return float(self.results.mean()) if self.usable else math.nan

    @cached_property
    def sd(self) -> float:
        if not self.usable or len(self.results) < 2:
            return math.nan
        return float((self.results - self.results[0]).std(ddof=1))


@dataclass(frozen=True)
class Series:
    """The levels from lowest to highest, and the rows of results that belong to none."""

    basis: str
    levels: tuple[Level, ...]
    unplaced_rows: tuple[int, ...]


def _number(text: str) -> float:
    """0.25, 25% or 1/4."""
    top, _, bottom = text.replace(" ", "").replace("%", "/100").partition("/")
    try:
        value = float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        return math.nan
    return value if math.isfinite(value) else math.nan


def _ask(entries: Entries, names: Sequence[str], choices: Sequence[str]) -> InputError:
    text = f"How do the levels of {entries.analyte} ({listed(list(names))}) relate to each other?"
    answers = [
        Answer(_ANSWERS[choice], {"analytes": {entries.analyte: {"linearity_levels": choice}}})
        for choice in choices
    ]
    remedy = "If no answer fits, add a column of assigned values or of fractions of the high pool."
    return InputError(f"{text} {remedy}", [Question(text, answers)])


def _column(entries: Entries, key: str, names: Sequence[str]) -> Floats:
    """A number that is written once for a named level holds for all its results."""
    numbers = np.array([_number(text) for text in entries.labels.get(key) or [""] * len(names)])
    for (name,), where in entries.groups("level").items():
        given = {each for each in numbers[where].tolist() if not math.isnan(each)}
        if name and len(given) == 1:
            numbers[where] = given.pop()
    return numbers


def _ranks(names: list[str]) -> list[float]:
    """By the number or letter in each name, so that a level left out leaves its gap; else in file order."""
    numbers = [re.findall(_NUMBER, name) for name in names]
    if all(len(each) == 1 for each in numbers) and len({each[0] for each in numbers}) == len(names):
        return [float(each[0]) for each in numbers]
    letters = [name.split()[-1].upper() for name in names]
    if all(len(each) == 1 for each in letters) and len(set(letters)) == len(names) and "A" in letters:
        return [ord(each) - ord("A") + 1.0 for each in letters]
    return [float(rank) for rank in range(1, len(names) + 1)]


def _from_names(entries: Entries, names: Sequence[str], stated: str | None) -> tuple[str, Floats]:
    distinct = [name for name in dict.fromkeys(names) if name]
    places = [_number(name) for name in distinct]
    numeric = all(map(math.isfinite, places))
    shares = numeric and any("%" in name or "/" in name for name in distinct)
    shares = shares and all(place <= 1 or "%" in name for name, place in zip(distinct, places, strict=True))
    if stated is None and (shares or (numeric and 0 <= min(places) <= max(places) <= 1)):
        stated = "proportional"
    if stated is None:
        raise _ask(entries, distinct, list(_ANSWERS) if numeric else ["equally-spaced"])
    if stated == "equally-spaced":
        places = places if numeric else _ranks(distinct)
    elif not numeric:
        raise InputError(
            hint(
                f'linearity_levels is "{stated}" for {entries.analyte}',
                f"The answer given for {entries.analyte} needs numbered levels",
            )
            + f", but its levels ({listed(distinct)}) are not numbers. Add a column of assigned values or "
            f"of fractions of the high pool."
        )
    place_of = dict(zip(distinct, places, strict=True))
    return stated, np.array([place_of.get(name, math.nan) for name in names])


def _refuse_other_studies(entries: Entries, keys: Sequence[object]) -> None:
    count, results = len(set(keys)), int(np.isfinite(entries.value).sum())
    if count <= _FEW_MATERIALS and results >= _MANY_RESULTS_EACH * count:
        raise InputError(
            f"{entries.analyte} has {results} results on no more than three materials, which is not a "
            f"series of levels. For repeated results on a control, "
            + hint("use --kind precision", "choose a precision study")
            + "; for healthy people, "
            + hint("--kind reference-interval", "a reference interval study")
            + "."
        )
    if count >= _MANY_SAMPLES and results < _FEW_RESULTS_EACH * count:
        raise InputError(
            f"{entries.analyte} has {count} samples, most of them measured once, which is not a "
            f"linearity series. For a method comparison, "
            + hint("leave out --kind", "change the kind of study")
            + "."
        )


def _falls(x: Floats, values: Floats) -> bool:
    known = np.isfinite(x + values)
    return bool(known.any() and (x[known] - x[known].mean()) @ (values[known] - values[known].mean()) < 0)


def _places(entries: Entries, names: Sequence[str], stated: str | None) -> tuple[str, Floats]:
    assigned, fraction = (_column(entries, key, names) for key in ("assigned", "fraction"))
    by_fraction = np.isfinite(fraction).sum() > np.isfinite(assigned).sum()
    x = fraction if by_fraction else assigned
    if np.isfinite(x).any():
        _refuse_other_studies(entries, x[np.isfinite(x)].tolist())
        basis = "proportional" if by_fraction else "assigned"
        if by_fraction and stated != "proportional" and np.nanmin(x) >= 1 and _falls(x, entries.value):
            if stated != "dilution-factors":
                shown = [as_given(each) for each in np.unique(x[np.isfinite(x)])]
                raise _ask(entries, shown, ["dilution-factors", "proportional"])
            basis = stated
        elif stated == "proportional":
            basis = stated
    else:
        _refuse_other_studies(entries, names)
        if not any(names):
            return "assigned", x
        basis, x = _from_names(entries, names, stated)
    return basis, 1 / np.where(x > 0, x, np.nan) if basis == "dilution-factors" else x


def _unnamed(place: float, in_percent: bool) -> str:
    """A fraction of 1 must not be called level 1."""
    return as_given(float(f"{100 * place:.4g}")) + "%" if in_percent else as_given(place)


def series_of(entries: Entries, stated: str | None) -> Series:
    """Gathers the results into levels, from lowest to highest.

    Raises an InputError, with its question, where the spacing of the levels is not certain.
    """
    names = [name.strip() for name in entries.labels.get("level") or [""] * len(entries.value)]
    if not names:
        return Series("assigned", (), ())
    basis, x = _places(entries, names, stated)
    in_percent = basis != "assigned" and not (x > 1).any()
    levels = []
    for place in np.unique(x[np.isfinite(x)]).tolist():
        where = np.flatnonzero(x == place)
        values, sides = entries.value[where], entries.side[where]
        own_names = {names[each] for each in where} - {""}
        levels.append(
            Level(
                own_names.pop() if len(own_names) == 1 else _unnamed(place, in_percent),
                place,
                values[np.isfinite(values) & (sides == 0)],
                tuple(map(as_reported, values.tolist(), sides.tolist())),
                bool(sides.any()),
            )
        )
    # Mixtures may be numbered from the high pool down.
    if basis in ("equally-spaced", "proportional") and _falls(x, entries.value):
        levels.reverse()
    if len(levels) > 1:
        lowest, below = levels[0], BLANK_BELOW * levels[1].mean
        if basis == "assigned":
            blank = lowest.x == 0
        else:
            blank = (lowest.x == 0 or basis == "equally-spaced") and abs(lowest.mean) <= below
        levels[0] = replace(lowest, blank=blank)
    unplaced = np.flatnonzero(np.isnan(x) & np.isfinite(entries.value)).tolist()
    return Series(basis, tuple(levels), tuple(dict.fromkeys(entries.row[each] for each in unplaced)))
