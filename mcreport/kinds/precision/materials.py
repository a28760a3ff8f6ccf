"""The results of each material and method, arranged by day and run, and their statistics."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcreport.display import as_given
from mcreport.errors import InputError
from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context
from mcreport.kinds.precision.components import Design, centred, grubbs, sd_interval
from mcreport.kinds.precision.results import NONE, Result, Summary
from mcreport.kinds.wording import as_reported
from mcreport.stats.pairs import Floats, Indices

# A CV is given only where the mean is this many standard errors above zero.
CLEAR_OF_ZERO = 3
_TIME = re.compile(r"(?<=\d)[ T]\d{1,2}:\d\d.*")
_ROLE_WORDS = {
    "comparative": ("comparative", "comparator", "reference", "old", "current"),
    "candidate": ("candidate", "new"),
}


@dataclass(frozen=True, eq=False)
class Fitted:
    """A material's statistics and design. `day_share` is the days' share of the variance between runs."""

    summary: Summary
    design: Design | None = None
    day_share: float = 1.0


@dataclass(frozen=True, eq=False)
class Material:
    """One material's results on one method, and their statistics with and without any outlier.

    `role` is empty where the method is not known. `planned` is the design had no result been missing.
    """

    name: str
    method: str
    label: str
    role: str
    assigned: float | None
    results: tuple[Result, ...]
    planned: Design
    whole: Fitted
    trimmed: Fitted | None
    grubbs: tuple[float, float]

    def with_status(self, *statuses: str) -> list[Result]:
        return [each for each in self.results if each.status in statuses]


def fit(values: Floats, day: Indices, run: Indices) -> Fitted:
    """Estimates the variance components of one material's results."""
    if not len(values):
        return Fitted(Summary())
    design, offsets = Design.of(day, run), centred(values)[0]
    squares = design.mean_squares(offsets)
    parts, known = design.components(squares), design.df > 0
    mean, df = float(values[0] + offsets.mean()), design.satterthwaite(parts)
    repeatability = sd_interval(float(parts[2]), design.df[2]) if known[2] else NONE
    within_lab = sd_interval(float(parts.sum()), df) if known[0] else NONE
    largest = max(within_lab.high, design.largest_sd(parts)) if within_lab.estimate > 0 else math.nan
    shares = [np.sum(np.bincount(by) ** 2) / len(values) for by in (design.day, design.run)]
    se = math.sqrt(parts @ [*shares, 1] / len(values))
    percent = 100 / mean if mean > CLEAR_OF_ZERO * se else math.nan
    between_day, between_run, _ = np.where(known & known[2], np.sqrt(parts), np.nan).tolist()
    ms_between, ms_run, ms_within = np.where(known, squares, np.nan).tolist()
    summary = Summary(
        n=len(values),
        days=design.days,
        runs=design.runs,
        mean=mean,
        mean_se=se if known[0] else math.nan,
        repeatability_sd=repeatability,
        repeatability_cv=repeatability.scaled(percent),
        repeatability_df=float(design.df[2]),
        between_run_sd=between_run,
        between_day_sd=between_day,
        within_lab_sd=within_lab,
        within_lab_cv=within_lab.scaled(percent),
        within_lab_df=df if known[0] else math.nan,
        largest_sd=largest,
        largest_cv=largest * percent,
        ms_between=ms_between,
        ms_run=ms_run,
        ms_within=ms_within,
    )
    return Fitted(summary, design, float(parts[0] / parts[:2].sum()) if parts[:2].any() else 0.5)


def _outlier(values: Floats) -> tuple[int | None, float, float]:
    """A result one reporting step from another is never an outlier, however alike the rest are."""
    if not len(values):
        return None, math.nan, math.nan
    offsets, step = centred(values)
    at, statistic, critical = grubbs(offsets)
    far = statistic > critical and np.abs(np.delete(offsets, at) - offsets[at]).min() > 1.5 * step
    return at if far else None, statistic, critical


def _role(method: str, context: Context, alone: bool) -> str:
    settings, data, wanted = context.settings, context.data, method.casefold()
    named = {
        "comparative": (settings.comparative.name, settings.comparative.instrument, data.x),
        "candidate": (settings.candidate.name, settings.candidate.instrument, data.y),
    }
    for names in (named, _ROLE_WORDS):
        roles = [role for role, each in names.items() if wanted in (str(n).casefold() for n in each if n)]
        if len(roles) == 1:
            return roles[0]
    return "candidate" if alone else ""


def _codes(labels: Sequence[str]) -> Indices:
    return np.unique(labels, return_inverse=True)[1]


def _result(entries: Entries, at: int, day: str, run: str, status: str) -> Result:
    value = float(entries.value[at])
    text = as_reported(value, int(entries.side[at]))
    return Result(entries.row[at], day, run, value, status, text)


def _column(entries: Entries, key: str, rows: Indices) -> list[str]:
    labels = entries.labels.get(key)
    return [labels[at] if labels else "" for at in rows]


def _material(entries: Entries, rows: Indices, name: str, method: str, label: str, role: str) -> Material:
    days, runs = [_TIME.sub("", day) for day in _column(entries, "day", rows)], _column(entries, "run", rows)
    if not any(days):
        days, runs = runs, days
    values, day, run = entries.value[rows], _codes(days), _codes(runs)
    status = np.full(len(rows), "analysed", dtype=object)
    status[[any(days) and not each for each in days]] = "no-day"
    status[entries.side[rows] != 0] = "censored"
    status[~np.isfinite(values)] = "no-result"
    used = np.flatnonzero(status == "analysed")
    at, statistic, critical = _outlier(values[used])
    trimmed = None
    if at is not None:
        status[used[at]], rest = "outlier", np.delete(used, at)
        trimmed = fit(values[rest], day[rest], run[rest])
    assigned = sorted({float(each) for each in _column(entries, "assigned", rows) if each})
    if len(assigned) > 1:
        raise InputError(
            f"{entries.analyte}, {label}, has several targets ({as_given(assigned[0])} and "
            f"{as_given(assigned[1])}). Give each material a level name of its own."
        )
    return Material(
        name,
        method,
        label,
        role,
        assigned[0] if assigned else None,
        tuple(_result(entries, *each) for each in zip(rows.tolist(), days, runs, status, strict=True)),
        Design.of(day, run),
        fit(values[used], day[used], run[used]),
        trimmed,
        (statistic, critical),
    )


def materials_of(entries: Entries, context: Context) -> list[Material]:
    """Groups the results by level and method, and analyses each group."""
    key = "level" if any(entries.labels.get("level", ())) else "assigned"
    groups = entries.groups(key, "method")
    levels, methods = ({names[part] for names in groups} for part in (0, 1))
    found = []
    for (level, method), rows in groups.items():
        name = level or ("1" if len(levels) == 1 else "(not given)")
        label = f"Level {name}" if name.replace(".", "").isdigit() else name
        if len(methods) > 1:
            label += f" on {method or 'an unnamed method'}"
        found.append(_material(entries, rows, name, method, label, _role(method, context, len(methods) == 1)))
    return found
