"""Binary regression. All data are invented or simulated."""

from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, special, stats

from mcreport.errors import NotApplicable
from mcreport.stats.binary import Counts, Model, fit_curve, residual_envelope

LEVELS = np.array([0.25, 0.5, 1, 2, 4, 8])
PENALISED = Model(penalised=True)
RATES = (0.05, 0.5, 0.95)


def series(positives, total=20, levels=LEVELS):
    return Counts(np.array(levels, float), np.array(positives, float), np.full(len(levels), float(total)))


def rows(seed, n, slope=1.0, misread=0.0):
    random = np.random.default_rng(seed)
    w = random.uniform(-4, 4, n)
    p = misread + (1 - 2 * misread) * special.ndtr(slope * w)
    return series(random.random(n) < p, 1, w)


def log_likelihood(counts, p):
    return np.sum(special.xlogy(counts.positives, p) + special.xlogy(counts.negatives, 1 - p))


def values(curve):
    return [parameter.value.estimate for parameter in curve.parameters.values()]


A, B = series([1, 4, 10, 16, 19, 20]), series([0, 0, 9, 20, 20, 20])
STRAYS = series([14, 16, 30, 95, 160, 186, 188, 187], 200, 2.0 ** np.arange(-3, 5))


# Source: a separate implementation of the same formulas, written before this one; printed digits.
# It prints 0.765, 0.441 and 1.209, as rounding twice would. Brute force (SciPy's brentq around a bounded
# search over the slope) gives 0.764488, 0.440492 and 1.208499, and those three digits follow it.
@pytest.mark.parametrize(
    ("counts", "model", "line", "levels"),
    [
        (A, Model(), (0.0077, 2.8122), "0.258 0.142 0.388 0.994 0.768 1.277 3.821 2.571 6.647"),
        (A, PENALISED, (0.0060, 2.7175), "0.247 0.133 0.376 0.995 0.764 1.285 4.009 2.661 7.102"),
        (B, PENALISED, (-0.1085, 7.635), "0.629 0.440 0.803 1.033 0.882 1.208 1.697 1.325 2.425"),
    ],
)
def test_fixed_examples(counts, model, line, levels):
    curve = fit_curve(counts, model)
    intercept, slope = values(curve)
    assert (round(intercept, 4), round(slope, 3 if counts is B else 4)) == line
    assert " ".join(f"{x:.3f}" for q in RATES for x in astuple(curve.level_at(q))) == levels
    assert curve.separated == (counts is B) == any("separation" in note for note in curve.notes)


# Source: R 4.5.3, glm(cbind(y, 20 - y) ~ log10(level), binomial(link)). Its cauchit is the t link at ν = 1.
@pytest.mark.parametrize(
    ("model", "line", "errors"),
    [
        (Model(), (0.007665959949, 2.812154631051), (0.1553124503, 0.4252607945)),
        (Model("t", df=1), (0.01924478827, 6.73297671362), (0.3233761243, 2.2135008485)),
    ],
)
def test_matches_glm(model, line, errors):
    curve = fit_curve(A, model)
    assert values(curve)[:2] == pytest.approx(line, abs=1e-6)
    assert [p.se for p in curve.parameters.values()][:2] == pytest.approx(errors, abs=1e-6)


def test_information_criteria_count_results_and_estimated_parameters():
    curve = fit_curve(A, Model())
    assert curve.log_likelihood == pytest.approx(-41.9401923178, abs=1e-8)  # The same call of glm.
    assert (curve.aic, curve.bic) == pytest.approx((83.8803846 + 4, 83.8803846 + 2 * np.log(120)))
    one_rate = fit_curve(STRAYS, Model(misclassified=True, false_positive=0.06))
    assert one_rate.aic + 2 * one_rate.log_likelihood == pytest.approx(6)
    assert one_rate.parameters["false_positive"].given


@pytest.mark.parametrize("df", [None, 4.0, 7.0])
@pytest.mark.parametrize(
    "error", [{"log": False, "berkson_sd": 0.4}, {"log": False, "berkson_cv": 0.2}, {"berkson_cv": 0.3}]
)
def test_berkson_formula_matches_numerical_integration(df, error):
    model = Model("t" if df else "probit", df=df, **error)
    curve = fit_curve(A, model)
    intercept, slope = values(curve)[:2]
    nodes, weights = special.roots_hermitenorm(80)

    def integrated(level):
        w, sd = level, model.berkson_sd or model.berkson_cv * level
        if model.log:
            w, sd = np.log10(level), np.sqrt(np.log(1 + 0.3**2)) / np.log(10)
        scale = sd / stats.t.std(df) if df else sd

        def given_divisor(divisor):
            eta = intercept + slope * (w + scale * nodes / divisor)
            return special.ndtr(divisor * eta) @ weights / weights.sum()

        if not df:
            return given_divisor(1)
        return integrate.quad(
            lambda r: given_divisor(r / df**0.5) * r ** (df - 1) * np.exp(-r * r / 2), 0, 20
        )[0] / (2 ** (df / 2 - 1) * special.gamma(df / 2))

    assert curve.probability(LEVELS) == pytest.approx([integrated(level) for level in LEVELS], abs=1e-8)
    assert integrated(curve.level_at(0.95).estimate) == pytest.approx(0.95, abs=1e-8)


