"""General Deming regression: minimises Σ (y − a − b·x)² / (y_sd² + b²·x_sd²) (York et al. 2004).

The SDs are the pairs' own, or come from the two methods' precision profiles, or else from one
profile estimated from the scatter and shared out by the error ratio.
"""

from dataclasses import replace

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.stats.deming import deming_estimator, deming_line, true_levels
from mcreport.stats.fits import Line
from mcreport.stats.pairs import Floats, Options, Pairs, Precision
from mcreport.stats.resampling import MOST_REFITS, iterate_lines, refit_without_each, resampled_line
from mcreport.stats.spread import fit_with_spread
from mcreport.stats.wald import Wald


class _York:
    def __init__(self, pairs: Pairs, x_variance: Floats, y_variance: Floats) -> None:
        if not (x_variance + y_variance > 0).all():
            raise NotApplicable("It needs an SD above zero for every pair, in at least one method.")
        self.n, self._vx, self._vy = len(pairs), x_variance, y_variance
        weights = 1 / (x_variance + y_variance)
        self._x0, self._y0 = np.average([pairs.x, pairs.y], axis=1, weights=weights)
        self._u, self._v = u, v = pairs.x - self._x0, pairs.y - self._y0
        self._linear = np.column_stack([np.ones(self.n), u, v])
        terms = np.column_stack([self._linear, u * u, u * v, v * v])
        self._quadratic = np.hstack([terms * x_variance[:, None], terms * y_variance[:, None]])
        ratio = np.median(x_variance * weights) / max(np.median(y_variance * weights), 1e-9)
        self._line = deming_line(pairs, weights, max(float(ratio), 1e-9))
        self._line = self.lines(np.ones((1, self.n)))[0]

    def _weights(self, b: Floats) -> Floats:
        return 1 / (self._vy + (b * b)[..., None] * self._vx)

    def _solve(self, b: Floats, linear: Floats, quadratic: Floats) -> Floats:
        """York's update of the slope, from sums under the weights W and W²."""
        u, v = linear[:, 1:].T / linear[:, 0]
        w, su, sv, suu, suv, svv = quadratic.reshape(-1, 2, 6).T
        uu, vv = suu - 2 * u * su + u * u * w, svv - 2 * v * sv + v * v * w
        uv = suv - u * sv - v * su + u * v * w
        b = (uv[1] + b * vv[0]) / (uu[1] + b * uv[0])
        return np.column_stack([self._y0 + v - b * (self._x0 + u), b])

    def design(self) -> tuple[Floats, Floats]:
        return self._x0 + self._u, self._weights(self._line[1])

    def lines(self, counts: Floats) -> Floats:
        def step(lines: Floats, counts: Floats) -> Floats:
            weights = self._weights(lines[:, 1])
            counted = counts * weights
            return self._solve(lines[:, 1], counted @ self._linear, (counted * weights) @ self._quadratic)

        return iterate_lines(step, self._line, counts, scale=abs(self._y0) + float(self._v.std()))

    def _adjusted(self) -> tuple[Floats, Floats, Floats]:
        """The weights, the residuals and the x values moved onto the line, less the centre."""
        a, b = self._line
        weights, residual = self._weights(b), self._v + (self._y0 - a - b * self._x0) - b * self._u
        return weights, residual, self._u + b * self._vx * weights * residual

    def leave_one_out(self) -> Floats:
        if self.n <= MOST_REFITS:
            return refit_without_each(self)
        # One Newton step on the estimating equations Σ W·residual·(1, adjusted x) = 0.
        weights, residual, adjusted = self._adjusted()
        b = self._line[1]
        rows = np.column_stack([np.ones(self.n), adjusted])
        pull = self._u + 2 * b * self._vx * weights * residual
        slopes = np.column_stack([np.ones(self.n), pull])
        jacobian = (slopes * weights[:, None]).T @ slopes
        jacobian[1, 1] -= self._vx @ (weights * residual) ** 2
        scores = rows * (weights * residual)[:, None]
        leverage = weights * np.sum(rows * np.linalg.solve(jacobian, rows.T).T, axis=1)
        height, slope = np.linalg.solve(jacobian, scores.T) / (1 - leverage)
        return self._line - np.column_stack([height - slope * self._x0, slope])

    def wald(self) -> tuple[Wald, float]:
        """York's standard errors, which take the SDs as known, and the reduced chi-square."""
        weights, residual, adjusted = self._adjusted()
        centre = np.average(adjusted, weights=weights)
        height_se, slope_se = weights.sum() ** -0.5, float(weights @ (adjusted - centre) ** 2) ** -0.5
        wald = Wald(self._line[0], self._line[1], self._x0 + centre, height_se, slope_se, self.n - 2)
        return wald, float(weights @ residual**2 / (self.n - 2))


def _profile_variances(pairs: Pairs, x_profile: Precision, y_profile: Precision) -> tuple[Floats, Floats]:
    """The profiles read at the estimated true values: weights from the results themselves bias the line."""
    vx, vy = x_profile.variance(pairs.x), y_profile.variance(pairs.y)
    for _ in range(4):
        a, b = _York(pairs, vx, vy).lines(np.ones((1, len(pairs))))[0]
        if not np.isfinite(b) or not vy.all():
            break
        level = true_levels(pairs, a, b, vx / vy)
        vx, vy = x_profile.variance(level), y_profile.variance(a + b * level)
    return vx, vy


def _with_estimated_profile(pairs: Pairs, interval: str, options: Options) -> Line:
    if interval == "analytical":
        raise NotApplicable("The analytical interval of general-deming needs known SDs. Use the jackknife.")
    fitted = fit_with_spread(pairs, options.error_ratio)
    estimator = deming_estimator(pairs, 1 / fitted.variance, options.error_ratio)
    profile = fitted.spread.profile
    return replace(
        resampled_line(estimator, interval, options),
        notes=("The precision profile was estimated from the scatter about the line.",),
        details={"scatter_sd": profile.sd, "scatter_cv": profile.cv},
    )


def general_deming(pairs: Pairs, interval: str, options: Options) -> Line:
    """Deming regression with each pair weighted by its own error variances."""
    if pairs.x_sd is not None and pairs.y_sd is not None:
        estimator = _York(pairs, pairs.x_sd**2, pairs.y_sd**2)
    elif options.precision is not None:
        estimator = _York(pairs, *_profile_variances(pairs, *options.precision))
    else:
        return _with_estimated_profile(pairs, interval, options)
    line = resampled_line(estimator, interval, options)
    wald, chi_square = estimator.wald()
    uncertainty = wald if interval == "analytical" else line.uncertainty
    return replace(line, uncertainty=uncertainty, details={"reduced_chi_square": chi_square})
