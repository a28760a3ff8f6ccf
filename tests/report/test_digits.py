"""Rounding and escaping. Expected strings are worked by hand from the rules in the docstrings."""

from math import inf, nan

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mcreport.kinds.digits import Shown, shown, shown_percent
from mcreport.report.builtin.markdown import parse, plain_text
from mcreport.report.escaping import escape, one_line
from mcreport.stats.fits import Estimate


@pytest.mark.parametrize(
    ("value", "allowable", "expected"),
    [
        (Estimate(0.0123, -0.0214, 0.0461), 0.2, ("+0.012", "−0.021 to +0.046", "±0.200")),
        (Estimate(0.1, 0.0001, 0.20004), 0.2, ("+0.10000", "+0.00010 to +0.20004", "±0.20000")),
        (Estimate(123.4, -220.2, 467.8), 500, ("+123", "−220 to +468", "±500")),
        (Estimate(1.234, -inf, inf), 2, ("+1.2", "−∞ to +∞", "±2.0")),
        (Estimate(1e-16, 1e-17, 2e-16), 4, ("0.0", "0.0 to 0.0", "±4.0")),
        (Estimate(1.23456), None, ("+1.235", "no interval", "–")),
        (Estimate(nan), 0.5, ("–", "no interval", "±0.50")),
    ],
)
def test_decimals_follow_the_interval_and_the_allowance(value, allowable, expected):
    assert shown(value, allowable) == Shown(*expected)


def test_a_percentage_just_beyond_the_allowance_is_seen_to_be():
    assert shown_percent(Estimate(5, 0.5, 10.004), level=3, allowable=0.3).interval == "+0.500% to +10.004%"


@given(st.floats(1e-4, 1e4), st.floats(-7, 0), st.floats(0.01, 3), st.sampled_from([-1, 1]))
def test_a_crossing_interval_never_looks_inside(allowable, excess, width, side):
    end = allowable * (1 + 10**excess)
    value = Estimate(end - width * allowable / 2, end - width * allowable, end).scaled(side)
    text = shown(value, allowable, like=Estimate(0, -1e6, 1e6))
    ends = [abs(float(part.replace("−", "-"))) for part in text.interval.split(" to ")]
    assert max(ends) > float(text.allowable[1:])


@given(st.text(st.sampled_from("a1 \n\t\x00é" + "".join(map(chr, range(33, 127)))), min_size=1))
@example("1. a")
@example("\\|")
def test_escaped_text_reads_as_itself_in_a_paragraph_and_a_cell(text):
    tokens = parse(f"{escape(text)}\n\n| a |\n|--|\n| {escape(text)} |\n")
    found = [plain_text(token) for token in tokens if token.type == "inline"]
    assert found == [one_line(text)] * bool(one_line(text)) + ["a", one_line(text)]
