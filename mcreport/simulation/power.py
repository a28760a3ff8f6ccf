"""The chance that a study of n samples, drawn at random from the range, shows what it sets out to show."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import special

from mcreport.analysis.checks.design import FEWEST_TO_ACCEPT
from mcreport.simulation.scenario import Values
from mcreport.stats.fits import TAIL
from mcreport.stats.local import neighbours_for
from mcreport.stats.pairs import Floats, Mask, Precision
from mcreport.stats.wald import t_quantile

_NODES = (np.arange(4000) + 0.5) / 4000
# Studies, and the most samples drawn for each. Large studies differ less from one another.
_SMALL, _LARGE = (1000, 150), (150, 1000)
_ESTIMATES = 20_000


@dataclass(frozen=True)
class Design:
    """The samples, the two methods' imprecision, and the true line y = intercept + slope·x."""

    values: Values
    comparative: Precision
    candidate: Precision
    intercept: float = 0.0
    slope: float = 1.0

    def bias(self, levels: Floats) -> Floats:
        return self.intercept + (self.slope - 1) * levels

    def variances(self, true: Floats) -> tuple[Floats, Floats]:
        """Of y − a − b·x, and of a sample's estimated true value."""
        vx, vy = self.comparative.variance(true), self.candidate.variance(true + self.bias(true))
        scatter = vy + self.slope**2 * vx
        return scatter, vx * vy / scatter


def detection_power(design: Design, n: int, alpha: float, *, of_slope: bool) -> float:
    """The chance that the interval for the slope excludes 1, or that for the intercept 0.

    The variance is that of Deming regression with the true weights (Linnet, Clin Chem 1999;45:882),
    with the term for error in x. The test is a t test on Satterthwaite's degrees of freedom.
    """
    true = design.values.quantile(_NODES)
    scatter, blur = design.variances(true)
    weights = 1 / scatter
    centre = np.average(true, weights=weights)
    spread = np.mean(weights * (true - centre) ** 2)
    per_lever = (1 if of_slope else -centre) / spread
    influence = (0 if of_slope else 1 / weights.mean()) + per_lever * (true - centre)
    pulls = weights * (influence**2 + per_lever**2 * blur)
    df = float(np.clip(n * pulls.mean() ** 2 / np.mean(pulls**2), 1, n - 2))
    # A random draw may be short of the samples that count most. To second order, their leverage is the cost.
    leverage = np.average(weights * (1 / weights.mean() + (true - centre) ** 2 / spread), weights=pulls)
    se = np.sqrt(pulls.mean() / n * (1 + (leverage - 1) / n))
    # The half-width, in true SEs, at the quantiles of its distribution.
    half = t_quantile(df, 1 - alpha / 2) * np.sqrt(special.chdtri(df, _NODES[20::40]) / df)
    # A Deming slope's estimated SE grows with the slope itself, as far as the error is in x.
    x_share = np.average(design.slope**2 * design.comparative.variance(true) * weights, weights=pulls)
    growth = np.minimum(2 * x_share * half * se / design.slope, 0.9) if of_slope else 0.0
    shift = (design.slope - 1 if of_slope else design.intercept) / se
    above, below = (shift - half) / (1 - growth), (-shift - half) / (1 + growth)
    return float(np.mean(special.ndtr(above) + special.ndtr(below)))


def either_way(design: Design, deviation: float, *, of_slope: bool) -> list[Design]:
    """The designs with the deviation upwards and downwards."""
    return [
        replace(design, slope=1 + signed, intercept=0.0)
        if of_slope
        else replace(design, slope=1.0, intercept=signed)
        for signed in (deviation, -deviation)
    ]


def _dot(left: Floats, right: Floats) -> Floats:
    """One sum of products for each study."""
    return np.asarray(np.einsum("ij,ij->i", left, right))[:, None]


@cache
def _random_numbers(studies: int, samples: int) -> tuple[Floats, Floats, Floats]:
    """The same for every size and design, so that power rises smoothly with the size."""
    rng, shape = np.random.default_rng(0), (studies, samples)
    # Each sample's quantiles are spread evenly over the studies, and independent within a study.
    ranks = rng.permuted(np.broadcast_to(np.arange(studies)[:, None], shape), axis=0)
    return (ranks + rng.random(shape)) / studies, rng.normal(size=shape), rng.normal(size=shape)


