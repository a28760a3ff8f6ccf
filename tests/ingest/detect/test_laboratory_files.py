"""Simulated files with the headings and rows that laboratories have. Expected values are those typed here."""

import unicodedata

import numpy as np
import pytest

from mcreport.api.survey import survey
from mcreport.errors import InputError
from mcreport.ingest.read.table import Table
from mcreport.ingest.reader import read_files
from mcreport.study.settings import Study

IDS = [f"S{number}" for number in range(101, 111)]
OLD = [5.28, 18.3, 7.45, 3.9, 12.2, 9.48, 15.6, 4.4, 6.75, 11.1]
NEW = [5.41, 18.9, 7.52, 4.1, 12.7, 9.66, 16.2, 4.5, 6.93, 11.3]
WEIGHTS = [71.5, 64.2, 88.9, 102.3, 55.1, 79.6, 93.4, 61.8, 58.7, 84.2]
NAMES = [f"Surname{letter}, Forename" for letter in "abcdefghij"]


def table(headings, *columns):
    rows = [headings.split(";"), *zip(*columns, strict=True)]
    return "".join(";".join(map(str, row)) + "\n" for row in rows)


def saved(folder, *texts):
    paths = [folder / name for name in ("old.csv", "new.csv")[: len(texts)]]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, "utf-8")
    return paths


def read(folder, *texts, **study):
    return read_files(saved(folder, *texts), Study(**study))


def assert_pairs(analyte):
    paired = np.array(analyte.status) == "paired"
    np.testing.assert_allclose([analyte.x.value[paired], analyte.y.value[paired]], [OLD, NEW], rtol=1e-12)


@pytest.mark.parametrize("rows", range(3, 60, 7))
def test_utf8_with_one_sign_is_not_taken_for_windows_1252(tmp_path, rows):
    body = "".join(f"S{row},{OLD[row % 10]},{NEW[row % 10]}\n" for row in range(rows))
    (analyte,) = read(
        tmp_path, f"Sample,Old,New\n{body}S99,≤0.01,5.5\n", data={"identical_rows": "all"}
    ).analytes
    assert (analyte.x.value[-1], analyte.x.side[-1]) == (0.01, -1)


def test_decomposed_accents_match_composed_ones(tmp_path):
    ids = [f"É{number}" for number in range(10)]
    old, new = (table("Échantillon;Urée;Créatinine", ids, values, values) for values in (OLD, NEW))
    dataset = read(tmp_path, unicodedata.normalize("NFD", old), new)
    assert [analyte.name for analyte in dataset.analytes] == ["Urée", "Créatinine"]
    assert dataset.analytes[0].sample == ids
    assert_pairs(dataset.analytes[0])


@pytest.mark.parametrize("heading", ["Wt", "Body mass (kg)", "Gest (wk)", "Kilos"])
@pytest.mark.parametrize("in_both", [True, False])
def test_weights_are_not_results(tmp_path, heading, in_both):
    old, new = (table(f"Sample;Glucose;Urea;{heading}", IDS, each, each, WEIGHTS) for each in (OLD, NEW))
    new = new if in_both else table("Sample;Glucose;Urea", IDS, NEW, NEW)
    analytes = read(tmp_path, old, new).analytes
    assert_pairs(analytes[0])
    assert not any(np.isin([each.x.value, each.y.value], WEIGHTS).any() for each in analytes)
    found = survey(saved(tmp_path, old, new), {}).analytes
    assert {finding.span for finding in found} - {None} == {(3.9, 18.3)}


def test_a_section_written_by_init_lets_no_weights_through(tmp_path):
    old = table("Sample;Urea;K;Kilos", IDS, OLD, OLD, WEIGHTS)
    new = table("Sample;Urea;K", IDS, NEW, NEW)
    kilos = read(tmp_path, old, new, analytes={"Kilos": {}, "Urea": {}, "K": {}}).analytes[-1]
    assert (kilos.name, kilos.status) == ("Kilos", ["unmatched"] * 10)
    assert np.isnan(kilos.x.value).all()


def test_unfamiliar_codes_are_still_matched_by_their_numbers(tmp_path):
    old = table("Sample;Urea;CYSC;Kilos", IDS, OLD, OLD, WEIGHTS)
    new = table("Sample;Urea;CYSC2", IDS, NEW, NEW)
    _, cystatin, kilos = survey(saved(tmp_path, old, new), {}).analytes
    assert (cystatin.match.candidate.name, cystatin.n, cystatin.span) == ("CYSC2", 10, (3.9, 18.3))
    assert (kilos.only_by, kilos.span) == ("comparative", None)


