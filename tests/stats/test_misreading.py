"""The widened interval, against a profile likelihood written out with SciPy."""

from itertools import product

import numpy as np
import pytest
from scipy import optimize, stats

from mcreport.stats.binary import Counts, Model, fit_curve, widened_level

LEVELS = np.array([0.25, 0.5, 1, 2, 4, 8])


def curve_of(positives, total):
    return fit_curve(
        Counts(LEVELS, np.array(positives, float), np.full(6, total, float)), Model(penalised=True)
    )


def greatest(positives, total, q, level=None):
    """The log-likelihood of the best misclassified probit, which reaches q at `level` if that is given."""

    def loss(point):
        slope, low, high, at = point
        x = np.log10(LEVELS) - (np.log10(level) if level else at)
        p = low + (1 - low - high) * stats.norm.cdf(stats.norm.ppf((q - low) / (1 - low - high)) + slope * x)
        return -stats.binom.logpmf(positives, total, p.clip(1e-12, 1 - 1e-12)).sum()

    bounds = [(0.1, 60), (0, 0.4), (0, 0.9999 - q), (-1, 2)]
    starts = product((3, 8), [0.01], (0.001, 0.04), [0.3])
    return -min(optimize.minimize(loss, start, bounds=bounds, method="SLSQP").fun for start in starts)


def test_each_end_of_c95_loses_the_stated_likelihood():
    positives, total = (3, 12, 30, 48, 57, 60), 60
    found, best = widened_level(curve_of(positives, total), 0.95), greatest(positives, total, 0.95)
    assert best - greatest(positives, total, 0.95, found.low) == pytest.approx(
        stats.chi2.ppf(0.95, 1) / 2, abs=0.03
    )
    assert best - greatest(positives, total, 0.95, found.high) == pytest.approx(np.log(20), abs=0.03)


@pytest.mark.parametrize("rates", [(None, None), (0, None), (None, 0), (0, 0), (0.02, 0.03), (0.6, 0.1)])
@pytest.mark.parametrize("q", [0.5, 0.95])
def test_the_interval_holds_the_curves_own(rates, q):
    random = np.random.default_rng(7)
    for _ in range(10):
        curve = curve_of(random.binomial(20, 0.02 + 0.94 * stats.norm.cdf(4 * np.log10(LEVELS))), 20)
        own, found = curve.level_at(q), widened_level(curve, q, *rates)
        assert found.low <= own.low < own.estimate == found.estimate < own.high <= found.high


def test_twenty_replicates_leave_the_upper_end_open():
    positives = (1, 4, 10, 16, 19, 20)
    found, best = widened_level(curve_of(positives, 20), 0.95), greatest(positives, 20, 0.95)
    assert best - greatest(positives, 20, 0.95, found.low) == pytest.approx(
        stats.chi2.ppf(0.95, 1) / 2, abs=0.03
    )
    assert best - greatest(positives, 20, 0.95, 16) < np.log(20) and found.high == np.inf


def test_the_probits_own_end_stands_where_it_is_the_further():
    positives = (2, 5, 50, 92, 98, 99)
    curve = curve_of(positives, 100)
    high = widened_level(curve, 0.95).high
    assert high == curve.level_at(0.95).high
    assert greatest(positives, 100, 0.95) - greatest(positives, 100, 0.95, high) > np.log(20)