class _Studies:
    """Studies of n samples, one to a row, fitted with the true weights and linearised about the truth.

    A study too large to draw has fewer samples, each as precise as the several that it stands for.
    """

    def __init__(self, design: Design, n: int) -> None:
        studies, most = _SMALL if n <= _SMALL[1] else _LARGE
        self.drawn = min(n, most)
        self._shrink = (self.drawn / n) ** 0.5
        quantiles, noise, level_noise = (part[:, : self.drawn] for part in _random_numbers(studies, most))
        true = design.values.quantile(quantiles)
        scatter, blur = design.variances(true)
        root, level = scatter**-0.5, true + np.sqrt(blur) * level_noise
        self.x = level - design.slope * design.comparative.variance(true) * root * noise
        # Weighted orthonormal polynomials of degree 0, 1 and 2, and their coefficients.
        self._basis: list[Floats] = []
        self._coefficients: list[Floats] = []
        self._centre = design.values.quantile(np.array(0.5))
        column, powers = root, np.array([[1.0, 0.0, 0.0]])
        for _ in range(3):
            for earlier, earlier_powers in zip(self._basis, self._coefficients, strict=True):
                overlap = _dot(column, earlier)
                column, powers = column - overlap * earlier, powers - overlap * earlier_powers
            length = np.sqrt(_dot(column, column))
            self._basis.append(column / length)
            self._coefficients.append(powers / length)
            column = self._basis[-1] * (level - self._centre)
            powers = np.roll(self._coefficients[-1], 1, axis=1)
        flat, tilt, _ = self._basis
        # Error in the levels overstates their spread, which a Deming slope corrects at a cost in precision.
        self.dilution = _dot(tilt, root * level) / _dot(tilt, root * true)
        z = [_dot(column, noise) for column in self._basis]
        residual = noise - flat * z[0] - tilt * z[1]
        self._left_out = (residual / (1 - flat**2 - tilt**2)) ** 2 * (self.drawn - 1) / self.drawn
        self.curve_scale = np.sqrt((_dot(residual, residual) - z[2] ** 2) / (self.drawn - 3))

    def terms(self, level: float) -> list[Floats]:
        """What a unit of noise along each polynomial adds to the fitted bias at a level."""
        powers = (level - self._centre) ** np.arange(3)
        return [self._shrink * (part @ powers)[:, None] for part in self._coefficients]

    def half_width(self, height: Floats, lever: Floats) -> Floats:
        """Of the line's jackknife interval, on Satterthwaite's degrees of freedom."""
        pulls = (self._basis[0] * height + self._basis[1] * lever) ** 2
        df = np.minimum((height**2 + lever**2) ** 2 / _dot(pulls, pulls), self.drawn - 2)
        return np.asarray(special.stdtrit(df, 1 - TAIL) * np.sqrt(_dot(pulls, self._left_out)))


def _contradicted(
    line: Floats, line_variance: Floats, scatter: float, n: int, allowed: float, rng: np.random.Generator
) -> Mask:
    """Whether, by chance, the closest samples put the bias outside the allowance and apart from the line."""
    # Tricube weights leave them worth about three quarters of their number.
    worth = 0.75 * max(8, neighbours_for(n) / 3)
    variance = scatter / worth
    gap = np.sqrt(np.maximum(variance - line_variance, 0)) * rng.normal(size=line.shape)
    half = t_quantile(worth - 2) * np.sqrt(variance * rng.chisquare(worth - 2, line.shape) / (worth - 2))
    return np.asarray((np.abs(line + gap) > allowed) & (np.abs(gap) > half))


def acceptance_power(design: Design, n: int, limits: Floats, allowable: Floats) -> tuple[float, Floats]:
    """The chance of passing at all the limits, and at each.

    A limit passes if it is inside the x values, the allowance holds the intervals of both the line and the
    parabola, and the closest samples do not contradict the line. The estimates are independent of the
    widths, so they are drawn afresh many times.
    """
    if n < FEWEST_TO_ACCEPT:
        return 0.0, np.zeros(len(limits))
    studies, rng = _Studies(design, n), np.random.default_rng(0)
    count = len(studies.x)
    z, luck = rng.normal(size=(3, count, _ESTIMATES // count)), rng.random((count, _ESTIMATES // count))
    passed = []
    for level, allowed, bias in zip(limits, allowable, design.bias(limits), strict=True):
        height, lever, bend = studies.terms(level)
        line = bias + height * z[0] + lever * studies.dilution * z[1]
        line_half = studies.half_width(height, lever * studies.dilution)
        curve_half = (
            t_quantile(studies.drawn - 3) * studies.curve_scale * np.sqrt(height**2 + lever**2 + bend**2)
        )
        inside = np.maximum(np.abs(line) + line_half, np.abs(line + bend * z[2]) + curve_half) <= allowed
        inside &= ~_contradicted(
            line, height**2 + lever**2, float(design.variances(level)[0]), n, allowed, rng
        )
        for side in (studies.x <= level, studies.x >= level):
            # The samples that were not drawn may reach the limit too.
            inside &= side.any(axis=1, keepdims=True) | (luck > (1 - side.mean()) ** (n - studies.drawn))
        passed.append(inside)
    return float(np.all(passed, axis=0).mean()), np.mean(passed, axis=(1, 2))
