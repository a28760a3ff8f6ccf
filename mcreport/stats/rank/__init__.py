"""Regressions whose slope is a median of the slopes between pairs of points.

`points` decides ties, `rules` says which slopes each method counts, `selection` finds the slope at
a rank, `resamples` does so for a batch of resamples, and `analytical` and `bootstrap` give intervals.
"""

from mcreport.stats.rank.regression import passing_bablok, passing_bablok_equivariant, theil_sen

__all__ = ["passing_bablok", "passing_bablok_equivariant", "theil_sen"]
