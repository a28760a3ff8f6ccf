"""Newton's method on many small problems at once.

A report needs thousands of maxima in two to five parameters. Their cost is that of calling NumPy, so all
problems, and all the points of their finite differences, go through the function in one call.
"""

from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from mcreport.stats.pairs import Floats

Rows = NDArray[np.intp]
# Takes points[problem, point, coordinate] and the numbers of those problems.
Objective = Callable[[Floats, Rows], Floats]

# The step of the central differences: near the fourth root of machine precision, as suits a Hessian.
STEP = 2e-4
# The largest trust radius. In these coordinates it is a factor of about e in the slope.
LONGEST_STEP = 1.0


@cache
def _stencil(size: int) -> tuple[Floats, Floats, Floats]:
    """Offsets for central differences, and the weights that give the gradient and minus the Hessian."""
    unit, pairs = np.eye(size), list(combinations(range(size), 2))
    ahead = np.array([*unit, *(unit[i] + unit[j] for i, j in pairs)])
    first, second = np.zeros((len(ahead), size)), np.zeros((len(ahead), size, size))
    first[:size] = unit / 2
    second[range(size), range(size), range(size)] = 1
    for row, (i, j) in enumerate(pairs, size):
        second[[row, i, j], i, j] = second[[row, i, j], j, i] = 0.5, -0.5, -0.5
    bend = -second.reshape(len(ahead), -1) / STEP**2
    offsets = STEP * np.vstack([np.zeros(size), ahead, -ahead])
    return offsets, np.vstack([first, -first]) / STEP, np.vstack([bend, bend])


def _propose(values: Floats, size: int, radius: Floats) -> tuple[Floats, Floats]:
    """An uphill step, within `radius` along each axis of curvature, and the gain that it promises."""
    _, first, second = _stencil(size)
    rise = values[:, 1:] - values[:, :1]
    gradient, bend = rise @ first, rise @ second
    if size > 1:
        bend, axes = np.linalg.eigh(bend.reshape(-1, size, size))
        gradient = (gradient[:, None] @ axes)[:, 0]
    # Upward curvature is followed even without a gradient, or a parameter could never leave its bound.
    length = np.abs(gradient) / (np.abs(bend) + 1e-9) + 0.1 * (bend < -1e-4)
    step = np.copysign(np.minimum(length, radius[:, None]), gradient)
    gain = (step * (gradient - 0.5 * bend * step)).sum(1)
    return (axes @ step[..., None])[..., 0] if size > 1 else step, gain


def maximise(
    objective: Objective, starts: Floats, tolerance: float = 1e-8, iterations: int = 100
) -> tuple[Floats, Floats]:
    """The local maximum above each start, and its value. It stops when under `tolerance` is left to gain."""
    count, size = starts.shape
    offsets = _stencil(size)[0]
    points, maxima = starts.copy(), np.empty(count)
    rows, here, radius = np.arange(count), starts, np.full(count, LONGEST_STEP)
    values = objective(here[:, None] + offsets, rows)
    for left in range(iterations, -1, -1):
        step, gain = _propose(values, size, radius)
        done = gain < (tolerance if left else np.inf)
        if done.any():
            # The last step is taken on trust only where it is short enough for the quadratic to hold.
            last = (np.abs(step).max(1) < 0.01) & (gain < tolerance)
            points[rows], maxima[rows] = here + step * last[:, None], values[:, 0] + gain * last
            if done.all():
                break
            rows = rows[~done]
            here, radius, values, step = (part[~done] for part in (here, radius, values, step))
        trial = objective((here + step)[:, None] + offsets, rows)
        better = trial[:, 0] > values[:, 0]
        here, values = here + step * better[:, None], np.where(better[:, None], trial, values)
        radius = np.where(better, np.minimum(2 * radius, LONGEST_STEP), np.abs(step).max(1) / 4)
    return points, maxima
