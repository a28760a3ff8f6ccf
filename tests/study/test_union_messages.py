"""A setting that takes one value or a pair gets one remedy."""

import pytest

from mcreport.errors import InputError
from mcreport.study.settings import Study
from mcreport.study.validation import validated


@pytest.mark.parametrize(
    ("value", "place"), [("mean", "repeats = 'mean'"), (["first", "mean"], "repeats.2 = 'mean'")]
)
def test_the_alternatives_are_not_named(value, place):
    with pytest.raises(InputError) as raised:
        validated(Study, {"data": {"repeats": value}}, "study.toml")
    [line] = str(raised.value).splitlines()
    assert line.startswith(f"study.toml: data.{place}: ") and "'replicates'" in line and "[" not in line