@pytest.mark.parametrize("link", ["probit", "t"])
@pytest.mark.parametrize("corrected", [False, True])
def test_limits_of_the_full_model_lose_the_right_likelihood(link, corrected):
    """Brute force: Nelder-Mead on the formula as written."""
    curve = fit_curve(STRAYS, Model(link, misclassified=True, berkson_cv=0.3))
    f = stats.norm() if link == "probit" else stats.t(4)
    cdf = special.ndtr if link == "probit" else lambda x: special.stdtr(4, x)
    scale = np.sqrt(np.log(1.09)) / np.log(10) / f.std()

    def loss(point, level):
        slope, low, high = point
        divisor = np.hypot(1, slope * scale)
        height = f.ppf(0.8) if corrected else divisor * f.ppf((0.8 - low) / (1 - low - high))
        p = low + (1 - low - high) * cdf((height + slope * np.log10(STRAYS.level / level)) / divisor)
        return 2 * (curve.log_likelihood - log_likelihood(STRAYS, p))

    losses = [
        optimize.minimize(
            loss, [4, 0.05, 0.05], level, "Nelder-Mead", bounds=[(0, 30), (0, 0.15), (0, 0.15)]
        ).fun
        for level in astuple(curve.level_at(0.8, corrected=corrected))
    ]
    assert losses == pytest.approx([0, 3.8415, 3.8415], abs=1e-3)


@pytest.mark.parametrize(("slope", "misread"), [(1, 0.05), (60, 0.0), (30, 0.02)])
def test_many_distinct_levels_give_the_exact_maximum(slope, misread):
    counts = rows(1, 10_000, slope, misread)
    curve = fit_curve(counts, Model(log=False, misclassified=bool(misread)))

    def loss(point):
        low, high = point[2:] if misread else (0, 0)
        p = low + (1 - low - high) * special.ndtr(point[0] + point[1] * counts.level)
        return -log_likelihood(counts, p)

    best = optimize.minimize(loss, values(curve), method="Nelder-Mead")
    assert curve.log_likelihood == pytest.approx(-best.fun, abs=1e-4)


@pytest.mark.parametrize(
    ("counts", "model", "words"),
    [
        (B, Model(), "separation"),
        (series([20, 20, 9, 0, 0, 0]), Model("t", misclassified=True), "separation"),
        (series([3, 9], 20, [1, 1]), PENALISED, "two or more levels"),
        (series([], 20, []), PENALISED, "two or more levels"),
        (series([20] * 6), PENALISED, "Every result is positive"),
        (series([0] * 6), PENALISED, "Every result is negative"),
        (series([3, 9], 20, [0, 1]), PENALISED, "logarithm"),
        (A, Model("t", penalised=True), "plain probit"),
        (A, Model("t", df=2, berkson_cv=0.1), "more than 2"),
    ],
)
def test_no_fit(counts, model, words):
    with pytest.raises(NotApplicable, match=words):
        fit_curve(counts, model)


@pytest.mark.parametrize(
    ("counts", "model", "words"),
    [
        (STRAYS, Model("t", df=None, misclassified=True), "heavy tails"),
        (series([2, 1, 2, 19, 18, 19]), Model(misclassified=True), "step"),
        (series([2, 9, 17], 20, [1, 2, 4]), Model(misclassified=True), "4 parameters"),
        (series([0, 1, 2, 4, 4, 5], 5), Model("t", df=None), "any number of degrees"),
    ],
)
def test_a_model_that_is_not_identified_gives_no_numbers(counts, model, words):
    curve = fit_curve(counts, model)
    assert not curve.identified
    assert words in curve.notes[0]
    assert np.isnan([*astuple(curve.level_at(0.5)), *values(curve), *curve.band(LEVELS)[1]]).all()


def test_a_rate_at_its_bound_has_a_profile_interval_and_may_leave_c95_open():
    curve = fit_curve(A, Model(misclassified=True))
    rate = curve.parameters["false_negative"]
    assert (rate.value.estimate, rate.value.low) == (0, 0)
    assert np.isnan(rate.se)
    assert "bound of zero" in curve.notes[0]
    at_limit = fit_curve(A, Model(misclassified=True, false_negative=rate.value.high))
    assert 2 * (curve.log_likelihood - at_limit.log_likelihood) == pytest.approx(3.8415, abs=1e-3)
    assert rate.value.high > 0.05
    assert curve.level_at(0.95).high == np.inf


