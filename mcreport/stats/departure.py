"""The bias as a line plus a departure from it, whose size is unknown and averaged over.

Residuals are divided by the scatter at their level. The departure is a Gaussian process with the kernel
exp(−distance/length) and an SD of τ times the scatter. The line and the scatter's scale have flat priors, so
each τ has a restricted likelihood and gives a t distribution for the bias. The interval has the mean and the
variance of their mixture. The constants were tuned by simulation: see benchmarks/error-rates.md.

The process is linear between fixed knots, so the data enter through a few sums, in time proportional to n.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import linalg

from mcreport.stats.pairs import Floats, Precision
from mcreport.stats.wald import t_quantile

# Tuned by simulation, as the other constants here were.
KNOTS = 49
# As a share of the range.
LENGTH = 0.2
SIZES = np.geomspace(0.03, 30, 19)
_PRIOR = SIZES**0.5 / (1 + (SIZES / 3) ** 3)
_LOG_PRIOR = np.log(_PRIOR / _PRIOR.sum())
# Signals saturate, so the top of the range may bend by about one SD whatever the rest shows.
_TOP_POWER = 5
# The line and that bend come before the knots.
_FIXED = 3
TERMS = _FIXED + KNOTS


@dataclass(frozen=True)
class Axis:
    """Levels from `low` to `high`, on a logarithmic scale with an `offset` that puts the median midway."""

    low: float
    high: float
    offset: float
    scatter: Precision

    @classmethod
    def of(cls, level: Floats, scatter: Precision) -> Self:
        low, high = float(level.min()), float(level.max())
        span, median = high - low, float(np.median(level)) - low
        offset = median**2 / max(span - 2 * median, 1e-3 * median, 1e-9 * span)
        return cls(low, high, max(offset, low, 1e-3 * span), scatter)

    @property
    def length(self) -> float:
        """A calibration cannot bend much within a twofold change in level."""
        return max(LENGTH, np.log(2) / np.log(self.high / self.low) if self.low > 0 else 0.0)

    def sd(self, level: Floats) -> Floats:
        return np.maximum(np.sqrt(self.scatter.variance(level)), 1e-13 * (self.high - self.low))

    def terms(self, level: Floats) -> Floats:
        """A row for each level, in units of the scatter there."""
        span = self.high - self.low
        along = (level - self.low) / span
        inside = np.clip(along, 0, 1)
        place = (KNOTS - 1) * np.log1p(inside * span / self.offset) / np.log1p(span / self.offset)
        knot, rows = np.minimum(place.astype(int), KNOTS - 2), np.arange(len(level))
        terms = np.zeros((len(level), TERMS))
        terms[:, 0] = self.sd(np.array(self.high)) / self.sd(level)
        terms[:, 1] = terms[:, 0] * along
        terms[:, 2] = (LENGTH / self.length) ** 0.5 * inside**_TOP_POWER
        terms[rows, _FIXED + knot] = knot + 1 - place
        terms[rows, _FIXED + knot + 1] = place - knot
        return terms

    @cached_property
    def root(self) -> Floats:
        """The Cholesky factor of the knots' correlations, which for this kernel has a closed form."""
        step = np.exp(-1 / ((KNOTS - 1) * self.length))
        root = np.tril(step ** np.abs(np.subtract.outer(np.arange(KNOTS), np.arange(KNOTS))))
        root[:, 1:] *= np.sqrt(1 - step**2)
        return root


class Sums(NamedTuple):
    """The sums of squares and products that the fit needs. Those of two sets of samples add up.

    `products` and `squares` may have leading dimensions, for many studies that share their levels.
    """

    gram: Floats
    products: Floats
    squares: Floats
    n: int

    @classmethod
    def of(cls, terms: Floats, z: Floats) -> "Sums":
        return cls(terms.T @ terms, z @ terms, np.sum(z * z, axis=-1), len(terms))

    def plus(self, other: "Sums") -> "Sums":
        return Sums(
            self.gram + other.gram,
            self.products + other.products,
            self.squares + other.squares,
            self.n + other.n,
        )


