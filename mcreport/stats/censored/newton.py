"""Damped Newton ascent, within a linear subspace of the parameters."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.stats.pairs import Floats

NOT_CONVERGED = (
    "Censored Deming regression found no best line for these results. "
    "Look for gross errors, or add samples over a wider range."
)
# Guards against an endless search. A fit usually takes about 20 steps, and few halvings.
MOST_STEPS = 100
MOST_HALVINGS = 20
# Score × step, which is the squared distance from the maximum in standard errors.
CONVERGED = 1e-6
# This close, the gain from a step can be smaller than the error of a quadrature.
NEAR = 1e-2


@dataclass(frozen=True, eq=False)
class Point:
    """A log-likelihood and its derivatives at `theta`.

    The parameters, of which the first two are the line's height at a centre and its slope.
    """

    theta: Floats
    value: float
    score: Floats
    hessian: Floats

    @property
    def finite(self) -> bool:
        return bool(np.isfinite(self.value) and np.isfinite(self.hessian).all())


class Objective(Protocol):
    """A log-likelihood to maximise, with the most that one step may change each parameter."""

    @property
    def largest_steps(self) -> Floats: ...

    def at(self, theta: Floats) -> Point: ...


@dataclass(frozen=True, eq=False)
class Maximum:
    """The maximum of `objective` along the columns of `free`, with the inverse information there."""

    objective: Objective
    free: Floats
    point: Point
    covariance: Floats


def maximise(objective: Objective, start: Floats, free: Floats) -> Maximum:
    """Find the maximum from `start`, moving only along the columns of `free`, or raise NotApplicable."""
    # A trial step may overflow; it is then rejected as not finite.
    with np.errstate(all="ignore"):
        point = objective.at(start)
        for _ in range(MOST_STEPS):
            if not point.finite:
                break
            inverse, concave = _inverse_information(point, free)
            step = inverse @ point.score
            distance = point.score @ step
            if distance < CONVERGED:
                if not concave:
                    break
                return Maximum(objective, free, point, inverse)
            step /= max(1.0, np.abs(step / objective.largest_steps).max())
            point = _climb(objective, point, step, slack=NEAR if distance < NEAR else 0.0)
    raise NotApplicable(NOT_CONVERGED)


def _inverse_information(point: Point, free: Floats) -> tuple[Floats, bool]:
    """The inverse information in the free directions, and whether the likelihood is concave.

    Scaling to a unit diagonal removes the units; absolute eigenvalues make every step go uphill.
    """
    information = -free.T @ point.hessian @ free
    scale = np.sqrt(np.maximum(np.abs(np.diag(information)), np.finfo(float).tiny))
    values, vectors = np.linalg.eigh(information / scale / scale[:, None])
    directions = free / scale @ vectors
    return directions / np.maximum(np.abs(values), 1e-12) @ directions.T, bool(values[0] > 1e-12)


def _climb(objective: Objective, point: Point, step: Floats, slack: float) -> Point:
    """Take the step, halved until the likelihood rises or falls by less than `slack`."""
    for halvings in range(MOST_HALVINGS):
        trial = objective.at(point.theta + step / 2**halvings)
        if trial.finite and trial.value > point.value - slack:
            return trial
    raise NotApplicable(NOT_CONVERGED)
