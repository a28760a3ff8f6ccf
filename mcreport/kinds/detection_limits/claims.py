"""Each claim judged on one lot's samples."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mcreport.display import as_given, counted, listed, significant
from mcreport.kinds.detection_limits.samples import Sample
from mcreport.kinds.detection_limits.statistics import (
    ALPHA,
    fewest_passing,
    p_of_count,
    pooled,
    spread_bound,
    spread_estimate,
)
from mcreport.kinds.verdicts import NOT_IN_JSON, Verdict
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Mask
from mcreport.study.allowance import Allowance

# The usual least number of results for verifying a claim.
FEWEST = 20
# A sample stands for a claim if its level is within this share of it.
NEAR = 0.2
# Whatever was assigned to it, a sample that reads over this multiple of a claim is well above it.
READS_HIGH = 1.5
# A result on a bound must not be moved off it by binary arithmetic.
_NOISE = 1e-9

# Which of a sample's results certainly meet a claim, and which certainly do not.
Sorter = Callable[[Sample], tuple[Mask, Mask]]


@dataclass(frozen=True, kw_only=True)
class ClaimCheck:
    """The verdict on one claim with one lot, and the count or CV behind it.

    `n` counts every entry, the `unsettled` included: missing, or censored where that settles nothing.

    A count has `meeting`, `needed` and `p`, and a CV has `cv_percent`. `reason` is a clause.
    """

    claim: str = ""
    lot: str = ""
    samples: tuple[str, ...] = ()
    n: int = 0
    unsettled: int = 0
    meeting: int | None = None
    needed: int | None = None
    p: float | None = None
    cv_percent: Estimate | None = None
    verdict: Verdict
    reason: str
    remedy: str = field(default="", metadata=NOT_IN_JSON)


Judge = Callable[[Sequence[Sample], float], ClaimCheck]


def within(sample: Sample, low: float, high: float) -> tuple[Mask, Mask]:
    """The results that are certainly from `low` to `high`, and those that are certainly not."""
    value, side = sample.value, sample.side
    slack = _NOISE * max((abs(end) for end in (low, high) if math.isfinite(end)), default=0.0)
    above_low = np.where(side < 0, low == -math.inf, value >= low - slack)
    below_high = np.where(side > 0, high == math.inf, value <= high + slack)
    under = np.where(side < 0, value <= low + slack, (side == 0) & (value < low - slack))
    over = np.where(side > 0, value >= high - slack, (side == 0) & (value > high + slack))
    known = np.isfinite(value)
    return known & above_low & below_high, known & (under | over)


def by_count(sorter: Sorter, what: str) -> Judge:
    """A judge that counts the results that meet a claim, and tests that share against 95%.

    An unsettled result counts against an acceptance, and against a rejection too.
    """

    def judge(samples: Sequence[Sample], alpha: float) -> ClaimCheck:
        masks = [sorter(each) for each in samples]
        meeting, failing = (sum(int(pair[which].sum()) for pair in masks) for which in (0, 1))
        n = sum(len(each.value) for each in samples)
        unsettled, needed = n - meeting - failing, fewest_passing(n, alpha)
        verdict: Verdict = "inconclusive"
        reason, remedy = f"{meeting} of {counted(n, 'result')} {'is' if meeting == 1 else 'are'} {what}", ""
        if meeting + unsettled < needed or (meeting >= needed and n - unsettled >= FEWEST):
            verdict = "accepted" if meeting >= needed else "not-accepted"
            reason += f", and {needed} are needed"
        elif unsettled:
            reason += f", and {unsettled} cannot be counted either way"
            remedy = "Repeat any missing results, and take censored ones from the analyser as numbers."
        else:
            reason += f", but {FEWEST} results are needed"
            remedy = f"Measure {counted(FEWEST - n, 'more result')} of {_names(samples)}."
        return ClaimCheck(
            samples=tuple(each.name for each in samples),
            n=n,
            unsettled=unsettled,
            meeting=meeting,
            needed=needed,
            p=p_of_count(meeting, n),
            verdict=verdict,
            reason=reason,
            remedy=remedy,
        )

    return judge


def by_cv(goal: float) -> Judge:
    """A judge that holds the samples' pooled CV to `goal`, in percent."""

    def judge(samples: Sequence[Sample], alpha: float) -> ClaimCheck:
        names = _names(samples)
        check = ClaimCheck(
            samples=tuple(each.name for each in samples),
            n=sum(len(each.value) for each in samples),
            unsettled=sum(each.censored + each.missing for each in samples),
            verdict="inconclusive",
            reason=f"there is no CV for {names}: results are censored, identical, too few or around zero",
            remedy=f"Measure {names} {FEWEST} times, and take the results as numbers, with all their digits.",
        )
        if not all(each.cv_percent > 0 for each in samples):
            return check
        dfs = [each.n - 1 for each in samples]
        cv = pooled([each.cv_percent for each in samples], dfs)
        said = f"the CV of {names} is {significant(cv)}%, against {as_given(goal)}%"
        check = replace(check, cv_percent=spread_estimate(cv, sum(dfs)), reason=said, remedy="")
        if spread_bound(cv, sum(dfs), 1 - alpha) > goal:
            return replace(check, verdict="not-accepted")
        if check.unsettled:
            return replace(
                check, reason=f"{said}, but results are missing", remedy="Repeat the missing results."
            )
        if check.n < FEWEST:
            remedy = f"Measure {counted(FEWEST - check.n, 'more result')} of {names}."
            return replace(check, reason=f"{said}, but {FEWEST} results are needed", remedy=remedy)
        if cv > goal:
            remedy = f"Measure {names} on more days, or claim a higher LoQ."
            return replace(check, reason=f"{said}, an excess that may be chance", remedy=remedy)
        return replace(check, verdict="accepted")

    return judge


