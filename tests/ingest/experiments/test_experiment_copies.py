"""Copies and repeated donors are no further evidence, and one patient's name among materials is withheld."""

import numpy as np
import pytest

from mcreport.kinds.reference_interval.samples import sort_entries
from tests.ingest.experiments.reading import answered, questions, read

DAYS = np.random.default_rng(1).normal(100, 2, (5, 5)).round(2)


def table(heading, rows):
    return "\n".join([heading, *(",".join(map(str, [at, *row])) for at, row in enumerate(rows, 1))])


@pytest.mark.parametrize(
    ("kind", "text", "kept"),
    [
        ("precision", table("Day,Rep 1,Rep 2,Rep 3,Rep 4,Rep 5", DAYS[[0, 1, 2, 3, 1]]), 20),
        ("precision", table("Replicate,Day 1,Day 2,Day 3,Day 4,Day 5", DAYS[[0, 1, 2, 3, 1]].T), 20),
        ("reference-interval", table("Sample,Result", np.tile(DAYS[:2].ravel(), 2)[:, None]), 10),
        ("comparability", table("Sample,Old lot,New lot", np.tile(DAYS[:, :2], (2, 1))), 10),
    ],
)
def test_pasted_results_are_asked_about(tmp_path, kind, text, kept):
    assert np.isfinite(answered(tmp_path, text, "copies", kind).analytes[0].value).sum() == kept
    assert np.isfinite(answered(tmp_path, text, "its own", kind).analytes[0].value).all()


@pytest.mark.parametrize("sd", [0.3, 1, 3, 10])
def test_rounded_results_that_agree_by_chance_raise_no_question(tmp_path, sd):
    for seed in range(10):
        rows = np.random.default_rng(seed).normal(140, sd, (20, 4)).round()
        assert not questions(tmp_path, table("Day,Rep 1,Rep 2,Rep 3,Rep 4", rows))


@pytest.mark.parametrize("heading", ["Sample,Name,Result", "Sample ID,MRN,Result", "Rack,Patient ID,Result"])
def test_a_donor_counts_once(tmp_path, heading):
    text = table(heading, [(f"Smith {'ABCDEFGHIJ'[at % 10]}", DAYS.flat[at]) for at in range(20)])
    experiment = read(tmp_path, text, "reference-interval")
    assert len(sort_entries(experiment.analytes[0], [""]).people[""]) == 10
    assert "Smith" not in repr(experiment)


def test_one_patient_among_materials_is_not_named(tmp_path):
    text = "Sample,Rep 1,Rep 2\nDeionised Water,0.1,0.2\nJohn Smith,2.1,2.3\nLow 2,2.2,2.4"
    labels = read(tmp_path, text, "detection-limits").analytes[0].labels["level"]
    assert list(dict.fromkeys(labels)) == ["Deionised Water", "row 3", "Low 2"]
