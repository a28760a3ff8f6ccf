"""Simulated files that resemble faulty ones, and must ask nothing. Expected values are those typed in."""

import numpy as np
import pytest

from tests.ingest.panels import read, with_columns
from tests.ingest.simulated import IDS, NEW, OLD, PAIRS, pairs, plain, table, zipped

X, Y = np.array(OLD), np.array(NEW)
COMPUTED = {
    "Mean": (X + Y) / 2,
    "Difference": Y - X,
    "Diff %": (100 * (Y - X) / X).round(1),
    "Ratio": (Y / X).round(3),
}
COLUMNS = {
    **{name: {name: values} for name, values in COMPUTED.items()},
    "all computed": COMPUTED,
    "mean under an unknown heading": {"Gemiddelde": COMPUTED["Mean"]},
    "second unit": {"mg/dL": (Y / 88.4).round(2)},
    "label with no effect": {"Bench": ["Left", "Right"] * 12},
}


@pytest.mark.parametrize("columns", COLUMNS)
def test_further_columns(tmp_path, columns):
    assert pairs(read(tmp_path, with_columns(plain(), **COLUMNS[columns]))) == PAIRS


def test_export_with_the_result_in_a_second_unit(tmp_path):
    headings = "Sample ID|Test|Result|Unit|Conventional result|Conventional unit"
    files = (table(headings, IDS, "CREA", v, "umol/L", (v / 88.4).round(2), "mg/dL") for v in (X, Y))
    assert pairs(read(tmp_path, *files)) == PAIRS


def test_high_and_low_flags(tmp_path):
    def flags(values):
        return ["HH" if v > 300 else "H" if v > 110 else "L" if v < 60 else "" for v in values]

    files = (table("Sample ID|Result|Flag", IDS, each, flags(each)) for each in (OLD, NEW))
    assert pairs(read(tmp_path, *files)) == PAIRS


def test_real_zeros(tmp_path):
    old = [0, 0.1, 0, 0.3, 0.2, 0, 0.5, 0.1, 0, 0.8, 0.4, 0, 1.2, 0.2, 0, 0.6]
    new = [0, 0.1, 0.1, 0.3, 0.1, 0, 0.6, 0, 0, 0.7, 0.4, 0, 1.3, 0.2, 0, 0.5]
    assert pairs(read(tmp_path, table("Sample|Old|New", IDS[:16], old, new))) == zipped(old, new)


@pytest.mark.parametrize("size", [20, 40, 120, 600])
@pytest.mark.parametrize("ordered", [False, True])
def test_coarse_sodium_with_natural_ties(tmp_path, size, ordered):
    for seed in range(5):
        random = np.random.default_rng(seed)
        true = random.normal(140, 3, size)
        old, new = ((true + random.normal(0, 0.7, size)).round().astype(int).tolist() for _ in range(2))
        rows = zipped(old, new) if ordered else zip(old, new, strict=True)
        assert pairs(read(tmp_path, [["Old", "New"], *rows])) == zipped(old, new)
