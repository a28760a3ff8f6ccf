"""A fitted curve: its parameters, the levels at which it reaches a hit rate, and its band."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mcreport.errors import InputError
from mcreport.stats.binary.likelihood import STEEPEST
from mcreport.stats.binary.model import Model
from mcreport.stats.binary.profile import DROP, FARTHEST, Peak
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats
from mcreport.stats.wald import Z

UNKNOWN = Estimate(np.nan)
# The hit rates at which the band is made to pass through the level's profile limits.
BAND_RATES = (0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99)


@dataclass(frozen=True)
class Parameter:
    """A parameter of a curve, with Wald limits for the intercept and profile limits for the others.

    `se` is from the expected information, and NaN for a parameter that is `given` or at a bound.
    """

    value: Estimate
    se: float
    given: bool


@dataclass(frozen=True, eq=False)
class Curve:
    """A fitted curve of hit rate against level.

    `n` counts results. `log_likelihood` has neither the penalty nor binomial coefficients.

    Unless the model is `identified`, its estimates and levels are NaN, and `notes` say why.
    """

    model: Model
    n: int
    log_likelihood: float
    separated: bool
    identified: bool
    notes: tuple[str, ...]
    peak: Peak = field(repr=False)

    @property
    def aic(self) -> float:
        return 2 * len(self.model.estimated) - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return float(np.log(self.n)) * len(self.model.estimated) - 2 * self.log_likelihood

    @property
    def rising(self) -> bool:
        return bool(self.peak.shape.b[0] > 1e-7)

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        """The model's parameters by name, whether estimated or given.

        The intercept and slope are for the level or its log₁₀, and free of any Berkson error.
        """
        model = self.model
        stated: dict[str, float | None] = {"intercept": None, "slope": None}
        if model.misclassified:
            stated |= {"false_positive": model.false_positive, "false_negative": model.false_negative}
        if model.link == "t":
            stated["df"] = model.df
        return {
            name: self._estimated(name) if value is None else Parameter(Estimate(value), np.nan, True)
            for name, value in stated.items()
        }

    def _estimated(self, name: str) -> Parameter:
        peak, likelihood, index = self.peak, self.peak.likelihood, self.model.estimated.index(name)
        value = float(likelihood.natural(peak.modes[0])[index])
        if not self.identified or np.isnan(value):
            return Parameter(UNKNOWN, np.nan, False)
        se = float(peak.standard_errors(likelihood.natural)[index])
        if name == "intercept":
            return Parameter(Estimate(value, value - Z * se, value + Z * se), se, False)
        limits = peak.limits[name]
        low, high = limits.low, limits.high
        if name == "slope":
            slopes = likelihood.natural(limits.points)[:, 1]
            ends = np.array([low, high])
            bounded = np.isfinite(slopes) & (np.abs(ends) < STEEPEST)
            low, high = np.where(bounded, slopes, np.copysign(np.inf, ends)).tolist()
        if peak.at_bound[index]:
            value, se = low if value - low < high - value else high, np.nan
        if name == "df":
            value, low, high = (1 / tau if tau else np.inf for tau in (value, high, low))
            se *= value**2
        return Parameter(Estimate(value, low, high), se, False)

    def level_at(self, q: float, *, corrected: bool = False) -> Estimate:
        """The level at which a share q of results is positive, with profile limits: C95 for q = 0.95.

        It is on the curve as observed or, if `corrected`, on that without misclassification and Berkson
        error. An open end is infinite, or 0 on the log scale. All is NaN where there is no such level.
        """
        if not 0 < q < 1:
            raise InputError(f"The hit rate must lie between 0 and 1, such as 0.95 for C95, not {q}.")
        peak, likelihood = self.peak, self.peak.likelihood
        x = float(likelihood.crossing(peak.shape, q, corrected)[0])
        if not (self.identified and abs(x) < FARTHEST):
            return UNKNOWN
        low, high = -np.inf, np.inf
        if not peak.could_be_flat:
            limits = peak.level_limits(q, corrected)
            low = limits.low if limits.low > -FARTHEST else low
            high = limits.high if limits.high < FARTHEST else high
        if not corrected:
            # A curve that may level off short of q may never reach it.
            floor, ceiling = self._may_reach("false_positive", q), self._may_reach("false_negative", 1 - q)
            low = -np.inf if (floor if self.rising else ceiling) else low
            high = np.inf if (ceiling if self.rising else floor) else high
        return Estimate(*map(likelihood.level, (x, low, high)))

    def _may_reach(self, rate: str, value: float) -> bool:
        return rate in self.model.estimated and self.peak.limits[rate].high >= value

    def _probabilities(self, points: Floats, levels: Floats) -> Floats:
        likelihood = self.peak.likelihood
        x = likelihood.standardised(np.asarray(levels, dtype=float)).clip(-1e100, 1e100)
        with np.errstate(invalid="ignore"):
            return np.exp(likelihood.log_probabilities(likelihood.shape(points), x)[0])

    def probability(self, levels: Floats) -> Floats:
        """The probability of a positive result at each level."""
        return self._probabilities(self.peak.modes[0], levels)

    def band(self, levels: Floats) -> tuple[Floats, Floats, Floats]:
        """The probability, and its range over curves at the edge of the 95% likelihood region.

        The band therefore crosses a hit rate at the limits that `level_at` gives for it.
        """
        p = self.probability(levels)
        if not self.identified:
            return p, np.full_like(p, np.nan), np.full_like(p, np.nan)
        edge = self._probabilities(self._edge, levels)
        return p, np.minimum(p, edge.min(0)), np.maximum(p, edge.max(0))

    @cached_property
    def _edge(self) -> Floats:
        """Points all round the region in intercept and slope, and those that give profile limits."""
        peak, likelihood = self.peak, self.peak.likelihood
        turn = np.linspace(0, 2 * np.pi, 96, endpoint=False)
        sizes, axes = np.linalg.eigh(peak.covariance[:2, :2])
        rays = np.zeros((len(turn), peak.modes.shape[1]))
        rays[:, :2] = np.c_[np.cos(turn), np.sin(turn)] * np.sqrt(np.abs(sizes)) @ axes.T
        reach = np.zeros((len(turn), 1))
        for step in (*[1.0] * 8, *0.5 ** np.arange(1, 13)):
            values = likelihood.objective(likelihood.shape(peak.modes[0] + (reach + step) * rays))
            reach[values > peak.value - DROP] += step
        limits = list(peak.limits.values())
        if not peak.could_be_flat:
            reached = (q for q in BAND_RATES if abs(likelihood.crossing(peak.shape, q, False)[0]) < FARTHEST)
            limits += [peak.level_limits(q, False) for q in reached]
        points = np.vstack([peak.modes[0] + reach * rays, *(limit.points for limit in limits)])
        return points[likelihood.objective(likelihood.shape(points)) > peak.value - DROP - 0.01]
