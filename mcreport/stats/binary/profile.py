"""Profile-likelihood limits for a curve: where twice the fall in log-likelihood reaches 3.841."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import sqrt

import numpy as np

from mcreport.stats.binary.likelihood import STEEPEST, Likelihood, Shape, angle
from mcreport.stats.binary.newton import STEP, maximise
from mcreport.stats.pairs import Floats
from mcreport.stats.profile_limit import LimitSearch
from mcreport.stats.wald import Z

# The fall in log-likelihood at the edge of a 95% interval.
DROP = Z**2 / 2
# In standard deviations of the tested levels. A limit further off than this is open.
FARTHEST = 1e4
# A parameter within this share of its range from a bound is at the bound.
AT_BOUND = 1e-6
# A limit is searched for again if a fresh start beats it by this much log-likelihood, which is well above
# the search's own error. After this many searches it is left open.
BETTER_RIDGE = 2e-3
MOST_SEARCHES = 4
# Changes to ln b from which a limit is checked.
STRETCHES = np.linspace(-2, 3, 11)

# The curves that have the pinned values, from the remaining coordinates.
Pinned = Callable[[Floats, Floats], Shape]


@dataclass(frozen=True, eq=False)
class ProfileLimits:
    """The two ends of an interval, and for each the coordinates of the curve that reaches it."""

    low: float
    high: float
    points: Floats


@dataclass(frozen=True, eq=False)
class Peak:
    """A likelihood's maximum, with its covariance and profile limits.

    `modes` are the local maxima inside the 95% likelihood region, best first, and `value` is the greatest.
    """

    likelihood: Likelihood
    modes: Floats
    value: float

    @cached_property
    def shape(self) -> Shape:
        return self.likelihood.shape(self.modes[0])

    @cached_property
    def at_bound(self) -> list[bool]:
        """For each coordinate, whether its parameter is estimated at an end of its range."""
        return [False, False, *(np.sin(2 * self.modes[0, 2:]) ** 2 < 4 * AT_BOUND).tolist()]

    @cached_property
    def _neighbours(self) -> Floats:
        steps = STEP / 10 * np.eye(self.modes.shape[1])[np.logical_not(self.at_bound)]
        return self.modes[0] + np.array([steps, -steps])

    def gradient(self, function: Callable[[Floats], Floats]) -> Floats:
        """The function's gradient at the maximum, by central differences."""
        ahead, behind = function(self._neighbours)
        return (ahead - behind) / (STEP / 5)

    @cached_property
    def covariance(self) -> Floats:
        """The inverse of the expected information Σ n·∇p∇pᵀ/(p(1 − p)), for coordinates not at a bound."""
        likelihood, counts = self.likelihood, self.likelihood.counts
        logs = likelihood.log_probabilities(likelihood.shape(self._neighbours), counts.level)
        positive, negative = ((ahead - behind) / (STEP / 5) for ahead, behind in logs)
        sizes, axes = np.linalg.eigh(-(positive * counts.total) @ negative.T)
        return axes / np.maximum(sizes, 1e-12) @ axes.T

    def standard_errors(self, function: Callable[[Floats], Floats]) -> Floats:
        """The standard errors of a function of the coordinates, by the delta method."""
        gradient = self.gradient(function)
        return np.sqrt(np.abs((gradient * (self.covariance @ gradient)).sum(0)))

    @cached_property
    def could_be_flat(self) -> bool:
        """Whether a hit rate that is the same at all levels lies in the 95% likelihood region."""
        likelihood, counts = self.likelihood, self.likelihood.counts
        rate = counts.positives.sum() / counts.total.sum()
        if not likelihood.model.penalised:
            low, high = likelihood.model.rates
            rate = np.clip(rate, low or 0, 1 - (high or 0))
            flat = counts.positives.sum() * np.log(rate) + counts.negatives.sum() * np.log1p(-rate)
            return bool(flat > self.value - DROP)
        _, values = maximise(
            lambda a, _: likelihood.objective(Shape(a, 0 * a, 0.0, 0.0, 0.0)),
            likelihood.height(rate, (0.0, 0.0, 0.0), corrected=True).reshape(1, 1),
            tolerance=1e-2,
        )
        return bool(values[0] > self.value - DROP)

    @cached_property
    def limits(self) -> dict[str, ProfileLimits]:
        """Profile limits for the slope (as asinh b), and for each rate and τ that is estimated."""
        return {name: self._parameter_limits(name) for name in self.likelihood.model.estimated[1:]}

    def _parameter_limits(self, name: str) -> ProfileLimits:
        likelihood, names = self.likelihood, self.likelihood.model.estimated
        index = names.index(name)
        low, high = likelihood.model.rates
        greatest = {
            "false_positive": 1 - (high or 0),
            "false_negative": 1 - (low or 0),
            "df": likelihood.greatest_tau,
        }
        if name == "slope":
            own, bounds = self.modes[:, 1], (-STEEPEST, STEEPEST)
        else:
            own, bounds = likelihood.natural(self.modes)[:, index], (0.0, greatest[name])

        def pinned(value: Floats, others: Floats) -> Shape:
            column = value + 0 * others[..., :1]
            held = column if name == "slope" else angle(column / bounds[1])
            shape = likelihood.shape(np.concatenate([others[..., :index], held, others[..., index:]], -1))
            if name != "false_negative":
                return shape
            room = np.minimum(shape.false_positive, 1 - column)
            return shape._replace(false_positive=room, false_negative=column)

        step = Z * sqrt(self.covariance[1, 1]) if name == "slope" else 0.02
        return self._limits(
            pinned, own, np.delete(self.modes, index, 1), min(step, 1), bounds, name != "slope"
        )

    def level_limits(self, q: float, corrected: bool) -> ProfileLimits:
        """Profile limits for the x at which the hit rate is q, from η = F⁻¹(q) + b·(x − C_q)."""
        likelihood, sign = self.likelihood, np.sign(self.shape.b[0])
        through = None if corrected else q

        def pinned(x: Floats, others: Floats) -> Shape:
            b = sign * np.exp(np.minimum(others[..., :1], STEEPEST))
            tails = likelihood.tails(others[..., 1:], through)
            factor = likelihood.attenuation(b, tails[2]) if corrected else likelihood.divisor(b, tails[2], x)
            return Shape(likelihood.height(q, tails, corrected) * factor - b * x, b, *tails)

        modes = likelihood.shape(self.modes)
        own = likelihood.crossing(modes, q, corrected)[:, 0]
        others = np.concatenate([np.log(np.abs(modes.b)), likelihood.angles(modes, through)], -1)
        se = self.standard_errors(lambda points: likelihood.crossing(likelihood.shape(points), q, corrected))
        step = float(np.fmin(Z * se[0], 2 / abs(self.shape.b[0])))
        found = np.isfinite(own) & (modes.b[:, 0] * sign > 0)
        return self._limits(pinned, own[found], others[found], step, (-FARTHEST, FARTHEST), False)

    def _limits(
        self,
        pinned: Pinned,
        own: Floats,
        others: Floats,
        step: float,
        bounds: tuple[float, float],
        has_intercept: bool,
    ) -> ProfileLimits:
        """Search for both ends at once, each outwards from the outermost mode."""
        outermost = [own.argmin(), own.argmax()]
        ends, others = own[outermost], others[outermost]
        first, sides = others.copy(), [0, 1]
        for _ in range(MOST_SEARCHES):
            searches = {s: LimitSearch(float(ends[s]), (-step, step)[s], bounds[s], Z) for s in sides}
            while sides := [side for side, search in searches.items() if not search.done]:
                trials = np.array([searches[side].value for side in sides])
                points, values = self._maxima(pinned, trials, others[sides])
                for side, point, value in zip(sides, points, values.tolist(), strict=True):
                    # A trial far outside may have run off to a flat or upright curve, a poor next start.
                    if value > self.value - 1.2 * DROP:
                        others[side] = point
                    searches[side].update(sqrt(2 * max(self.value - value, 0)))
                    ends[side] = searches[side].value
            points, values = self._other_maxima(pinned, ends, np.stack([first, others], 1), has_intercept)
            beaten = values > self.value - DROP + BETTER_RIDGE
            sides = [s for s in (0, 1) if beaten[s] and ends[s] != bounds[s]]
            if not sides:
                break
            others[sides] = points[sides]
        else:
            ends[sides] = np.array(bounds)[sides]
        return ProfileLimits(
            float(ends[0]), float(ends[1]), self.likelihood.point(pinned(ends[:, None], others))
        )

    def _maxima(self, pinned: Pinned, values: Floats, starts: Floats) -> tuple[Floats, Floats]:
        return maximise(
            lambda points, rows: self.likelihood.objective(pinned(values[rows, None, None], points)),
            starts,
            tolerance=1e-5,
            iterations=40,
        )

    def _other_maxima(
        self, pinned: Pinned, ends: Floats, others: Floats, has_intercept: bool
    ) -> tuple[Floats, Floats]:
        """The best curve at each end from fresh starts, as the search may have followed a lesser ridge.

        `others` holds, for each end, the coordinates at which its search began and ended.
        """
        size = others.shape[-1]
        count = size - 1 - has_intercept
        tails = np.array(list(product((0.05, 0.4, 1.0), repeat=count)))
        starts = np.tile(others[:, :, None, None], (1, 1, len(tails), len(STRETCHES), 1))
        starts[..., size - count :] = tails[:, None]
        starts[..., int(has_intercept)] += STRETCHES
        starts = starts.reshape(2, -1, size)
        values = self.likelihood.objective(pinned(ends[:, None, None], starts))
        if count:
            starts = np.concatenate([others[:, :1], starts[[[0], [1]], np.argsort(-values)[:, :2]]], 1)
            points, values = self._maxima(pinned, ends.repeat(3), starts.reshape(6, -1))
            starts, values = points.reshape(2, 3, -1), values.reshape(2, 3)
        return starts[[0, 1], values.argmax(1)], values.max(1)
