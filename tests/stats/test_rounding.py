"""Common denominators and decimal places, on values whose step is known by construction."""

import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mcreport.stats.rounding import common_denominator, decimal_places


@given(st.lists(st.integers(-500, 500), min_size=1), st.integers(1, 500))
def test_the_common_denominator_is_that_of_the_reduced_fractions(numerators, denominator):
    values, least = np.array(numerators) / denominator, denominator // math.gcd(denominator, *numerators)
    assert common_denominator(values, least) == least
    assert common_denominator(values, least, errors=np.full(len(values), 1e-12)) == least
    assert least == 1 or common_denominator(values, least - 1) is None


def test_decimal_places_ignore_binary_rounding_and_stop_at_the_most():
    assert decimal_places(np.array([0.1 + 0.2, 1.25]), 6) == 2
    assert decimal_places(np.array([1 / 3]), 6) == 6
