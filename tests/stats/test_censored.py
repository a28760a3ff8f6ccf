"""Censored Deming regression. All data are simulated, and all expected values are computed here."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, interpolate, optimize, stats

from mcreport.errors import NotApplicable
from mcreport.stats.censored import censored_deming, censored_deming_normal, diagnose
from mcreport.stats.censored.normal import log_bivariate_cdf
from mcreport.stats.censored.precision_profile import PROFILE_SET_ASIDE, fit_precision_profile
from mcreport.stats.censored.residuals import truncated_moments
from mcreport.stats.censored.sample import with_effective_limits
from mcreport.stats.fits import Fit
from mcreport.stats.pairs import Options, Pairs, Precision

MODELS = [censored_deming, censored_deming_normal]
OPEN = (-np.inf, np.inf)


def censor(x, y, x_range=OPEN, y_range=OPEN):
    sides = [((v > high) * 1 - (v < low)).astype(np.int8) for v, (low, high) in ((x, x_range), (y, y_range))]
    return Pairs(np.clip(x, *x_range), np.clip(y, *y_range), *sides)


def measure(true, rng, s0=0.2, cv=0.05, ratio=1.0, a=0.1, b=1.1):
    errors = rng.normal(size=(2, len(true))) * np.hypot(s0, cv * true)
    return true + np.sqrt(ratio) * errors[0], a + b * true + errors[1]


def wide(seed, n=60, **errors):
    rng = np.random.default_rng(seed)
    return censor(*measure(rng.lognormal(1.6, 1.5, n), rng, **errors), (1, 60), (1.5, 80))


def narrow(seed, n=40):
    rng = np.random.default_rng(seed)
    return censor(*measure(rng.normal(30, 4, n), rng, s0=1, cv=0, ratio=2), (26, 35), (29, 38))


def summary(line, level):
    fit = Fit("", "", 0, line)
    return np.array([list(vars(estimate).values()) for estimate in (fit.slope, fit.bias_at(level))])


def result_likelihood(values, sides, mean, sd):
    values, sides = values[:, None], sides[:, None]
    beyond = stats.norm.cdf(sides * (mean - values) / sd)
    return np.where(sides == 0, stats.norm.pdf(values, mean, sd), beyond)


def integrated(pairs, true, density, grid, a, b, sd, ratio):
    """The log-likelihood, by Simpson's rule on one fine grid."""
    x = result_likelihood(pairs.x, pairs.x_side, true, np.sqrt(ratio) * sd)
    y = result_likelihood(pairs.y, pairs.y_side, a + b * true, sd)
    return np.log(integrate.simpson(x * y * density, x=grid) / integrate.simpson(density, x=grid)).sum()


def normal_log_likelihood(pairs, height, b, mean, log_tau, log_sigma):
    true = np.linspace(0, 60, 301)
    density = stats.norm.pdf(true, mean, np.exp(log_tau))
    return integrated(pairs, true, density, true, height - 30 * b, b, np.exp(log_sigma), 2)


def test_normal_model_and_its_profile_interval_match_numerical_integration():
    pairs = narrow(1)
    line = censored_deming_normal(pairs, "profile", Options(2))
    best = optimize.minimize(lambda p: -normal_log_likelihood(pairs, *p), [33, 1, 30, 1, 0])
    assert [line.a + 30 * line.b, line.b] == pytest.approx(best.x[:2], rel=1e-4)
    assert line.details["log_likelihood"] == pytest.approx(-best.fun, abs=1e-5)
    m = pairs.complete.sum()
    cut_off = m * np.log1p(stats.t.ppf(0.975, m - 2) ** 2 / (m - 2))
    for end in line.uncertainty.slope_bounds():
        held = optimize.minimize(
            lambda p, b=end: -normal_log_likelihood(pairs, p[0], b, *p[1:]), np.delete(best.x, 1)
        )
        assert 2 * (held.fun - best.fun) == pytest.approx(cut_off, abs=1e-3)


