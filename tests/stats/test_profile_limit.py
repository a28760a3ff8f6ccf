"""The search along a profile likelihood, on root deviances whose crossings follow by algebra."""

import doctest
from math import inf, log1p, tanh

import pytest

from mcreport.stats import profile_limit
from mcreport.stats.profile_limit import LimitSearch


def limit(root, *, step=1.0, bound=inf, rate=None, fails_beyond=inf, **settings):
    search = LimitSearch(0.0, step, bound, 2.0, **settings)
    while not search.done:
        if search.value > fails_beyond:
            search.retreat()
        else:
            search.update(root(search.value), rate)
    return search.value


def test_the_example_runs():
    outcome = doctest.testmod(profile_limit)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("side", [-1, 1])
def test_a_curved_profile_is_followed_to_its_crossing(side):
    found = limit(lambda x: log1p(abs(x)) / log1p(3), step=side, bound=side * inf)
    assert found == pytest.approx(side * 15, rel=1e-5)


@pytest.mark.parametrize("bound", [50.0, inf])
def test_a_profile_that_levels_off_ends_at_the_bound(bound):
    assert limit(tanh, bound=bound) == bound


def test_a_failed_trial_is_repeated_nearer():
    assert limit(lambda x: x, step=10.0, fails_beyond=3) == pytest.approx(2)
    assert limit(lambda x: x, fails_beyond=1.5) == inf


def test_a_short_step_far_from_the_target_is_not_a_limit():
    assert limit(lambda _: 0.04, rate=1e4, tolerance=1e-2, last_step=1e-3) == inf
