"""Profile-likelihood and Wald intervals for a line that was fitted by maximum likelihood."""

from dataclasses import dataclass

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.stats.censored.newton import Maximum, maximise
from mcreport.stats.fits import NoUncertainty, Uncertainty
from mcreport.stats.pairs import Floats
from mcreport.stats.profile_limit import LimitSearch
from mcreport.stats.wald import Wald, t_quantile


@dataclass(frozen=True, eq=False)
class LikelihoodRatio:
    """Profile-likelihood limits: where twice the fall in log-likelihood is m·ln(1 + t²/(m − 2)).

    For least squares on m pairs this cut-off gives the exact t interval, and it tends to χ²(1).
    An end that cannot be found is unbounded.
    """

    maximum: Maximum
    centre: float
    m: int

    def slope_bounds(self) -> tuple[float, float]:
        """The 95% limits of the slope."""
        return self._end(0.0, 1.0, -1), self._end(0.0, 1.0, 1)

    def height_bounds(self, levels: Floats) -> tuple[Floats, Floats]:
        """The 95% limits of a + b·X at each level."""
        low, high = ([self._end(1.0, level - self.centre, side) for level in levels] for side in (-1, 1))
        return np.array(low), np.array(high)

    def _end(self, height: float, slope: float, side: int) -> float:
        """The lower (`side` −1) or upper (+1) limit of height·θ₀ + slope·θ₁."""
        best = self.maximum
        contrast = np.zeros(len(best.point.theta))
        contrast[:2] = height, slope
        # The first two free directions give way to the one that leaves the contrast alone.
        free = np.column_stack([best.free[:, :2] @ [-slope, height], best.free[:, 2:]])
        variance = contrast @ best.covariance @ contrast
        per_se = side * best.covariance @ contrast / np.sqrt(variance)
        target = np.sqrt(self.m * np.log1p(t_quantile(self.m - 2) ** 2 / (self.m - 2)))

        # The search runs in standard errors from the estimate. Trials are few and close together,
        # since each is costly and may fail from a distant start.
        search = LimitSearch(
            0.0, target, np.inf, target, tolerance=1e-2, last_step=1e-3, growth=2, most_trials=30
        )
        inside, theta = 0.0, best.point.theta
        while not search.done:
            try:
                point = maximise(best.objective, theta + (search.value - inside) * per_se, free).point
            except NotApplicable:
                search.retreat()
                continue
            root = np.sqrt(max(2 * (best.point.value - point.value), 1e-12))
            if root < target:
                inside, theta = search.value, point.theta
            search.update(root, rate=-point.score @ per_se / root)
        return float(contrast @ best.point.theta + side * search.value * np.sqrt(variance))


def line_uncertainty(maximum: Maximum, centre: float, m: int, interval: str) -> Uncertainty:
    """The `analytical` (Wald), `profile` or `none` intervals of a line fitted to m complete pairs.

    Wald's variances are multiplied by m/(m − 2), with t on m − 2 degrees of freedom, as in least squares.
    """
    height, b = map(float, maximum.point.theta[:2])
    (of_height, shared), (_, of_slope) = maximum.covariance[:2, :2] * m / (m - 2)
    height_se = np.sqrt(of_height - shared * (shared / of_slope))
    a, pivot = height - b * centre, centre - shared / of_slope
    uncertainties: dict[str, Uncertainty] = {
        "analytical": Wald(a, b, pivot, height_se, np.sqrt(of_slope), m - 2),
        "profile": LikelihoodRatio(maximum, centre, m),
        "none": NoUncertainty(),
    }
    return uncertainties[interval]
