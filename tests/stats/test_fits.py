"""Properties that every regression must have, and the shared resampling against brute force."""

from dataclasses import astuple
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from threadpoolctl import threadpool_info, threadpool_limits

import mcreport
from mcreport.stats import resampling
from mcreport.stats.deming import deming_estimator
from mcreport.stats.methods import METHODS, fit_pairs
from mcreport.stats.pairs import Options, Pairs
from tests.studies import simulated

seeds = st.integers(0, 10**6)
decimals = st.sampled_from([0, 1, 15])
PAIRINGS = [(name, interval) for name, method in METHODS.items() for interval in method.intervals]


def numbers(fit, level=5.0):
    return [*astuple(fit.slope), *astuple(fit.intercept), *astuple(fit.bias_at(level))]


def rounded(n, seed, decimals):
    """Simulated results from about 2 to 6, so that whole numbers are heavily tied."""
    rng = np.random.default_rng(seed)
    return rng.normal(np.linspace(2, 6, n), 0.25, (2, n)).round(decimals)


def sds_for(method, x):
    return {"x_sd": 0.1 + 0.02 * x, "y_sd": 0.3 - 0.01 * x} if method == "general-deming" else {}


@pytest.mark.parametrize(("method", "interval"), PAIRINGS)
def test_row_order_changes_nothing(method, interval):
    x, y = np.round(simulated(40, sd=0.2, cv=0.03), 1)
    order = np.random.default_rng(1).permutation(40)
    fits = (
        mcreport.fit(x[rows], y[rows], method, interval=interval, **sds_for(method, x[rows]))
        for rows in (..., order)
    )
    np.testing.assert_array_equal(*map(numbers, fits))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("factor", [10, 88.4, 1e-6])
def test_the_unit_changes_nothing(method, factor):
    x, y = np.round(simulated(50, a=0.2, b=1.05, sd=0.2, cv=0.03, seed=4), 1)
    plain, scaled = mcreport.fit(x, y, method), mcreport.fit(x * factor, y * factor, method)
    assert astuple(scaled.slope) == pytest.approx(astuple(plain.slope), rel=1e-6)
    assert astuple(scaled.bias_at(5 * factor).scaled(1 / factor)) == pytest.approx(
        astuple(plain.bias_at(5)), rel=1e-5
    )


@pytest.mark.parametrize("method", ["ols", "deming"])
def test_a_large_offset_costs_no_accuracy(method):
    x, y = simulated(sd=0.5)
    moved = mcreport.fit(x + 1e7, y + 1e7, method)
    assert astuple(moved.bias_at(1e7 + 5)) == pytest.approx(
        astuple(mcreport.fit(x, y, method).bias_at(5)), abs=1e-7
    )


@given(seeds, st.floats(0.1, 10))
def test_swapping_the_methods_inverts_deming(seed, ratio):
    x, y = simulated(20, b=1.2, sd=1, seed=seed)
    swapped = mcreport.fit(y, x, "deming", error_ratio=1 / ratio).slope.estimate
    assert mcreport.fit(x, y, "deming", error_ratio=ratio).slope.estimate == pytest.approx(1 / swapped)


@given(seeds)
def test_general_deming_minimises_its_sum(seed):
    """Source: direct minimisation with SciPy."""
    x, y = simulated(15, a=1, b=0.9, sd=0.4, seed=seed)
    sx, sy = np.random.default_rng(seed).uniform(0.1, 1, (2, 15))

    def misfit(line):
        return (y - line[0] - line[1] * x) / np.hypot(sy, line[1] * sx)

    best = optimize.least_squares(misfit, [0, 1], xtol=1e-14, ftol=1e-14).x
    line = mcreport.fit(x, y, "general-deming", x_sd=sx, y_sd=sy).line
    assert [line.a, line.b] == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("method", ["ols", "wls", "deming", "weighted-deming", "general-deming"])
@settings(max_examples=8)
@given(seeds, decimals)
def test_jackknife_equals_refitting(method, seed, decimals):
    """Source: brute force."""
    x, y = rounded(15, seed, decimals)

    def fit(rows, interval):
        return mcreport.fit(x[rows], y[rows], method, interval=interval, **sds_for(method, x[rows]))

    refits = [fit(np.arange(15) != i, "none").bias_at(8).estimate for i in range(15)]
    bias = fit(..., "jackknife").bias_at(8)
    assert bias.high - bias.estimate == pytest.approx(stats.t.ppf(0.975, 13) * np.std(refits) * 14**0.5)


# The step for robust Deming is cruder: it corrects every pair's pull by one common factor.
@pytest.mark.parametrize(
    ("method", "tolerance"), [("weighted-deming", 0.01), ("general-deming", 0.01), ("robust-deming", 0.02)]
)
@settings(max_examples=3)
@given(seeds, decimals)
def test_large_jackknife_is_close_to_refitting(method, tolerance, seed, decimals):
    x, y = rounded(resampling.MOST_REFITS + 1, seed, decimals)
    quick = mcreport.fit(x, y, method, **sds_for(method, x))
    module = METHODS[method].line.__module__
    with mock.patch(f"{module}.MOST_REFITS", 10**6):
        exact = mcreport.fit(x, y, method, **sds_for(method, x))
    assert quick.slope.high - quick.slope.low == pytest.approx(
        exact.slope.high - exact.slope.low, rel=tolerance
    )


