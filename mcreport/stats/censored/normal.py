"""Censored Deming regression with normal true values and constant SDs.

With ξ ~ N(μ, τ²) and error variances λσ² and σ², a pair is bivariate normal. The parameters are the
line's height at a centre, its slope, μ, ln τ and ln σ.
"""

from itertools import combinations

import numpy as np
from scipy import special

from mcreport.stats.censored.latent import unit_nodes
from mcreport.stats.censored.likelihood import LOG_ROOT_2PI
from mcreport.stats.censored.likelihood_ratio import line_uncertainty
from mcreport.stats.censored.model import moment_line
from mcreport.stats.censored.newton import Point, maximise
from mcreport.stats.censored.sample import distinct, require_enough, sample_notes, with_effective_limits
from mcreport.stats.fits import Line
from mcreport.stats.pairs import QUANTIFIED, Floats, Options, Pairs

# Censored pairs are taken in blocks, to bound the memory of their quadrature.
BLOCK_PAIRS = 4096


def censored_deming_normal(pairs: Pairs, interval: str, options: Options) -> Line:
    """The normal model's line, with an `analytical` (Wald) or `profile` interval, or `none`."""
    if not pairs.complete.all():
        require_enough(pairs)
    likelihood = _Likelihood(with_effective_limits(pairs), options.error_ratio)
    maximum = maximise(likelihood, likelihood.start, np.eye(5))
    height, b, _, _, log_sigma = map(float, maximum.point.theta)
    centre, m = float(likelihood.mean[0]), likelihood.m
    details = {"s0": float(np.exp(log_sigma)), "cv": 0.0, "log_likelihood": float(maximum.point.value)}
    return Line(
        height - b * centre, b, line_uncertainty(maximum, centre, m, interval), sample_notes(pairs), details
    )


