"""Pairing the test codes of two exports that name one analyte differently, such as CRE and CREAT2."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mcreport.ingest.dataset import AnalyteData, MethodResults
from mcreport.ingest.values.names import name_key, sample_key
from mcreport.ingest.values.units import unit_key
from mcreport.study.clia import find_clia

# These thresholds are judgements. With fewer samples in common, only the names are compared.
FEWEST_SHARED = 8
# Enough to suggest a pair whose names are unalike, and needed to join names that are only alike.
STRONG_CORRELATION = 0.9
# Enough for two names of one test, and reached by sodium despite its narrow range.
WEAK_CORRELATION = 0.7
# The most that the two medians may differ, as a ratio, in one unit.
SAME_SCALE = 1.3
# Every code is tried against every other, so the work for each pair is bounded.
_MOST_SAMPLES = 1000


@dataclass(frozen=True)
class Match:
    """Two test codes that may be one analyte.

    `correlation` is Spearman's over the `shared` samples. Only a `strong` match is made unasked.
    """

    comparative: AnalyteData
    candidate: AnalyteData
    shared: int
    correlation: float
    strong: bool


def _by_sample(data: AnalyteData, readings: MethodResults) -> dict[str, float]:
    usable = np.isfinite(readings.value) & (readings.side == 0) & (not readings.calls)
    return {
        sample_key(data.sample[at]): float(readings.value[at])
        for at in np.flatnonzero(usable)[:_MOST_SAMPLES].tolist()
        if data.status[at] == "unmatched"
    }


def _ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2.0


def _shortens(one: str, other: str) -> bool:
    """Whether one is the other with letters left out, as CRE is of CREAT2."""
    short, long = sorted(map(name_key, (one, other)), key=len)
    letters = iter(long)
    return len(short) > 1 and short[0] == long[0] and all(letter in letters for letter in short)


def _match(old: AnalyteData, new: AnalyteData, xs: dict[str, float], ys: dict[str, float]) -> Match | None:
    entries = find_clia(old.name), find_clia(new.name)
    if all(entries) and entries[0] != entries[1]:
        return None
    synonyms, alike = all(entries), _shortens(old.name, new.name)
    shared = sorted(xs.keys() & ys.keys())
    x, y = (np.array([side[sample] for sample in shared]) for side in (xs, ys))
    if len(shared) < FEWEST_SHARED or not np.ptp(x) or not np.ptp(y):
        return Match(old, new, len(shared), np.nan, False) if synonyms or alike else None
    correlation = float(np.corrcoef(_ranks(x), _ranks(y))[0, 1])
    if not synonyms and correlation < (WEAK_CORRELATION if alike else STRONG_CORRELATION):
        return None
    # Direct bilirubin follows total bilirubin closely, but at another level.
    converted = bool(old.unit and new.unit) and unit_key(old.unit) != unit_key(new.unit)
    level = converted or abs(np.median(x)) / SAME_SCALE <= abs(np.median(y)) <= abs(np.median(x)) * SAME_SCALE
    strong = (
        correlation >= WEAK_CORRELATION if synonyms else alike and level and correlation >= STRONG_CORRELATION
    )
    return Match(old, new, len(shared), correlation, bool(strong))


def match_codes(comparative: Sequence[AnalyteData], candidate: Sequence[AnalyteData]) -> list[Match]:
    """Each code's best partner, if any. A code with two strong partners is left for the user."""
    ys = [_by_sample(new, new.y) for new in candidate]
    matches: list[Match] = []
    for old in comparative:
        xs = _by_sample(old, old.x)
        matches += filter(None, (_match(old, new, xs, y) for new, y in zip(candidate, ys, strict=True)))
    matches.sort(key=lambda match: (not match.strong, -np.nan_to_num(match.correlation)))
    strong = [data for match in matches if match.strong for data in (match.comparative, match.candidate)]
    chosen: list[Match] = []
    taken: set[AnalyteData] = set()
    for match in matches:
        if taken.isdisjoint(both := (match.comparative, match.candidate)):
            taken.update(both)
            alone = match.strong and all(strong.count(data) == 1 for data in both)
            chosen.append(Match(*both, match.shared, match.correlation, alone))
    return chosen
