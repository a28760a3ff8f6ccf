"""Forecasts the verdict after more samples, by simulating them from the present fit.

The estimate is not taken as true: this is predictive power (Spiegelhalter, Freedman and Blackburn,
Control Clin Trials 1986;7:8).
"""

from collections.abc import Sequence

import numpy as np

from mcreport.kinds.comparison.results import LimitResult
from mcreport.kinds.comparison.rule import inside, outside, spanning, yielding
from mcreport.kinds.comparison.verdict import Judgement
from mcreport.stats.departure import Departure, Sums
from mcreport.stats.pairs import Floats, Mask

# Near is within this share of the range, and no further than `_WITHIN` of the limit's own size.
_NEAR, _WITHIN = 0.05, 0.2
# Gives a chance with a standard error of at most 3.5 points.
_DRAWS = 200


def stretch(x: Floats, level: float) -> tuple[float, float]:
    """The range in which to take further samples for a limit, within the levels already seen."""
    low, high = min(float(x.min()), level), max(float(x.max()), level)
    reach = min(_NEAR * (high - low), _WITHIN * abs(level) or np.inf)
    return max(level - reach, low), min(level + reach, high)


def is_fixed(judgement: Judgement) -> bool:
    """Whether the primary regression is the one that the study fixed in advance."""
    return judgement.choice.method == judgement.evidence.settings.regression


class Forecast:
    """The chances of a verdict after more samples near each of the `limits`."""

    def __init__(self, judgement: Judgement, curve: Departure, limits: Sequence[LimitResult]) -> None:
        # An accepted limit can be lost again.
        judged = [*limits, *(limit for limit in judgement.limits if limit.verdict == "accepted")]
        self._levels, self._allowable = np.array([(each.level, each.allowable) for each in judged], float).T
        self._stretches = [stretch(judgement.evidence.quantified_x, limit.level) for limit in limits]
        self._judgement, self._curve = judgement, curve
        self._regression = judgement.estimates.bands(self._levels)[1]["line"][:, None]
        self._line = curve.line(self._levels)
        self._truth, self._scale = curve.draw(np.random.default_rng(0), _DRAWS)
        self._outcomes: dict[int, tuple[Mask, Mask]] = {}

    def _later_regression(self, later: Departure) -> Floats:
        """It moves and narrows as a weighted least-squares line would."""
        (before, wide), (after, narrow) = self._line, later.line(self._levels)
        factor = narrow / wide
        if is_fixed(self._judgement):
            # It may give the samples near a limit no more weight than any others.
            factor = np.maximum(factor, np.sqrt(self._curve.sums.n / later.sums.n))
        bias = self._regression[0]
        return np.asarray(bias + after - before + (self._regression - bias) * factor)

    def _simulate(self, more: int) -> tuple[Mask, Mask]:
        """Which limits are accepted in each draw, and which are not accepted."""
        now, levels, estimates = self._curve, self._levels, self._judgement.estimates
        terms = now.axis.terms(np.concatenate([np.linspace(*ends, more) for ends in self._stretches]))
        noise = self._scale * np.random.default_rng(more).normal(size=(_DRAWS, len(terms)))
        added = Sums.of(terms, self._truth @ terms.T + noise)
        later = [Departure(now.axis, each.sums.plus(added)) for each in (now, estimates.typical) if each]
        curves = [estimates.straight(levels) + each.band(levels) for each in later]
        line = yielding(self._later_regression(later[0]), curves[0], later[0].straightness)
        nominal = spanning(curves[0][0], [*curves, line])
        bias, low, high = spanning(nominal[0], [nominal, *estimates.tilted(nominal, levels).values()])
        ends = (bias, bias) if self._judgement.criteria[0].accept_c else (low, high)
        return inside(*ends, self._allowable), outside(low, high, self._allowable)

    def _outcome(self, more: int) -> tuple[Mask, Mask]:
        if more not in self._outcomes:
            self._outcomes[more] = self._simulate(more)
        return self._outcomes[more]

    def of_a_verdict(self, more: int) -> float:
        """The chance that all the limits are accepted, or that one is not accepted."""
        passes, fails = self._outcome(more)
        return float(np.mean(passes.all(axis=1) | fails.any(axis=1)))

    def at_each_limit(self, more: int) -> Floats:
        passes, fails = self._outcome(more)
        return np.asarray(np.mean(passes | fails, axis=0)[: len(self._stretches)])
