"""A level's interval, widened to take in curves that start above 0% or level off below 100%.

A dilution series seldom identifies the two rates, but the likelihood still bounds the level over all of them.
"""

from dataclasses import replace
from itertools import product

import numpy as np

from mcreport.stats.binary.curve import Curve
from mcreport.stats.binary.likelihood import STEEPEST, Likelihood, Shape
from mcreport.stats.binary.model import Model
from mcreport.stats.binary.newton import Objective, maximise
from mcreport.stats.binary.profile import DROP
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats

# χ² fails for a run of positives, whose likelihood ratio is its exact p-value. This holds that at 5%.
EXACT_DROP = float(np.log(20))
# Distances beyond the curve's own limit, in units of its linear predictor. Past the last, the end is open.
OFFSETS = np.array([0, 0.15, 0.4, 1, 2.5, 8, 50])
# Starting changes to ln b, in two ranges: a shallow curve and a steep one with misread results can both fit.
STRETCHES = np.array([[-2, -0.8, -0.3, 0], [0.3, 0.7, 1.3, 2.5]])
# Starting angles for an unknown rate: about 0.1%, 6% and 60% of its range.
ANGLES = (0.03, 0.25, 0.9)


def widened_level(
    curve: Curve, q: float, false_positive: float | None = None, false_negative: float | None = None
) -> Estimate:
    """`curve.level_at(q)` of a rising probit, joined with the profile interval under misclassification.

    A rate of None is unknown. The upper end is infinite if the hit rate may level off short of q.
    """
    own = curve.level_at(q)
    if not np.isfinite(own.estimate):
        return own
    model = Model(
        log=curve.model.log, misclassified=True, false_positive=false_positive, false_negative=false_negative
    )
    likelihood, shape = replace(curve.peak.likelihood, model=model), curve.peak.shape
    if not (false_positive or 0) < q < 1 - (false_negative or 0):
        return Estimate(own.estimate, likelihood.level(-np.inf), np.inf)
    best, fitted = _best(likelihood, shape)
    low, high = likelihood.standardised(np.array([own.low, own.high]))
    drop = EXACT_DROP if false_negative is None and q > 0.5 else DROP
    if false_negative is None:
        capped = replace(likelihood, model=replace(model, false_negative=1 - q))
        if fitted.false_negative >= 1 - q or _best(capped, shape)[0] > best - drop:
            high = np.inf
    slope, peak = float(shape.b[0]), float(likelihood.crossing(fitted, q, False)[0])
    low = _end(likelihood, q, np.fmin(low, peak), -1, slope, best, DROP)
    high = _end(likelihood, q, np.fmax(high, peak), 1, slope, best, drop)
    return Estimate(own.estimate, min(own.low, likelihood.level(low)), max(own.high, likelihood.level(high)))


def _starts(likelihood: Likelihood) -> Floats:
    """For each range of slope, rows of a change to ln b and an angle for each unknown rate."""
    rates = [ANGLES] * (len(likelihood.model.estimated) - 2)
    return np.array([list(product(stretches, *rates)) for stretches in STRETCHES])


def _climb(objective: Objective, grids: Floats) -> tuple[Floats, Floats]:
    """The maximum above the best point of each grid."""
    rows = np.arange(len(grids))
    return maximise(objective, grids[rows, objective(grids, rows).argmax(1)], tolerance=1e-3, iterations=30)


def _best(likelihood: Likelihood, plain: Shape) -> tuple[float, Shape]:
    """The greatest log-likelihood under misclassification, and its curve."""
    starts = _starts(likelihood)
    line = np.arcsinh(np.exp(starts[..., :1]) * np.r_[plain.a, plain.b])
    # Lines through the plain curve's C50, and through the gap where the hit rate changes most.
    lines = np.concatenate([line, line * [0, 1]])
    grids = np.concatenate([lines, np.tile(starts[..., 1:], (2, 1, 1))], -1)
    points, values = _climb(lambda points, _: likelihood.plain(likelihood.shape(points)), grids)
    return float(values.max()), likelihood.shape(points[values.argmax()])


def _profile(likelihood: Likelihood, q: float, x: Floats, slope: float) -> Floats:
    """The greatest log-likelihood of a curve that reaches q at each x."""
    starts = _starts(likelihood)
    pinned = x.repeat(len(starts))[:, None, None]

    def shape(at: Floats, points: Floats) -> Shape:
        b = slope * np.exp(np.minimum(points[..., :1], STEEPEST))
        tails = likelihood.tails(points[..., 1:], q)
        return Shape(likelihood.height(q, tails, False) - b * at, b, *tails)

    grids = np.tile(starts, (len(x), 1, 1))
    _, values = _climb(lambda points, rows: likelihood.plain(shape(pinned[rows], points)), grids)
    return np.asarray(values.reshape(len(x), -1).max(1))


def _end(
    likelihood: Likelihood, q: float, start: float, side: int, slope: float, best: float, drop: float
) -> float:
    """The furthest x beyond `start` whose profile is within `drop` of `best`, from a grid and a finer one."""
    if not np.isfinite(start):
        return start
    x = start + side * OFFSETS / slope
    values = _profile(likelihood, q, x, slope)
    inside = np.flatnonzero(values > best - drop)
    if not len(inside):
        return start
    if (last := inside[-1]) == len(x) - 1:
        return side * np.inf
    x = np.linspace(x[last], x[last + 1], 8)
    values = np.r_[values[last], _profile(likelihood, q, x[1:-1], slope), values[last + 1]]
    last = np.flatnonzero(values > best - drop)[-1]
    roots = np.sqrt(np.maximum(best - values[last : last + 2], 0))
    return float(np.interp(np.sqrt(drop), roots, x[last : last + 2]))
