import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcreport.errors import InputError
from mcreport.ingest.values.cells import parse_cell, read_values


@pytest.mark.parametrize(
    ("text", "mark", "value", "side"),
    [
        ("<0.01", ".", 0.01, -1),
        ("< 0,01", ",", 0.01, -1),
        ("≤5", ".", 5, -1),
        (">=1,000", ".", 1000, 1),
        ("＜.5", ".", 0.5, -1),
        (">1000 H", ".", 1000, 1),
        ("5.2 H", ".", 5.2, 0),
        ("3.1L", ".", 3.1, 0),
        ("5.2 mmol/L (H)", ".", 5.2, 0),
        ("−0.3", ".", -0.3, 0),
        ("1\u00a0234,5", ",", 1234.5, 0),
        ("1’234.5", ".", 1234.5, 0),
        ('="1.5E-03"', ".", 0.0015, 0),
    ],
)
def test_results_as_written(text, mark, value, side):
    assert parse_cell(text, mark)[:2] == (value, side)


@pytest.mark.parametrize("text", ["QNS", "----", "++++", "*0000", "#DIV/0!", "9.99E+99", "n/a", " "])
def test_codes_are_no_result(text):
    cell = parse_cell(text, ".")
    assert math.isnan(cell.value) and cell.side == 0


@pytest.mark.parametrize("text", ["1.2.3", "12,5x", "1-2", "1 2", "10²", "1_000", "inf", "2+", "1/2", "5<"])
def test_nothing_else_is_guessed(text):
    assert parse_cell(text, ".") is None and parse_cell(text, ",") is None


@pytest.mark.parametrize("container", [list, pd.Series, lambda items: np.array(items, object)])
def test_values_mix_numbers_limits_and_gaps(container):
    readings = read_values(container([1, "<0.5", None, "", math.nan, ">9", pd.NA]), "x")
    np.testing.assert_array_equal(readings.value, [1, 0.5, np.nan, np.nan, np.nan, 9, np.nan])
    assert readings.side.tolist() == [0, -1, 0, 0, 0, 1, 0]


@pytest.mark.parametrize("bad", ["abc", "1,234", "<LoQ", math.inf, True])
def test_bad_value_is_placed(bad):
    with pytest.raises(InputError, match=r"y\[1\]"):
        read_values([1.0, bad], "y")


def test_masked_and_single_precision_arrays():
    values = np.ma.array(np.array([0.1, 2], np.float32), mask=[False, True])
    np.testing.assert_array_equal(read_values(values, "x").value, [0.1, np.nan])


@given(st.lists(st.floats(-1e30, 1e30)))
def test_printed_floats_come_back_exactly(values):
    assert read_values(list(map(repr, values)), "x").value.tolist() == values
