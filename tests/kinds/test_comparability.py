"""Comparability, on made-up and simulated results. Values from R are from version 4.5.3."""

import csv
import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from mcreport.errors import InputError
from mcreport.ingest.entries import Entries
from mcreport.kinds.comparability.analysis import analyse
from mcreport.kinds.comparability.figure import draw
from mcreport.kinds.comparability.scenarios import Truth
from mcreport.kinds.comparability.settings import with_earlier
from mcreport.kinds.comparability.statistics import studentised_range
from mcreport.kinds.context import Context
from mcreport.kinds.section import Measured
from mcreport.stats.pairs import Precision
from mcreport.study.experiment_settings import ExperimentData
from mcreport.study.settings import Analyte
from tests.studies import PUBLIC_REFERENCE

X = np.array([10, 20, 40, 80, 160.0])
Y = np.array([10.2, 20.1, 41.5, 81.0, 165.3])
LOTS = {"Current lot": X, "New lot": Y}


def wide(columns):
    values = np.column_stack(list(columns.values()))
    samples = [f"S{row}" for row in range(len(values)) for _ in columns]
    return Entries.of(values.ravel(), sample=samples, method=list(columns) * len(values))


def study(columns, x=None, measured=None, **settings):
    context = Context(Analyte(**{"allowable": "10%", **settings}), ExperimentData(x=x), measured or {})
    return analyse(columns if isinstance(columns, Entries) else wide(columns), context)


def codes(section):
    return {each.code for each in section.concerns}


def verdicts(section):
    return [each.verdict for each in section.detail.instruments]


def test_intervals_match_r():
    """t.test, and predict at level 0.9 on lm(y - x ~ x, weights = 1/x^2)."""
    section = study(LOTS)
    (found,) = section.detail.instruments
    assert section.verdict == "accepted"
    assert (found.difference.low, found.difference.high) == pytest.approx((-1.03350307243, 4.27350307243))
    assert (found.percent.low, found.percent.high) == pytest.approx((0.466182357116, 3.858817642884))
    assert [each.bias.high for each in found.levels] == pytest.approx([0.473798358868, 7.524657386825])
    assert (section.requirements[0].highest, section.requirements[0].unit) == (10, "%")


def test_one_material_matches_welch_in_r():
    entries = Entries.of([100.1, 101.3, 99.2, 100.6, 103.0, 104.9, 102.2, 105.1], method="AAAABBBB")
    found = study(entries).detail.instruments[0].difference
    assert (found.low, found.high) == pytest.approx((1.34500977279, 5.65499022721))


def test_studentised_range_matches_scipy():
    """studentized_range.ppf in SciPy 1.17.1. R's qtukey is good to four decimals only."""
    found = [studentised_range(*each) for each in [(3, 42), (2, 6), (10, 20), (3, 3), (4, 1000)]]
    assert found == pytest.approx([3.43582302, 3.46045593, 5.00788267, 5.90959845, 3.63927523], rel=1e-8)


@pytest.mark.public_data
def test_three_lots_match_the_reference():
    folder = PUBLIC_REFERENCE / "verification"
    rows = list(csv.DictReader((folder / "three-lots.csv").read_text().splitlines()))
    expected = json.loads((folder / "expected.json").read_text())["three-lots.csv"]
    entries = Entries.of([float(row["result"]) for row in rows], method=[row["lot"] for row in rows])
    found = study(entries).detail.range_test
    assert [*found.means, found.range, found.pooled_sd, found.critical_range] == pytest.approx(
        [*expected["means"], expected["range"], expected["pooled_sd"], expected["critical_range_95"]],
        rel=1e-7,
    )


@pytest.mark.parametrize(
    ("names", "x", "reference"),
    [
        (("A", "B"), None, "A"),
        (("A", "B"), "b", "B"),
        (("New lot", "Current lot"), None, "Current lot"),
        (("Current", "Previous"), None, "Previous"),
        (("NewLot", "Lot 12"), None, "Lot 12"),
    ],
)
def test_reference(names, x, reference):
    assert study(dict(zip(names, (X, Y), strict=True)), x).detail.reference == reference


def test_an_unknown_reference_is_asked_about():
    with pytest.raises(InputError) as caught:
        study(LOTS, "Other")
    assert len(caught.value.questions[0].answers) == 2


@pytest.mark.parametrize("factor", [1.15, 1.3, 3, 0.5])
def test_one_bad_instrument_fails_alone(factor):
    found = study({"A": X * 1.002, "B": X * 0.997, "C": X * factor})
    assert verdicts(found) == ["accepted", "accepted", "not-accepted"]


def test_an_even_split_accepts_none():
    found = study({"A": X, "B": X * 1.003, "C": X * 1.15, "D": X * 1.154})
    assert set(verdicts(found)) == {"inconclusive"}


