"""The order of the verdicts, and how they combine."""

import doctest

import pytest

from mcreport.kinds import verdicts, wording


@pytest.mark.parametrize("module", [verdicts, wording])
def test_the_examples_run(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed


@pytest.mark.parametrize(
    ("given", "worst", "overall"),
    [
        (["accepted", "accepted"], "accepted", "accepted"),
        (["accepted", "not-assessed"], "not-assessed", "inconclusive"),
        (["accepted", "not-assessed", "inconclusive"], "inconclusive", "inconclusive"),
        (["accepted", "inconclusive", "not-accepted"], "not-accepted", "not-accepted"),
    ],
)
def test_only_acceptances_combine_into_an_acceptance(given, worst, overall):
    assert (verdicts.worst_verdict(given), verdicts.overall(given)) == (worst, overall)
