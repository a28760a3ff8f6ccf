"""The building blocks of the checks, each against a brute force or SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mcreport.stats.curvature import curvature_p
from mcreport.stats.cusum import cusum
from mcreport.stats.differences import agreement, median_interval
from mcreport.stats.outliers import generalised_esd
from mcreport.stats.pairs import Pairs
from mcreport.stats.rounding import rounding_step
from mcreport.stats.spread import fit_with_spread
from tests.studies import simulated

seeds = st.integers(0, 10**6)


@given(seeds, st.integers(12, 60), st.sampled_from([0, 1, 15]))
def test_esd_equals_removing_one_value_at_a_time(seed, n, decimals):
    values = np.random.default_rng(seed).standard_t(1, n).round(decimals)
    found, left = generalised_esd(values, n // 4, 0.05), np.ones(n, dtype=bool)
    for position, statistic in zip(found.positions, found.statistics, strict=True):
        deviates = np.abs(values - values[left].mean()) / (values[left].std(ddof=1) or np.inf)
        # Of values equally far out, either may go first.
        assert left[position] and deviates[position] == pytest.approx(deviates[left].max())
        assert statistic == pytest.approx(deviates[position])
        left[position] = False
    assert left.sum() == n - n // 4


def test_cusum_worked_by_hand():
    # Above, above, on the line, then four below: scores √2, √2, 0 and −1/√2 each.
    x = np.arange(7.0)
    found = cusum(Pairs.quantified(x, x + np.array([0.1, 0.1, 0, -0.1, -0.1, -0.1, -0.1])), 0, 1)
    assert (found.above, found.below, found.maximum) == (2, 4, pytest.approx(2 * 2**0.5))


@given(seeds, st.sampled_from([1, 0.1, 0.01, 8.84, 1e-7]))
def test_rounding_step_is_found_in_any_unit(seed, step):
    units = np.append(np.random.default_rng(seed).integers(100, 3000, 40), [500, 502, 505])
    assert rounding_step(units * step) == pytest.approx(step)


def test_unrounded_results_have_no_step():
    assert rounding_step(simulated(sd=1)[0]) == 0


@given(seeds)
def test_the_test_of_curvature_equals_numpy_polyfit(seed):
    rng = np.random.default_rng(seed)
    level = rng.uniform(1, 20, 30)
    residual = rng.normal(0.01 * level**2, 0.05 * level)
    coefficients, covariance = np.polyfit(level, residual, 2, w=1 / level, cov=True)
    assert curvature_p(level, residual, level**2) == pytest.approx(
        2 * stats.t.sf(abs(coefficients[0]) / covariance[0, 0] ** 0.5, 27), rel=1e-3
    )


@pytest.mark.parametrize(
    ("sd", "cv", "kind"), [(0.3, 0, "constant-sd"), (0, 0.04, "constant-cv"), (0.2, 0.03, "mixed")]
)
def test_spread_recovers_the_simulated_profile(sd, cv, kind):
    spread = fit_with_spread(Pairs.quantified(*simulated(2000, sd=sd, cv=cv, seed=1)), 1).spread
    levels = np.array([2.0, 18.0])
    assert spread.kind == kind
    assert np.sqrt(spread.profile.variance(levels) / 2) == pytest.approx(np.hypot(sd, cv * levels), rel=0.1)


@given(seeds, st.integers(6, 80))
def test_difference_intervals_equal_scipy(seed, n):
    values = np.random.default_rng(seed).normal(size=n)
    median, mean = median_interval(values), agreement(values).mean
    assert (median.low, median.high) == pytest.approx(stats.quantile_test(values).confidence_interval())
    assert (mean.low, mean.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