@pytest.mark.parametrize("ratio", [0.25, 4])
def test_profile_model_is_at_the_top_of_a_numerically_integrated_likelihood(ratio):
    rng = np.random.default_rng(2)
    # No result lies far enough beyond its partner's limit to be censored before the fit.
    x, y = measure(rng.lognormal(1.5, 0.9, 50) + 1.6, rng, ratio=ratio, s0=0.1)
    pairs = censor(x, y, (3, 14), (3.5, 17))
    fit = fit_precision_profile(pairs, Options(ratio))
    axis, theta = fit.likelihood.axis, fit.maximum.point.theta
    true = np.geomspace(axis.low + axis.shift, axis.high + axis.shift, 2001) - axis.shift
    grid = np.linspace(0, 12, len(true))

    def log_likelihood(p):
        density = np.exp(interpolate.BSpline(np.arange(-3, 16), p[4:], 3)(grid))
        sd = np.hypot(np.exp(p[2]), np.exp(p[3]) * true)
        return integrated(pairs, true, density, grid, p[0] - p[1] * fit.likelihood.centre, p[1], sd, ratio)

    def objective(p):
        shape = p[2] - p[3] - np.log(np.median(x[pairs.complete]))
        return log_likelihood(p) - 0.01 * (np.diff(p[4:], 2) ** 2).sum() - shape**2 / 8

    assert fit.line("none").details["log_likelihood"] == pytest.approx(log_likelihood(theta), abs=1e-3)
    # A step along a column of the covariance, of a twentieth of an SE, has slope 0 and curvature −1.
    for i in range(4):
        step = fit.maximum.covariance[i] / np.sqrt(fit.maximum.covariance[i, i]) / 20
        up, here, down = (objective(theta + sign * step) for sign in (1, 0, -1))
        assert (up - down) * 10 == pytest.approx(0, abs=5e-3)
        assert (up + down - 2 * here) * 400 == pytest.approx(-1, abs=1e-2)


@given(st.floats(-6, 6), st.floats(-6, 6), st.floats(-0.99, 0.999))
def test_bivariate_cdf_matches_numerical_integration(h, k, rho):
    u = h - np.linspace(0, 1, 20001) ** 2 * 16
    logs = stats.norm.logpdf(u) + stats.norm.logcdf((k - rho * u) / np.sqrt(1 - rho**2))
    expected = logs.max() + np.log(-integrate.simpson(np.exp(logs - logs.max()), x=u))
    assert log_bivariate_cdf(*np.array([[h], [k], [np.arctanh(rho)]]))[0] == pytest.approx(expected, abs=1e-5)


@given(st.integers(0, 999), st.sampled_from([0.1, 1, 4]), st.sampled_from([1e-4, 1]))
def test_normal_model_is_deming_when_nothing_is_censored(seed, ratio, s0):
    rng = np.random.default_rng(seed)
    x, y = measure(rng.normal(30, 8, 9), rng, s0=s0, cv=0)
    # Deming's line is the principal axis, once both errors have the same variance.
    run, rise = np.linalg.eigh(np.cov(x / np.sqrt(ratio), y))[1][:, 1]
    b = rise / run / np.sqrt(ratio)
    line = censored_deming_normal(Pairs.quantified(x, y), "analytical", Options(ratio))
    assert [line.a, line.b] == pytest.approx([y.mean() - b * x.mean(), b], abs=1e-9)


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from([1e-6, 88.4, 1e6]))
def test_unit_and_row_order_change_nothing(model, seed, factor):
    pairs = wide(seed)
    pairs = replace(pairs, x=pairs.x.round(1), y=pairs.y.round(1))
    other = replace(pairs, x=pairs.x * factor, y=pairs.y * factor).take(np.arange(len(pairs))[::-1])
    converted = summary(model(other, "analytical", Options()), 2 * factor) / [[1], [factor]]
    assert converted == pytest.approx(summary(model(pairs, "analytical", Options()), 2), abs=1e-5)


