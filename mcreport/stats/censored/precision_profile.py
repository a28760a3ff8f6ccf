"""Censored Deming regression on a precision profile, with a flexible distribution of true values."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from mcreport.errors import NotApplicable
from mcreport.stats.censored.latent import SPLINES, axis_for, typical_low_result
from mcreport.stats.censored.likelihood import PARAMETERS, Likelihood
from mcreport.stats.censored.likelihood_ratio import LikelihoodRatio
from mcreport.stats.censored.model import LineModel, moment_line
from mcreport.stats.censored.newton import Maximum, maximise
from mcreport.stats.censored.sample import (
    distinct,
    representatives,
    require_enough,
    sample_notes,
    with_effective_limits,
)
from mcreport.stats.fits import TAIL, Line, NoUncertainty, Uncertainty
from mcreport.stats.pairs import ABOVE, BELOW, QUANTIFIED, Floats, Options, Pairs, Precision

# A large study is first fitted on one pair in ten, and on at least this many, which leaves few steps to take
# on all of them. A smaller pilot was measured to cost more in those steps than it saves.
PILOT_THINNING = 10
PILOT_PAIRS = 300
# With fewer distinct pairs than this, the pilot fit costs about as much as it saves.
FEWEST_FOR_PILOT = 1000
# The 95th percentile of χ²(1): twice the fall in log-likelihood at which a stated profile is set aside.
CONTRADICTED = 3.841
PROFILE_SET_ASIDE = (
    "The scatter does not change with the level as the stated imprecision implies, "
    "so its dependence on the level was estimated from the results."
)
# The density is normalised, so its first coefficient stays at 0.
FREE = np.delete(np.eye(PARAMETERS), 4, axis=1)
FREE_BUT_FOR_SHAPE = np.column_stack([FREE[:, :2], FREE[:, 2] + FREE[:, 3], FREE[:, 4:]])


@dataclass(frozen=True, eq=False)
class PrecisionProfileFit:
    """A fit, with its Satterthwaite intervals: estimate ± t(ν)·SE·√(m/(m − 2)) for m complete pairs.

    `levels` are those pairs' estimated true values. A contrast is a row of weights for the height at
    the centre and the slope.
    """

    likelihood: Likelihood
    maximum: Maximum
    levels: Floats
    notes: tuple[str, ...] = ()

    @property
    def model(self) -> LineModel:
        return self.likelihood.model(self.maximum.point.theta)

    @property
    def m(self) -> int:
        return len(self.levels)

    def heights(self, levels: Floats) -> Floats:
        """The contrasts that give a + b·X at each level."""
        return np.column_stack([np.ones(len(levels)), levels - self.likelihood.centre])

    def variance(self, contrasts: Floats) -> Floats:
        """The variance of each contrast, times m/(m − 2)."""
        return (contrasts @ self.maximum.covariance[:2, :2] * contrasts).sum(axis=1) * self.m / (self.m - 2)

    def df(self, contrasts: Floats) -> Floats:
        """Satterthwaite's degrees of freedom for each contrast.

        An SE rests on s0 and cv in the shares that they have in the pairs which determine the estimate.
        """
        variance = self.model.variance(self.levels)
        rows = self.heights(self.levels) / np.sqrt(variance)[:, None]
        information = rows.T @ rows
        solved = contrasts @ np.linalg.inv(information)
        from_s0 = rows.T * (self.model.s0**2 / variance) @ rows
        return self.df_of_share((solved @ from_s0 * solved).sum(axis=1) / (solved * contrasts).sum(axis=1))

    def df_of_share(self, share: Floats) -> Floats:
        """The degrees of freedom of a variance that has this share from s0 and the rest from cv."""
        shares = np.column_stack([share, 1 - share])
        log_sd_variance = (shares @ self.maximum.covariance[2:4, 2:4] * shares).sum(axis=1)
        return np.clip((self.m - 2) / self.m / (2 * log_sd_variance), 1, self.m - 2)

    def slope_bounds(self) -> tuple[float, float]:
        low, high = self._bounds(np.array([[0.0, 1.0]]))
        return low[0], high[0]

    def height_bounds(self, levels: Floats) -> tuple[Floats, Floats]:
        return self._bounds(self.heights(levels))

    def _bounds(self, contrasts: Floats) -> tuple[Floats, Floats]:
        estimate = contrasts @ self.maximum.point.theta[:2]
        half = special.stdtrit(self.df(contrasts), 1 - TAIL) * np.sqrt(self.variance(contrasts))
        return estimate - half, estimate + half

    def line(self, interval: str) -> Line:
        """The fitted line, with the named kind of interval."""
        uncertainties: dict[str, Uncertainty] = {
            "analytical": self,
            "profile": LikelihoodRatio(self.maximum, self.likelihood.centre, self.m),
            "none": NoUncertainty(),
        }
        model, point = self.model, self.maximum.point
        log_likelihood = point.value + self.likelihood.penalty(point.theta)[0]
        details = {"s0": float(model.s0), "cv": float(model.cv), "log_likelihood": float(log_likelihood)}
        return Line(float(model.a), float(model.b), uncertainties[interval], self.notes, details)


def censored_deming(pairs: Pairs, interval: str, options: Options) -> Line:
    """Censored Deming regression, with an `analytical` or `profile` interval, or `none`."""
    require_enough(pairs)
    return fit_precision_profile(with_effective_limits(pairs), options).line(interval)


def fit_precision_profile(pairs: Pairs, options: Options) -> PrecisionProfileFit:
    """Fit the model by maximum likelihood, to pairs from `with_effective_limits`."""
    complete = pairs.take(pairs.complete)
    start, centre = _start(complete, options.error_ratio)
    small = typical_low_result(pairs, start)
    coarse = _censor_far_results(pairs, start)
    axis = axis_for(coarse, start, small)
    different, counts = distinct(coarse)
    likelihood = Likelihood(different, counts, axis, start.ratio, centre, start.s0 / start.cv)
    theta = likelihood.theta(start, np.zeros(SPLINES))
    if len(different) >= FEWEST_FOR_PILOT:
        size = max(PILOT_PAIRS, len(different) // PILOT_THINNING)
        few, weights = representatives(different, counts, size)
        pilot = Likelihood(few, weights, axis, start.ratio, centre, likelihood.typical)
        # The pilot only moves the start, so its failure is no refusal.
        with suppress(NotApplicable):
            theta = maximise(pilot, theta, FREE).point.theta
    maximum, notes = maximise(likelihood, theta, FREE), sample_notes(pairs)
    if options.precision is not None:
        stated = _with_stated_shape(likelihood, maximum, options.precision, small)
        maximum, notes = (stated, notes) if stated else (maximum, (*notes, PROFILE_SET_ASIDE))
    return PrecisionProfileFit(
        likelihood, maximum, likelihood.model(maximum.point.theta).level(complete), notes
    )


def _start(complete: Pairs, ratio: float) -> tuple[LineModel, float]:
    """Weighted Deming on the complete pairs, and the weighted mean level."""
    x, y = complete.x, complete.y
    typical = float(np.median(np.abs(x[x != 0]))) if x.any() else 1.0
    level = x
    for _ in range(2):
        weights = 1 / (1 + (level / typical) ** 2)
        shape = LineModel(*moment_line(x, y, weights, ratio), typical, 1.0, ratio)
        level = shape.level(complete)
    cv = np.sqrt(np.sum((shape.gap(complete) / shape.gap_sd(level)) ** 2) / (len(x) - 2))
    return replace(shape, s0=typical * cv, cv=cv), float(np.average(level, weights=weights))


def _censor_far_results(pairs: Pairs, start: LineModel) -> Pairs:
    """Censor a result at half its partner's lower limit, or twice its upper limit, if it lies beyond that.

    Out there, the end of the axis would pull on the line. Censoring loses information but adds no bias.
    """
    x, y, x_side, y_side = pairs.x.copy(), pairs.y.copy(), pairs.x_side.copy(), pairs.y_side.copy()
    y_limits = start.on_x_scale(pairs.y)
    for side, factor in ((BELOW, 0.5), (ABOVE, 2.0)):
        cut = start.a + start.b * factor * pairs.x
        far = (pairs.x_side == side) & (pairs.y_side == QUANTIFIED) & (pairs.x > 0) & (side * (y - cut) > 0)
        y[far], y_side[far] = cut[far], side
        cut = factor * y_limits
        far = (pairs.y_side == side) & (pairs.x_side == QUANTIFIED) & (cut > 0) & (side * (x - cut) > 0)
        x[far], x_side[far] = cut[far], side
    return Pairs(x, y, x_side, y_side)


def _with_stated_shape(
    likelihood: Likelihood, estimated: Maximum, precision: tuple[Precision, Precision], small: float
) -> Maximum | None:
    """The fit with s0/cv fixed by the methods' pooled profiles, unless the results contradict that."""
    of_x, of_y = precision
    sd, cv = np.hypot(of_x.sd, of_y.sd), np.hypot(of_x.cv, of_y.cv)
    # A pure CV or a pure SD becomes a profile whose other part is negligible at every result.
    most = 100 * max(likelihood.axis.high, -likelihood.axis.low)
    crossover = max(sd / cv, small / 100) if sd < most * cv else most
    model = likelihood.model(estimated.point.theta)
    stated_cv = np.sqrt(
        (model.s0**2 + (model.cv * likelihood.typical) ** 2) / (crossover**2 + likelihood.typical**2)
    )
    theta = likelihood.theta(
        replace(model, s0=crossover * stated_cv, cv=stated_cv), estimated.point.theta[4:]
    )
    try:
        stated = maximise(likelihood, theta, FREE_BUT_FOR_SHAPE)
    except NotApplicable:
        return None
    with_shape, without = (
        fit.point.value + likelihood.penalty(fit.point.theta)[0] for fit in (stated, estimated)
    )
    return stated if 2 * (without - with_shape) < CONTRADICTED else None