class Departure:
    """The estimated departure of the true bias from the line that the residuals were taken from."""

    def __init__(self, axis: Axis, sums: Sums) -> None:
        self.axis, self.sums, self.df = axis, sums, sums.n - 2
        fixed = sums.gram[:_FIXED, :_FIXED] + np.diag([0.0, 0.0, 1.0])
        self._whiten = linalg.solve_triangular(np.linalg.cholesky(fixed), np.eye(_FIXED), lower=True).T
        overlap = self._whiten.T @ sums.gram[:_FIXED, _FIXED:]
        left = axis.root.T @ (sums.gram[_FIXED:, _FIXED:] - overlap.T @ overlap) @ axis.root
        strength, rotation = np.linalg.eigh(left)
        strength, modes = np.maximum(strength, 0), axis.root @ rotation
        # Each mode of the departure, less what the fixed terms can mimic of it.
        self._modes = np.vstack([-self._whiten @ overlap @ modes, modes])
        self._fixed = sums.products[..., :_FIXED] @ self._whiten
        self._effects = sums.products @ self._modes
        self._shrink = 1 / (strength + SIZES[:, None] ** -2)
        straight = np.maximum(sums.squares - np.sum(self._fixed**2, axis=-1), 1e-300)[..., None]
        unexplained = np.maximum(1 - self._effects**2 @ self._shrink.T / straight, 1e-12)
        self._variance = straight * unexplained / self.df
        fit = -np.log1p(strength * SIZES[:, None] ** 2).sum(axis=1) / 2 - self.df / 2 * np.log(unexplained)
        # By hand, as SciPy's logsumexp has a large fixed cost.
        best = np.max(fit + _LOG_PRIOR, axis=-1, keepdims=True)
        odds = np.exp(fit + _LOG_PRIOR - best)
        total = odds.sum(axis=-1, keepdims=True)
        self._weights, evidence = odds / total, best + np.log(total)
        # The Bayes factor for no departure, capped at 1.
        self.straightness: Floats = np.exp(-np.maximum(evidence, 0))

    def estimate(self, levels: Floats) -> Floats:
        """For one study, and cheap at any number of levels."""
        coefficients = self._modes @ (self._weights @ self._shrink * self._effects)
        coefficients[:_FIXED] += self._whiten @ self._fixed
        return self.axis.terms(levels) @ coefficients * self.axis.sd(levels)

    def moments(self, levels: Floats) -> tuple[Floats, Floats]:
        """The estimate at each level, and its standard error."""
        terms = self.axis.terms(levels) * self.axis.sd(levels)[:, None]
        fixed, modes = terms[:, :_FIXED] @ self._whiten, terms @ self._modes
        means = (self._effects[..., None, :] * modes) @ self._shrink.T
        weights = self._weights[..., None]
        mean = (means @ weights)[..., 0]
        within = (self._weights * self._variance) @ (np.sum(fixed**2, axis=1) + self._shrink @ modes.T**2)
        variance = within + ((means - mean[..., None]) ** 2 @ weights)[..., 0]
        return mean + self._fixed @ fixed.T, np.sqrt(variance)

    def band(self, levels: Floats) -> Floats:
        """The estimate and the ends of its 95% interval, along the first dimension."""
        mean, se = self.moments(levels)
        half = t_quantile(self.df) * se
        return np.array([mean, mean - half, mean + half])

    def line(self, levels: Floats) -> tuple[Floats, Floats]:
        """The weighted least-squares line through the residuals, and its standard error up to a factor."""
        terms = self.axis.terms(levels)[:, :2] * self.axis.sd(levels)[:, None] @ self._whiten[:2, :2]
        return self._fixed[..., :2] @ terms.T, np.linalg.norm(terms, axis=1)

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        """From the posterior of one study: the coefficients of the terms, and the scatter's scale."""
        size = rng.choice(len(SIZES), count, p=self._weights)
        scale = np.sqrt(self._variance[size] * self.df / rng.chisquare(self.df, count))[:, None]
        shrink = self._shrink[size]
        modes = shrink * self._effects + scale * np.sqrt(shrink) * rng.normal(size=shrink.shape)
        coefficients = modes @ self._modes.T
        coefficients[:, :_FIXED] += (self._fixed + scale * rng.normal(size=(count, _FIXED))) @ self._whiten.T
        return coefficients, scale
