"""The distribution of the true values: a log-spline density on a logarithmic axis."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from mcreport.stats.censored.model import LineModel
from mcreport.stats.pairs import ABOVE, BELOW, Floats, Pairs

# Intervals between the spline's knots: a judgement between flexibility and the number of parameters.
INTERVALS = 12
SPLINES = INTERVALS + 3


@cache
def unit_nodes(count: int) -> tuple[Floats, Floats]:
    """Gauss-Legendre nodes and weights on (0, 1)."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2


def splines(position: Floats) -> Floats:
    """The cubic B-splines on the knots 0, 1, ..., INTERVALS: a row for each, a column per position."""
    interval = np.clip(position.astype(np.intp), 0, INTERVALS - 1)
    u = position - interval
    square, rest = u * u, 1 - u
    first, last = rest * rest * rest / 6, square * u / 6
    second = 2 / 3 - square + 3 * last
    basis = np.zeros((SPLINES, len(position)))
    cells = interval * len(position) + np.arange(len(position))
    for row, piece in enumerate((first, second, 1 - first - second - last, last)):
        basis.ravel()[cells + row * len(position)] = piece
    return basis


@cache
def _whole_axis() -> tuple[Floats, Floats]:
    nodes, weights = unit_nodes(8)
    return splines((np.arange(INTERVALS)[:, None] + nodes).ravel()), np.tile(weights, INTERVALS)


def normaliser(gamma: Floats) -> tuple[float, Floats, Floats]:
    """ln ∫ exp(γ·B), with its gradient and Hessian."""
    basis, weights = _whole_axis()
    exponent = gamma @ basis
    mass = weights * np.exp(exponent - exponent.max())
    share = mass / mass.sum()
    mean = basis @ share
    return exponent.max() + np.log(mass.sum()), mean, basis * share @ basis.T - np.outer(mean, mean)


@dataclass(frozen=True)
class Axis:
    """The range of true values, `low` to `high`, mapped to positions 0 to INTERVALS by ln(ξ + shift)."""

    low: float
    high: float
    shift: float

    @cached_property
    def _spacing(self) -> float:
        return np.log1p((self.high - self.low) / (self.low + self.shift)) / INTERVALS

    def clip(self, level: Floats) -> Floats:
        return np.minimum(np.maximum(level, self.low), self.high)

    def position(self, level: Floats) -> Floats:
        """The position of each true value; one beyond the axis is put at its end."""
        return np.log1p((self.clip(level) - self.low) / (self.low + self.shift)) / self._spacing

    def level(self, position: Floats) -> Floats:
        """The true value at each position."""
        return self.low + (self.low + self.shift) * np.expm1(position * self._spacing)


def typical_low_result(pairs: Pairs, model: LineModel) -> float:
    """A typical small result: the larger of the methods' lowest limits, or else a low percentile of |x|."""
    scales = ((pairs.x, pairs.x_side), (pairs.y / model.b, pairs.y_side))
    limit = max((values[sides == BELOW].min() for values, sides in scales if BELOW in sides), default=0.0)
    return float(limit if limit > 0 else np.quantile(np.abs(pairs.x[pairs.x != 0]), 0.1))


def axis_for(pairs: Pairs, model: LineModel, small: float) -> Axis:
    """An axis that starts at 0, unless the results lie far above 0 or reach it."""
    level = model.level(pairs)
    sd = model.gap_sd(level) * np.sqrt(model.ratio) / model.q
    spread = np.ptp(level)
    if level.min() <= 0:
        low = (level - 5 * sd).min() - min(spread / 4, -level.min())
    else:
        low = max((level - 5 * sd).min() - spread / 4, 0.0)
    open_above = ABOVE in pairs.x_side or ABOVE in pairs.y_side
    # Far from 0 the knots are evenly spaced, and a long empty end would waste most of them.
    room = (2.0 if open_above else 0.5) * spread * (1.0 if low <= 0 else min(1.0, spread / low / 4))
    high = (level + 5 * sd).max() + max(room, spread / 4)
    return Axis(float(low), float(high), small / 5 + 2 * max(-float(low), 0.0))
