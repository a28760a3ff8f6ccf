"""Detects a candidate whose results do not follow the comparative method's, or are a copy of them."""

import numpy as np
from scipy import special

from mcreport.stats.pairs import Floats, Pairs
from mcreport.stats.rounding import rounding_step

# Neither test is made on fewer. A judgement.
FEWEST_PAIRS = 8
# The one-sided levels of the two tests, and the slope below which y is flat. Each is a judgement.
FLAT_ALPHA = 0.005
FLAT_SLOPE = 0.5
COPY_ALPHA = 1e-4
# No two measurements agree better than the lesser of these shares of the level and of its height in the
# range.
_BEST_OF_LEVEL, _BEST_OF_HEIGHT = 0.004, 0.025


def _slope_limits(x: Floats, y: Floats) -> tuple[float, float]:
    """By least squares. Without a spread in x, any slope is possible."""
    if len(x) < 3 or np.ptp(x) == 0:
        return -np.inf, np.inf
    x, y = (x - x.mean()) / np.ptp(x), (y - y.mean()) / np.ptp(x)
    slope, df = (x @ y) / (x @ x), len(x) - 2
    margin = special.stdtrit(df, 1 - FLAT_ALPHA) * np.sqrt(np.sum((y - slope * x) ** 2) / df / (x @ x))
    return slope - margin, slope + margin


def _winsorised(values: Floats) -> Floats:
    ends = [len(values) // 10, len(values) - 1 - len(values) // 10]
    low, high = np.partition(values, ends)[ends]
    return np.clip(values, low, high)


def is_flat(pairs: Pairs) -> bool:
    """Whether y is not shown to rise with x, or rises clearly less than half as fast.

    It is judged with and without the extremes, so that a few mistyped results do not make it so.
    """
    if len(pairs) < FEWEST_PAIRS:
        return False
    rises = _slope_limits(pairs.x, pairs.y)[0] > 0 if not pairs.complete.all() else False
    x, y = pairs.x[pairs.complete], pairs.y[pairs.complete]
    if len(x) < FEWEST_PAIRS:
        return not rises
    inner_x, inner_y = _winsorised(x), _winsorised(y)
    lows, highs = zip(_slope_limits(x, y), _slope_limits(inner_x, inner_y), strict=True)
    if max(highs) < FLAT_SLOPE or not (rises or max(lows) > 0):
        return True
    # A few far samples that agree must not vouch for a candidate that is stuck in all the rest.
    return bool(inner_y.std() < inner_x.std() / 4 and np.ptp(inner_x) > 3 * rounding_step(x))


def _steps(x: Floats, y: Floats) -> Floats:
    """The rounding step at each pair: by decade, for results given to so many significant figures."""
    # Results that were converted and rounded again keep the gaps of their first rounding.
    gaps = np.diff(np.unique([x, y]))
    steps = np.full(len(x), gaps[gaps > 1e-9 * gaps.max()].min())
    decades = np.floor(np.log10(np.maximum(np.abs(x), steps)))
    for decade in np.unique(decades):
        inside = decades == decade
        values = np.concatenate([x[inside], y[inside]])
        values = values[np.abs(values) >= 10**decade]
        if len(values) and np.ptp(values):
            steps[inside] = np.maximum(steps[inside], rounding_step(values))
    return steps


def is_copy(pairs: Pairs) -> bool:
    """Whether all pairs are equal, or far more than rounding and the other pairs' scatter would give."""
    x, y = pairs.x[pairs.complete], pairs.y[pairs.complete]
    differ = np.abs(y - x) > 1e-12 * np.abs(x)
    if len(x) < FEWEST_PAIRS or differ.mean() > 0.6 or np.ptp(x) == 0:
        return False
    if not differ.any():
        return True
    steps, height = _steps(x, y), x - x.min()
    sd = np.minimum(_BEST_OF_LEVEL * np.abs(x), _BEST_OF_HEIGHT * height)
    if differ.sum() >= 5:
        # The least that the unequal pairs imply, be it a constant SD or CV. A quarter lie within 0.32 SD.
        beyond = np.maximum(np.abs(y - x) - steps, 0)[differ] / 0.32
        size = np.maximum(np.minimum(np.abs(x), height), steps)
        quartile = len(beyond) // 4
        constant, relative = (np.partition(v, quartile)[quartile] for v in (beyond, beyond / size[differ]))
        sd = np.maximum(sd, np.minimum(constant, relative * (size - steps)))
    # Two results d apart round alike with chance 1 − |d|/step, which is averaged here over a normal d.
    t = steps / np.maximum(sd, 1e-9 * steps)
    alike = special.erf(t / 2**0.5) + (2 / np.pi) ** 0.5 * np.expm1(-t * t / 2) / t
    # Results held at either end of a reporting range are equal for that reason.
    alike[~differ & ((x == x.min()) | (x == x.max()))] = 1
    chance, count = 1 - float(alike.mean()), int(differ.sum())
    return bool(count < 0.6 * chance * len(x) and special.bdtr(count, len(x), chance) < COPY_ALPHA)
