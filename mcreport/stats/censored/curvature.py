"""A test of curvature for censored pairs, from a regression of the complete pairs' residuals.

Raising the line by δ(T) lowers a standardised residual by √V·δ(T)/sd, so regressing the residuals on
√V·(1, T, T·ln T)/sd is one scoring step towards a curve.
"""

import numpy as np
from scipy import special

from mcreport.stats.censored.precision_profile import PrecisionProfileFit
from mcreport.stats.censored.residuals import residuals
from mcreport.stats.curvature import last_term_p
from mcreport.stats.pairs import Floats, Pairs


def _terms(level: Floats, fit: PrecisionProfileFit) -> Floats:
    centre, axis = fit.likelihood.centre, fit.likelihood.axis
    origin = -axis.shift if axis.low < 0 else 0.0
    # T·ln T less its tangent at the centre, which would swamp it over a narrow range.
    bend = special.kl_div(np.maximum(level - origin, 0), max(centre - origin, axis.shift))
    return np.column_stack([fit.heights(level), bend])


def curvature_p(pairs: Pairs, fit: PrecisionProfileFit) -> float:
    """The p-value of the T·ln T term, or NaN if there are too few levels to show a bend."""
    rows, found = pairs.complete, residuals(pairs, fit.model)
    if len(np.unique(pairs.x[rows])) < 3:
        return np.nan
    terms = _terms(found.level[rows], fit) * (np.sqrt(found.variance) / found.sd)[rows, None]
    return last_term_p(terms, found.standardised[rows])
