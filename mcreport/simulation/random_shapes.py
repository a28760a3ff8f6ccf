"""A seeded family of smooth and kinked response curves, each with its bias at the allowance."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from mcreport.simulation.departure import Kink, ResponseDeparture, Wave
from mcreport.simulation.grid import EVEN, USUAL_SIZES, at_allowance, variant
from mcreport.simulation.pool import Pool
from mcreport.simulation.scenario import Errors, Scenario, Values
from mcreport.simulation.shapes import LOG_NORMAL, TEN_MORE, ten_more, unstated_design

# Rules may be tuned on the first family only, so that the second stays a fair test.
TUNING_SEED, REPORTED_SEED = 1, 2
CURVES = 100

_SPREADS = {"constant SD": Errors(sd=0.2), "constant CV": Errors(cv_percent=4)}
_PERCENTILES = np.linspace(0.025, 0.975, 191)

# A shape is drawn once, and then made at any size.
Shape = Callable[[float], ResponseDeparture]
ShapeDrawer = Callable[[np.random.Generator, Values, bool], Shape]


def _smooth(rng: np.random.Generator, values: Values, relative: bool) -> Shape:
    """One to three waves, each with a period of half the range to twice it."""
    count, logged = rng.integers(1, 4), values.distribution.startswith("log")
    ranges = 2 ** rng.uniform(-1, 1, count)
    periods = (values.high / values.low) ** ranges if logged else (values.high - values.low) * ranges
    drawn = np.transpose([rng.normal(size=count), periods, values.quantile(rng.random(count))]).tolist()
    return lambda size: ResponseDeparture(
        waves=tuple(
            Wave(
                amplitude=size * a, period=p, crest=c, scale="log" if logged else "linear", relative=relative
            )
            for a, p, c in drawn
        )
    )


def _kinked(rng: np.random.Generator, values: Values, _relative: bool) -> Shape:
    """One to three changes of slope, between the 10th and 90th percentiles."""
    count = rng.integers(1, 4)
    drawn = np.transpose([values.quantile(rng.uniform(0.1, 0.9, count)), rng.normal(size=count)]).tolist()
    return lambda size: ResponseDeparture(
        kinks=tuple(Kink(level=at, slope_change=size * by) for at, by in drawn)
    )


def _curve(rng: np.random.Generator, draw_shape: ShapeDrawer, values: Values, errors: Errors) -> Scenario:
    """A rising curve that strays from its best line by at most 0.5 to 3 SDs of a difference.

    A straight bias brings the allowance up to 1 to 3 SDs. It has the sign of the departure at the limit,
    so the line always understates the bias: the other sign could hardly be accepted.
    """
    relative = errors.cv_percent > 0
    while True:
        limit = float(f"{values.quantile(rng.uniform(0.1, 0.9, 1))[0]:.3g}")
        levels = np.append(values.quantile(_PERCENTILES), limit)
        sds = np.sqrt(2 * errors.precision.variance(levels))
        shape = draw_shape(rng, values, relative)
        heights = shape(1).at(levels)
        gain, offset = np.polyfit(levels, heights, 1, w=1 / sds)
        strays = (heights - offset - gain * levels) / sds
        size = rng.uniform(0.5, 3) / np.abs(strays).max()
        added = np.copysign(max(rng.uniform(1, 3) - size * abs(strays[-1]), 0), strays[-1]) * sds[-1]
        line = {
            "slope": float(1 - size * gain + (added / limit if relative else 0)),
            "intercept": float(-size * offset + (0 if relative else added)),
        }
        curve = unstated_design("curve", values, errors, limit, departure=shape(float(size)), **line)
        if abs(curve.true_biases()[0]) < limit / 2 and (np.diff(curve.true_result(levels[:-1])) > 0).all():
            return at_allowance(curve)


def random_cells(seed: int) -> Iterator[Pool]:
    """Pools of random curves, half of them on uniform values and half on log-normal ones."""
    rng = np.random.default_rng(seed)
    kinds: dict[str, ShapeDrawer] = {"smooth": _smooth, "kinked": _kinked}
    for (kind, draw_shape), (spread, errors) in product(kinds.items(), _SPREADS.items()):
        curves = [_curve(rng, draw_shape, values, errors) for values in (EVEN, LOG_NORMAL) * (CURVES // 2)]
        for n, truth in product(USUAL_SIZES, ("at the allowance", TEN_MORE)):
            members = tuple(
                variant(curve, n, truth, **(ten_more(curve, *curve.limits) if truth == TEN_MORE else {}))
                for curve in curves
            )
            yield Pool(name=f"{kind}, {spread}; n = {n}; {truth}", members=members)
