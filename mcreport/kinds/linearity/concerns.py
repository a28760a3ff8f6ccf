"""The findings of a linearity study."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcreport.display import as_given, counted, listed, significant, with_unit
from mcreport.ingest.entries import Entries
from mcreport.kinds.findings import Finding
from mcreport.kinds.linearity.deviations import Deviations
from mcreport.kinds.linearity.results import LevelResult, Linearity, Span
from mcreport.kinds.wording import row_numbers
from mcreport.study.settings import Analyte

# A recovery further than this from 100% is worth a finding. A judgement.
FAR_RECOVERY_PERCENT = 10
# The leverage from which a level all but fixes the line at its own mean.
HOLDS_THE_LINE = 0.9
# A range falls well short by a tenth of the measuring interval at either end, or by a factor at the bottom.
SHORT_SHARE, SHORT_FACTOR = 0.1, 10


def unusable_results(entries: Entries) -> Iterator[Finding]:
    """Findings on censored and missing results."""
    for code, which, fate in (
        ("censored", entries.side != 0, "A level with a censored result is left out of the line."),
        ("missing", ~np.isfinite(entries.value), "The means are of the other results."),
    ):
        if which.any():
            rows = list(dict.fromkeys(int(entries.row[each]) for each in np.flatnonzero(which).tolist()))
            count = int(which.sum())
            text = f"Linearity has {counted(count, f'{code} result')}, in {row_numbers(rows, 20)}."
            yield Finding(f"{code}-results", "warned", f"{text} {fate}", {"count": count, "rows": rows})


def far_from_assigned(levels: Sequence[LevelResult]) -> list[LevelResult]:
    """The levels whose mean misses the assigned value by over 10%, the allowance and chance."""
    return [
        each
        for each in levels
        if abs(each.recovery_percent.estimate - 100) > FAR_RECOVERY_PERCENT
        and abs(each.mean - each.x) > (each.allowable or 0)
        and not each.recovery_percent.low <= 100 <= each.recovery_percent.high
    ]


def by_concentration(level: LevelResult, detail: Linearity, unit: str) -> str:
    """Names a level by its assigned value, or else by its mean."""
    if detail.basis == "assigned":
        return f"the level of {with_unit(as_given(round(level.x, 9)), unit)}"
    return f"the level that reads {with_unit(significant(level.mean), unit)}"


def recovery(detail: Linearity, unit: str) -> Iterator[Finding]:
    """A finding on poor recovery, unless the verdict already finds all those levels off the line."""
    far = far_from_assigned(detail.levels)
    if any(each.verdict != "not-accepted" for each in far):
        bent = any(each.verdict == "not-accepted" for each in detail.levels)
        check = "Check" if bent else "A straight line can still be biased: check"
        worst = max(far, key=lambda each: abs(each.recovery_percent.estimate - 100))
        percent = worst.recovery_percent.estimate
        others = f", and is far from 100% at {counted(len(far) - 1, 'other level')}" * (len(far) > 1)
        yield Finding(
            "recovery",
            "particular",
            f"Recovery is {significant(percent, 2)}% of the assigned value at "
            f"{by_concentration(worst, detail, unit)}{others}. "
            f"{check} the calibration, the assigned values and their unit.",
            {"levels": [each.name for each in far], "recovery_percent": percent},
        )


def lowest_level(name: str, found: Deviations, unit: str) -> Iterator[Finding]:
    """A finding if the lowest level lies off the line through the others.

    The weighted line follows a bottom level wherever it reads, so the verdict cannot show this.
    """
    if not (found.judged[0] and HOLDS_THE_LINE < found.leverage[0] < 1 - 1e-9):
        return
    gap, margin = np.array([found.deviation[0], found.t * found.se[0]]) / (1 - found.leverage[0])
    if abs(gap) - margin > max(found.allowed[0], FAR_RECOVERY_PERCENT / 100 * abs(found.means[0])):
        yield Finding(
            "lowest-level-apart",
            "warned",
            f"The lowest level, {name}, reads {with_unit(significant(abs(gap), 2), unit)} "
            f"{'above' if gap > 0 else 'below'} the line through the other levels. The weighted line hides "
            "most of that. If low results matter, verify the low end with a series of its own.",
            {"level": name, "difference": float(gap)},
        )


def coverage(found: Linearity, settings: Analyte, unit: str) -> Iterator[Finding]:
    """Findings on decision limits and parts of the measuring interval that the range leaves out."""
    span = found.verified_range or found.narrower_range or found.tested_range
    if span is None:
        return
    which = "verified" if found.verified_range else "that would pass" if found.narrower_range else "tested"
    words, ends = f"the linear range {which}, {span.describe(unit)}", {"low": span.low, "high": span.high}
    if outside := [limit for limit in settings.limits if not span.low <= limit <= span.high]:
        limits = with_unit(listed([as_given(limit) for limit in outside]), unit)
        subject = f"limits {limits} lie" if len(outside) > 1 else f"limit {limits} lies"
        text = f"The decision {subject} outside {words}."
        yield Finding("limit-outside-range", "particular", text, {"limits": outside, **ends})
    if (claimed := settings.candidate.measuring_interval) and _falls_short(span, *claimed):
        stated = with_unit(" to ".join(map(as_given, claimed)), unit)
        text = f"The measuring interval, {stated}, reaches well beyond {words}."
        yield Finding("range-short", "particular", text, {"measuring_interval": list(claimed), **ends})


def _falls_short(span: Span, low: float, high: float) -> bool:
    return (
        max(span.low - low, high - span.high) > SHORT_SHARE * (high - low)
        or 0 < SHORT_FACTOR * low < span.low
    )
