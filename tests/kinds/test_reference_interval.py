"""The reference-interval study, on made-up and simulated results."""

import json
import math
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from pydantic import ValidationError

from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context
from mcreport.kinds.reference_interval.analysis import analyse
from mcreport.kinds.reference_interval.figure import draw
from mcreport.kinds.reference_interval.rule import critical_counts
from mcreport.kinds.results import plain
from mcreport.study.settings import Analyte
from tests.studies import PUBLIC_REFERENCE, analysed

SEXES = {"female": [135, 145], "male": [136, 146]}


def results(outside, n=20):
    return [147.0] * outside + [136.0 + (4 * i) % 9 for i in range(n - outside)]


def judged(values, interval=(135, 145), sides=(), comparison=None, **labels):
    entries = Entries.of(values, **labels)
    entries.side[: len(sides)] = sides
    return analyse(entries, Context(Analyte(reference_interval=interval), comparison=lambda: comparison))


def codes(section):
    return {finding.code for finding in section.concerns}


def test_twenty_and_a_second_twenty_follow_the_standard_rule():
    """EP28's counts: two pass, three or four call for a second set, and five fail."""
    verdicts = [judged(results(k)).verdict for k in range(7)]
    assert verdicts == ["accepted"] * 3 + ["inconclusive"] * 2 + ["not-accepted"] * 2
    for first, second in product(range(3, 7), range(6)):
        expected = "accepted" if first < 5 and second < 3 else "not-accepted"
        values = results(first) + results(second)
        assert judged(values, set=[1] * 20 + [2] * 20).verdict == expected
        assert judged(values[::-1], set=["Second"] * 20 + ["First"] * 20).verdict == expected
        assert judged(values).verdict == expected


