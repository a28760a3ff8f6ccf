"""The verdicts, their order from worst to best, and how several are combined into one."""

import math
from collections.abc import Iterable
from typing import Literal

from mcreport.stats.fits import Estimate

Status = Literal["pass", "warn", "fail", "not-assessed"]
Verdict = Literal["accepted", "inconclusive", "not-accepted", "not-assessed"]

# "unusable" is not a verdict: it is where a report lists an analyte that could not be compared at all.
_WORST_FIRST = ("not-accepted", "inconclusive", "unusable", "not-assessed", "accepted")

# Marks a field that the pages and data.csv need, but results.json leaves out.
NOT_IN_JSON = {"json": False}


def verdict_rank(verdict: str) -> int:
    """A sort key that puts the worst verdict first."""
    return _WORST_FIRST.index(verdict)


def worst_verdict(verdicts: Iterable[Verdict]) -> Verdict:
    """The worst of the verdicts on separate things, such as instruments or experiments.

    >>> worst_verdict(["accepted", "not-assessed"])
    'not-assessed'
    """
    return min(verdicts, key=verdict_rank)


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    """One verdict for several requirements: any rejection rejects, and any other mixture is inconclusive.

    >>> overall(["accepted", "not-assessed"]), overall([])
    ('inconclusive', 'not-assessed')
    """
    found = set(verdicts) or {"not-assessed"}
    return worst_verdict(found) if len(found) == 1 or "not-accepted" in found else "inconclusive"


def interval_verdict(found: Estimate, lowest: float | None, highest: float | None) -> Verdict:
    """Accepted if the whole interval is within the bounds, and not accepted if none of it is.

    >>> interval_verdict(Estimate(4, 2, 6), None, 5)
    'inconclusive'
    """
    if lowest is None and highest is None:
        return "not-assessed"
    low, high = -math.inf if lowest is None else lowest, math.inf if highest is None else highest
    if found.high < low or found.low > high:
        return "not-accepted"
    return "accepted" if low <= found.low and found.high <= high else "inconclusive"


def in_words(verdict: Verdict) -> str:
    """The verdict as it is written in a sentence: "not accepted"."""
    return verdict.replace("-", " ")
