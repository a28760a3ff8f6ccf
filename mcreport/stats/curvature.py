"""The test of curvature: a weighted parabola through the line's residuals."""

import numpy as np

from mcreport.stats.pairs import Floats
from mcreport.stats.wald import two_sided_p


def last_term_p(terms: Floats, values: Floats, least_scale: float = 0.0) -> float:
    """The two-sided p of the last column's coefficient, by least squares."""
    basis = np.linalg.qr(terms)[0]
    effects, df = basis.T @ values, len(values) - terms.shape[1]
    return two_sided_p(
        effects[-1] / max(np.linalg.norm(values - basis @ effects) / np.sqrt(df), least_scale), df
    )


def curvature_p(level: Floats, residual: Floats, variance: Floats) -> float:
    """The p of a squared term in the residuals; NaN if there are too few levels to show a bend.

    `residual` is y − a − b·x at the estimated `level`.
    """
    if len(level) <= 4 or len(np.unique(level)) <= 3:
        return np.nan
    sd, centre = np.sqrt(variance), np.average(level, weights=1 / variance)
    terms = np.vander((level - centre) / np.ptp(level), 3, increasing=True) / sd[:, None]
    # Results that lie exactly on a line leave only floating-point noise to test.
    return last_term_p(terms, residual / sd, 1e-10 * float(np.max(np.abs(level) / sd)))