def test_swapping_the_methods_inverts_the_normal_model():
    pairs = narrow(3)
    line = censored_deming_normal(pairs, "none", Options(2))
    swapped = censored_deming_normal(
        Pairs(pairs.y, pairs.x, pairs.y_side, pairs.x_side), "none", Options(0.5)
    )
    assert [swapped.a, swapped.b] == pytest.approx([-line.a / line.b, 1 / line.b], abs=1e-3)


@pytest.mark.parametrize("offset", [-200, -30, 110, 1e6])
def test_narrow_and_negative_ranges_agree_with_the_model_that_made_them(offset):
    pairs = narrow(4, 300)
    pairs = replace(pairs, x=pairs.x + offset, y=pairs.y + offset)
    profile, normal = (summary(model(pairs, "analytical", Options(2)), 30 + offset) for model in MODELS)
    assert (np.abs(profile - normal) < 0.15 * (normal[:, 2:] - normal[:, 1:2])).all()


def test_a_large_study_recovers_the_truth():
    line = censored_deming(wide(5, 8000), "analytical", Options())
    assert [line.a, line.b] == pytest.approx([0.1, 1.1], abs=0.015)
    assert [line.details["s0"], line.details["cv"]] == pytest.approx([0.2, 0.05], rel=0.05)


def test_the_pilot_fit_does_not_move_the_result(monkeypatch):
    pairs = wide(5, 1500)
    with_pilot = summary(censored_deming(pairs, "analytical", Options()), 10)
    monkeypatch.setattr("mcreport.stats.censored.precision_profile.FEWEST_FOR_PILOT", np.inf)
    without = summary(censored_deming(pairs, "analytical", Options()), 10)
    assert (np.abs(with_pilot - without) < 1e-3 * np.ptp(without, axis=1, keepdims=True)).all()


def test_profile_and_analytical_intervals_meet_in_a_large_study():
    profile, analytical = (
        summary(censored_deming(wide(6, 600), kind, Options()), 5) for kind in ("profile", "analytical")
    )
    assert profile[:, 1:] - profile[:, :1] == pytest.approx(analytical[:, 1:] - analytical[:, :1], rel=0.03)


@pytest.mark.parametrize(("s0", "cv"), [(0.2, 0.05), (0, 0.05), (0.2, 0)])
def test_a_stated_profile_fixes_the_shape_but_not_the_scale(s0, cv):
    stated = Precision(3 * s0, 3 * cv)
    line = censored_deming(wide(7, 200, s0=s0, cv=cv), "none", Options(precision=(stated, stated)))
    assert not line.notes
    assert line.details["s0"] == pytest.approx(s0, rel=0.15, abs=1e-3)
    assert line.details["cv"] == pytest.approx(cv, rel=0.15, abs=1e-3)
    assert line.details["s0"] * cv == pytest.approx(line.details["cv"] * s0, abs=1e-4)


def test_a_contradicted_profile_is_set_aside_and_says_so():
    line = censored_deming(wide(7, 200), "none", Options(precision=(Precision(0.2), Precision(0.2))))
    assert line.notes == (PROFILE_SET_ASIDE,)
    assert line.b == censored_deming(wide(7, 200), "none", Options()).b


def test_limits_move_half_a_step_only_if_rounding_came_first():
    true = np.random.default_rng(8).uniform(0, 5, 20000)
    compared = censor(true, true, (1, 4))
    for pairs, ends in [
        (censor(true.round(1), true, (1, 4)), [0.95, 4.05]),
        (replace(compared, x=compared.x.round(1)), [1, 4]),
        (compared, [1, 4]),
    ]:
        assert np.unique(with_effective_limits(pairs).x[pairs.x_side != 0]) == pytest.approx(ends, abs=1e-3)