def _names(samples: Sequence[Sample]) -> str:
    return listed(list(dict.fromkeys(each.name for each in samples)), most=4)


def blank_check(blanks: Sequence[Sample], lob: float) -> ClaimCheck:
    """Judges the claimed LoB by the share of blanks at or below it."""
    if not blanks:
        remedy = f"Measure blanks, for at least {FEWEST} results."
        return ClaimCheck(verdict="inconclusive", reason="there are no blanks", remedy=remedy)
    return by_count(lambda each: within(each, -math.inf, lob), f"at or below {as_given(lob)}")(blanks, ALPHA)


def detecting(blanks: Sequence[Sample], lob: float) -> Judge:
    """A judge that counts the results that reach the LoB.

    A result on the LoB is detected, unless blanks too often read the same: it then shows nothing.
    """
    reaching = sum(int(within(each, lob, math.inf)[0].sum()) for each in blanks)
    tied = sum(int(within(each, lob, lob)[0].sum()) for each in blanks)
    total = sum(each.n for each in blanks)
    if lob > 0 and (not tied or total - reaching >= fewest_passing(total)):
        return by_count(lambda each: within(each, lob, math.inf), f"at or above the LoB of {as_given(lob)}")
    return by_count(lambda each: within(each, -math.inf, lob)[::-1], f"above the LoB of {as_given(lob)}")


def within_total_error(allowance: Allowance) -> Judge:
    """A judge that counts the results within the total error of their assigned value."""

    def sorter(sample: Sample) -> tuple[Mask, Mask]:
        room = allowance.at(sample.level)
        return within(sample, sample.level - room, sample.level + room)

    return by_count(sorter, f"within {allowance.describe()} of the assigned value")


def at_claim(lows: Sequence[Sample], claim: float, judge: Judge) -> ClaimCheck:
    """Applies a judge to the low samples that bear on a claimed level.

    Samples near a claim decide it. Lower ones can only verify it, and higher ones only refute it.
    """
    top, bottom = claim * (1 + NEAR + _NOISE), claim * (1 - NEAR - _NOISE)
    higher = [each for each in lows if each.level > top or each.mean > READS_HIGH * claim]
    lower = [each for each in lows if each.level < bottom and each not in higher]
    near = [each for each in lows if each not in higher and each not in lower]
    wanted = (
        f"Measure samples from {significant(bottom)} to {significant(top)}, for at least {FEWEST} results."
    )
    none = ClaimCheck(
        verdict="inconclusive", reason=f"no low sample is near {as_given(claim)}", remedy=wanted
    )
    if higher and not lower:
        none = replace(none, reason=f"the low samples are all well above {as_given(claim)}")
    check = judge(near, ALPHA) if near else none
    if check.verdict == "not-accepted":
        return check
    for each in higher:
        if (own := judge([each], ALPHA / len(higher))).verdict == "not-accepted":
            return replace(own, reason=f"even with {each.name}, which is above the claim, {own.reason}")
    used = list(near)
    while lower and sum(each.n for each in used) < FEWEST:
        used.append(lower.pop())
    if len(used) > len(near) and (helped := judge(used, ALPHA)).verdict == "accepted":
        check = helped
    return check


def detection_check(lows: Sequence[Sample], claim: float, judge: Judge) -> ClaimCheck:
    """Judges the claimed LoD.

    A sample of unknown level that reads low may be one at the claim that the method fails to detect.
    """
    check = at_claim(lows, claim, judge)
    unknown = [
        each
        for each in lows
        if each.assigned is None and each.mean < claim * (1 - NEAR) and each.name not in check.samples
    ]
    if check.verdict == "not-accepted" or not unknown:
        return check
    together = judge([each for each in lows if each.name in check.samples] + unknown, ALPHA)
    if together.verdict == "accepted":
        return check
    return replace(
        together,
        verdict="inconclusive",
        reason=f"{together.reason}; {_names(unknown)} may be below the claim, or be poorly detected",
        remedy="Give the low samples' assigned values, or measure samples that are at the claimed LoD.",
    )
