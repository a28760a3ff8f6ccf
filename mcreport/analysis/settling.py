"""What would end an inconclusive verdict: a few more samples near the limit, or else a real choice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mcreport.analysis.decision import Decision
from mcreport.analysis.results import LimitResult
from mcreport.analysis.rule import inside, outside, spanning, yielding
from mcreport.display import listed, significant
from mcreport.stats.departure import Departure, Sums
from mcreport.stats.pairs import Floats

EVEN, PROBABLY = 0.5, 0.8
# Near each limit. More than this is no advice that a laboratory can act on.
ROUND_SIZES = (5, 10, 15, 20, 30, 40)
# Near is within this share of the range, and no further than `_WITHIN` of the limit's own size.
_NEAR, _WITHIN = 0.05, 0.2
# A bias of this share of its allowance is said to sit at it.
AT_THE_ALLOWANCE = 0.7
_DRAWS = 400


@dataclass(frozen=True)
class MoreSamples:
    """Near each undecided limit: for an even chance of a verdict, and a probable one. None if impractical."""

    even: int | None
    probably: int | None


def undecided(decision: Decision) -> list[LimitResult]:
    """The limits that wait only for a narrower interval."""
    return [limit for limit in decision.limits if limit.guards == ("too-wide",)]


def stretch(decision: Decision, level: float) -> tuple[float, float]:
    """Where to take the further samples for a limit."""
    reach = min(_NEAR * float(np.ptp(decision.evidence.quantified_x)), _WITHIN * abs(level) or np.inf)
    return level - reach, level + reach


def _line(departure: Departure, levels: Floats) -> tuple[Floats, Floats]:
    """The weighted least-squares line through the residuals, and its standard error up to a factor."""
    terms = (departure.axis.terms(levels) * departure.axis.sd(levels)[:, None])[:, :2]
    weights = np.linalg.solve(departure.sums.gram[:2, :2], terms.T)
    return departure.sums.products[..., :2] @ weights, np.sqrt(np.sum(terms.T * weights, axis=0))


class _Forecast:
    """The deciding rule on the present samples and more, which are drawn from what the present ones allow.

    The estimate is not taken as true: this is predictive power (Spiegelhalter, Freedman and Blackburn,
    Control Clin Trials 1986;7:8). The regression moves and narrows as a least-squares line would.
    """

    def __init__(self, decision: Decision, curve: Departure) -> None:
        # An accepted limit can be lost again. One held back for another cause has a remedy of its own.
        limits = [*undecided(decision), *(limit for limit in decision.limits if limit.verdict == "accepted")]
        self._levels, self._allowable = np.array(
            [(each.level, each.allowable) for each in limits], dtype=float
        ).T
        self._stretches = [stretch(decision, limit.level) for limit in undecided(decision)]
        self._curve, self._estimates, self._accept_c = (
            curve,
            decision.estimates,
            decision.criteria[0].accept_c,
        )
        self._regression = decision.estimates.bands(self._levels)[1]["line"][:, None]
        self._truth, self._scale = curve.draw(np.random.default_rng(0), _DRAWS)

    def chance(self, more: int) -> float:
        """That all the limits are accepted, or that one is not accepted."""
        now, levels = self._curve, self._levels
        terms = now.axis.terms(np.concatenate([np.linspace(*ends, more) for ends in self._stretches]))
        noise = self._scale * np.random.default_rng(more).normal(size=(_DRAWS, len(terms)))
        later = Departure(now.axis, now.sums.plus(Sums.of(terms, self._truth @ terms.T + noise)))
        (before, wide), (after, narrow) = _line(now, levels), _line(later, levels)
        regression = (
            self._regression[0] + after - before + (self._regression - self._regression[0]) * narrow / wide
        )
        curve = self._estimates.straight(levels) + later.band(levels)
        nominal = spanning(curve[0], [curve, yielding(regression, curve, later.straightness)])
        bias, low, high = spanning(curve[0], [nominal, *self._estimates.tilted(nominal, levels).values()])
        passes = inside(bias, bias, self._allowable) if self._accept_c else inside(low, high, self._allowable)
        return float(np.mean(passes.all(axis=1) | outside(low, high, self._allowable).any(axis=1)))


def more_samples(decision: Decision) -> MoreSamples | None:
    """None where no interval is too wide."""
    if decision.estimates.curve is None or not undecided(decision):
        return None
    forecast, even = _Forecast(decision, decision.estimates.curve), None
    for more in ROUND_SIZES:
        chance = forecast.chance(more)
        even = even or (more if chance >= EVEN else None)
        if chance >= PROBABLY:
            return MoreSamples(even, more)
    return MoreSamples(even, None)


def _choices(decision: Decision, limits: Sequence[LimitResult]) -> Iterator[str]:
    evidence = decision.evidence
    close = [each for each in limits if abs(each.bias.estimate) >= AT_THE_ALLOWANCE * (each.allowable or 0)]
    if close:
        moved = listed([evidence.amount(each.level + each.bias.estimate) for each in close])
        yield (
            f"At {listed([evidence.given(each.level) for each in close])}, the bias sits at about the "
            f"allowance, so "
            "more samples are unlikely to settle it. Recalibrate, apply a factor to the candidate's "
            "results, or "
            f"move the decision limit to {moved} on the candidate."
        )
    elif limits:
        yield (
            f"At {listed([evidence.given(each.level) for each in limits])}, the scatter is too large "
            f"for this "
            "allowance, and a few more samples are unlikely to settle it. Measure the samples in "
            "replicate, or find "
            "the cause of the scatter."
        )


def _advice(decision: Decision, needed: MoreSamples) -> Iterator[str]:
    evidence, limits = decision.evidence, undecided(decision)
    if needed.even is None:
        yield from _choices(decision, limits)
        return
    ends = (stretch(decision, limit.level) for limit in limits)
    where = listed([f"from {significant(low)} to {evidence.amount(high)}" for low, high in ends])
    each = " near each of " if len(limits) > 1 else " near "
    odds = (
        "would probably settle it"
        if needed.probably == needed.even
        else "would give an even chance of settling it"
    )
    if needed.probably not in (None, needed.even):
        odds += f", and {needed.probably} would probably do so"
    at = listed([evidence.given(limit.level) for limit in limits])
    yield f"About {needed.even} more samples{each}{at} {odds}. Take them {where}."


def to_settle(decision: Decision) -> tuple[str, ...]:
    if decision.verdict != "inconclusive":
        return ()
    remedies = [guard.remedy for guards in decision.guards for guard in guards if guard.remedy]
    if needed := more_samples(decision):
        remedies += _advice(decision, needed)
    return tuple(dict.fromkeys(remedies))
