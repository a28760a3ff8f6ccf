"""Passing and Bablok's (1983) cumulative sum test of linearity."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mcreport.stats.pairs import Pairs


@dataclass(frozen=True)
class Cusum:
    """The numbers of points above and below the line, and the largest cumulative sum."""

    above: int
    below: int
    maximum: float

    @property
    def p(self) -> float:
        """From Kolmogorov's distribution: 5% is reached at 1.36·√(below + 1)."""
        return float(special.kolmogorov(self.maximum / np.sqrt(self.below + 1)))


def cusum(pairs: Pairs, a: float, b: float) -> Cusum:
    """Tests for runs of points on one side of y = a + b·x.

    The sum is read only after each group of tied positions, so row order is irrelevant.
    """
    residual = pairs.y - a - b * pairs.x
    noise = 1e-12 * (np.abs(pairs.y) + abs(a) + np.abs(b * pairs.x))
    sign = np.sign(residual) * (np.abs(residual) > noise)
    above, below = int((sign > 0).sum()), int((sign < 0).sum())
    if not above or not below:
        return Cusum(above, below, 0.0)
    position = b * pairs.y + pairs.x
    order = np.argsort(position)
    running = np.cumsum(np.where(sign > 0, np.sqrt(below / above), sign * np.sqrt(above / below))[order])
    group_ends = np.diff(position[order], append=np.inf) > 1e-12 * np.abs(position[order])
    return Cusum(above, below, float(np.abs(running[group_ends]).max()))