class _Likelihood:
    """The normal model's likelihood. Results are held as distances from the complete pairs' means."""

    largest_steps = np.array([np.inf, np.inf, np.inf, 1.0, 1.0])

    def __init__(self, pairs: Pairs, ratio: float) -> None:
        x, y = pairs.x[pairs.complete], pairs.y[pairs.complete]
        self.ratio, self.m, self.mean = ratio, len(x), np.mean([x, y], axis=1)
        _, self.slope = moment_line(x, y, np.ones(self.m), ratio)
        # Moments about Deming's line lose no digits when the correlation is nearly 1.
        self.moments = np.cov(x, y - self.mean[1] - self.slope * (x - self.mean[0]), ddof=0)
        tau2 = self.moments[0, 0] + self.moments[0, 1] / self.slope
        sigma2 = self.moments[1, 1] / (1 + ratio * self.slope**2)
        self.start = np.r_[self.mean[1], self.slope, self.mean[0], np.log([tau2, sigma2]) / 2]

        centred, counts = distinct(
            Pairs(pairs.x - self.mean[0], pairs.y - self.mean[1], pairs.x_side, pairs.y_side)
        )
        x_known, y_known = centred.x_side == QUANTIFIED, centred.y_side == QUANTIFIED
        self.blocks = [
            (centred.take(rows[start : start + BLOCK_PAIRS]), counts[rows[start : start + BLOCK_PAIRS]])
            for rows in map(np.flatnonzero, (x_known & ~y_known, ~x_known & y_known, ~x_known & ~y_known))
            for start in range(0, len(rows), BLOCK_PAIRS)
        ]

    def at(self, theta: Floats) -> Point:
        """The value and derivatives, by central differences that are small beside each scale."""
        tau, sigma = np.exp(theta[3:])
        gap_sd = sigma * np.sqrt(1 + self.ratio * theta[1] ** 2)
        sizes = 3e-4 * np.array([gap_sd, min(gap_sd / tau, abs(theta[1])), tau, 1, 1])
        sizes = (theta + sizes) - theta
        steps, value = np.diag(sizes), self.value(theta)
        up, down = (np.array([self.value(theta + sign * step) for step in steps]) for sign in (1, -1))
        bends = np.diag(up + down - 2 * value)
        for i, j in combinations(range(5), 2):
            both = self.value(theta + steps[i] + steps[j]) + self.value(theta - steps[i] - steps[j])
            bends[i, j] = bends[j, i] = (both - 2 * value - bends[i, i] - bends[j, j]) / 2
        return Point(theta, value, (up - down) / (2 * sizes), bends / np.outer(sizes, sizes))

    def value(self, theta: Floats) -> float:
        """The log-likelihood. The complete pairs enter through their moments."""
        b, (tau2, sigma2) = theta[1], np.exp(2 * theta[3:])
        mean_x = theta[2] - self.mean[0]
        mean_y = theta[0] - self.mean[1] + b * mean_x
        sxx, sxy, syy = tau2 + self.ratio * sigma2, b * tau2, b * b * tau2 + sigma2
        # The variance of y given x, in a form that subtracts nothing.
        given_x = sigma2 * (1 + self.ratio * b * sxy / sxx)

        tilt = np.array([self.slope - sxy / sxx, 1])
        squares = (self.moments[0, 0] + mean_x**2) / sxx
        squares += (tilt @ self.moments @ tilt + (mean_y - sxy / sxx * mean_x) ** 2) / given_x
        total = -self.m * (2 * LOG_ROOT_2PI + (np.log(sxx) + np.log(given_x) + squares) / 2)

        rho, rest = sxy / np.sqrt(sxx) / np.sqrt(syy), np.sqrt(given_x / syy)
        for pairs, counts in self.blocks:
            u, v = (pairs.x - mean_x) / np.sqrt(sxx), (pairs.y - mean_y) / np.sqrt(syy)
            if pairs.x_side[0] == QUANTIFIED:
                log = special.log_ndtr(pairs.y_side * (rho * u - v) / rest)
                log -= (u * u + np.log(sxx)) / 2 + LOG_ROOT_2PI
            elif pairs.y_side[0] == QUANTIFIED:
                log = special.log_ndtr(pairs.x_side * (rho * v - u) / rest)
                log -= (v * v + np.log(syy)) / 2 + LOG_ROOT_2PI
            else:
                fisher_z = np.arcsinh(rho / rest) * pairs.x_side * pairs.y_side
                log = log_bivariate_cdf(-pairs.x_side * u, -pairs.y_side * v, fisher_z)
            total += counts @ log
        return total


def log_bivariate_cdf(h: Floats, k: Floats, fisher_z: Floats) -> Floats:
    """ln P(U < h, V < k) for standard normal U and V with correlation tanh(fisher_z).

    The derivative by the correlation is the density (Plackett 1954). Integrating it upwards, from 0 or
    from −1, adds only positive terms, and so keeps its accuracy far into the tails.
    """
    along, across = (h + k) ** 2 / 8, (h - k) ** 2 / 8
    depth = np.log1p((40 + across) / (along * np.exp(-2 * fisher_z) + 1e-20)) / 2
    width = np.where(fisher_z < 0, depth, fisher_z)[:, None]
    nodes, weights = unit_nodes(96)
    z = fisher_z[:, None] - width * nodes
    exponent = -along[:, None] * (1 + np.exp(-2 * z)) - across[:, None] * (1 + np.exp(2 * z))
    top = exponent.max(axis=1)
    with np.errstate(divide="ignore"):
        rise = top + np.log(np.exp(exponent - top[:, None]) * width / np.cosh(z) @ weights / (2 * np.pi))
        opposed = np.log(np.maximum(special.ndtr(np.minimum(h, k)) - special.ndtr(-np.maximum(h, k)), 0))
    return np.logaddexp(np.where(fisher_z < 0, opposed, special.log_ndtr(h) + special.log_ndtr(k)), rise)