def test_c95_does_not_exist_below_a_lower_plateau():
    curve = fit_curve(STRAYS, Model(misclassified=True, false_negative=0.06))
    assert np.isnan(curve.level_at(0.95).estimate)
    assert np.isfinite(astuple(curve.level_at(0.95, corrected=True))).all()


def test_a_berkson_error_above_the_spread_is_not_corrected_for():
    curve = fit_curve(A, Model(berkson_cv=1.5))
    assert "exceeds" in curve.notes[0]
    assert np.isnan([*values(curve), curve.level_at(0.95, corrected=True).estimate]).all()
    assert astuple(curve.level_at(0.95)) == pytest.approx(astuple(fit_curve(A, Model()).level_at(0.95)))


def test_a_flat_hit_rate_has_open_limits():
    c50 = fit_curve(series([9, 11, 10, 12, 10, 12]), PENALISED).level_at(0.5)
    assert (c50.low, c50.high) == (0, np.inf)


def test_the_higher_of_two_penalised_maxima_is_found():
    counts = series([20, 14, 0], 20, [0.125, 1, 8])
    a, b = np.meshgrid(np.linspace(0, 4, 201), np.linspace(-3, -0.1, 291))
    eta = a[..., None] + b[..., None] * counts.level
    up, down = special.log_ndtr(eta), special.log_ndtr(-eta)
    s0, s1, s2 = (np.exp(-(eta**2) - up - down) @ counts.level**k for k in range(3))
    best = (up @ counts.positives + down @ counts.negatives + np.log(s0 * s2 - s1**2) / 2).argmax()
    curve = fit_curve(counts, replace(PENALISED, log=False))
    assert values(curve) == pytest.approx([a.flat[best], b.flat[best]], abs=0.02)


@pytest.mark.parametrize(("counts", "model"), [(B, PENALISED), (STRAYS, Model(misclassified=True))])
@pytest.mark.parametrize("q", [0.2, 0.5, 0.85])
def test_the_band_crosses_a_hit_rate_at_its_limits(counts, model, q):
    curve = fit_curve(counts, model)
    p, low, high = curve.band(np.array(astuple(curve.level_at(q))))
    assert (p[0], high[1], low[2]) == pytest.approx((q, q, q), abs=1e-3)


@given(
    st.lists(st.integers(0, 8), min_size=4, max_size=4).map(lambda hits: [0, *sorted(hits), 8]),
    st.sampled_from([PENALISED, Model(log=False, berkson_cv=0.1), Model("t"), Model(misclassified=True)]),
    st.sampled_from([1e-9, 0.37, 1e12]),
)
def test_unit_order_and_grouping_change_nothing(positives, model, unit):
    counts = series(positives, 8)
    if counts.separated():
        model = PENALISED
    order = np.random.default_rng(0).permutation(48)
    results = (np.arange(8) < counts.positives[:, None]).ravel()
    grouped = fit_curve(counts, model)
    single = fit_curve(series(results[order], 1, unit * LEVELS.repeat(8)[order]), model)
    assert single.bic == pytest.approx(grouped.bic, abs=1e-4)
    for q in RATES:
        expected = astuple(grouped.level_at(q).scaled(unit))
        assert astuple(single.level_at(q)) == pytest.approx(expected, rel=1e-4, abs=0, nan_ok=True)


@given(st.lists(st.integers(0, 20), min_size=4, max_size=4).map(lambda hits: [1, *sorted(hits), 20]))
def test_swapping_positive_and_negative_mirrors_the_curve(positives):
    rising, falling = (fit_curve(series(y), PENALISED) for y in (positives, 20 - np.array(positives)))
    assert rising.rising
    assert not falling.rising
    assert astuple(falling.level_at(0.05)) == pytest.approx(astuple(rising.level_at(0.95)), rel=1e-4)


def test_the_envelope_is_seeded_and_holds_a_good_fit():
    curve = fit_curve(A, PENALISED)
    envelope = residual_envelope(A, curve, 1)
    assert len(envelope.observed) == 6
    assert envelope.p > 0.5
    assert (envelope.low < envelope.expected).all()
    assert (envelope.expected < envelope.high).all()
    assert np.array_equal(envelope.observed, residual_envelope(A, curve, 1).observed)
    assert not np.array_equal(envelope.observed, residual_envelope(A, curve, 2).observed)


@pytest.mark.parametrize("counts", [STRAYS, rows(3, 3000, 2, 0.05)])
def test_the_global_test_tells_the_wrong_model_from_the_right_one(counts):
    wrong, right = (
        residual_envelope(counts, fit_curve(counts, Model(log=counts is STRAYS, misclassified=flag)), 1)
        for flag in (False, True)
    )
    assert wrong.p == 1 / 200
    assert right.p > 0.05
