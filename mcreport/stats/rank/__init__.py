"""Regressions whose slope is a median of the slopes between pairs of points.

Start at `regression`. `rules` says which slopes each method counts. `selection` finds the slope at a
rank, by sorting `points` (with `ties`) and counting `inversions`; `resamples` does so for a batch of
resamples. `analytical` and `bootstrap` (with `dither`) give the intervals.
"""

from mcreport.stats.rank.regression import passing_bablok, passing_bablok_equivariant, theil_sen

__all__ = ["passing_bablok", "passing_bablok_equivariant", "theil_sen"]
