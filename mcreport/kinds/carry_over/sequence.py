"""The order of measurement, which results are of the high sample, and what each low one followed."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.ingest.entries import Entries
from mcreport.kinds.carry_over.estimates import reporting_step
from mcreport.kinds.wording import as_reported, row_numbers
from mcreport.stats.pairs import Floats

Level = Literal["high", "low", "unknown"]
_WORDS: dict[str, Level] = {
    **dict.fromkeys(["h", "hi", "high", "hoch", "haut", "haute", "élevé", "eleve"], "high"),
    **dict.fromkeys(
        ["l", "lo", "low", "blank", "niedrig", "tief", "leerwert", "bas", "basse", "blanc"], "low"
    ),
}
ADD_LABELS = "Add a column Level that holds H or L for each result."


class Unordered(NotApplicable):
    """Raised where the sequence cannot be worked out. `remedy` says what to add to the file."""

    def __init__(self, message: str, remedy: str) -> None:
        super().__init__(message)
        self.remedy = remedy


@dataclass(frozen=True)
class Result:
    """One measurement in the sequence.

    `follows` is the level of the result before, and `unknown` at the start of a run or after a gap.
    """

    row: int
    value: float
    side: int
    level: Level
    follows: Level

    @property
    def described(self) -> str:
        letter = {"high": "H", "low": "L"}.get(self.level, "?")
        return letter + "\N{NO-BREAK SPACE}" + as_reported(self.value, self.side)


def without_spare_cells(entries: Entries) -> Entries:
    """Drops the empty cell of each row, where rows fill either a High or a Low column."""
    measured = np.isfinite(entries.value)
    filled = [row for row, has_result in zip(entries.row, measured, strict=True) if has_result]
    used = set(filled)
    if len(used) < len(filled) or 2 * len(set(entries.row)) != len(entries.row):
        return entries
    kept = [i for i, row in enumerate(entries.row) if measured[i] or row not in used]
    return replace(
        entries,
        value=entries.value[kept],
        side=entries.side[kept],
        row=[entries.row[i] for i in kept],
        remark=[entries.remark[i] for i in kept],
        labels={key: [each[i] for i in kept] for key, each in entries.labels.items()},
    )


def _level(label: str) -> Level:
    """`L3` and `High pool` name one level. `High-Low` does not."""
    named = {_WORDS[word] for word in re.findall(r"[^\W\d_]+", label.casefold()) if word in _WORDS}
    return named.pop() if len(named) == 1 else "unknown"


def _levels_from_results(entries: Entries) -> list[Level]:
    """Certain where there are two groups, much further apart than either is wide."""
    ranked = np.sort(entries.value[np.isfinite(entries.value)])
    if len(ranked) >= 4:
        cut = int(np.argmax(np.diff(ranked))) + 1
        lows, highs = ranked[:cut], ranked[cut:]
        width = max(np.ptp(lows), np.ptp(highs), 5 * reporting_step(ranked))
        if min(len(lows), len(highs)) >= 2 and highs[0] - lows[-1] > 2 * width:
            return ["high" if v >= highs[0] else "low" if v <= lows[-1] else "unknown" for v in entries.value]
    raise Unordered("The results do not fall clearly into a high and a low group.", ADD_LABELS)


def levels(entries: Entries) -> tuple[list[Level], bool]:
    """Each entry's level, and whether labels gave it."""
    measured = np.isfinite(entries.value)
    for key in ("level", "sample"):
        found = [_level(label) for label in entries.labels.get(key, ())]
        unread = [int(entries.row[i]) for i, level in enumerate(found) if level == "unknown" and measured[i]]
        if found and not unread:
            return found, True
        if key == "level" and {"high", "low"} <= set(found):
            raise Unordered(
                f"The level in {row_numbers(unread)} is neither high nor low.", "Mark each result H or L."
            )
    return _levels_from_results(entries), False


def _number(label: str) -> float:
    try:
        return float(label)
    except ValueError:
        return math.nan


def _stretches(entries: Entries) -> list[list[int]]:
    """The positions of the entries, in unbroken stretches of measurement."""
    runs = [group.tolist() for group in entries.groups("run").values()] or [list(range(len(entries.value)))]
    order = entries.labels.get("order")
    # A run number that never repeats is the order itself.
    if len(runs) == len(entries.value):
        runs, order = [list(range(len(runs)))], order or entries.labels.get("run")
    if not order or not any(order):
        return _split(runs)
    stretches = []
    for run in runs:
        placed = sorted((_number(order[i]), int(entries.row[i]), i) for i in run)
        unclear = [row for number, row, _ in placed if not math.isfinite(number)]
        unclear = unclear or [b[1] for a, b in pairwise(placed) if a[0] == b[0] and a[1] != b[1]]
        if unclear:
            raise Unordered(
                f"The order in {row_numbers(sorted(unclear))} is missing, repeated or not a number.",
                "Number the results in the order of measurement. If there were several runs, add a "
                "column Run.",
            )
        steps = [b[0] - a[0] for a, b in pairwise(placed)]
        usual = min(filter(None, steps), default=1.0)
        stretches.append([placed[0][2]])
        for step, (*_, position) in zip(steps, placed[1:], strict=True):
            # Something else was measured in a gap.
            if step > 1.5 * usual:
                stretches.append([])
            stretches[-1].append(position)
    return stretches


def _split(runs: list[list[int]]) -> list[list[int]]:
    """Breaks each run where another comes between its entries."""
    return [part.tolist() for run in runs for part in np.split(run, np.flatnonzero(np.diff(run) > 1) + 1)]


def sequence(entries: Entries) -> tuple[tuple[Result, ...], bool]:
    """The results as they were measured, and whether labels gave their levels."""
    level, labelled = levels(entries)
    results = []
    for stretch in _stretches(entries):
        follows: Level = "unknown"
        for i in stretch:
            value = float(entries.value[i])
            results.append(Result(int(entries.row[i]), value, int(entries.side[i]), level[i], follows))
            # A sample without a result may never have been aspirated.
            follows = level[i] if math.isfinite(value) else "unknown"
    return tuple(results), labelled


def results_at(results: Sequence[Result], level: str, follows: str | None = None) -> list[Result]:
    """The measured results of one level, optionally only those that follow a given level."""
    return [
        r for r in results if r.level == level and follows in (None, r.follows) and math.isfinite(r.value)
    ]


def values_of(results: Sequence[Result]) -> Floats:
    """The results' values as an array."""
    return np.array([each.value for each in results])
