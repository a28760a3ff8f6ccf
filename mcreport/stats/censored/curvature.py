"""Curvature under the profile model, from a regression of the complete pairs' residuals.

Raising the line by δ(T) lowers a standardised residual by √V·δ(T)/sd, so regressing the residuals on
√V·(1, T, bend(T))/sd is one scoring step towards a curve.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mcreport.stats.censored.profile import ProfileFit
from mcreport.stats.censored.residuals import Residuals, residuals
from mcreport.stats.curvature import Orthonormal, orthonormal_fit
from mcreport.stats.fits import TAIL
from mcreport.stats.pairs import Floats, Pairs
from mcreport.stats.wald import two_sided_p


def _step(pairs: Pairs, fit: ProfileFit, found: Residuals, power: int) -> Orthonormal | None:
    """The bend is T² if `power` is 2, else T·ln T. None if there are too few levels to show a bend."""
    rows = pairs.complete
    if len(np.unique(pairs.x[rows])) < 3:
        return None
    terms = _terms(found.level[rows], fit, power) * (np.sqrt(found.variance) / found.sd)[rows, None]
    return orthonormal_fit(terms, found.standardised[rows])


def _terms(level: Floats, fit: ProfileFit, power: int) -> Floats:
    centre, axis = fit.likelihood.centre, fit.likelihood.axis
    if power == 2:
        bend = (level - centre) ** 2
    else:
        origin = -axis.shift if axis.low < 0 else 0.0
        above = np.maximum(level - origin, 0)
        # T·ln T less its tangent at the centre, which would swamp it over a narrow range.
        bend = np.asarray(special.kl_div(above, max(centre - origin, axis.shift)), dtype=float)
    return np.column_stack([fit.heights(level), bend])


def curvature_p(pairs: Pairs, fit: ProfileFit) -> float:
    step = _step(pairs, fit, residuals(pairs, fit.model), power=1)
    return two_sided_p(step.effects[2] / step.scale, step.df) if step else np.nan


@dataclass(frozen=True, eq=False)
class Parabola:
    """`s0_shares` is the part of each complete pair's variance that is constant."""

    fit: ProfileFit
    step: Orthonormal | None
    s0_shares: Floats

    def bias(self, levels: Floats) -> tuple[Floats, Floats, Floats]:
        model, step = self.fit.model, self.step
        bias = model.a + (model.b - 1) * levels
        if step is None:
            return bias, bias - np.inf, bias + np.inf
        weights = _terms(levels, self.fit, power=2) @ step.whiten
        bias = bias + weights @ step.effects
        squares = weights**2
        # Over a narrow range, error in the levels makes the line less certain than this regression knows.
        of_line = np.maximum(squares[:, :2].sum(axis=1), self.fit.variance(self.fit.heights(levels)))
        from_s0 = step.basis.T * self.s0_shares @ step.basis
        df = self.fit.df_of_share((weights @ from_s0 * weights).sum(axis=1) / squares.sum(axis=1))
        half = (
            special.stdtrit(np.minimum(df, step.df), 1 - TAIL) * step.scale * np.sqrt(of_line + squares[:, 2])
        )
        return bias, bias - half, bias + half


def fit_parabola(pairs: Pairs, fit: ProfileFit) -> Parabola:
    found = residuals(pairs, fit.model)
    s0_shares = fit.model.s0**2 / fit.model.variance(found.level[pairs.complete])
    return Parabola(fit, _step(pairs, fit, found, power=2), s0_shares)
