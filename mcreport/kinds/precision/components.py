"""Variance components of days, runs within days and replicates, by the ANOVA method (Searle et al. 1992)."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

import numpy as np
from scipy import special

from mcreport.stats.fits import TAIL, Estimate
from mcreport.stats.pairs import Floats, Indices

# The usual levels: 5% for a verification limit, and 1% for Grubbs' test.
ALPHA = 0.05
GRUBBS_ALPHA = 0.01


def centred(values: Floats) -> tuple[Floats, float]:
    """Each result less the first, and the reporting step.

    Decimal arithmetic keeps the trailing digits.
    """
    written = [Decimal(repr(value)) for value in values.tolist()]
    step = 10.0 ** min(0, *(int(each.normalize().as_tuple().exponent) for each in written))
    return np.array([float(each - written[0]) for each in written]), step


@dataclass(frozen=True, eq=False)
class Design:
    """The nesting of replicates in runs and of runs in days.

    `df` is by source: days, runs and replicates. `expected` turns components into mean squares.

    A source without degrees of freedom is absorbed by the one above it, and its component is held at zero.
    """

    day: Indices
    run: Indices
    df: Floats
    expected: Floats

    @classmethod
    def of(cls, day: Indices, run: Indices) -> "Design":
        return cls._shared(tuple(day.tolist()), tuple(run.tolist()))

    # A study's materials mostly have the same design.
    @classmethod
    @lru_cache(maxsize=16)
    def _shared(cls, days: tuple[int, ...], runs: tuple[int, ...]) -> "Design":
        day = np.unique(days, return_inverse=True)[1]
        _, first, run = np.unique(day * (max(runs) + 1) + runs, return_index=True, return_inverse=True)
        n, in_day, in_run = len(day), np.bincount(day), np.bincount(run)
        df = np.array([len(in_day) - 1, len(in_run) - len(in_day), n - len(in_run)], dtype=float)
        nested = np.sum(in_run**2 / in_day[day[first]])
        sums = [
            [n - in_day @ in_day / n, nested - in_run @ in_run / n, df[0]],
            [0, n - nested, df[1]],
            [0, 0, df[2]],
        ]
        expected = np.array(sums) / np.maximum(df, 1)[:, None]
        return cls(day, run, df, np.where(np.outer(df, df) > 0, expected, np.eye(3)))

    @property
    def days(self) -> int:
        return int(self.df[0]) + 1

    @property
    def runs(self) -> int:
        return self.days + int(self.df[1])

    @cached_property
    def weights(self) -> Floats:
        """What each mean square counts for in the within-laboratory variance."""
        return np.linalg.solve(self.expected.T, np.ones(3)) * (self.df > 0)

    def mean_squares(self, values: Floats) -> Floats:
        of_day, of_run = ((np.bincount(by, values) / np.bincount(by))[by] for by in (self.day, self.run))
        parts = np.array([of_day - values.mean(), of_run - of_day, values - of_run])
        # Identical results must give exactly zero, and not the noise of averaging.
        parts[np.abs(parts) < 1e-13 * np.abs(values).max()] = 0
        return np.sum(parts**2, axis=1) / np.maximum(self.df, 1)

    def components(self, mean_squares: Floats) -> Floats:
        return np.maximum(np.linalg.solve(self.expected, mean_squares), 0)

    def satterthwaite(self, components: Floats) -> float:
        """The df of the components' sum, from the mean squares that they imply."""
        terms = self.weights * (self.expected @ components)
        if not terms.any():
            return math.nan
        return float(1 / np.sum((terms / terms.sum()) ** 2 / np.maximum(self.df, 1)))

    def largest_sd(self, components: Floats) -> float:
        """The one-sided 95% limit for the within-laboratory SD, by Graybill and Wang (1980).

        Satterthwaite's df are too many just when the days happen to agree, so his limit falls short.
        """
        df, terms = np.maximum(self.df, 1), self.weights * (self.expected @ components)
        return math.sqrt(components.sum() + math.hypot(*terms * (df / special.chdtri(df, 1 - ALPHA) - 1)))

    def claimed_df(self, ratio: float, day_share: float = 1.0) -> float:
        """The df if the within-laboratory SD is `ratio` times the repeatability, as claimed."""
        if not self.df[2]:
            # Without replicates the repeatability is part of the lowest source that there is.
            between = (ratio**2 - 1) * day_share
            lowest = [between, ratio**2 - between] if self.df[1] else [1, 0]
            return self.satterthwaite(np.array([*lowest, 0.0]))
        share = day_share if self.df[1] else 1.0
        return self.satterthwaite(np.array([share * (ratio**2 - 1), (1 - share) * (ratio**2 - 1), 1]))


def sd_interval(variance: float, df: float) -> Estimate:
    """The SD for a variance, with its 95% chi-square interval."""
    if not variance > 0:
        return Estimate(variance)
    return Estimate(
        math.sqrt(variance), *np.sqrt(variance * df / special.chdtri(df, [TAIL, 1 - TAIL])).tolist()
    )


def verification_factor(df: float, materials: int) -> float:
    """The upper verification limit over the claim. The df are rounded, as in the published tables."""
    whole = max(1, math.floor(df + 0.5))
    return math.sqrt(special.chdtri(whole, ALPHA / materials) / whole)


def grubbs(values: Floats) -> tuple[int, float, float]:
    """Grubbs' test: the farthest result's position, its distance in SDs, and the critical value.

    The test is two-sided, at 1%.
    """
    n = len(values)
    if n < 3 or not np.ptp(values):
        return 0, math.nan, math.nan
    distance = np.abs(values - values.mean()) / values.std(ddof=1)
    t = special.stdtrit(n - 2, GRUBBS_ALPHA / (2 * n))
    return int(distance.argmax()), float(distance.max()), (n - 1) * math.sqrt(t * t / (n - 2 + t * t) / n)


def combined_error(se: float, days: int, target_se: float, target_df: float) -> tuple[float, float]:
    """The standard error of a mean less its target, and its df."""
    combined = math.hypot(se, target_se)
    if not se > 0:
        return math.nan, math.nan
    return combined, 1 / ((se / combined) ** 4 / (days - 1) + (target_se / combined) ** 4 / target_df)


def half_width(se: float, df: float, materials: int = 1) -> float:
    """Half of a 95% t interval, with Bonferroni's correction for several `materials`."""
    return float(special.stdtrit(df, 1 - TAIL / materials) * se)
