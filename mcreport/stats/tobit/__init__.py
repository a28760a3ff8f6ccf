"""Tobit regression: censored candidate results against a comparator without error."""

from mcreport.stats.tobit.regression import tobit

__all__ = ["tobit"]
