"""Shares of samples: against scipy, and against exact arithmetic on fractions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mcreport.stats.concordance import side_changes, within_and_outside
from mcreport.stats.pairs import Pairs
from mcreport.stats.proportions import wilson


def pairs_of(*written):
    cells = np.array([text.split() for text in written]).T
    values = [np.array([float(cell.lstrip("<>")) for cell in column]) for column in cells]
    sides = [np.array([(">" in cell) - ("<" in cell) for cell in column], np.int8) for column in cells]
    return Pairs(*values, *sides)


@pytest.mark.parametrize(("count", "total"), [(0, 20), (1, 29), (81, 263), (40, 40)])
def test_wilson_matches_scipy(count, total):
    found = wilson(count, total).percent
    expected = stats.binomtest(count, total).proportion_ci(method="wilson")
    assert (found.low / 100, found.high / 100) == pytest.approx(tuple(expected), abs=1e-12)


def test_sides_counted_by_hand():
    up, down, below = ["0.2 0.3", "<0.3 >0.3"], ["0.3 0.29"], ["<0.1 0.2"]
    pairs = pairs_of(*up, *down, *below, f"{0.7 - 0.4} 0.3", "<0.4 1", "1 >0.2")
    found = side_changes(pairs, 0.3)
    assert (found.up.count, found.down.count, found.both_below, found.both_above) == (2, 1, 1, 1)
    assert (found.either.count, found.either.total, found.undetermined) == (3, 5, 2)


@given(st.integers(-9999, 99999), st.integers(1, 500), st.integers(0, 40), st.sampled_from([-1, 1]))
def test_the_boundary_is_exact_in_decimal(hundredths, absolute, percent, sign):
    x = Fraction(hundredths, 100)
    allowed = max(Fraction(absolute, 100), percent * abs(x) / 100)
    ys = [float(x + sign * (allowed + extra)) for extra in (0, Fraction(1, 10**6))]
    within, outside = within_and_outside(Pairs.quantified([float(x)] * 2, ys), absolute / 100, percent)
    assert (within.tolist(), outside.tolist()) == ([True, False], [False, True])


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        ("<0.2 0.25", "within"),
        ("<0.3 <0.3", "within"),
        ("<0.5 <0.5", "undetermined"),
        ("<0.5 0.7", "undetermined"),
        ("<0.5 0.8", "outside"),
        (">100 >100", "undetermined"),
        (">100 91", "undetermined"),
        (">100 90", "outside"),
        ("95 >100", "undetermined"),
        ("<1 >100", "outside"),
    ],
)
def test_censored_pairs_worked_by_hand(pair, expected):
    (within,), (outside,) = within_and_outside(pairs_of(pair), 0.3, 10)
    assert (within, outside) == (expected == "within", expected == "outside")