@pytest.mark.parametrize("method", ["ols", "wls", "deming", "weighted-deming"])
@settings(max_examples=4)
@given(seeds, decimals)
def test_bootstrap_equals_refitting_each_resample(method, seed, decimals):
    """Source: brute force, at the 3rd and 117th of 119 order statistics."""
    x, y = np.array(sorted(rounded(25, seed, decimals).T.tolist())).T
    counts = next(resampling.bootstrap_counts(np.random.default_rng(Options.seed), 119, 25)).astype(int)
    slopes = sorted(
        mcreport.fit(x.repeat(row), y.repeat(row), method, interval="none").slope.estimate for row in counts
    )
    slope = mcreport.fit(x, y, method, interval="bootstrap", resamples=119).slope
    assert (slope.low, slope.high) == pytest.approx((slopes[2], slopes[116]))


@given(seeds, decimals)
def test_batched_moments_give_the_line_of_each_resample(seed, decimals):
    """Source: the first principal axis, by NumPy's SVD of the resample written out."""
    x, y = rounded(25, seed, decimals)
    counts = next(resampling.bootstrap_counts(np.random.default_rng(seed), 5, 25))
    lines = deming_estimator(Pairs.quantified(x, y), np.ones(25), 1.0).lines(counts)
    for row, line in zip(counts.astype(int), lines, strict=True):
        points = np.column_stack([x, y]).repeat(row, axis=0)
        centre = points.mean(axis=0)
        run, rise = np.linalg.svd(points - centre)[2][0]
        assert line == pytest.approx([centre[1] - rise / run * centre[0], rise / run], abs=1e-10)


@given(seeds, decimals, st.integers(0, 60))
def test_the_canonical_order_is_a_stable_sort_of_the_rows(seed, decimals, n):
    sides = np.random.default_rng(seed).integers(-1, 2, (2, n), dtype=np.int8)
    columns = [*rounded(n, seed, decimals), *sides]
    expected = sorted(range(n), key=lambda row: [column[row] for column in columns])
    assert Pairs(*columns).canonical_order().tolist() == expected


def test_a_fit_uses_one_thread_and_then_gives_the_others_back(monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def watched(*arguments):
        during.update(threads())
        return fit_pairs(*arguments)

    during = set()
    monkeypatch.setattr("mcreport.api.fit.fit_pairs", watched)
    mcreport.api.threads._thread_pools.cache_clear()
    with threadpool_limits(2, "blas"):
        before = threads()
        mcreport.fit(*simulated(10, sd=0.1))
        assert during <= {1} and threads() == before


def test_bca_agrees_with_scipy():
    """Source: scipy.stats.bootstrap 1.17. The tolerance is the Monte Carlo error of 20,000 resamples."""
    x, y = simulated(cv=0.1, true=np.random.default_rng(2).lognormal(1, 1, 25))

    def slope(x, y, axis):
        u = x - x.mean(axis, keepdims=True)
        return (u * y).sum(axis) / (u * u).sum(axis)

    theirs = stats.bootstrap((x, y), slope, paired=True, n_resamples=20_000, rng=0).confidence_interval
    ours = mcreport.fit(x, y, "ols", interval="bca", resamples=20_000).slope
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=0.03 * (theirs.high - theirs.low))


def test_resamples_without_a_line_widen_the_interval():
    slope = mcreport.fit([1, 1, 1, 1, 2], [1.1, 0.9, 1, 1.2, 2], "ols", interval="bootstrap").slope
    assert (slope.low, slope.high) == (-np.inf, np.inf)


def test_strings_series_and_missing_results_are_accepted():
    x, y = np.round(simulated(30, sd=0.3), 2)
    fit = mcreport.fit(pd.Series([*map(str, x), None]), [*y, 3.0], "deming")
    assert numbers(fit) == numbers(mcreport.fit(x, y, "deming"))
    assert fit.n == 30 and "1 pair" in fit.notes[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"method": "passing-bablok", "interval": "jackknife"},
            "'jackknife' is not valid for passing-bablok",
        ),
        ({"method": "demming"}, "Did you mean 'deming'"),
        ({"error_ratio": 0}, "above zero"),
        ({"resamples": 5}, "resamples"),
        ({"x": ["<1", 2, 3, 4]}, "cannot use censored"),
        ({"x": [1, 2, 3]}, "x has 3 results and y has 4"),
        ({"x": [2, 2, 2, 2]}, "is the same"),
        ({"x": [0, 1, 2, 3], "method": "wls"}, "above zero"),
        ({"x": [-1, 1, 2, 3], "method": "weighted-deming"}, "above zero"),
        ({"seed": None}, "whole number"),
        ({"error_ratio": None}, "above zero"),
        ({"x": pd.Series([1, 2, 3, 4]), "y": pd.Series([4, 2, 3, 1]).sort_values()}, "Align them"),
        ({"x_sd": 1}, "general-deming"),
    ],
)
def test_refusals_say_why(arguments, message):
    with pytest.raises(mcreport.McreportError, match=message):
        mcreport.fit(**{"x": [1, 2, 3, 4], "y": [1.1, 2, 2.9, 4.2], **arguments})