RAMP = np.arange(1.0, 61)
NOISY = RAMP + np.sin(RAMP)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("pairs", "reason"),
    [
        (censor(RAMP[:12], NOISY[:12], (3.5, 99)), "at least 10"),
        (censor(RAMP, NOISY, (47, 99)), "46 of the 60"),
        (censor(RAMP, -NOISY, (5, 99)), "does not rise"),
        (censor(0 * RAMP, NOISY), "does not rise"),
        (censor(RAMP, 1.1 * RAMP, (5, 99)), "exactly on a line"),
    ],
)
def test_refusals(model, pairs, reason):
    with pytest.raises(NotApplicable, match=reason):
        model(pairs, "analytical", Options())


@pytest.mark.parametrize("model", MODELS)
def test_few_complete_pairs_bring_a_note(model):
    assert "Only 15 samples" in model(censor(RAMP[:20], NOISY[:20], (6, 99)), "none", Options()).notes[0]


@settings(max_examples=25)
@given(st.integers(0, 9999), st.integers(12, 40), st.sampled_from([0.01, 0.3, 3]), st.sampled_from([0, 2]))
def test_awkward_results_are_diagnosed_or_refused(seed, n, noise, digits):
    rng = np.random.default_rng(seed)
    true = rng.lognormal(1, rng.uniform(0.2, 2), n) - rng.choice([0, 3])
    x, y = np.round(true + noise * rng.standard_t(2, (2, n)), digits)
    try:
        found = diagnose(censor(x, y, (np.quantile(x, 0.1), np.inf)), Options(rng.choice([0.1, 1, 10])))
    except NotApplicable:
        return
    assert np.isfinite([found.level, found.residual, found.information]).all()
    assert found.outliers.sum() <= max(1, n // 20)
    for estimate, low, high in summary(found.line, 1):
        assert low < estimate < high


@pytest.mark.parametrize(
    ("low", "high"), [(-np.inf, np.inf), (-1, np.inf), (9, np.inf), (-2, 0.5), (-12, -11)]
)
def test_truncated_moments_match_scipy(low, high):
    moments = np.ravel(truncated_moments(np.array([low]), np.array([high])))
    assert moments == pytest.approx(stats.truncnorm.stats(low, high), abs=1e-8)


def test_residuals_next_to_a_limit_are_standard():
    rng = np.random.default_rng(9)
    pairs = censor(*measure(rng.uniform(0, 3, 5000), rng), y_range=(1.5, np.inf))
    found = diagnose(pairs, Options())
    near = found.residual[pairs.complete & (found.level < 1.35)]
    assert [near.mean(), near.std()] == pytest.approx([0, 1], abs=3 / np.sqrt(len(near)))
    assert not found.outliers.any()


@pytest.mark.parametrize(("x_factor", "y_factor"), [(1, 2), (10, 1), (1, 0)])
@pytest.mark.parametrize("sodium", [False, True])
def test_like_outliers_do_not_mask_each_other(x_factor, y_factor, sodium):
    rng = np.random.default_rng(10)
    true = np.sort(rng.normal(139, 6, 100) if sodium else rng.lognormal(1.6, 1.5, 100))
    x, y = measure(true, rng, s0=1, cv=0, b=1) if sodium else measure(true, rng)
    x[70:75] *= x_factor
    y[70:75] *= y_factor
    limits = (128 if sodium else 1, np.inf)
    pairs = censor(x, y, limits, limits)
    found = diagnose(pairs, Options())
    assert list(np.flatnonzero(found.outliers)) == [70, 71, 72, 73, 74]
    without = diagnose(pairs.take(~found.outliers), Options())
    low, high = without.line.uncertainty.slope_bounds()
    assert low < found.line.b < high
    assert found.curvature_p == pytest.approx(without.curvature_p, abs=1e-3)


def test_curvature_is_detected():
    rng = np.random.default_rng(11)
    true = rng.uniform(1, 20, 2000)
    x, y = measure(true, rng, cv=0, a=0, b=1)
    assert diagnose(censor(x, y - 0.006 * true**2, (3, np.inf), (3, np.inf)), Options()).curvature_p < 1e-6
