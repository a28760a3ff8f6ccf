"""Whether the two results of each sample are on one side of a limit, and within an allowed error."""

from dataclasses import dataclass

import numpy as np

from mcreport.stats.pairs import ABOVE, BELOW, Floats, Mask, Pairs, Sides
from mcreport.stats.proportions import Proportion, wilson

# Relative sizes. Numbers that are equal in decimal differ by less than the first, and a censored
# result is beyond its limit by at least the second.
_BINARY_NOISE, _JUST_BEYOND = 1e-14, 1e-12
_UNBOUNDED = 1e100


@dataclass(frozen=True)
class SideChanges:
    """The samples that the two methods put on different sides of a limit.

    `up` is below the limit by x but not by y, and `down` the reverse. A result at the limit is above.

    The shares are of the pairs whose two sides are known; the rest are `undetermined`.
    """

    up: Proportion
    down: Proportion
    either: Proportion
    both_below: int
    both_above: int
    undetermined: int


def _below_and_above(values: Floats, sides: Sides, level: float) -> tuple[Mask, Mask]:
    noise = _BINARY_NOISE * abs(level)
    reaches = values >= level - noise
    below = np.where(sides == BELOW, values <= level + noise, ~reaches & (sides != ABOVE))
    return below, reaches & (sides != BELOW)


def side_changes(pairs: Pairs, level: float) -> SideChanges:
    """Counts the pairs on each side of `level` by each method."""
    below, up, down, above = (
        int(np.sum(by_x & by_y))
        for by_x in _below_and_above(pairs.x, pairs.x_side, level)
        for by_y in _below_and_above(pairs.y, pairs.y_side, level)
    )
    known = below + up + down + above
    return SideChanges(
        wilson(up, known), wilson(down, known), wilson(up + down, known), below, above, len(pairs) - known
    )


def _possible(values: Floats, sides: Sides, floor: float) -> tuple[Floats, Floats]:
    nearest = values + sides * _JUST_BEYOND * np.abs(values)
    lowest = np.where(values > 0, floor, -_UNBOUNDED)
    return np.where(sides == BELOW, lowest, nearest), np.where(sides == ABOVE, _UNBOUNDED, nearest)


def within_and_outside(pairs: Pairs, absolute: float, percent: float) -> tuple[Mask, Mask]:
    """The pairs for which |y − x| ≤ max(absolute, percent of |x|) must hold, and those for which it cannot.

    A result below a positive limit is taken to be at least zero, unless some result is negative.
    """
    floor = -_UNBOUNDED if (pairs.x < 0).any() or (pairs.y < 0).any() else 0.0
    x_ends, y_ends = _possible(pairs.x, pairs.x_side, floor), _possible(pairs.y, pairs.y_side, floor)

    def passes(x: Floats, y: Floats) -> Mask:
        allowed = np.maximum(absolute, percent / 100 * np.abs(x))
        return np.abs(y - x) <= allowed + _BINARY_NOISE * np.maximum(np.abs(x), np.abs(y))

    within, outside = np.ones((2, len(pairs)), dtype=bool)
    knee = 100 * absolute / percent if percent else 0.0
    # The margin is piecewise linear in x, so its extremes are at these corners.
    for corner in (*x_ends, *y_ends, knee, -knee):
        x = np.clip(corner, *x_ends)
        within &= passes(x, y_ends[0]) & passes(x, y_ends[1])
        outside &= ~passes(x, np.clip(x, *y_ends))
    return within, outside
