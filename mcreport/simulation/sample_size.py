"""How many samples a study needs, for each of its aims."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from mcreport.display import as_given
from mcreport.kinds.comparison.checks.design import ENOUGH_PAIRS, FEWEST_TO_ACCEPT
from mcreport.simulation.acceptance import acceptance_power
from mcreport.simulation.power import PlannedStudy, detection_power, either_way
from mcreport.study.allowance import Allowance

# A judgement of the sizes worth planning for.
FEWEST, MOST = 10, 100_000
_TOO_MANY = f"Even {MOST:,} samples are too few."
# The further samples near each limit in a targeted study. A judgement.
_NEAR_EACH = 10


@dataclass(frozen=True)
class DetectionPlan:
    """The size and power for detecting a deviation of the slope or the intercept.

    `power` is the mean of the powers against a deviation upwards and one downwards. `samples` is None where
    no size suffices, and `obstacles` then say why.
    """

    deviation: float
    samples: int | None = None
    power: float | None = None
    power_if_above: float | None = None
    power_if_below: float | None = None
    obstacles: tuple[str, ...] = ()


@dataclass(frozen=True)
class PlannedLimit:
    """A decision limit, with the chance of passing at it."""

    level: float
    allowable: float
    expected_bias: float
    power: float | None = None


@dataclass(frozen=True)
class Targeted:
    """A smaller study: `spread` samples over the range, and more near each limit."""

    spread: int
    near_each_limit: int
    power: float


@dataclass(frozen=True)
class AcceptancePlan:
    """The size for an acceptance. `power` is the chance of passing at all the limits together."""

    limits: tuple[PlannedLimit, ...]
    samples: int | None = None
    power: float | None = None
    obstacles: tuple[str, ...] = ()
    targeted: Targeted | None = None


def _smallest(power_at: Callable[[int], float], wanted: float, fewest: int) -> int | None:
    """The smallest size with the wanted power, or None, by bisection on a log scale.

    A large size is found to 0.5%, which is finer than the power is known.
    """
    low, high = fewest - 1, MOST
    while high - low > max(1, high // 200):
        middle = max(low + 1, math.isqrt(low * high))
        low, high = (low, middle) if power_at(middle) >= wanted else (middle, high)
    return high if power_at(high) >= wanted else None


def plan_detection(
    design: PlannedStudy,
    deviation: float,
    *,
    of_slope: bool,
    alpha: float,
    power: float,
    n: int | None = None,
) -> DetectionPlan:
    """The size that has the `power` or, given `n`, the power at that size."""

    @cache
    def powers(size: int) -> list[float]:
        lines = either_way(design, deviation, of_slope=of_slope)
        return [detection_power(line, size, alpha, of_slope=of_slope) for line in lines]

    n = n or _smallest(lambda size: sum(powers(size)) / 2, power, FEWEST)
    if n is None:
        remedy = "Widen the range, or look for a larger deviation."
        return DetectionPlan(deviation, obstacles=(f"{_TOO_MANY} {remedy}",))
    above, below = powers(n)
    return DetectionPlan(deviation, n, (above + below) / 2, above, below)


def _obstacle(design: PlannedStudy, limit: PlannedLimit) -> str:
    at, values = as_given(limit.level), design.values
    if not values.low < limit.level < values.high:
        return (
            f"The limit {at} is not inside the range, {as_given(values.low)} to {as_given(values.high)}. "
            "Collect samples on both sides of it."
        )
    if not limit.allowable:
        return "A percentage allows no bias at all at 0. Add an amount, as in --allowable '5% or 0.2'."
    if abs(limit.expected_bias) >= limit.allowable * (1 - 1e-9):
        return (
            f"At {at} the expected bias, {as_given(limit.expected_bias)}, is not inside the allowance, "
            f"{as_given(limit.allowable)}. Recalibrate, apply a factor, or move the limit."
        )
    return ""


def plan_acceptance(
    design: PlannedStudy, levels: Sequence[float], allowance: Allowance, *, power: float, n: int | None = None
) -> AcceptancePlan:
    """The size at which the verdict is "accepted" with that `power` or, given `n`, the power at that size."""
    at = np.array(levels, dtype=float)
    allowable = np.array([allowance.at(level) for level in levels])
    limits = tuple(map(PlannedLimit, levels, allowable.tolist(), design.bias(at).tolist()))
    if obstacles := tuple(filter(None, (_obstacle(design, limit) for limit in limits))):
        return AcceptancePlan(limits, obstacles=obstacles)
    power_at = cache(lambda size: acceptance_power(design, size, at, allowable))
    size = n or _smallest(lambda size: power_at(size)[0], power, FEWEST_TO_ACCEPT)
    if size is None:
        remedy = "Recalibrate, apply a factor, move the limit, or measure in replicate."
        return AcceptancePlan(limits, obstacles=(f"{_TOO_MANY} {remedy}",))
    together, each = power_at(size)
    limits = tuple(replace(limit, power=chance) for limit, chance in zip(limits, each.tolist(), strict=True))
    targeted = None
    if n is None and size > ENOUGH_PAIRS + _NEAR_EACH * len(levels):
        chance, _ = acceptance_power(design, ENOUGH_PAIRS, at, allowable, _NEAR_EACH)
        targeted = Targeted(ENOUGH_PAIRS, _NEAR_EACH, chance)
    return AcceptancePlan(limits, size, together, targeted=targeted)
