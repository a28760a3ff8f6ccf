"""Conditions that make a carry-over study inconclusive."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcreport.display import hint
from mcreport.kinds.carry_over.detail import Detail
from mcreport.kinds.carry_over.sequence import Result, results_at, values_of
from mcreport.kinds.findings import Guard
from mcreport.kinds.wording import row_numbers

# Lows after a high, and lows after a low. A judgement.
FEWEST = 3

# These explain a verdict that the rule itself leaves open.
UNDECIDED = Guard(
    "interval-crosses-allowance",
    "its interval crosses the allowance",
    "Repeat the sequence to narrow the interval. If the low results are all equal, export more decimals.",
)
NEGATIVE = Guard(
    "negative",
    "the low sample read lower after a high one, which carry-over does not explain",
    "Check the order of the samples and look for drift, then repeat the study.",
)
CENSORED_HIGHS = Guard(
    "censored-highs",
    "the high sample was reported only as a limit, so the percentage may be overstated",
    "Enter the high sample's result from a dilution, or state the allowance as an amount.",
)


def _misplaced(results: Sequence[Result]) -> list[int]:
    """The rows whose results are nearer to the other level's median than to their own."""
    highs, lows = results_at(results, "high"), results_at(results, "low")
    if not highs or not lows:
        return []
    middle = (np.median(values_of(highs)) + np.median(values_of(lows))) / 2
    return sorted([r.row for r in highs if r.value <= middle] + [r.row for r in lows if r.value >= middle])


def data_guards(detail: Detail, reasoned: bool) -> Iterator[Guard]:
    """The guards that hold for these results. `reasoned` says that the allowance has a recorded reason."""
    after_high, after_low = detail.low_after_high, detail.low_after_low
    if min(after_high.n, after_low.n) < FEWEST:
        yield Guard(
            "too-few-lows",
            f"the low results are too few: {after_high.n} after a high and {after_low.n} after a low",
            f"Repeat the sequence until at least {FEWEST} lows follow a high and {FEWEST} follow a low.",
        )
    if censored := [r.row for r in results_at(detail.results, "low") if r.side and r.follows != "unknown"]:
        yield Guard(
            "censored-lows",
            f"the low sample was reported only as a limit in {row_numbers(censored)}",
            "Use a low sample that gives a number, or export the analyser's unrounded results.",
        )
    if misplaced := _misplaced(detail.results):
        yield Guard(
            "levels-overlap",
            f"the results in {row_numbers(misplaced)} do not fit their high or low labels",
            "Check the labels, and use a high sample that is far above the low one.",
        )
    elif detail.limit > (detail.high.mean - after_low.mean) / 2:
        if detail.rule == "three-sd":
            yield Guard(
                "high-too-low",
                "the high sample is too near the low one, for their scatter, to show carry-over",
                "Use a high sample near the top of the measuring range.",
            )
        elif not reasoned:
            yield Guard(
                "allowance-implausible",
                "the allowance is over half the difference between the high and the low sample",
                "If a percentage was meant, add its %. Otherwise use a higher sample, or record why "
                "the allowance is meant" + hint(", as allowance_reason") + ".",
            )
