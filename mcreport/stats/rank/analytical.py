"""Intervals from the distribution of Kendall's score, for the slope and the intercept."""

from dataclasses import dataclass

import numpy as np

from mcreport.stats.fits import Line
from mcreport.stats.pairs import Floats, Indices
from mcreport.stats.rank.points import JUST_BELOW, Cut, Points
from mcreport.stats.rank.rules import PASSING_BABLOK
from mcreport.stats.rank.selection import RankedSlopes
from mcreport.stats.wald import Z

BOTH_SIGNS = (
    "The intercept has no rank interval, because the comparative results lie on both sides of zero. "
    "The bootstrap gives one."
)


@dataclass(frozen=True)
class RankBounds:
    """Rank intervals of the slope and intercept. They give no interval for the bias, except at zero."""

    slope: tuple[float, float]
    intercept: tuple[float, float]

    def slope_bounds(self) -> tuple[float, float]:
        return self.slope

    def height_bounds(self, levels: Floats) -> tuple[Floats, Floats]:
        low, high = (np.where(levels == 0, end, np.nan) for end in self.intercept)
        return low, high


def with_rank_interval(line: Line, points: Points, slopes: RankedSlopes) -> Line:
    """Add the rank intervals of the slope and the intercept to the line."""
    slope = _slope_bounds(slopes)
    if points.x.min() < 0 < points.x.max():
        return Line(line.a, line.b, RankBounds(slope, (np.nan, np.nan)), (BOTH_SIGNS,))
    side = 1 if points.x.max() > 0 else -1
    ends = [points.intercept(b) if np.isfinite(b) else -side * b for b in slope]
    low, high = sorted(ends)
    if slopes.rule is not PASSING_BABLOK:
        # The 1983 limits carry only the slope's error. The median residual has an error of its own.
        own = _median_half_width(points.y - line.b * points.x)
        low, high = line.a - np.hypot(line.a - low, own), line.a + np.hypot(high - line.a, own)
    return Line(line.a, line.b, RankBounds(slope, (low, high)))


def _median_half_width(values: Floats) -> float:
    """Half the sign-test interval, which spans z·√n of the n sorted values."""
    share = min(0.5, Z / (2 * np.sqrt(len(values))))
    return float(np.ptp(np.quantile(values, [0.5 - share, 0.5 + share]))) / 2


def _slope_bounds(slopes: RankedSlopes) -> tuple[float, float]:
    """Of N slopes, those at ranks M = round((N − z·√variance)/2) and N − M + 1."""
    rank = round((slopes.total - Z * np.sqrt(_score_variance(slopes))) / 2)
    if rank < 1:
        return -np.inf, np.inf
    low, high = slopes.at(rank), slopes.at(slopes.total - rank + 1)
    if slopes.rule.absolute and slopes.score**2 < Z**2 * _null_variance(slopes.points.n):
        low = -high  # Absolute slopes say nothing of the sign, and Kendall's tau leaves it open.
    return (low, high) if slopes.sign > 0 else (-high, -low)


def _null_variance(sizes: int | Indices) -> float:
    """The variance of Kendall's score for n independent pairs, n(n − 1)(2n + 5)/18, summed over `sizes`."""
    return float(np.sum(sizes * (sizes - 1.0) * (2 * sizes + 5)) / 18)


def _score_variance(slopes: RankedSlopes) -> float:
    """The variance of the number of slopes above the true one, less the number below it."""
    null = _null_variance(slopes.points.n)
    if not slopes.rule.symmetric:  # Sen (1968) allows for ties in x.
        return null - _null_variance(np.bincount(slopes.points.x_groups))
    if not slopes.rule.absolute:  # Passing and Bablok (1983) allow for none.
        return null
    # Hoeffding's (1948) estimate, from each point's share of the score, also holds for uneven scatter.
    median = slopes.median
    # Slopes below the median count twice, and those that tie with it once.
    shares = 2 * slopes.below(Cut(median, JUST_BELOW)).count_by_item()
    if median:
        shares += slopes.points.partners_at(median) + slopes.points.partners_at(-median)
    return max(null, float(slopes.points.n * shares.var()))
