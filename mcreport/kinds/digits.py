"""Formats estimates, with as many decimals as their intervals and allowances call for."""

import math
from dataclasses import astuple, dataclass, replace

from mcreport.display import MISSING, as_given, decimals_for, fixed
from mcreport.kinds.comparison.qualitative.results import ClaimResult
from mcreport.kinds.section import Requirement
from mcreport.stats.fits import Estimate
from mcreport.stats.proportions import Proportion

# Differences below this share of the scale are the noise of binary arithmetic.
_NOISE = 1e-9
# A nearly flat curve gives levels of dozens of digits. From here on they are printed as ∞.
ENDLESS = 1e15


@dataclass(frozen=True)
class Shown:
    """An estimate, its interval and its allowance, all to the same decimals."""

    estimate: str
    interval: str
    allowable: str


def _sizes(value: Estimate) -> list[float]:
    return [abs(number) for number in (value.estimate, value.low, value.high) if math.isfinite(number)]


def _usual_decimals(value: Estimate, allowable: float | None) -> int:
    """Two significant digits of the interval's half-width or of the allowance, whichever is finer.

    A half-width counts for no less than a hundredth of the allowance.
    """
    scale = max([*_sizes(value), allowable or 0.0])
    half_width = (value.high - value.low) / 2
    if not _NOISE * scale < half_width < math.inf:
        half_width = allowable or scale / 100
    return decimals_for(min(max(half_width, allowable / 100), allowable) if allowable else half_width, 2)


def _honest_decimals(value: Estimate, allowable: float | None, places: int) -> int:
    """Adds decimals until whatever lies beyond the allowance, or clear of zero, is seen to."""
    scale = allowable or max(_sizes(value), default=0.0)
    apart = [(size, allowable) for size in _sizes(value) if allowable]
    apart += [(value.low, 0.0), (-value.high, 0.0)]
    apart = [(upper, lower) for upper, lower in apart if upper - lower > _NOISE * scale]
    while any(round(float(upper), places) <= round(float(lower), places) for upper, lower in apart):
        places += 1
    return places


def shown(
    value: Estimate,
    allowable: float | None = None,
    *,
    like: Estimate | None = None,
    signed: bool = True,
    suffix: str = "",
) -> Shown:
    """Formats an estimate, its interval and its allowance.

    `like` is the estimate that sets the decimals of a column.
    """
    places = _honest_decimals(value, allowable, _usual_decimals(like or value, allowable))
    allowed = MISSING if allowable is None else f"±{fixed(allowable, places)}{suffix}"
    return Shown(*_texts(value, places, signed, suffix), allowed)


def _texts(value: Estimate, places: int, signed: bool, suffix: str) -> tuple[str, str]:
    def text(number: float) -> str:
        return fixed(number, places, signed=signed) + (suffix if math.isfinite(number) else "")

    no_interval = math.isnan(value.low) or math.isnan(value.high)
    return text(value.estimate), "no interval" if no_interval else f"{text(value.low)} to {text(value.high)}"


def _on_their_sides(value: Estimate, bounds: list[float], places: int) -> int:
    """Adds decimals until each number is seen on its own side of each bound, which is printed as given."""
    apart = [
        (float(number), bound)
        for number in astuple(value)
        for bound in bounds
        if math.isfinite(number) and abs(number - bound) > (_NOISE * abs(bound) or 1 / ENDLESS)
    ]
    while any(
        (round(number, places) - bound) * math.copysign(1, number - bound) <= 0 for number, bound in apart
    ):
        places += 1
    return places


def shown_level(value: Estimate, *bounds: float | None) -> Shown:
    """Formats a level such as C95. Its interval is lopsided, so the shorter arm sets the decimals."""
    value = Estimate(*(n * math.inf if abs(n) >= ENDLESS else n for n in astuple(value)))
    arms = [value.estimate - value.low, value.high - value.estimate]
    arm = min((arm for arm in arms if _NOISE * abs(value.estimate) < arm < math.inf), default=value.estimate)
    stated = [bound for bound in bounds if bound is not None]
    clear_of_zero = [0.0] if value.low > max(value.estimate / 1000, 1 / ENDLESS) else []
    places = min(decimals_for(arm, 2), decimals_for(1 / ENDLESS, 1))
    return Shown(*_texts(value, _on_their_sides(value, stated + clear_of_zero, places), False, ""), MISSING)


def shown_claim(claim: ClaimResult) -> Shown:
    """Formats a qualitative claim's result, with the requirement in words as `allowable`."""
    bounds = [bound for bound in (claim.lowest, claim.highest) if bound is not None]
    suffix = "%" if claim.key in ("positive", "negative", "overall") else ""
    words = "at most" if claim.lowest is None else "at least" if claim.highest is None else "within"
    required = f"{words} {' to '.join(as_given(b) + suffix for b in bounds)}" if bounds else "not stated"
    if not suffix:
        return replace(shown_level(claim.found, *bounds), allowable=required)
    places = _on_their_sides(claim.found, [0.0, 100.0, *bounds], 1)
    return Shown(*_texts(claim.found, places, False, suffix), required)


def shown_requirement(requirement: Requirement) -> Shown:
    """Formats an experiment's requirement, with its bounds in words as `allowable`.

    An estimate with no interval has an empty one.
    """
    found, lowest, highest = requirement.found, requirement.lowest, requirement.highest
    bounds = [bound for bound in (lowest, highest) if bound is not None]
    suffix, signed = "%" * (requirement.unit == "%"), lowest is not None and lowest < 0
    numbers = [number for number in (*astuple(found), *bounds) if math.isfinite(number)]
    places = 0
    if not all(float(number).is_integer() for number in numbers):
        half = (found.high - found.low) / 2
        places = decimals_for(half, 2) if 0 < half < math.inf else decimals_for(max(map(abs, numbers)), 3)
    places = _on_their_sides(found, bounds, places)
    ends = [fixed(bound, places) + suffix for bound in bounds]
    words = "at most" if lowest is None else "at least" if highest is None else "within"
    required = f"{words} {' to '.join(ends)}" if ends else "not stated"
    if highest and lowest == -highest:
        required = f"±{ends[1]}"
    estimate, interval = _texts(found, places, signed, suffix)
    return Shown(estimate, "" if math.isnan(found.low) and math.isnan(found.high) else interval, required)


def shown_share(share: Proportion) -> Shown:
    """Formats a proportion to one decimal, or more where that would show some as none or most as all."""
    rarer = min(share.count, share.total - share.count)
    places = max(1, decimals_for(100 * rarer / share.total, 1)) if rarer else 1
    estimate, low, high = (f"{fixed(value, places)}%" for value in astuple(share.percent))
    return Shown(estimate, f"{low} to {high}", MISSING) if share.total else Shown(MISSING, MISSING, MISSING)


def shown_percent(value: Estimate, level: float, allowable: float | None) -> Shown:
    """Formats a bias in percent of its level, with the same regard for the allowance as `shown`."""
    return shown(value, 100 * allowable / abs(level) if allowable and level else None, suffix="%")
