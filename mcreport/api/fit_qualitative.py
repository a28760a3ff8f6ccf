"""`mcreport.fit_qualitative`: one curve of the hit rate against the level."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from mcreport.api.threads import one_thread
from mcreport.display import counted
from mcreport.errors import InputError
from mcreport.ingest.values.cells import read_values
from mcreport.stats.binary import Counts, Curve, Model, fit_curve
from mcreport.stats.pairs import Floats

Estimated = Literal["estimate"]


def _column(values: Any, label: str) -> Floats:
    if np.ndim(values) != 1:
        raise InputError(f"{label} must be a list, array or Series with one number for each level or result.")
    if label == "positives":
        values = [int(value) if isinstance(value, bool | np.bool_) else value for value in values]
    column = read_values(values, label)
    if column.side.any():
        place = np.flatnonzero(column.side)[0]
        raise InputError(f"{label} at position {place} is only a limit. Give a number, or leave the row out.")
    return column.value


def _counts(level: Any, positives: Any, total: Any) -> Counts:
    levels, hits = _column(level, "level"), _column(positives, "positives")
    totals = _column([total] * len(levels) if np.ndim(total) == 0 else total, "total")
    if not len(levels) == len(hits) == len(totals):
        raise InputError(
            f"level, positives and total have {len(levels)}, {len(hits)} and {len(totals)} entries. "
            "Give one of each for every level."
        )
    wrong = (hits < 0) | (hits > totals) | (hits % 1 > 0) | (totals % 1 > 0)
    if wrong.any():
        place = wrong.argmax()
        raise InputError(
            f"Position {place} has {hits[place]:g} positives out of {totals[place]:g}. Give whole numbers, "
            "with positives from 0 to total."
        )
    return Counts(levels, hits, totals)


def _setting(value: Any, label: str, lowest: float, below: float, remedy: str) -> float:
    number = isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool)
    if not (number and lowest <= value < below):
        raise InputError(f"{label} must be {remedy}, not {value!r}.")
    return float(value)


def _rate(value: Any, label: str) -> float | None:
    if value == "estimate":
        return None
    return _setting(value, label, 0, 1, 'a fraction from 0 to below 1, or "estimate"')


@one_thread()
def fit_qualitative(
    level: Any,
    positives: Any,
    total: Any = 1,
    *,
    penalised: bool = True,
    link: Literal["probit", "t"] = "probit",
    log: bool = True,
    df: float | Estimated = 4.0,
    false_positive: float | Estimated = 0.0,
    false_negative: float | Estimated = 0.0,
    berkson_sd: float = 0.0,
    berkson_cv: float = 0.0,
) -> Curve:
    """Fit the probability of a positive result to the level, and return the `Curve`.

    Give `positives` out of `total` at each level, or one row for each result with positives 0 or 1. The
    default is the penalised probit on log₁₀ of the level. The t link, a misclassification rate or a Berkson
    error (`berkson_cv` is a fraction) each imply maximum likelihood. Rows with a missing value, and blanks
    on the log scale, are left out, and the curve's `notes` say so.

    `curve.level_at(0.95)` is C95, with 95% limits. These counts are symmetric about 4, which is thus C50:

    >>> import mcreport
    >>> curve = mcreport.fit_qualitative([1, 2, 4, 8, 16], [1, 5, 10, 15, 19], total=20)
    >>> print(f"{curve.level_at(0.5).estimate:.2f}")
    4.00
    """
    if link not in ("probit", "t"):
        raise InputError(f'link must be "probit" or "t", not {link!r}.')
    if link == "probit" and df != 4:
        raise InputError('df is for the t link. Add link="t".')
    low, high = _rate(false_positive, "false_positive"), _rate(false_negative, "false_negative")
    if (low or 0) + (high or 0) >= 1:
        raise InputError("false_positive and false_negative must add up to less than 1.")
    model = Model(
        link,
        log,
        df=None if df == "estimate" else _setting(df, "df", 1, np.inf, '1 or more, or "estimate"'),
        misclassified=(low, high) != (0, 0),
        false_positive=low,
        false_negative=high,
        berkson_sd=_setting(berkson_sd, "berkson_sd", 0, np.inf, "zero or more") or None,
        berkson_cv=_setting(berkson_cv, "berkson_cv", 0, 1, "a fraction below 1, as 0.1 for 10%") or None,
    )
    if berkson_sd and (log or berkson_cv):
        raise InputError("berkson_sd needs log=False, and no berkson_cv beside it.")
    if penalised and link == "probit" and not (model.misclassified or model.berkson):
        model = replace(model, penalised=True)

    counts = _counts(level, positives, total)
    if log and (counts.level < 0).any():
        place = (counts.level < 0).argmax()
        raise InputError(f"The level at position {place} is below zero and has no logarithm. Use log=False.")
    missing = np.isnan(counts.level + counts.positives + counts.total)
    blank = (counts.level == 0) & ~missing & bool(log)
    notes = []
    if missing.any():
        notes.append(f"Left out for a missing value: {counted(int(missing.sum()), 'row')}.")
    if blank.any():
        results, hits = counted(int(counts.total[blank].sum()), "blank result"), counts.positives[blank].sum()
        notes.append(f"Left out because zero has no logarithm: {results}, {hits:.0f} positive.")
    kept = ~(missing | blank)
    curve = fit_curve(Counts(counts.level[kept], counts.positives[kept], counts.total[kept]), model)
    return replace(curve, notes=(*curve.notes, *notes))