def test_critical_counts_match_exact_binomial_sums():
    for n in [*range(20, 62), 120, 240]:
        mass = [Fraction(math.comb(n, k) * 19 ** (n - k), 20**n) for k in range(n + 1)]
        passing = max(k for k in range(n // 10 + 1) if sum(mass[k:]) > Fraction(1, 10))
        failing = next(k for k in range(n) if sum(mass[k:]) < Fraction(1, 100))
        assert critical_counts(n) == (passing, failing)


def test_every_sample_counts():
    assert judged(results(0) + results(15, 100)).verdict == "not-accepted"
    assert judged(results(5) + results(0, 100)).verdict == "accepted"
    assert judged(results(0) + results(9), set=[1] * 20 + [2] * 20).verdict == "not-accepted"


def test_neither_a_short_nor_a_third_set_rescues():
    assert judged(results(3) + results(0, 19), set=[1] * 20 + [2] * 19).verdict == "inconclusive"
    assert judged(results(3) * 2 + results(0), set=np.repeat([1, 2, 3], 20)).verdict == "not-accepted"


def test_results_sorted_by_size_are_not_two_sets():
    assert judged(sorted([130] * 4 + results(2, 36))).verdict == "inconclusive"


def test_fewer_than_twenty_people_are_never_accepted():
    for n in range(20):
        assert judged(results(0, n)).verdict == "inconclusive"
    assert judged(results(5, 8)).verdict == "not-accepted"
    assert judged([math.nan, *results(0, 19)]).verdict == "inconclusive"
    assert judged(results(0), sample=list(range(10)) * 2).n == 10
    side_by_side = replace(Entries.of(results(0), partition=["A", "B"] * 10), row=np.repeat(range(10), 2))
    assert analyse(side_by_side, Context(Analyte(reference_interval=(135, 145)))).n == 10


def test_a_repeat_outside_counts_against_acceptance():
    assert judged(results(0) + results(3), sample=list(range(20)) * 2).verdict == "inconclusive"


def test_a_result_on_a_limit_is_inside():
    assert judged([0.1 + 0.2, 0.1] * 10, (0.1, 0.3)).detail.partitions[0].outside == 0


@pytest.mark.parametrize(
    ("interval", "limit", "side", "place"),
    [
        ((135, 145), 135, -1, "below"),
        ((135, 145), 136, -1, "undetermined"),
        ((135, 145), 145, 1, "above"),
        ((135, 145), 140, 1, "undetermined"),
        ((0, 145), 10, -1, "inside"),
        ({"upper": 145}, 10, -1, "inside"),
        ({"upper": 145}, 150, -1, "undetermined"),
        ((135, math.inf), 140, 1, "inside"),
    ],
)
def test_a_censored_result_counts_only_where_its_limit_settles_it(interval, limit, side, place):
    section = judged([limit, *results(0, 19)], interval, [side])
    assert section.detail.partitions[0].samples[0].place == place
    assert section.verdict == ("inconclusive" if place == "undetermined" else "accepted")


def test_partitions():
    assert judged(results(0), partition=["F", "M"] * 10).verdict == "accepted"
    assert judged(results(0), SEXES, partition=["F"] * 20).verdict == "inconclusive"
    assert judged(results(0, 40), SEXES).verdict == "inconclusive"
    both = ["F"] * 20 + ["Men"] * 20
    assert judged(results(2) * 2, SEXES, partition=both).verdict == "accepted"
    assert judged(results(0) + results(5), SEXES, partition=both).verdict == "not-accepted"
    stray = judged([*results(2) * 2, 150], SEXES, partition=[*both, "Femal"])
    assert (stray.verdict, stray.detail.unplaced_rows) == ("inconclusive", (42,))


def test_outliers_are_named_and_still_count():
    section = judged([190, *results(2, 19)], sample=[f"V{i}" for i in range(20)])
    assert section.verdict == "inconclusive"
    assert "V0 (190, row 2)" in next(each.text for each in section.concerns if each.code == "outliers")


def test_a_wide_interval_is_noted():
    assert "interval-may-be-too-wide" not in codes(judged(results(0)))
    for interval in ((120, 160), {"upper": 170}, {"lower": 100}):
        assert "interval-may-be-too-wide" in codes(judged(results(0), interval))


@pytest.mark.parametrize("n", [120, 159, 333])
def test_nonparametric_limits_match_numpy(n):
    values = np.random.default_rng(n).lognormal(size=n)
    section = judged(values, None)
    found = section.detail.partitions[0]
    limits = [found.nonparametric_lower.estimate, found.nonparametric_upper.estimate]
    assert limits == pytest.approx(np.quantile(values, [0.025, 0.975], method="weibull"), rel=1e-12)
    assert section.verdict == "not-assessed"
    assert "reference_interval" in section.statement


def test_the_limits_intervals_and_censoring():
    """R 4.5: qbinom(c(0.05, 0.95), 120, 0.025) is 1 and 6, which gives ranks 1 and 7."""
    found = judged(range(1, 121)).detail.partitions[0]
    assert (found.nonparametric_lower.low, found.nonparametric_lower.high) == (1, 7)
    assert (found.nonparametric_upper.low, found.nonparametric_upper.high) == (114, 120)
    assert math.isnan(judged(range(1, 121), sides=[-1] * 3).detail.partitions[0].nonparametric_lower.estimate)
    assert judged(range(119)).detail.partitions[0].nonparametric_lower is None


@pytest.mark.public_data
def test_the_public_reference_set():
    folder = PUBLIC_REFERENCE / "verification"
    expected = json.loads((folder / "expected.json").read_text())["reference-interval.csv"]
    values = np.loadtxt(folder / "reference-interval.csv", delimiter=",", skiprows=1, usecols=1)
    found = judged(values, (80, 140), set=np.repeat(range(1, 7), 20)).detail.partitions[0]
    limits = [found.nonparametric_lower.estimate, found.nonparametric_upper.estimate]
    assert limits == pytest.approx(expected["limits_rank"], rel=1e-12)
    assert [each.outside for each in found.sets] == expected["outside_80_140_by_block_of_20"]


def test_the_interval_is_carried_over(tmp_path):
    """By hand: y = x + 3 moves 135 to 138, and 160 is beyond the highest sample."""
    x = np.linspace(125, 155, 60)
    comparison = analysed(tmp_path, x, x + 3 + np.random.default_rng(1).normal(0, 0.1, 60))
    section = judged(results(0), (135, 160), comparison=comparison)
    lower, upper = section.detail.carried_over
    assert [lower.by_line, lower.deciding.estimate, upper.by_line] == pytest.approx([138, 138, 163], abs=0.15)
    assert math.isnan(upper.deciding.estimate)
    assert {"limit-moves", "limit-outside-compared-range"} <= codes(section)
    assert "limit-moves" not in codes(judged(results(0), (130, 190), comparison=comparison))


@pytest.mark.parametrize("interval", [[145, 135], [1], "135-145", {}, [True, 2], [math.nan, 2], {"f": 3}])
def test_bad_intervals_are_refused(interval):
    with pytest.raises(ValidationError):
        Analyte(reference_interval=interval)


def test_odd_data_never_raise():
    rng = np.random.default_rng(0)
    for trial in range(120):
        n = rng.choice([0, 1, 19, 20, 40, 130])
        values = rng.choice(rng.choice([math.nan, 0, -3, 140, 146, 1e9], 3), n)
        interval = [None, (135, 145), {"upper": 0}, SEXES][trial % 4]
        labels = {"partition": rng.choice(["F", "M", ""], n), "set": rng.choice(["", "1", "2"], n)}
        section = judged(values, interval, rng.choice([-1, 0, 0, 1], n), **labels)
        json.dumps([plain(section), plain(section.detail)], allow_nan=False)
        assert section.verdict != "inconclusive" or section.to_settle
        if trial < 16 and (chart := draw(section)):
            assert chart.sheet.svg()
