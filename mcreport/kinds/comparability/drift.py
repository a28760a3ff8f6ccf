"""The bias over time: added up lot after lot, or followed for one instrument."""

import math
from collections.abc import Sequence

from mcreport.kinds.comparability.reference import ROLES, words
from mcreport.kinds.comparability.results import Drift, Step
from mcreport.kinds.comparability.settings import EarlierBias
from mcreport.stats.fits import Estimate

_LOT_WORDS = {"lot", "batch", "charge", "reagent", "reagenz", "kit", "calibrator", "in", "no", "de"}
# Keeps the exponential from overflowing.
_LARGEST_LOG = 50.0


def _identity(name: str) -> list[str]:
    """`New lot 123` becomes `Current lot 123`, and stays the same lot. `New lot` identifies nothing."""
    return [word for word in words(name) if word not in ROLES and word not in _LOT_WORDS]


def _same(first: str, second: str) -> bool:
    return words(first) == words(second) or bool(_identity(first) and _identity(first) == _identity(second))


def series_of(
    now: EarlierBias, earlier: Sequence[EarlierBias], stated: str | None
) -> tuple[str, list[EarlierBias]]:
    """The earlier studies that lead up to this one, oldest first."""
    earlier = [each for each in earlier if each.percent is not None]
    if all(each.date for each in earlier):
        earlier.sort(key=lambda each: each.date)
    unnamed = not _identity(now.instrument) and not _identity(now.against)
    repeats = [
        each
        for each in earlier
        if (words(each.instrument), words(each.against)) == (words(now.instrument), words(now.against))
    ]
    if repeats and (stated or not _lot_after_lot(now, unnamed)):
        return stated or "same", repeats
    chain, wanted = [], now.against
    for each in reversed(earlier):
        if each in repeats or (_same(each.instrument, wanted) and not _same(each.instrument, each.against)):
            chain.append(each)
            wanted = each.against
    return "successive", chain[::-1]


def _lot_after_lot(now: EarlierBias, unnamed: bool) -> bool:
    """`New lot` is another lot each time, whereas `New analyser` and `Lot 123` are not."""
    own = words(now.instrument)
    relative = any(word in ROLES for word in own) and not any(word.isdigit() for word in own)
    return relative and (unnamed or bool({"lot", "batch", "charge"} & set(own)))


def drift_of(series: str, studies: Sequence[EarlierBias], allowable: float | None) -> Drift:
    """The drift over a series of studies, in percent.

    Ratios multiply along a chain of lots. One instrument drifts by the change since its first study.
    """
    logs = [math.log1p((each.percent or 0) / 100) for each in studies]
    margins = [(each.margin or math.nan) / (100 + (each.percent or 0)) for each in studies]
    steps = []
    for at, each in enumerate(studies):
        if series == "successive":
            total, margin = sum(logs[: at + 1]), math.hypot(*margins[: at + 1])
        else:
            total, margin = logs[at] - logs[0], math.hypot(margins[0], margins[at]) if at else math.nan
        ends = (total, total - margin, total + margin)
        drift = Estimate(*(100 * math.expm1(min(end, _LARGEST_LOG)) for end in ends))
        steps.append(Step(each.date, each.report, each.instrument, each.against, each.percent or 0, drift))
    last = steps[-1].drift
    exceeds = allowable is not None and abs(last.estimate) > allowable
    return Drift(studies[-1].instrument, series, tuple(steps), last, allowable, exceeds)
