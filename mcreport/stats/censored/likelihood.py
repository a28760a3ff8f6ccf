"""The penalised log-likelihood of the precision-profile model, with its first two derivatives.

The parameters are the line's height at a centre, its slope, ln s0, ln cv and the spline coefficients γ.
A pair's score is the posterior mean of the score it would have if its true value were known, and its
Hessian is the posterior mean of that Hessian plus the posterior variance of that score (Louis 1982).
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from mcreport.stats.censored.latent import SPLINES, Axis, normaliser, splines
from mcreport.stats.censored.model import LineModel
from mcreport.stats.censored.newton import Point
from mcreport.stats.censored.quadrature import nodes
from mcreport.stats.pairs import QUANTIFIED, Floats, Pairs, Sides

PARAMETERS = 4 + SPLINES
LOG_ROOT_2PI = np.log(2 * np.pi) / 2
# Nodes per block: small enough to stay in the processor's cache. Twice as many measured 2.5 times slower.
BLOCK_NODES = 1 << 12

# A weak penalty keeps the estimates finite.
# It is θ'·PENALTY·θ/2: 0.01 on squared second differences of γ, 1/8 on ln(s0/cv)².
PENALTY = np.zeros((PARAMETERS, PARAMETERS))
PENALTY[2:4, 2:4] = np.array([[1, -1], [-1, 1]]) / 4
PENALTY[4:, 4:] = 0.02 * np.diff(np.eye(SPLINES), 2) @ np.diff(np.eye(SPLINES), 2).T


class Likelihood:
    """The likelihood of distinct `pairs`, each of which occurs `counts` times.

    `typical` is the level at which the constant and proportional errors are expected to be equal.
    """

    largest_steps = np.r_[np.inf, np.inf, 1.0, 1.0, np.full(SPLINES, 5.0)]

    def __init__(
        self, pairs: Pairs, counts: Floats, axis: Axis, ratio: float, centre: float, typical: float
    ) -> None:
        self.axis, self.ratio, self.centre, self.typical = axis, ratio, centre, typical
        self.n = counts.sum()
        # With both results censored, a pair's window spans much of the axis and needs more nodes.
        wide = (pairs.x_side != QUANTIFIED) & (pairs.y_side != QUANTIFIED)
        self._blocks = []
        for rows, per_panel in ((np.flatnonzero(~wide), 16), (np.flatnonzero(wide), 64)):
            size = BLOCK_NODES // (2 * per_panel)
            for block in (rows[start : start + size] for start in range(0, len(rows), size)):
                self._blocks.append((pairs.take(block), counts[block], per_panel))

    def model(self, theta: Floats) -> LineModel:
        """The line and error SDs that the parameters stand for."""
        height, b = theta[:2]
        s0, cv = np.exp(theta[2:4])
        return LineModel(height - b * self.centre, b, s0, cv, self.ratio)

    def theta(self, model: LineModel, gamma: Floats) -> Floats:
        """The parameters for a model and spline coefficients."""
        return np.r_[model.a + model.b * self.centre, model.b, np.log([model.s0, model.cv]), gamma]

    def penalty(self, theta: Floats) -> tuple[float, Floats]:
        """The penalty and its gradient."""
        offset = theta.copy()
        offset[2] -= np.log(self.typical)
        return float(offset @ PENALTY @ offset / 2), PENALTY @ offset

    def at(self, theta: Floats) -> Point:
        """The penalised log-likelihood, score and Hessian at these parameters."""
        penalty, gradient = self.penalty(theta)
        value, score, hessian = -penalty, -gradient, -PENALTY
        if not theta[1] > 0:
            return Point(theta, -np.inf, score, hessian)
        log_total, mean, covariance = normaliser(theta[4:])
        value -= self.n * log_total
        score[4:] -= self.n * mean
        hessian[4:, 4:] -= self.n * covariance
        for block in self._blocks:
            part = self._block(theta, *block)
            value, score, hessian = value + part.value, score + part.score, hessian + part.hessian
        return Point(theta, value, score, hessian)

    def _block(self, theta: Floats, pairs: Pairs, counts: Floats, per_panel: int) -> Point:
        model = self.model(theta)
        position, weights = nodes(pairs, model, self.axis, per_panel)
        level = self.axis.level(position)
        variance = model.variance(level)
        sd, lever, constant = np.sqrt(variance), level - self.centre, model.s0**2 / variance
        x = _terms(pairs.x, pairs.x_side, level, np.sqrt(self.ratio) * sd)
        y = _terms(pairs.y, pairs.y_side, theta[0] + model.b * lever, sd)
        basis = splines(position.ravel())

        exponent = x.log + y.log + (theta[4:] @ basis).reshape(level.shape)
        top = exponent.max(axis=1, keepdims=True)
        mass = weights * np.exp(exponent - top)
        total = mass.sum(axis=1, keepdims=True)
        posterior = mass / total
        weight = (posterior * counts[:, None]).ravel()

        # The mean of y depends on the first two parameters, and ln SD on the next two.
        of_mean = np.array([1 / sd, lever / sd]).reshape(2, -1)
        of_sd = np.array([constant, 1 - constant]).reshape(2, -1)
        by_sd = (x.by_sd + y.by_sd).ravel()
        scores = np.concatenate([of_mean * y.by_mean.ravel(), of_sd * by_sd, basis])
        means = np.einsum("pik,ik->pi", scores.reshape(PARAMETERS, *level.shape), posterior)
        scores *= np.sqrt(weight)
        hessian = scores @ scores.T - means * counts @ means.T
        mixed = of_mean * (weight * y.by_both.ravel()) @ of_sd.T
        hessian[:2, :2] += of_mean * (weight * y.by_mean_twice.ravel()) @ of_mean.T
        hessian[:2, 2:4] += mixed
        hessian[2:4, :2] += mixed.T
        hessian[2:4, 2:4] += of_sd * (weight * (x.by_sd_twice + y.by_sd_twice).ravel()) @ of_sd.T
        hessian[2:4, 2:4] += 2 * (weight * by_sd) @ (of_sd[0] * of_sd[1]) * np.array([[1, -1], [-1, 1]])
        return Point(theta, counts @ (top + np.log(total))[:, 0], means @ counts, hessian)


class _Terms(NamedTuple):
    """One result's log-likelihood, and its derivatives by the mean (in SDs) and by ln SD."""

    log: Floats
    by_mean: Floats
    by_sd: Floats
    by_mean_twice: Floats
    by_both: Floats
    by_sd_twice: Floats


def censored_terms(u: Floats, side: Floats | Sides) -> tuple[Floats, Floats, Floats]:
    """ln P(a result lies beyond a limit u SDs above its mean), and two derivatives by the mean in SDs."""
    inside = -side * u
    hazard = np.sqrt(2 / np.pi) / special.erfcx(-inside / np.sqrt(2))
    return special.log_ndtr(inside), side * hazard, -hazard * (hazard + inside)


def _terms(values: Floats, sides: Sides, mean: Floats, sd: Floats) -> _Terms:
    u = (values[:, None] - mean) / sd
    log, by_mean, by_mean_twice = -u * u / 2 - np.log(sd) - LOG_ROOT_2PI, u.copy(), np.full(u.shape, -1.0)
    censored = sides != QUANTIFIED
    if censored.any():
        terms = censored_terms(u[censored], sides[censored, None])
        log[censored], by_mean[censored], by_mean_twice[censored] = terms
    by_both = by_mean_twice * u - by_mean
    return _Terms(log, by_mean, by_mean * u - ~censored[:, None], by_mean_twice, by_both, by_both * u)
