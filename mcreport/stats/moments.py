"""Lines that follow from weighted means, variances and a covariance."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mcreport.stats.pairs import Floats


class Moments(NamedTuple):
    """The total weight, the weighted means, and the sums of squares and products about them."""

    weight: Floats
    x_mean: Floats
    y_mean: Floats
    sxx: Floats
    sxy: Floats
    syy: Floats


SlopeRule = Callable[[Moments], Floats]


class MomentEstimator:
    """A line from fixed weights. A batch of resamples is one matrix product.

    Results are centred before they are squared, so a large common offset costs no accuracy.
    """

    def __init__(self, x: Floats, y: Floats, weights: Floats, slope: SlopeRule) -> None:
        self.n, self.weights, self.slope = len(x), weights, slope
        self._centre = (weights @ x / weights.sum(), weights @ y / weights.sum())
        u, v = x - self._centre[0], y - self._centre[1]
        self.terms = np.column_stack([np.ones(self.n), u, v, u * u, u * v, v * v])

    def moments(self, sums: Floats) -> Moments:
        weight, u, v, uu, uv, vv = sums.T
        sxx = uu - u * u / weight
        # What is left when every x in a resample is the same is rounding error.
        sxx = np.where(sxx > 1e-13 * uu, sxx, np.nan)
        x_mean, y_mean = self._centre[0] + u / weight, self._centre[1] + v / weight
        return Moments(weight, x_mean, y_mean, sxx, uv - u * v / weight, vv - v * v / weight)

    def solve(self, sums: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            moments = self.moments(sums)
            b = self.slope(moments)
            return np.stack([moments.y_mean - b * moments.x_mean, b], axis=-1)

    @property
    def sums(self) -> Floats:
        return self.weights @ self.terms

    def design(self) -> tuple[Floats, Floats]:
        return self._centre[0] + self.terms[:, 1], self.weights

    def lines(self, counts: Floats) -> Floats:
        return self.solve(counts @ (self.weights[:, None] * self.terms))

    def leave_one_out(self) -> Floats:
        return self.solve(self.sums - self.weights[:, None] * self.terms)
