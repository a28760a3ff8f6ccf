"""The examples in the parsers' docstrings run."""

import doctest

import pytest

from mcreport.ingest.values import cells, dates, factors, names, units, words


@pytest.mark.parametrize("module", [cells, dates, factors, names, units, words])
def test_examples(module):
    outcome = doctest.testmod(module, verbose=False)
    assert outcome.attempted and not outcome.failed
