"""What would end an inconclusive verdict: above all, how many more samples, and where."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcreport.analysis.decision import Decision
from mcreport.analysis.diagnosis import Diagnosis
from mcreport.analysis.estimates import RATIO_KEYS
from mcreport.analysis.results import LimitResult, Reading
from mcreport.display import listed, significant
from mcreport.stats.pairs import Floats
from mcreport.stats.wald import t_quantile

EVEN, PROBABLY = 0.5, 0.8
IMPRACTICAL = 1000
_DRAWS = 2000
_ROUND_SIZES = (
    5,
    *(step * 10**power for power in range(6) for step in (10, 15, 20, 25, 30, 40, 50, 60, 80)),
)
# The stretch about a limit reaches this share of the samples to either side.
_NEAR = 0.15


@dataclass(frozen=True)
class MoreSamples:
    """The further samples for an even chance of a verdict, and for a probable one; None if impractical."""

    even: int | None
    probably: int | None


def _half_width(reading: Reading) -> float:
    return (reading.bias.high - reading.bias.low) / 2


def _directions(found: Diagnosis, levels: Floats, degree: int) -> Floats:
    """A unit vector for each level. Their dot products are the correlations of the fitted biases."""
    centre, span = found.level[found.typical].mean(), np.ptp(found.level[found.typical])
    terms = np.vander((found.level - centre) / span, degree + 1, increasing=True) / found.sd[:, None]
    root = np.linalg.pinv(np.linalg.qr(terms[found.typical], mode="r"))
    rows = np.vander((levels - centre) / span, degree + 1, increasing=True) @ root
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


class _Forecast:
    """Where the intervals may lie after more samples like the present ones.

    The present estimate is not taken as true. With a share f of the samples still to come, the final
    estimate is normal about it with variance f·SE², and each interval narrows by √(1 − f). This is the
    predictive power of Spiegelhalter, Freedman and Blackburn (Control Clin Trials 1986;7:8).
    """

    def __init__(self, decision: Decision, found: Diagnosis, limits: Sequence[LimitResult]) -> None:
        self._n, self._limits = int(found.typical.sum()), limits
        self._t = t_quantile(max(self._n - 2, 1))
        self._second_fit = "closest" if decision.estimates.basis == "local" else "curve"
        self._needs_interval = not decision.criteria[0].accept_c
        levels, z = (
            np.array([limit.level for limit in limits]),
            np.random.default_rng(0).normal(size=(3, _DRAWS)),
        )
        curved = _directions(found, levels, 2)
        self._drift = (
            curved @ z if decision.estimates.basis == "local" else _directions(found, levels, 1) @ z[:2]
        )
        self._bend = np.sign(curved[:, [2]]) * z[2]

    def chance(self, more: int) -> float:
        """That all the limits are accepted, or that one is not accepted."""
        past = self._n / (self._n + more)
        step, narrowing = (1 - past) ** 0.5 / self._t, past**0.5
        accepted, refused = np.ones(_DRAWS, dtype=bool), np.zeros(_DRAWS, dtype=bool)
        for limit, drift, bend in zip(self._limits, self._drift, self._bend, strict=True):
            allowable, start = limit.allowable or 0.0, limit.bias.estimate
            half = (limit.bias.high - limit.bias.low) / 2
            bias = start + half * step * drift
            refused |= np.abs(bias) - half * narrowing > allowable
            ends = [(bias, half)]
            for key, other in limit.cross_checks.items():
                gap, other_half = other.bias.estimate - start, _half_width(other)
                if key in RATIO_KEYS:
                    ends.append((bias + gap, other_half))
                elif key == self._second_fit:
                    # The deciding fit is taken to have the right shape, so new samples dilute the gap.
                    own = max(other_half**2 - half**2, 0.0) ** 0.5 * step * narrowing * bend
                    ends.append((bias + gap * past + own, other_half))
            for estimate, width in ends:
                accepted &= np.abs(estimate) + width * narrowing * self._needs_interval <= allowable
        return float(np.mean(accepted | refused))


def _undecided(decision: Decision) -> list[float]:
    """The limits that wait only for a narrower interval."""
    return [
        limit.level
        for limit, guards in zip(decision.limits, decision.guards, strict=True)
        if any(guard.too_wide for guard in guards)
    ]


def more_samples(decision: Decision) -> MoreSamples | None:
    """None where no interval is too wide, or too few samples are there to forecast from."""
    found, undecided = decision.evidence.diagnosis, _undecided(decision)
    if found is None or not undecided:
        return None
    # An accepted limit can be lost again. One held back for another cause has a remedy of its own.
    limits = [limit for limit in decision.limits if limit.level in undecided or limit.verdict == "accepted"]
    forecast, most = _Forecast(decision, found, limits), max(IMPRACTICAL, 5 * len(decision.evidence.pairs))
    even = None
    for more in (size for size in _ROUND_SIZES if size <= most):
        chance = forecast.chance(more)
        even = even or (more if chance >= EVEN else None)
        if chance >= PROBABLY:
            return MoreSamples(even, more)
    return MoreSamples(even, None)


def stretches(decision: Decision) -> list[tuple[float, float]]:
    """The stretches of the range about the undecided limits, joined where they overlap."""
    pairs = decision.evidence.pairs
    x = np.sort(pairs.x[pairs.complete])
    reach = int(np.ceil(_NEAR * len(x)))
    joined: list[tuple[float, float]] = []
    for level in sorted(_undecided(decision)):
        place = int(np.searchsorted(x, level))
        low, high = float(x[max(place - reach, 0)]), float(x[min(place + reach, len(x)) - 1])
        if joined and low <= joined[-1][1]:
            low = joined.pop()[0]
        joined.append((low, high))
    return joined


def _advice(decision: Decision) -> str:
    evidence, needed = decision.evidence, more_samples(decision)
    at = listed([evidence.given(level) for level in _undecided(decision)])
    if needed is None:
        return f"Measure more samples near {at}."
    if needed.even is None:
        return (
            f"At {at}, more samples are unlikely to settle it: the bias is too close to the allowance for "
            "this much scatter. Recalibrate, measure in replicate, or review the allowance."
        )
    odds = f"About {needed.even:,} more samples would give an even chance of settling it"
    if needed.probably == needed.even:
        odds = f"About {needed.probably:,} more samples would probably settle it"
    elif needed.probably:
        odds += f", and {needed.probably:,} would probably do so"
    where = [f"from {significant(low)} to {evidence.amount(high)}" for low, high in stretches(decision)]
    return (
        f"It is undecided at {at}. {odds}. Take half of them {listed(where)}, "
        "and the rest over the whole range."
    )


def to_settle(decision: Decision) -> tuple[str, ...]:
    if decision.verdict != "inconclusive":
        return ()
    remedies = [guard.remedy for guards in decision.guards for guard in guards if not guard.too_wide]
    if _undecided(decision):
        remedies.append(_advice(decision))
    return tuple(dict.fromkeys(remedies))