def test_opposite_biases_do_not_cancel():
    x = np.linspace(50, 400, 20)
    section = study({"A": x, "B": x + np.linspace(-15, 15, 20)}, allowable=10)
    assert abs(section.detail.instruments[0].share.high) < 1
    assert section.verdict == "not-accepted"


def test_identical_differences_have_an_interval():
    x = np.array([131, 138, 142, 149])
    found = study({"A": x, "B": x + 1}, allowable=1.2)
    assert found.verdict == "inconclusive"
    # By hand: qt(0.975, 3) × √(1/6/4).
    assert found.requirements[0].found.high == pytest.approx(1 + 3.182446 / 24**0.5)


def test_copies_are_never_accepted():
    assert study({"A": Y, "B": Y}).verdict == "inconclusive"
    assert verdicts(study({"A": Y, "B": Y, "C": X})) == ["inconclusive", "inconclusive", "accepted"]
    x = np.array([101.3, 152.7, 208.1, 277.9, 390.4])
    assert study({"A": x, "B": x + np.eye(5)[0]}).verdict == "inconclusive"


def test_censored_and_missing_results_are_named():
    entries = wide({"A": [*X, 5, 30], "B": [*Y, 2, np.nan]})
    side = entries.side.copy()
    side[11] = -1
    section = study(replace(entries, side=side))
    assert section.verdict == "inconclusive"
    assert [each.values["rows"] for each in section.concerns[:2]] == [[13], [15]]
    side[10] = -1
    assert study(replace(entries, side=side)).verdict == "accepted"


def test_allowances():
    assert study(LOTS, allowable=None).verdict == "not-assessed"
    small = {"A": X / 10, "B": Y / 10}
    assert study(small, allowable=10).verdict == "inconclusive"
    assert study(small, allowable=10, allowance_reason="Meant").verdict == "accepted"
    assert study(LOTS, limits=(10, 150), allowable=("10%", "1%")).verdict != "accepted"
    assert study(LOTS, total_allowable_error="3.5%").verdict == "inconclusive"
    assert study(LOTS, total_allowable_error="1%").verdict == "not-accepted"


def test_known_precision_widens_the_interval():
    measured = {"candidate": Measured(Precision(cv=0.01), Precision(cv=0.04), 5)}
    known = study(LOTS, measured=measured)
    assert known.verdict == "inconclusive"
    assert "run-to-run-unknown" in codes(study(LOTS)) - codes(known)


@pytest.mark.parametrize(
    ("earlier", "names", "drift"),
    [
        # By hand: 1.09 × 1.021625, and 1.021625 / 1.09.
        (("New lot", "Current lot"), ("New lot", "Current lot"), 11.357125),
        (("Lot 2", "Lot 1"), ("New lot 3", "Current lot 2"), 11.357125),
        (("Satellite", "Main"), ("Satellite", "Main"), -6.272936),
    ],
)
def test_drift(earlier, names, drift):
    before = study({earlier[1]: X, earlier[0]: X * 1.09})
    keys = with_earlier(Analyte(), [("R1", "2026-01-01", asdict(before.detail))])
    section = study({names[1]: X, names[0]: Y}, **keys)
    assert section.detail.drift[0].percent.estimate == pytest.approx(drift)
    assert ("drift" in codes(section)) == (drift > 10)


def test_an_unrelated_earlier_study_is_named():
    section = study(LOTS, earlier_biases=[{"instrument": "P", "against": "Q", "percent": 3}])
    assert "earlier-not-linked" in codes(section)


@pytest.mark.parametrize(
    "truth",
    [
        Truth(3),
        Truth(8, -1, cv=0, sd=2),
        Truth(20, amount=True, cv=0.01),
        Truth(6, amount=True, cv=0, sd=0.5, step=8),
        Truth(12, 1, -1),
        Truth(4, instruments=3),
        Truth(10, run=0.02, known=True),
    ],
)
def test_few_are_accepted_at_the_allowance(truth):
    rng, context = np.random.default_rng(7), truth.context()
    assert sum(verdicts(analyse(truth.draw(rng), context))[-1] == "accepted" for _ in range(200)) <= 10


@pytest.mark.filterwarnings("error")
def test_odd_data_never_raise():
    rng = np.random.default_rng(3)
    for attempt in range(400):
        count = int(rng.integers(1, 30))
        labels = {"method": rng.choice(["A", "B", "C", ""][: rng.integers(1, 5)], count)}
        if attempt % 3:
            labels["sample"] = rng.integers(0, rng.integers(1, 8), count)
        entries = Entries.of(rng.choice([0, 5, 5.5, np.nan, -2, 900][: rng.integers(1, 7)], count), **labels)
        entries = replace(entries, side=(rng.random(count) < 0.05).astype(np.int8))
        section = study(entries, allowable=[None, "10%", 1, "5% or 1"][attempt % 4])
        assert section.statement
        assert section.to_settle or section.verdict in ("accepted", "not-accepted")
        if attempt % 9 == 0:
            draw(section)
