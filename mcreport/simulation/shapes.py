"""Designs that try the deciding interval: biases that no parabola follows, and tight allowances."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from mcreport.display import as_given
from mcreport.simulation.departure import ResponseDeparture, Step, Wave
from mcreport.simulation.grid import EVEN, SODIUM, USUAL_SIZES, at_allowance, variant
from mcreport.simulation.scenario import Errors, ExtraSamples, Scenario, Values

LOG_NORMAL = Values.log_normal(5, 1)
TEN_MORE = "ten more"

# The allowance in SDs of a difference, and the true bias as a share of it.
_TIGHT = ((1, "0"), (1, "1/3"), (1.5, "0"), (1.5, "1/3"), (1.5, "1/2"), (2, "1/2"), (3, "1/2"))
_SHARES = {"0": 0, "1/3": 1 / 3, "1/2": 1 / 2}


def unstated_design(name: str, values: Values, errors: Errors, *limits: float, **more: Any) -> Scenario:
    """A scenario in which both methods have these `errors`, and the study file does not state them."""
    more |= {"comparative": errors, "candidate": errors, "imprecision_stated": False}
    return Scenario(name=name, n=USUAL_SIZES[0], values=(values,), limits=limits, **more)


def ten_more(design: Scenario, limit: float) -> dict[str, Any]:
    """The changes that judge one limit with ten more samples: within ±1 on 1–20, or that share of a range."""
    (values,) = design.values
    logged = values.distribution.startswith("log")
    span = limit * math.log(values.high / values.low) if logged else values.high - values.low
    extra = ExtraSamples(count=10, level=limit, reach=span / (EVEN.high - EVEN.low))
    return {"limits": (limit,), "extra_samples": (extra,)}


def _shapes() -> Iterator[Scenario]:
    sd, cv3, cv4 = Errors(sd=0.2), Errors(cv_percent=3), Errors(cv_percent=4)
    yield unstated_design("straight", EVEN, Errors(sd=0.3), 10.5, slope=1.04)
    yield unstated_design("saturation above 16", EVEN, cv3, 18, 19, bend=(16, 0.5))
    yield unstated_design("mild saturation above 15", EVEN, cv3, 18, 19, bend=(15, 0.75))
    for amplitude, limits in ((0.4, (4.71, 14.14)), (0.28, (14.14,)), (0.7, (14.14,))):
        sine = Wave(amplitude=amplitude, period=6 * math.pi, crest=1.5 * math.pi)
        yield unstated_design(
            f"wave of {amplitude}", EVEN, sd, *limits, departure=ResponseDeparture(waves=(sine,))
        )
    wave = Wave(amplitude=0.08, period=math.exp(2 * math.pi / 1.5), crest=5, scale="log", relative=True)
    yield unstated_design("wave of 8%", LOG_NORMAL, cv4, 5, departure=ResponseDeparture(waves=(wave,)))
    for size, limits in ((0.6, (11, 12)), (0.4, (12,))):
        step = Step(level=10, size=size)
        yield unstated_design(
            f"step of {size}", EVEN, sd, *limits, departure=ResponseDeparture(steps=(step,))
        )
    step = Step(level=10, size=0.1, relative=True)
    yield unstated_design("step of 10%", LOG_NORMAL, cv4, 14, departure=ResponseDeparture(steps=(step,)))


def shape_cells() -> Iterator[Scenario]:
    """Saturations, waves and steps with the bias at the allowance, with and without ten more samples."""
    for design, n in product(_shapes(), USUAL_SIZES):
        yield at_allowance(variant(design, n, "at the allowance"))
        for limit in design.limits:
            truth = f"{TEN_MORE} near {as_given(limit)}"
            yield at_allowance(variant(design, n, truth, **ten_more(design, limit)))


def tight_cells() -> Iterator[Scenario]:
    """Designs whose allowance is only 1 to 3 SDs of a difference, and whose true bias is inside it.

    The first limit is 7 on 1–20, or at the same percentile. The others are at the 50th and 85th.
    """
    errors = Errors(sd=0.3)
    for (name, values), (sds, share) in product((("1–20", EVEN), ("128–154", SODIUM)), _TIGHT):
        limits = values.quantile(np.array([6 / 19, 0.5, 0.85])).round(2).tolist()
        allowance = sds * math.sqrt(2) * errors.sd
        design = unstated_design(
            f"{name}, allowance {sds:g} SD, bias {share}",
            values,
            errors,
            *limits,
            allowable=allowance,
            intercept=_SHARES[share] * allowance,
        )
        for n in USUAL_SIZES:
            yield variant(design, n, "three limits")
            yield variant(design, n, TEN_MORE, **ten_more(design, limits[0]))
