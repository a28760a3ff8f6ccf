"""The rank regressions against their definitions, worked out pair by pair in exact fractions."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations
from statistics import median
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcreport.errors import NotApplicable
from mcreport.stats.fits import Fit
from mcreport.stats.pairs import Options, Pairs
from mcreport.stats.rank import passing_bablok, passing_bablok_equivariant, selection, theil_sen
from mcreport.stats.rank.inversions import Inversions
from mcreport.stats.rank.points import Points
from mcreport.stats.rank.resamples import RankEstimator
from mcreport.stats.rank.rules import EQUIVARIANT, PASSING_BABLOK, THEIL_SEN
from mcreport.stats.rank.ties import order_and_ties
from mcreport.stats.resampling import bootstrap_counts

RULES = {passing_bablok: PASSING_BABLOK, passing_bablok_equivariant: EQUIVARIANT, theil_sen: THEIL_SEN}
each_method = pytest.mark.parametrize("method", RULES)


@st.composite
def whole_numbers(draw):
    """Simulated points, from nearly all tied to hardly any, rising, level or falling."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n, span = draw(st.integers(3, 32)), draw(st.sampled_from([2, 5, 30, 5000]))
    x = rng.integers(0, span + 1, n)
    y = draw(st.sampled_from([1, 2, 0, -1])) * x + rng.integers(0, span // draw(st.integers(1, 4)) + 2, n)
    return x, y


def fit(method, x, y, interval="none"):
    return Fit("", interval, len(x), method(Pairs.quantified(x, y), interval, Options()))


def defined_slopes(method, x, y):
    """The sign, the sorted slopes of (x, sign·y), and the shift of their ranks."""
    steps = [(q[0] - p[0], q[1] - p[1]) for p, q in combinations(zip(x.tolist(), y.tolist(), strict=True), 2)]
    if method is theil_sen:
        return 1, sorted(Fraction(dy, dx) for dx, dy in steps if dx), 0
    sign = -1 if sum((dx * dy > 0) - (dx * dy < 0) for dx, dy in steps) < 0 else 1
    slopes = [Fraction(sign * dy, dx) if dx else math.inf for dx, dy in steps if dx or dy]
    if method is passing_bablok_equivariant:
        return sign, sorted(map(abs, slopes)), 0
    return sign, sorted(slope for slope in slopes if slope != -1), sum(slope < -1 for slope in slopes)


def at_rank(slopes, rank):
    return slopes[rank - 1] if rank <= len(slopes) else math.inf


def defined_intercept(x, y, b):
    return float(median(v - b * u for u, v in zip(x.tolist(), y.tolist(), strict=True)))


def defined_line(method, x, y):
    sign, slopes, shift = defined_slopes(method, x, y)
    size = len(slopes)
    b = (
        sign * sum(at_rank(slopes, rank + shift) for rank in ((size + 1) // 2, size // 2 + 1)) / 2
        if size
        else math.inf
    )
    return (defined_intercept(x, y, b), float(b)) if math.isfinite(b) else (math.nan, math.nan)


@given(st.integers(2, 100).flatmap(lambda n: st.tuples(st.permutations(range(n)), st.permutations(range(n)))))
def test_inversions_are_counted_and_listed(orders):
    first, second = orders
    place = {item: position for position, item in enumerate(second)}
    expected = [sorted(pair) for pair in combinations(first, 2) if place[pair[0]] > place[pair[1]]]
    inversions = Inversions(np.array(first), np.array(second))
    assert inversions.count() == len(expected)
    assert inversions.count_by_item().tolist() == [sum(i in pair for pair in expected) for i in sorted(first)]
    listed = np.column_stack(inversions.pairs(np.random.default_rng(0)))
    assert sorted(np.sort(listed).tolist()) == sorted(expected)


def test_inversions_are_counted_when_the_keys_need_64_bits():
    """Source: in reversed runs of m items, each is inverted with the other m − 1."""
    runs = np.split(np.arange(70_001), [3, 20_000])
    inversions = Inversions(np.arange(70_001), np.concatenate([run[::-1] for run in runs]))
    assert inversions.count() == sum(math.comb(len(run), 2) for run in runs)
    assert inversions.count_by_item().tolist() == [len(run) - 1 for run in runs for _ in run]


@each_method
@given(whole_numbers(), st.sampled_from([1, 0.1, 0.884, 1 / 3, 1e-200, 1e200]), st.booleans())
def test_the_line_is_the_defined_one_in_any_unit(method, data, unit, has_step):
    x, y = data
    a, b = defined_line(method, x, y)
    if math.isnan(b):
        with pytest.raises(NotApplicable, match="do not determine a line"):
            fit(method, x * unit, y * unit)
        return
    if has_step:
        line = fit(method, x * unit, y * unit).line
    else:
        with mock.patch("mcreport.stats.rank.points.exact_step", return_value=None):
            line = fit(method, x * unit, y * unit).line
    assert (line.a / unit, line.b) == pytest.approx((a, b), rel=1e-10, abs=1e-9)
    assert (line.b == 1) == (b == 1)


@each_method
@given(whole_numbers(), st.booleans())
def test_narrowing_by_counting_finds_the_slope_at_every_rank(method, data, has_step):
    x, y = data
    sign, slopes, shift = defined_slopes(method, x, y)
    with (
        mock.patch.multiple(selection, LISTED=0, ALWAYS_LISTED=5),
        mock.patch("mcreport.stats.rank.points.exact_step", return_value=0.884 if has_step else None),
    ):
        ranked = selection.RankedSlopes(Points(x * 0.884, y * 0.884), RULES[method])
        ranks = range(1, len(slopes) + 1, 1 + len(slopes) // 12)
        found = [ranked.at(rank) for rank in ranks]
    assert (ranked.sign, ranked.total) == (sign, len(slopes))
    assert found == pytest.approx([float(at_rank(slopes, rank + shift)) for rank in ranks], rel=1e-11)


@each_method
@pytest.mark.parametrize("decimals", [0, 2, 15])
def test_counting_agrees_with_sorting_every_slope_of_a_large_study(method, decimals):
    rng = np.random.default_rng(decimals)
    x, y = (rng.lognormal(2, 1, 900) * rng.normal([[1], [1.1]], 0.05, (2, 900))).round(decimals)
    line = fit(method, x, y).line
    by_sorting = RankEstimator(Points(x, y), RULES[method]).lines(np.ones((1, 900)))[0]
    assert [line.a, line.b] == by_sorting.tolist()


@each_method
@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from([30, 3000, 10**6]))
def test_interpolating_finds_the_slope_at_every_rank(method, seed, span):
    """Source: sorting every slope. A third of the points lie on one line, which ties many of them."""
    rng = np.random.default_rng(seed)
    x = rng.integers(span, size=150)
    y = x + rng.integers(-span // 5, span // 5, 150) * (np.arange(150) % 3 > 0)
    i, j = np.triu_indices(150, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        slopes = RULES[method].ranked((y[j] - y[i]) / (x[j] - x[i]))
    slopes = np.sort(slopes[~np.isnan(slopes)])
    ranks = rng.integers(len(slopes), size=6)
    with mock.patch.multiple(selection, LISTED=0, ALWAYS_LISTED=40, NARROW=1):
        ranked = selection.RankedSlopes(Points(1.0 * x, 1.0 * y), RULES[method])
        assert [ranked.at(rank + 1) for rank in ranks.tolist()] == slopes[ranks].tolist()


@each_method
@given(whole_numbers(), st.sampled_from([1, 15, 16, 60]))
def test_a_point_drawn_many_times_overflows_no_count(method, data, times):
    x, y = data
    counts = np.where(np.arange(len(x)) < 2, times, 1)
    found = RankEstimator(Points(x / 10, y / 10), RULES[method]).lines(1.0 * counts[None])[0]
    repeated = selection.RankedSlopes(Points(x.repeat(counts) / 10, y.repeat(counts) / 10), RULES[method])
    np.testing.assert_allclose(found, repeated.line(), rtol=1e-10, atol=1e-9)


@each_method
@given(whole_numbers())
def test_each_resample_gets_the_defined_line(method, data):
    x, y = data
    estimator = RankEstimator(Points(x / 10, y / 10), RULES[method])
    counts = next(bootstrap_counts(np.random.default_rng(1), 6, len(x))).astype(int)
    # Resamples from one end of the data have their median far from the sample's.
    counts[0] = np.bincount(np.argsort(x)[np.arange(len(x)) % 3], minlength=len(x))
    expected = [defined_line(method, np.repeat(x, row), np.repeat(y, row)) for row in counts]
    expected.append(defined_line(method, x[1:], y[1:]))
    found = np.vstack([estimator.lines(counts.astype(float)), estimator.leave_one_out()[0]])
    np.testing.assert_allclose(found * [10, 1], expected, rtol=1e-10, atol=1e-9)


@pytest.mark.parametrize("method", [passing_bablok, theil_sen])
@given(whole_numbers())
def test_rank_limits_are_the_defined_ones(method, data):
    x, y = data
    if math.isnan(defined_line(method, x, y)[1]):
        return
    sign, slopes, shift = defined_slopes(method, x, y)
    ties = Counter(x.tolist()).values() if method is theil_sen else []
    whole, *tied = (t * (t - 1) * (2 * t + 5) / 18 for t in (len(x), *ties))
    rank = round((len(slopes) - 1.959963984540054 * math.sqrt(whole - sum(tied))) / 2)
    ends = [-math.inf, math.inf]
    if rank >= 1:
        ends = sorted(sign * at_rank(slopes, each + shift) for each in (rank, len(slopes) - rank + 1))
    result = fit(method, x / 100, y / 100, "analytical")
    assert [result.slope.low, result.slope.high] == list(map(float, ends))
    intercepts = [defined_intercept(x, y, b) / 100 if math.isfinite(b) else -b for b in ends[::-1]]
    if method is passing_bablok:
        assert [result.intercept.low, result.intercept.high] == pytest.approx(intercepts, abs=1e-10)
    else:
        assert result.intercept.low - 1e-10 <= intercepts[0] <= intercepts[1] <= result.intercept.high + 1e-10
    assert math.isnan(result.bias_at(1.0).low)


@each_method
@pytest.mark.parametrize("replicates", [1, 2, 3])
@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (88.4, 0), (1, 1e7), (1, -1.5)])
def test_means_of_replicates_give_the_same_slope_to_the_last_bit(method, replicates, unit, offset):
    rng = np.random.default_rng(replicates)
    x, y = rng.integers(50, 250, (40, 1)) + rng.integers(-15, 16, (2, 40, replicates))
    means = [(each / 100 * unit + offset).mean(axis=1) for each in (x, y)]
    assert fit(method, *means).line.b == fit(method, x.sum(axis=1), y.sum(axis=1)).line.b


@each_method
def test_one_absurd_value_does_not_blur_the_others(method):
    rng = np.random.default_rng(5)
    x, y = rng.integers(50, 250, 30) + rng.integers(-15, 16, (2, 30))
    y[0] = -(10**18)
    line = fit(method, x / 100, y / 100).line
    assert (100 * line.a, line.b) == pytest.approx(defined_line(method, x, y), rel=1e-10)


def test_the_intercept_interval_follows_the_sign_of_x():
    x, y = np.random.default_rng(2).normal(np.arange(10.0, 40.0), 1, (2, 30))
    positive, negative, mixed = (
        fit(passing_bablok, *data, "analytical") for data in [(x, y), (-x, -y), (x - 25, y - 25)]
    )
    assert negative.intercept == positive.intercept.scaled(-1)
    assert np.isnan([mixed.intercept.low, mixed.intercept.high]).all()
    assert "both sides of zero" in mixed.notes[0]


@pytest.mark.parametrize("method", [passing_bablok_equivariant, theil_sen])
def test_the_intercept_is_covered_when_most_results_are_low(method):
    rng = np.random.default_rng(6)
    studies = ((x, 2 + x + rng.normal(0, 0.1, 40)) for x in rng.lognormal(0, 1.5, (200, 40)))
    intercepts = [fit(method, x, y, "analytical").intercept for x, y in studies]
    # 90% is three Monte Carlo errors below 95%.
    assert np.mean([each.low <= 2 <= each.high for each in intercepts]) >= 0.9


def test_the_equivariant_interval_follows_a_change_of_unit_in_y_alone():
    x, y = np.random.default_rng(3).normal(np.arange(10.0, 40.0), 1, (2, 30))
    plain, scaled = (fit(passing_bablok_equivariant, x, k * y, "analytical").slope for k in (1, -88.4))
    assert vars(scaled) == pytest.approx(vars(plain.scaled(-88.4)))
    assert plain.low < plain.estimate < plain.high


def test_the_equivariant_interval_leaves_the_sign_open_without_a_trend():
    slope = fit(
        passing_bablok_equivariant, *np.random.default_rng(4).normal(9, 1, (2, 30)), "analytical"
    ).slope
    assert slope.low == -slope.high < 0


@given(whole_numbers(), st.sampled_from([Fraction(1), Fraction(-1), Fraction(2, 3)]))
def test_each_point_knows_how_many_others_make_a_slope_with_it(data, slope):
    points = Points(*(each / 10 for each in data))
    x, y = (each[points.rows, None] - each[points.rows] for each in data)
    expected = ((y * slope.denominator == x * slope.numerator) & (x != 0)).sum(axis=1)
    assert points.partners_at(float(slope)).tolist() == expected.tolist()


def test_values_that_differ_only_in_their_last_bits_are_sorted():
    values = np.append(1 + np.random.default_rng(7).permutation(1000) * 2.0**-52, 0)
    order, tied, _ = order_and_ties(values, np.zeros(len(values)))
    assert (order.tolist(), tied.tolist()) == (np.argsort(values).tolist(), [])
