"""The chance that a study of n samples, drawn at random from the range, shows what it sets out to show."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from mcreport.analysis.checks.design import FEWEST_TO_ACCEPT
from mcreport.simulation.scenario import Values
from mcreport.stats.fits import TAIL
from mcreport.stats.pairs import Floats, Precision
from mcreport.stats.wald import t_quantile

_NODES = (np.arange(4000) + 0.5) / 4000
_STUDIES = 2000
# A larger study is drawn as this many samples, each as precise as the several that it stands for.
_MOST_DRAWN = 120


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
    df = min(n - 2, n * pulls.mean() ** 2 / np.mean(pulls**2))
    # A random draw may be short of the samples that count most. To second order, their leverage is the cost.
    leverage = np.average(weights * (1 / weights.mean() + (true - centre) ** 2 / spread), weights=pulls)
    variance = pulls.mean() / n * (1 + (leverage - 1) / n)
    shift = abs(design.slope - 1 if of_slope else design.intercept) / np.sqrt(variance)
    # The estimated SE, over the true one, at the quantiles of its distribution.
    se = np.sqrt(special.chdtri(max(df, 1), _NODES[20::40]) / max(df, 1))
    critical = t_quantile(max(df, 1), 1 - alpha / 2) * se
    return float(np.mean(special.ndtr(shift - critical) + special.ndtr(-shift - critical)))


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


class Acceptance:
    """The verdict's rules, applied at once to many studies of one design, with a fixed seed.

    A limit passes if it is inside the x values, and the allowance holds both the line's jackknife
    interval and the parabola's interval. Both fits are linearised about the true line.
    """

    def __init__(self, design: Design, limits: Floats, allowable: Floats) -> None:
        self._limits, self._allowable, self._bias = limits, allowable, design.bias(limits)
        rng, shape = np.random.default_rng(0), (_STUDIES, _MOST_DRAWN)
        self._true = design.values.quantile(rng.random(shape))
        scatter, blur = design.variances(self._true)
        self._root_weights, self._noise = scatter**-0.5, rng.normal(size=shape)
        level_error = np.sqrt(blur) * rng.normal(size=shape)
        self._level = self._true + level_error
        x_share = design.slope * design.comparative.variance(self._true) * self._root_weights
        x = self._level - x_share * self._noise
        self._needed_to_cover = np.column_stack(
            [np.maximum(self._first(x <= at, rng), self._first(x >= at, rng)) for at in limits]
        )

    @staticmethod
    def _first(found: np.ndarray, rng: np.random.Generator) -> Floats:
        """How many samples each study takes to find one, going on past those drawn where need be."""
        later = _MOST_DRAWN + rng.geometric(max(found.mean(), 1e-12), _STUDIES)
        return np.where(found.any(axis=1), found.argmax(axis=1) + 1.0, later)

    def power(self, n: int) -> tuple[float, Floats]:
        """The chance of passing at all the limits, and at each."""
        drawn = min(n, _MOST_DRAWN)
        if n < FEWEST_TO_ACCEPT:
            return 0.0, np.zeros(len(self._limits))
        root, noise, level = self._root_weights[:, :drawn], self._noise[:, :drawn], self._level[:, :drawn]
        # Orthonormal polynomials of degree 0, 1 and 2: weighted at the samples, and plain at the limits.
        at_samples: list[Floats] = []
        at_limits: list[Floats] = []
        column, row = root, np.ones((_STUDIES, len(self._limits)))
        for _ in range(3):
            for earlier_column, earlier_row in zip(at_samples, at_limits, strict=True):
                overlap = _dot(column, earlier_column)
                column, row = column - overlap * earlier_column, row - overlap * earlier_row
            length = np.sqrt(_dot(column, column))
            at_samples.append(column / length)
            at_limits.append(row / length)
            column, row = at_samples[-1] * level, at_limits[-1] * self._limits
        (flat, tilt, _), (height, lever, bend) = at_samples, np.array(at_limits) * (drawn / n) ** 0.5
        z = [_dot(column, noise) for column in at_samples]
        # Error in the levels overstates their spread, which a Deming slope corrects at a cost in precision.
        dilution = _dot(tilt, root * level) / _dot(tilt, root * self._true[:, :drawn])
        line = self._bias + height * z[0] + lever * dilution * z[1]
        residual = noise - flat * z[0] - tilt * z[1]
        left_out = (residual / (1 - flat**2 - tilt**2)) ** 2 * (drawn - 1) / drawn
        line_half = np.empty_like(line)
        for j in range(len(self._limits)):
            pulls = (flat * height[:, [j]] + tilt * (lever[:, [j]] * dilution)) ** 2
            df = np.minimum(pulls.sum(axis=1) ** 2 / _dot(pulls, pulls)[:, 0], drawn - 2)
            line_half[:, j] = special.stdtrit(df, 1 - TAIL) * np.sqrt(_dot(pulls, left_out)[:, 0])
        scale = (_dot(residual, residual) - z[2] ** 2) / (drawn - 3)
        curve_half = t_quantile(drawn - 3) * np.sqrt(scale * (height**2 + lever**2 + bend**2))
        reach = np.maximum(np.abs(line) + line_half, np.abs(line + bend * z[2]) + curve_half)
        passed = (reach <= self._allowable) & (self._needed_to_cover <= n)
        return float(passed.all(axis=1).mean()), passed.mean(axis=0)
