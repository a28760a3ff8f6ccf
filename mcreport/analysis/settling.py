"""What would end an inconclusive verdict: above all, how many more samples, and where."""

import math

from mcreport.analysis.decision import Decision
from mcreport.analysis.results import Reading
from mcreport.stats.wald import Z

# An interval must be this much narrower than the gap, for an 80% chance that it then fits.
_FOR_80_PERCENT = (Z + 0.8416) / Z
IMPRACTICAL = 1000


def more_samples(reading: Reading, allowable: float, n: int) -> float:
    """The further samples, spread like the present ones, that would bring the interval to one side.

    It takes the estimate as true, and the interval to narrow with √n.
    """
    bias = reading.bias
    half_width, gap = (bias.high - bias.low) / 2, abs(allowable - abs(bias.estimate))
    if not gap or not math.isfinite(half_width):
        return math.inf
    return max(n * (_FOR_80_PERCENT * half_width / gap) ** 2 - n, 1)


def _advice(decision: Decision, reading: Reading, allowable: float) -> str:
    evidence = decision.evidence
    at, needed = evidence.given(reading.level), more_samples(reading, allowable, len(evidence.pairs))
    if needed > max(IMPRACTICAL, 5 * len(evidence.pairs)):
        return (
            f"At {at}, more samples are unlikely to settle it: the bias is too close to the allowance for "
            "this much scatter. Recalibrate, measure in replicate, or review the allowance."
        )
    step = 5 if needed < 50 else 10 ** (len(str(int(needed))) - 1)
    beyond = abs(reading.bias.estimate) > allowable
    return (
        f"At {at}, about {step * math.ceil(needed / step):,} more samples over the same range would "
        f"probably settle it{', as not accepted' * beyond}. Fewer will do if they lie near {at}."
    )


def to_settle(decision: Decision) -> tuple[str, ...]:
    if decision.verdict != "inconclusive":
        return ()
    remedies = (
        _advice(decision, guard.too_wide, limit.allowable)
        if guard.too_wide and limit.allowable
        else guard.remedy
        for limit, guards in zip(decision.limits, decision.guards, strict=True)
        for guard in guards
    )
    return tuple(dict.fromkeys(remedies))
