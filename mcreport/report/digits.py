"""How many decimals an estimate gets: as many as its interval and its allowance call for."""

import math
from dataclasses import astuple, dataclass

from mcreport.display import MISSING, decimals_for, fixed
from mcreport.stats.fits import Estimate
from mcreport.stats.proportions import Proportion

# Differences below this share of the scale are the noise of binary arithmetic.
_NOISE = 1e-9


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
    """`like` is the estimate that sets the decimals of a column."""
    places = _honest_decimals(value, allowable, _usual_decimals(like or value, allowable))

    def text(number: float) -> str:
        return fixed(number, places, signed=signed) + (suffix if math.isfinite(number) else "")

    no_interval = math.isnan(value.low) or math.isnan(value.high)
    return Shown(
        estimate=text(value.estimate),
        interval="no interval" if no_interval else f"{text(value.low)} to {text(value.high)}",
        allowable=MISSING if allowable is None else f"±{fixed(allowable, places)}{suffix}",
    )


def shown_share(share: Proportion) -> Shown:
    """To one decimal, or more where that would show some as none or most as all."""
    rarer = min(share.count, share.total - share.count)
    places = max(1, decimals_for(100 * rarer / share.total, 1)) if rarer else 1
    estimate, low, high = (f"{fixed(value, places)}%" for value in astuple(share.percent))
    return Shown(estimate, f"{low} to {high}", MISSING) if share.total else Shown(MISSING, MISSING, MISSING)


def shown_percent(value: Estimate, level: float, allowable: float | None) -> Shown:
    """A bias in percent of its level, rounded with the same regard for the allowance."""
    return shown(value, 100 * allowable / abs(level) if allowable and level else None, suffix="%")
