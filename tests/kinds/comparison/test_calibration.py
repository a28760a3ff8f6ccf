"""Curves, uncertain error ratios, replicates and drift, on simulated data with a known truth."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import mcreport
from mcreport.stats.drift import change_over_time
from mcreport.stats.pairs import Pairs
from mcreport.stats.rank import passing_bablok
from mcreport.stats.robust_deming import _StudentDeming
from tests.studies import analysed, simulated

seeds = st.integers(0, 10**6)


def test_a_curve_is_judged_locally(tmp_path):
    x, y = simulated(100, sd=0.05)
    result = analysed(tmp_path, x, y - 0.006 * x**2, 'limits = [4, 18]\nallowable = "0.5"')
    assert [(limit.basis, limit.verdict) for limit in result.limits] == [
        ("local", "accepted"),
        ("local", "not-accepted"),
    ]
    assert [limit.bias.estimate for limit in result.limits] == pytest.approx([-0.096, -1.944], abs=0.05)


def test_saturation_in_the_last_samples_is_not_taken_for_outliers(tmp_path):
    true = np.linspace(1, 20, 60)
    x, y = simulated(sd=0.05, true=true)
    result = analysed(tmp_path, x, np.minimum(y, 18.7), 'limits = [19.4]\nallowable = "0.5"')
    assert result.checks["linearity"].status == "fail" and result.verdict != "accepted"


def test_a_verdict_that_hangs_on_the_error_ratio_needs_the_imprecision(tmp_path):
    data, rules = simulated(400, sd=2), 'limits = [19]\nallowable = "1.6"\n'
    assumed = analysed(tmp_path, *data, rules)
    assert (assumed.limits[0].outcome, assumed.verdict) == ("C", "inconclusive")
    assert assumed.limits[0].guards == ("error-ratio",)
    assert analysed(tmp_path, *data, rules + "comparative.sd = 2\ncandidate.sd = 2").verdict == "accepted"


def test_replicates_give_the_error_ratio_and_the_scatter_check():
    rng = np.random.default_rng(0)
    true = rng.lognormal(2, 1, 400)
    cvs = {"x1": 0.06, "x2": 0.06, "y1": 0.03, "y2": 0.03}
    result = mcreport.analyse(
        pd.DataFrame({name: rng.normal(true, cv * true) for name, cv in cvs.items()})
    ).analytes[0]
    low, high = result.error_ratio_range
    assert low < 4 < high and high / low == pytest.approx(stats.f.ppf(0.975, 400, 400) ** 2)
    assert result.checks["scatter"].values["ratio"] == pytest.approx(1, abs=0.1)


@given(seeds)
def test_drift_equals_scipy_linregress(seed):
    time, residual = np.random.default_rng(seed).normal(size=(2, 20))
    change, p = change_over_time(time, residual)
    expected = stats.linregress(time, residual)
    assert (change.estimate, p) == pytest.approx((expected.slope * np.ptp(time), expected.pvalue), rel=1e-6)


def test_robust_deming_is_the_deming_line_of_its_own_weights():
    """Source: direct minimisation with SciPy."""
    x, y = simulated(sd=0.1, cv=0.03)
    y[:3] *= 1.6
    pairs = Pairs.quantified(x, y)
    weights = _StudentDeming(
        pairs, 2, passing_bablok(pairs, "none", mcreport.stats.pairs.Options())
    ).design()[1]

    def misfit(line):
        return np.sqrt(weights / (1 + 2 * line[1] ** 2)) * (y - line[0] - line[1] * x)

    line = mcreport.fit(x, y, "robust-deming", error_ratio=2).line
    assert [line.a, line.b] == pytest.approx(optimize.least_squares(misfit, [0, 1], xtol=1e-14).x, abs=1e-6)
    assert line.b == pytest.approx(1, abs=0.02)
