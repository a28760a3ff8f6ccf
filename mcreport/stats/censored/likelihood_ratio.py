"""Profile-likelihood intervals for the slope and the heights of a line."""

from dataclasses import dataclass

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.stats.censored.newton import Maximum, maximise
from mcreport.stats.pairs import Floats
from mcreport.stats.wald import t_quantile


@dataclass(frozen=True, eq=False)
class LikelihoodRatio:
    """The values at which twice the fall in log-likelihood is m·ln(1 + t²/(m − 2)).

    For least squares on m pairs this cut-off gives the exact t interval, and it tends to χ²(1).
    An end that cannot be found is unbounded.
    """

    maximum: Maximum
    centre: float
    m: int

    def slope_bounds(self) -> tuple[float, float]:
        return self._end(0.0, 1.0, -1), self._end(0.0, 1.0, 1)

    def height_bounds(self, levels: Floats) -> tuple[Floats, Floats]:
        low, high = ([self._end(1.0, level - self.centre, side) for level in levels] for side in (-1, 1))
        return np.array(low), np.array(high)

    def _end(self, height: float, slope: float, side: int) -> float:
        """Newton's method on the root of the fall, which is nearly linear in height·θ₀ + slope·θ₁."""
        best = self.maximum
        contrast = np.zeros(len(best.point.theta))
        contrast[:2] = height, slope
        # The first two free directions give way to the one that leaves the contrast alone.
        free = np.column_stack([best.free[:, :2] @ [-slope, height], best.free[:, 2:]])
        variance = contrast @ best.covariance @ contrast
        per_se = side * best.covariance @ contrast / np.sqrt(variance)
        target = np.sqrt(self.m * np.log1p(t_quantile(self.m - 2) ** 2 / (self.m - 2)))

        inside, outside, trial, theta = 0.0, np.inf, target, best.point.theta
        for _ in range(30):
            try:
                point = maximise(best.objective, theta + (trial - inside) * per_se, free).point
            except NotApplicable:
                if trial - inside < 0.1:
                    break
                trial = (inside + trial) / 2
                continue
            root = np.sqrt(max(2 * (best.point.value - point.value), 1e-12))
            step = (target - root) * root / max(-point.score @ per_se, 1e-12)
            if abs(step) < 1e-3:
                return float(contrast @ (point.theta + step * per_se))
            if root < target:
                inside, theta = trial, point.theta
            else:
                outside = trial
            trial = min(trial + step, 2 * trial)
            if not inside < trial < outside:
                trial = (inside + outside) / 2
        return float(contrast @ best.point.theta + side * outside * np.sqrt(variance))
