"""An option that takes one value is never reduced to the last of several."""

import pytest

from tests.commands import run
from tests.studies import simulated, write_study


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("check --y A --y B", '--y "A, B"'),
        ("build --x=A --x B", '--x "A, B"'),
        ("check --allowable 5% --allowable 0.2", '"5% or 0.2"'),
        ("init a.csv --repeats first --repeats last", "--repeats is given 2 times"),
        ("plan --range 1 9 --cv 2 --cv 3", "--cv is given 2 times"),
    ],
)
def test_a_repeat_is_refused(arguments, remedy):
    ran = run(*arguments.split())
    assert ran.status == 2 and remedy in ran.err


def test_limits_may_be_repeated(tmp_path):
    write_study(tmp_path, *simulated(25, sd=0.2))
    assert run("check", tmp_path, "--y", "y", "--limit", 5, "--limit", 9, "--allowable", "±5%").status == 0