def test_surveyed_range_leaves_out_superseded_runs(tmp_path):
    old = table("Sample;Result", ["S101", *IDS], [95.5, *OLD])
    files = saved(tmp_path, old, table("Sample;Result", IDS, NEW))
    assert survey(files, {"data": {"repeats": "last"}}).analytes[0].span == (3.9, 18.3)


@pytest.mark.parametrize("headings", ["Case;Result", "Vial;Result", "Vial;Glucose"])
def test_unordered_numbers_beside_one_result_are_not_a_method(tmp_path, headings):
    with pytest.raises(InputError, match="--x"):
        read(tmp_path, table(headings, [67, 5, 288, 31, 140, 9, 212, 77, 350, 18], OLD))


@pytest.mark.parametrize("heading", ["Request", "Order No", "Ref No", "Lab Ref", "Chart", "Hosp No"])
def test_other_identifiers_pair(tmp_path, heading):
    ids = [str(240017 + 37 * step) for step in range(10)]
    old, new = table(f"{heading};Result", ids, OLD), table(f"{heading};Result", ids[::-1], NEW[::-1])
    (analyte,) = read(tmp_path, old, new).analytes
    assert_pairs(analyte)
    assert (analyte.sample == ids) == (heading not in ("Chart", "Hosp No"))


def test_lab_can_head_results(tmp_path):
    assert_pairs(*read(tmp_path, table("Sample;Lab;POCT", IDS, OLD, NEW)).analytes)


def test_lettered_replicates(tmp_path):
    columns = [np.round(np.add(each, step), 2) for each in (OLD, NEW) for step in (-0.1, 0.1)]
    assert_pairs(*read(tmp_path, table("Sample;Old a;Old b;New a;New b", IDS, *columns)).analytes)


def test_numbered_analysers_are_not_replicates(tmp_path):
    headings = "Sample;K Analyser 1;K Analyser 2;Urea Analyser 1;Urea Analyser 2"
    potassium, _ = read(tmp_path, table(headings, IDS, OLD, NEW, WEIGHTS, WEIGHTS)).analytes
    assert_pairs(potassium)


def test_analytes_under_name_and_methods_under_machine(tmp_path):
    tests, machines = (["Glucose"] * 10 + ["Urea"] * 10) * 2, ["Alpha"] * 20 + ["Beta"] * 20
    text = table("Sample;Name;Machine;Result", IDS * 4, tests, machines, OLD * 2 + NEW * 2)
    glucose, urea = read(tmp_path, text).analytes
    assert (glucose.name, urea.name) == ("Glucose", "Urea")
    assert_pairs(urea)


@pytest.mark.parametrize(
    ("row", "status"),
    [
        ("9001;QC Level 1;5;5", "control"),
        ("PCCC1;;5;5", "control"),
        ("BioRad L1;;5;5", "control"),
        ("S9;Blank;5;5", "paired"),
        ("S9;Blank, Forename;5;5", "paired"),
        ("S9;;see comment;5", "no-result"),
    ],
)
def test_what_a_row_is(tmp_path, row, status):
    text = table("Sample;Patient name;Old;New", IDS, NAMES, OLD, NEW)
    assert read(tmp_path, text + row).analytes[0].status[-1] == status


def test_a_patient_called_blank_is_no_control(tmp_path):
    text = table("Patient;Old;New", ["Blank, Forename", "Cal Surname", *NAMES[2:]], OLD, NEW)
    assert_pairs(*read(tmp_path, text + "Blank;0;0\n").analytes)


def test_rows_without_an_id_are_noted(tmp_path):
    old = table("Sample;Result", [*IDS, ""], [*OLD, 8.8])
    assert "no sample ID in row 12" in " ".join(read(tmp_path, old, table("Sample;Result", IDS, NEW)).notes)


def test_too_many_columns_of_analytes_are_refused_before_they_are_parsed(tmp_path, monkeypatch):
    """Finding the table may look at a few."""
    seen, parsed = set(), Table.parsed
    monkeypatch.setattr(Table, "parsed", lambda self, column: seen.add(column) or parsed(self, column))
    headings = "Sample;" + ";".join(f"T{number}q" for number in range(501))
    with pytest.raises(InputError, match="500 analytes"):
        read(tmp_path, *(table(headings, IDS, *[each] * 501) for each in (OLD, NEW)))
    assert len(seen) < 100
