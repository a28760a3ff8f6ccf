"""The deciding line, each level's deviation from it, and our rule for judging one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mcreport.kinds.linearity.levels import Level
from mcreport.kinds.linearity.lines import line_maker
from mcreport.kinds.linearity.scatter import Scatter, pooled_scatter
from mcreport.kinds.verdicts import Verdict, verdict_rank
from mcreport.stats.pairs import Floats, Mask
from mcreport.stats.wald import t_quantile

# An accepted deviation's 95% interval stays within so many allowances.
FARTHEST = 1.5


@dataclass(frozen=True)
class Deviations:
    """The deciding line and each level's deviation from it.

    An array entry for each level. `allowed` is NaN where a level cannot be judged.
    """

    intercept: float
    slope: float
    means: Floats
    fitted: Floats
    se: Floats
    t: float
    allowed: Floats
    scatter: Scatter
    leverage: Floats

    @property
    def deviation(self) -> Floats:
        return self.means - self.fitted

    @property
    def judged(self) -> Mask:
        return np.isfinite(self.allowed)

    @property
    def share(self) -> Floats:
        """The size of each deviation, in allowances."""
        return np.abs(self.deviation) / self.allowed

    @property
    def strain(self) -> Floats:
        """How far each level is from passing: at most 1 where it is accepted."""
        se = self.se / self.allowed
        return np.maximum(self.share + se, (self.share + self.t * se) / FARTHEST)

    @property
    def verdicts(self) -> list[Verdict]:
        beyond = self.share - self.t * self.se / self.allowed > 1
        return [
            "not-assessed" if not judged else "not-accepted" if out else "accepted" if ok else "inconclusive"
            for judged, out, ok in zip(self.judged, beyond, self.strain <= 1, strict=True)
        ]

    @property
    def worst(self) -> int:
        """Of the judged levels with the worst verdict, the position of the one farthest from passing."""
        strain = np.nan_to_num(np.where(np.isnan(self.se), self.share, self.strain))
        ranks = list(zip(self.judged, (-verdict_rank(each) for each in self.verdicts), strain, strict=True))
        return ranks.index(max(ranks))

    @property
    def passes(self) -> bool:
        return set(self.verdicts) - {"not-assessed"} == {"accepted"}

    @property
    def rises(self) -> bool:
        """Whether the line climbs by more than the allowance at its ends. A flat response is straight too."""
        room = np.nan_to_num(self.allowed[[0, -1]]).sum()
        return bool(self.fitted[-1] - self.fitted[0] > room and self.means[-1] > self.means[0])


def _expected_sizes(x: Floats, means: Floats, blank: Mask) -> Floats:
    """Each level's size in the results' unit, so that a level's own error does not set its weight."""
    between_ends = np.abs(means[0] + (x - x[0]) / (x[-1] - x[0]) * (means[-1] - means[0]))
    sizes = between_ends
    if (x > 0).all():
        in_proportion = x * abs(np.median(means / x))
        if ((in_proportion < 2 * between_ends) & (between_ends < 2 * in_proportion)).all():
            sizes = in_proportion
    known = sizes[~blank & (sizes > 0)]
    # A hundredth of the next level pins the line to a blank, as a line without an intercept would be.
    return np.where(blank | (sizes == 0), known.min() / 100 if len(known) else 1.0, sizes)


def deviations(
    levels: Sequence[Level], steps: Floats, allowance_at: Callable[[float], float] | None
) -> Deviations:
    """Fits the deciding line through the levels' means.

    Weights are n/allowance², or n/level² without one: fixed by the design, and not by the noise.
    """
    x, n, means, sds = np.array([(each.x, len(each.results), each.mean, each.sd) for each in levels]).T
    blank = np.array([each.blank for each in levels])
    sizes = _expected_sizes(x, means, blank)
    room = np.array([allowance_at(size) for size in sizes]) if allowance_at else sizes
    if not allowance_at and (means[~blank] <= 0).any():
        room = np.ones(len(x))
    maker = line_maker(x, n / room**2)
    intercept, slope = (maker @ means).tolist()
    fitted = intercept + slope * x
    scatter = pooled_scatter(n, means, sds, steps, blank)
    # The line follows every mean a little, which changes the variance of each deviation.
    residual_maker = np.eye(len(x)) - maker[0] - np.outer(x, maker[1])
    se = np.sqrt(residual_maker**2 @ scatter.mean_variance)
    allowed = np.array([allowance_at(at) if allowance_at else 0.0 for at in np.where(blank, 0.0, fitted)])
    t = t_quantile(scatter.df) if scatter.df else np.nan
    allowed = np.where(allowed > 0, allowed, np.nan)
    return Deviations(intercept, slope, means, fitted, se, t, allowed, scatter, 1 - np.diag(residual_maker))
