"""What stands between a limit and an acceptance."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mcreport.analysis.checks.design import FEWEST_TO_ACCEPT
from mcreport.analysis.estimates import RATIO_KEYS, Estimates
from mcreport.analysis.evidence import Evidence
from mcreport.analysis.outcomes import Criterion
from mcreport.analysis.results import Check, Reading
from mcreport.display import listed


@dataclass(frozen=True)
class Guard:
    """`too_wide` holds the interval that would have to narrow, where more samples are the remedy."""

    reason: str
    remedy: str = ""
    too_wide: Reading | None = None

    @property
    def sentence(self) -> str:
        return f"{self.reason[0].upper()}{self.reason[1:]}."


def contradiction(evidence: Evidence, estimates: Estimates) -> Guard | None:
    """On a line, a flagged sample is tried both in and out. A local fit never sees a censored one."""
    unheard = evidence.contradicting & (~evidence.flagged | (estimates.basis == "local"))
    if not unheard.any():
        return None
    return Guard(
        "censored results contradict the other method",
        f"The < or > result is far from the other method's number for {listed(evidence.named(unheard))}. "
        "Investigate these samples: correct them, or exclude them with a reason.",
    )


def study_guards(evidence: Evidence, checks: Mapping[str, Check], estimates: Estimates) -> Iterator[Guard]:
    if guard := contradiction(evidence, estimates):
        yield guard
    if checks["sample_count"].status == "fail":
        yield Guard(
            f"there are fewer than {FEWEST_TO_ACCEPT} pairs with a number", checks["sample_count"].advice
        )
    elif evidence.diagnosis is None:
        yield Guard("the residuals could not be examined", evidence.undiagnosed)
    if checks["scatter"].status == "fail" and not evidence.settings.scatter_reason:
        yield Guard(
            "the scatter is more than twice the combined imprecision",
            "Find the cause of the scatter, or record the director's scatter_reason in the study file.",
        )


def _contradicts(other: Reading, reading: Reading) -> bool:
    return other.outcome in ("D", "E") and not other.bias.low <= reading.bias.estimate <= other.bias.high


def limit_guards(
    evidence: Evidence, criterion: Criterion, reading: Reading, others: Mapping[str, Reading]
) -> Iterator[Guard]:
    at, bias = evidence.given(criterion.level), reading.bias
    investigate = "Investigate the flagged samples: correct them, or exclude them with a reason."
    failing = {key for key, other in others.items() if criterion.verdict(other) != "accepted"}
    if not criterion.covered:
        yield Guard("the limit is outside the range of the data", f"Measure samples on both sides of {at}.")
    elif evidence.covers(criterion.level, with_flagged=False) and (
        gap := evidence.gap_around(criterion.level)
    ):
        empty = " and ".join(map(evidence.given, gap))
        yield Guard(
            "the limit lies in a wide gap in the data", f"Measure samples near {at}: none is between {empty}."
        )
    elif not np.isfinite([bias.low, bias.high]).all():
        yield Guard("the interval for the bias is unbounded", f"Measure more samples near {at}.")
    elif bias.high - bias.low <= 1e-9 * np.ptp(evidence.pairs.x):
        remedy = "Check that the columns are independent measurements, and export them with more digits."
        yield Guard("the interval for the bias has no width", remedy)
    elif criterion.verdict(reading) != "accepted":
        if "without_outliers" in others.keys() - failing:
            yield Guard("it passes only without the flagged outliers", investigate)
        else:
            yield Guard("the interval for the bias crosses the allowance", too_wide=reading)
    elif "without_outliers" in failing or not evidence.covers(criterion.level, with_flagged=False):
        yield Guard("it passes only with the flagged outliers", investigate)
    else:
        if "curve" in failing:
            reason = "it passes on the straight line, but not when curvature is allowed for"
            yield Guard(reason, too_wide=others["curve"])
        # So few samples must pass on a curve, but beside a straight line they need only not contradict it.
        if "closest" in failing and ("line" in others or _contradicts(others["closest"], reading)):
            yield Guard("it does not pass on the closest samples alone", too_wide=others["closest"])
        if failing.intersection(RATIO_KEYS):
            remedy = (
                "Give both methods' sd or cv_percent in the study file, so that the error ratio is known."
            )
            remedy += f" {investigate}" * bool(evidence.flagged.any())
            yield Guard("it does not pass at every plausible error ratio", remedy)
