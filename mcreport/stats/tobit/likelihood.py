"""The likelihood of y = a + b·x + N(0, σ²) with censored y (Tobin 1958), and its maximum.

The parameters are the line's height at a centre, its slope and ln σ.
"""

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.stats.censored.likelihood import LOG_ROOT_2PI, censored_terms
from mcreport.stats.censored.newton import Maximum, Point, maximise
from mcreport.stats.pairs import Floats, Pairs

NO_MAXIMUM = (
    "Tobit regression found no best line: the quantified results lie exactly on a line, or at too few "
    "levels. Add samples over a wider range, or export the results with more digits."
)


class Likelihood:
    """The Tobit likelihood, centred on the mean x of the m quantified results."""

    largest_steps = np.array([np.inf, np.inf, 1.0])

    def __init__(self, pairs: Pairs) -> None:
        self.y, self.side, self.censored = pairs.y, pairs.y_side.astype(float), ~pairs.complete
        self.m = int(pairs.complete.sum())
        self.centre = float(pairs.x[pairs.complete].mean())
        self.design = np.array([np.ones(len(pairs)), pairs.x - self.centre])

    def at(self, theta: Floats) -> Point:
        """The log-likelihood, score and Hessian at these parameters."""
        sigma, side = np.exp(theta[2]), self.side[self.censored]
        z = (self.y - theta[:2] @ self.design) / sigma
        # Each result's log-likelihood, with its first two derivatives by −z.
        log, pull, bend = -z * z / 2 - LOG_ROOT_2PI - theta[2], z.copy(), np.full(len(z), -1.0)
        log[self.censored], pull[self.censored], bend[self.censored] = censored_terms(z[self.censored], side)

        rates = np.vstack([self.design / sigma, z])
        score, hessian = rates @ pull, rates * bend @ rates.T
        hessian[2] -= score
        hessian[:2, 2] -= score[:2]
        score[2] -= self.m
        return Point(theta, float(log.sum()), score, hessian)

    def maximum(self) -> Maximum:
        """Maximise by Newton's method, from least squares with each limit in place of its result."""
        lever = self.design[1] - self.design[1].mean()
        slope = lever @ (self.y - self.y.mean()) / (lever @ lever)
        level = self.y - slope * self.design[1]
        rounding_error = 1e-13 * np.abs(self.y).max()
        if level.std() <= rounding_error:
            raise NotApplicable(NO_MAXIMUM)
        try:
            best = maximise(self, np.array([level.mean(), slope, np.log(level.std())]), np.eye(3))
            # The solver stops within a thousandth of a standard error; each further step squares that.
            for _ in range(2):
                best = maximise(self, best.point.theta + best.covariance @ best.point.score, best.free)
        except NotApplicable:
            raise NotApplicable(NO_MAXIMUM) from None
        if np.exp(best.point.theta[2]) <= rounding_error:
            raise NotApplicable(NO_MAXIMUM)
        return best
