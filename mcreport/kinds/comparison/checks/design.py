"""Checks on the samples chosen: how many, and where in the range."""

import numpy as np

from mcreport.display import as_given, as_measured, counted, fixed, hint, listed, significant, with_unit
from mcreport.kinds.comparison.checks.rule import NO_ACTION, OURS, Rule
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.results import Check
from mcreport.stats.pairs import QUANTIFIED

# EP09 asks a laboratory for 40 pairs. That half as many can still be accepted is a judgement.
ENOUGH_PAIRS, FEWEST_TO_ACCEPT = 40, 20
# The most error SD of x, over the SD of its results. Least squares then understates the slope by 4%.
NARROW = 0.2
# The conventional limit for using least squares (Stöckl et al. 1998).
LEAST_R = 0.975
# Of the measuring interval, and the pairs near each limit. Both are a judgement.
LEAST_COVERAGE = 0.5
FEWEST_NEAR = 3

_SMALL_CHECK = hint(
    " For a check of reagent lots or instruments on a few samples, give --kind comparability."
)
_NO_RANGE = "Measure samples at several levels that both methods can quantify."
# A pair is near a limit within both of these shares: of the limit, and of the range. A judgement.
NEAR_OF_LIMIT, NEAR_OF_RANGE = 0.2, 0.1


def sample_count(evidence: Evidence) -> Check:
    """Checks that there are enough pairs."""
    rule = Rule(
        "Sample count",
        f"At least {ENOUGH_PAIRS} pairs; fails under {FEWEST_TO_ACCEPT} with a number",
        "EP09-style",
    )
    n = len(evidence.pairs)
    censored = n - int(evidence.pairs.complete.sum())
    summary = counted(n, "pair") + (f", {censored:,} of them censored" if censored else "")
    advice = f"Measure at least {counted(ENOUGH_PAIRS - n, 'more sample')}, spread over the range."
    # A pair that both methods censor says next to nothing about the bias.
    informative = n - int(np.count_nonzero(evidence.pairs.x_side * evidence.pairs.y_side))
    if informative < FEWEST_TO_ACCEPT:
        advice = (
            f"Measure {counted(ENOUGH_PAIRS - informative, 'more sample')} that both methods can quantify."
        )
        return rule.gives("fail", summary, advice + _SMALL_CHECK * (n < FEWEST_TO_ACCEPT), n=n)
    return rule.warns_if(n < ENOUGH_PAIRS, summary, advice, n=n)


def data_range(evidence: Evidence) -> Check:
    """Checks that the range is wide compared with the comparative method's error."""
    rule = Rule(
        "Range", f"Error SD of the comparative method at most {NARROW} of the SD of its results", OURS
    )
    x, share = evidence.quantified_x, evidence.x_error_share
    if not len(x):
        return rule.not_assessed(_NO_RANGE)
    low, high = float(x.min()), float(x.max())
    ratio = high / low if low > 0 else None
    summary = f"{as_measured(low)} to {with_unit(as_measured(high), evidence.settings.unit)}"
    summary += f"; range ratio {significant(ratio)}" if ratio else ""
    values = {"low": low, "high": high, "ratio": ratio, "error_share": share}
    if np.isnan(share):
        return rule.gives("warn" if low == high else "not-assessed", summary, _NO_RANGE, **values)
    advice = "The range is narrow for this imprecision, so the slope is uncertain. Add low and high samples."
    return rule.warns_if(share > NARROW, f"{summary}; error share {significant(share, 2)}", advice, **values)


