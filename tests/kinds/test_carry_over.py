"""The carry-over study, on made-up and simulated results."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from mcreport.errors import InputError
from mcreport.ingest.entries import Entries
from mcreport.kinds.carry_over.analysis import analyse
from mcreport.kinds.carry_over.figure import draw
from mcreport.kinds.carry_over.layout import SEQUENCE
from mcreport.kinds.carry_over.scenarios import scenarios
from mcreport.kinds.context import Context
from mcreport.kinds.results import plain
from mcreport.study.settings import Analyte

VALUES = [10, 9, 11, 1000, 1020, 12, 1005, 1015, 14, 10, 9, 11, 1010, 1010, 11, 990, 1030, 15, 1008, 1012, 13]


def judged(values=VALUES, allowance=None, sides=None, reason=None, **labels):
    entries = Entries.of(values, **labels)
    for position, side in (sides or {}).items():
        entries.side[position] = side
    return analyse(entries, Context(Analyte(allowable_carry_over=allowance, allowance_reason=reason)))


def changed(position, value):
    return [*VALUES[:position], value, *VALUES[position + 1 :]]


def test_the_estimate_and_its_interval():
    """R 4.5: t.test(c(12, 14, 11, 15, 13), c(9, 11, 10, 9, 11)). The rest is by hand."""
    detail = judged(level=SEQUENCE).detail
    assert list(plain(detail.carry_over).values()) == pytest.approx([3, 1.00719951302, 4.99280048698])
    assert (detail.limit, detail.carry_over_percent.estimate) == pytest.approx((3, 0.3))


@pytest.mark.parametrize(
    ("allowance", "verdict"),
    [
        (None, "accepted"),
        (6, "accepted"),
        ("0.6%", "accepted"),
        ("0.4%", "inconclusive"),
        (0.5, "not-accepted"),
    ],
)
def test_verdicts(allowance, verdict):
    assert judged(allowance=allowance).verdict == verdict


def test_any_order_matches_a_brute_force():
    rng = np.random.default_rng(0)
    for _ in range(30):
        levels = rng.permutation(list("H" * 10 + "L" * 20))
        values = rng.normal(np.where(levels == "H", 500, 5))
        after = {p: [values[i] for i in range(1, 30) if levels[i - 1] + levels[i] == p + "L"] for p in "HL"}
        mixed = rng.permutation(30)
        for section in (judged(values), judged(values[mixed], order=mixed + 1, level=levels[mixed])):
            assert section.detail.carry_over.estimate == pytest.approx(
                np.mean(after["H"]) - np.mean(after["L"])
            )


def test_the_haematology_sequence():
    """By hand: 100 (11 - 10)/(210 - 10)."""
    six, names = [208, 212, 210, 11, 10, 10], ["H1", "H2", "H3", "L1", "L2", "L3"]
    once = judged(six, "10%", sample=names)
    assert (once.verdict, once.detail.haematology_percent) == ("inconclusive", 0.5)
    assert judged(six * 3, "1%", sample=names * 3).verdict == "accepted"
    assert judged([208, 212, 210, 40, 10, 10], "1%").verdict != "accepted"


def test_equal_results_have_a_floor():
    equal = [500.1 if level == "H" else 0.2 for level in SEQUENCE]
    assert judged(equal).detail.limit == pytest.approx(0.3 / math.sqrt(12))
    assert [judged(equal, each).verdict for each in (None, 0.1, 0.05)] == ["accepted"] * 2 + ["inconclusive"]
    assert judged([500, 500, 10, 5, 5] * 4).verdict == "not-accepted"


def test_an_uncertain_sequence_is_never_accepted():
    for section in (
        judged(changed(5, 400)),
        judged([5, 6] * 10),
        judged(changed(5, 1000), 5000, reason="A reason that is given", level=SEQUENCE),
        judged(level=SEQUENCE.translate(str.maketrans("HL", "LH"))),
        judged(level=["?", *SEQUENCE[1:]]),
        judged(order=[1, *range(1, 21)]),
        judged(order=["", *range(2, 22)]),
        judged(sorted(VALUES), 100),
        judged([500, 500, 5, 10, 10] * 4),
    ):
        assert section.verdict == "inconclusive"
        assert section.to_settle


def test_a_low_after_a_gap_is_not_used():
    assert judged(changed(4, math.nan), level=SEQUENCE).detail.low_after_high.n == 4
    assert judged(order=[*range(5), *range(6, 22)]).detail.low_after_high.n == 4
    assert judged(run=[1] * 5 + [2] * 16).detail.low_after_high.n == 4
    assert judged(VALUES[::-1], run=range(21, 0, -1)).detail.carry_over.estimate == 3


def test_a_column_for_each_level():
    cells = [
        v if own == level else math.nan for v, own in zip(VALUES, SEQUENCE, strict=True) for level in "LH"
    ]
    entries = replace(Entries.of(cells, level=["Low", "High"] * 21), row=np.repeat(range(21), 2))
    assert analyse(entries, Context(Analyte())).detail.carry_over.estimate == 3


def test_censored_results():
    assert judged(allowance=100, sides={5: -1}).verdict == "inconclusive"
    assert judged(allowance=0.5, sides={5: -1}).verdict == "inconclusive"
    assert judged(allowance=0.5, sides={1: -1}).verdict == "not-accepted"
    assert judged(allowance="0.05%", sides={3: 1}).verdict == "inconclusive"


def test_senseless_allowances():
    assert judged(allowance=600).verdict == "inconclusive"
    assert judged(allowance=600, reason="A reason that is given").verdict == "accepted"
    with pytest.raises(InputError, match="unit of the results"):
        analyse(replace(Entries.of(VALUES), unit="g/L"), Context(Analyte(allowable_carry_over="1 g/dL")))
    with pytest.raises(ValidationError):
        Analyte(allowable_carry_over={"cvi": 5, "cvg": 10})


def test_carry_over_at_the_allowance_is_seldom_accepted():
    rng = np.random.default_rng(1)
    for each in scenarios():
        if "carry-over 1 of it" in each.name:
            verdicts = [analyse(each.draw(rng), each.context).verdict for _ in range(300)]
            assert verdicts.count("accepted") <= 15


def test_odd_data_never_raise():
    rng = np.random.default_rng(0)
    for trial in range(300):
        n = rng.choice([0, 1, 2, 6, 21])
        values = rng.choice(rng.choice([math.nan, 0, -3, 0.5, 140, 1e9], 3), n)
        labels = {"level": rng.choice(["H", "L"], n)} if trial % 4 else {}
        sides = dict(enumerate(rng.choice([-1, 0, 0, 0, 0, 1], n)))
        section = judged(values, [None, 1, "1%"][trial % 3], sides, **labels)
        json.dumps([plain(section), plain(section.detail)], allow_nan=False)
        assert section.verdict != "inconclusive" or section.to_settle
        if trial < 30 and (chart := draw(section)):
            assert chart.sheet.svg()
