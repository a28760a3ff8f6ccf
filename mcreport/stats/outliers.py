"""Rosner's (1983) generalised extreme studentised deviate (ESD) test."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mcreport.stats.pairs import Floats, Indices


@dataclass(frozen=True, eq=False)
class EsdTest:
    """The steps of the test: the position of each value removed, its deviate and the critical value."""

    positions: Indices
    statistics: Floats
    critical: Floats

    @property
    def outliers(self) -> Indices:
        """All removed up to the last step that is significant, which is what defeats masking."""
        significant = np.flatnonzero(self.statistics > self.critical)
        return self.positions[: significant[-1] + 1 if len(significant) else 0]


def generalised_esd(values: Floats, most: int, alpha: float) -> EsdTest:
    """Tests for up to `most` outliers, two-sided at level `alpha`."""
    order = np.argsort(values, kind="stable")
    n = len(values)
    centred = values[order] - values[order[n // 2]]
    # Sums run outwards from the middle, so that removing a huge value leaves no rounding error behind.
    powers = np.array([centred, centred**2])
    below = np.cumsum(powers[:, n // 2 :: -1], axis=1)[:, ::-1]
    above = np.cumsum(powers[:, n // 2 :], axis=1)
    low, high = 0, n - 1
    positions, statistics = [], []
    for left in range(n, n - most, -1):
        total, squares = below[:, low] + above[:, high - n // 2]
        mean = total / left
        sd = np.sqrt(max(squares - total * mean, 0) / (left - 1))
        farthest = low if mean - centred[low] > centred[high] - mean else high
        positions.append(order[farthest])
        statistics.append(abs(centred[farthest] - mean) / sd if sd else 0.0)
        low, high = (low + 1, high) if farthest == low else (low, high - 1)
    sizes = np.arange(n, n - most, -1)
    t = special.stdtrit(sizes - 2, 1 - alpha / (2 * sizes))
    return EsdTest(
        np.array(positions), np.array(statistics), (sizes - 1) * t / np.sqrt((sizes - 2 + t * t) * sizes)
    )