def measuring_interval(evidence: Evidence) -> Check:
    """Checks that the results cover the stated measuring intervals, and stay inside them."""
    threshold = f"Results span at least {LEAST_COVERAGE:.0%} of it (on a log scale if it exceeds 100-fold)"
    rule = Rule("Measuring interval", f"{threshold}, and none lies outside", OURS)
    pairs, settings = evidence.pairs, evidence.settings
    methods = ((settings.comparative, pairs.x, pairs.x_side), (settings.candidate, pairs.y, pairs.y_side))
    stated = [(m.measuring_interval, v[side == QUANTIFIED]) for m, v, side in methods if m.measuring_interval]
    if not stated:
        return rule.not_assessed(
            "State each method's measuring interval" + hint(", as measuring_interval in the study file") + "."
        )
    low, high = max(ends[0] for ends, _ in stated), min(ends[1] for ends, _ in stated)
    if low >= high or not len(x := evidence.quantified_x):
        return rule.gives(
            "warn", "No shared interval with results", "Check both measuring intervals and units."
        )
    outside = sum(int(np.sum((values < ends[0]) | (values > ends[1]))) for ends, values in stated)
    ends = np.array([low, *np.clip([x.min(), x.max()], low, high), high])
    ends = np.log(ends) if 0 < 100 * low < high else ends
    coverage = float((ends[2] - ends[1]) / (ends[3] - ends[0]))
    summary = f"{coverage:.0%} of {as_given(low)} to {evidence.with_unit(high)}"
    advice = (
        "The comparison says nothing about the rest of the interval. Add samples there if it is reported."
    )
    if outside:
        summary += f"; {counted(outside, 'result')} outside"
        advice = "Confirm that those outside come from validated dilutions, or write them with < or >."
    troubled = bool(outside) or coverage < LEAST_COVERAGE
    return rule.warns_if(troubled, summary, advice, coverage=coverage, outside=outside)


def near_limits(evidence: Evidence) -> Check:
    """Checks that each decision limit is inside the data, with samples near it."""
    threshold = (
        f"Each limit inside the data, with {FEWEST_NEAR} pairs within {NEAR_OF_LIMIT:.0%} of it and "
        f"{NEAR_OF_RANGE:.0%} of the range"
    )
    rule = Rule("Samples near the limits", threshold, OURS)
    limits, x = evidence.settings.limits, evidence.pairs.x[evidence.pairs.complete]
    if not limits:
        return rule.not_assessed("Give the medical decision limits.")
    reach = NEAR_OF_RANGE * np.ptp(x) if len(x) else 0.0
    near = [
        int(np.sum(np.abs(x - at) <= min(reach, NEAR_OF_LIMIT * abs(at) or reach) * (1 + 1e-9)))
        for at in limits
    ]
    summary = "; ".join(
        f"{count:,} near {evidence.with_unit(at)}" for at, count in zip(limits, near, strict=True)
    )
    if beyond := [evidence.with_unit(at) for at in limits if not evidence.covers(at)]:
        advice = f"The data do not reach {listed(beyond)}. Measure samples on both sides of it."
        return rule.gives("fail", summary, advice, near=near)
    sparse = [evidence.with_unit(at) for at, count in zip(limits, near, strict=True) if count < FEWEST_NEAR]
    advice = f"The bias at {listed(sparse)} rests on samples at other levels. Add samples near it."
    return rule.warns_if(bool(sparse), summary, advice, near=near)


def least_squares(evidence: Evidence) -> Check:
    """Checks that the error in x is small enough for least squares."""
    rule = Rule(
        "Least squares usable", f"r at least {LEAST_R}; error share at most {NARROW}", "Stöckl et al. 1998"
    )
    pairs, share = evidence.pairs.take(evidence.pairs.complete), evidence.x_error_share
    if len(pairs) < 3 or np.ptp(pairs.x) == 0 or np.ptp(pairs.y) == 0:
        return rule.not_assessed(_NO_RANGE)
    r = float(np.corrcoef(pairs.x, pairs.y)[0, 1])
    summary = f"r = {fixed(r, 4)}" + ("" if np.isnan(share) else f"; error share {significant(share, 2)}")
    if r < LEAST_R or share > NARROW:
        advice = "Least squares understates the slope of these data. Do not rely on those fits."
        return rule.gives("warn", summary, advice, r=r, error_share=share)
    return rule.gives(
        "pass", summary, f"{NO_ACTION} A high r does not show agreement.", r=r, error_share=share
    )
