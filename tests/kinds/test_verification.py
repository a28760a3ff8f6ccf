"""The seam: experiments through the study file, the report, the record and `verify`. Data are simulated."""

import json
import shutil

import pandas as pd
import pytest

import mcreport
from mcreport.record import manifest
from mcreport.record.files import read_csv
from mcreport.registry import KINDS
from tests.commands import run
from tests.record.records import edit, forge_id
from tests.report.documents import ENGINES, pdf_pages, squeezed, text_of
from tests.studies import EXAMPLES

EXAMPLE = EXAMPLES / "verification"


def part_of_example(folder, *analytes):
    for path in EXAMPLE.glob("*.csv"):
        header, *rows = path.read_text("utf-8").splitlines()
        kept = [row for row in rows if row.partition(",")[0] in analytes]
        (folder / path.name).write_text("\n".join([header, *kept]), "utf-8")
    top, *sections = (EXAMPLE / "study.toml").read_text("utf-8").split("[analytes.")
    kept = [each for each in sections if each.split('"')[1] in analytes]
    (folder / "study.toml").write_text("[analytes.".join([top, *kept]), "utf-8")
    return folder


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = part_of_example(tmp_path_factory.mktemp("study"), "Albumin", "Sodium")
    return mcreport.build(folder, folder / "report", engine="builtin")


def test_the_example_finds_the_faults_that_were_simulated():
    results = mcreport.analyse(EXAMPLE)
    assert len(results.analytes) == 12 and len(results.experiments) == 12 * len(KINDS)
    assert {(each.analyte, each.kind) for each in results.experiments if each.verdict == "not-accepted"} == {
        ("ALT", "linearity"),
        ("Calcium", "precision"),
        ("Albumin", "comparability"),
        ("Ferritin", "carry-over"),
    }


def test_page_one_has_the_worst_verdict_and_every_experiment(report):
    first = squeezed(text_of(report.folder / "report.html")).partition("Sign-off")[0]
    assert all(squeezed(words) in first for words in ("Not accepted: 1 of 14 studies", *KINDS.values()))
    assert squeezed("beyond the allowance. Find and correct the cause") in first


def test_the_comparisons_warnings_come_before_the_sign_off(tmp_path):
    folder = part_of_example(tmp_path, "Glucose", "Calcium")
    built = mcreport.build(folder, folder / "report", engine="builtin", formats="html")
    before, _, after = text_of(built.folder / "report.html").partition("These signatures cover")
    assert "The relation may be curved." in before and "Finding Analytes" not in after
    assert "to verify the claim of 0.84% 1.28% at most 1.20% (verification limit)" in after


def test_the_grid_leads_to_each_study_and_none_is_split(report):
    html = (report.folder / "report.html").read_text("utf-8")
    pages = list(map(squeezed, pdf_pages(report.folder / "report.pdf")))
    for number, each in enumerate(report.results.experiments, 1):
        assert f'href="#experiment-{number}"' in html and f'id="experiment-{number}"' in html
        title = squeezed(f"{each.analyte} ({each.unit}): {KINDS[each.kind].lower()}")
        (at,) = (at for at, page in enumerate(pages, 1) if title in page)
        assert "Figure" in pages[at - 1].partition(title)[2] and f"p.{at}" in pages[0]


def test_page_one_names_the_checks_that_an_experiment_could_not_make(tmp_path):
    file = part_of_example(tmp_path, "Albumin", "Sodium") / "comparability.csv"
    options = {"kind": "comparability", "allowable": "4%", "engine": "builtin", "formats": "html"}
    text = text_of(mcreport.build(file, tmp_path / "report", **options).folder / "report.html")
    assert "could not be made: Comparability: run-to-run error (every analyte)." in text


def test_the_tables_have_every_result_and_requirement(report):
    data, summary = (read_csv((report.folder / name).read_bytes()) for name in ("data.csv", "summary.csv"))
    sections = report.results.experiments
    assert sum(bool(row["experiment"]) for row in data) == sum(len(each.entries.value) for each in sections)
    assert {(row["experiment"], row["analyte"], row["verdict"]) for row in summary if row["experiment"]} == {
        (each.kind, each.analyte, each.verdict) for each in sections
    }


def test_it_verifies_in_this_release_and_a_later_one(report, monkeypatch):
    assert mcreport.verify(report.folder / "report.pdf").status == "identical"
    monkeypatch.setattr(manifest, "program_hash", lambda: "another")
    assert mcreport.verify(report.folder).status == "same-results"


def test_a_forged_verdict_is_caught(report, tmp_path):
    record = shutil.copytree(report.folder, tmp_path / "report")
    edit(record / "results.json", '"not-accepted"', '"accepted"', -1)
    forge_id(record)
    assert "verdict is accepted, but recomputing gives not-accepted" in mcreport.verify(record).differences[0]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_lone_file_needs_no_comparison(tmp_path, engine):
    file = part_of_example(tmp_path, "Albumin") / "comparability.csv"
    options = ["--kind", "comparability", "--allowable", "4%", "--strict", "--out", tmp_path / "report"]
    ran = run("build", file, *options, "--engine", engine, "--json")
    found = json.loads(ran.out)
    assert (ran.status, found["analytes"], found["experiments"][0]["verdict"]) == (1, [], "not-accepted")
    assert mcreport.verify(tmp_path / "report").status == "identical"


def test_a_frame_and_one_kind_of_a_study_give_the_same(report):
    folder = report.folder.parent
    alone = mcreport.analyse(folder, kind="precision")
    frame = mcreport.analyse(pd.read_csv(folder / "precision.csv"), kind="Precision")
    assert "leaves out" in alone.notes[0] and not alone.analytes
    means = [
        [level["mean"] for each in r.to_dict()["experiments"] for level in each["levels"]]
        for r in (alone, frame)
    ]
    assert means[0] == means[1] and len(means[0]) == 4


def test_an_unknown_kind_is_refused():
    with pytest.raises(mcreport.InputError, match="Choose among precision"):
        mcreport.analyse(EXAMPLE, kind="accuracy")


def test_earlier_reports_are_carried_into_the_record(report, tmp_path):
    shutil.copy(report.folder / "report.pdf", tmp_path / "last.pdf")
    shutil.copy(report.folder.parent / "comparability.csv", tmp_path)
    (tmp_path / "study.toml").write_text(
        '[comparability]\nfiles = ["comparability.csv"]\nearlier_reports = ["last.pdf"]'
    )
    built = mcreport.build(tmp_path, tmp_path / "report", allowable="4%", engine="builtin", formats="html")
    assert [each.settings.earlier_biases[0].report for each in built.results.experiments] == [
        report.report_id
    ] * 2
    (tmp_path / "last.pdf").unlink()
    assert mcreport.verify(built.folder).status == "identical"


def test_a_claim_without_its_experiment_is_named(tmp_path):
    study = part_of_example(tmp_path, "Sodium") / "study.toml"
    study.write_text(
        study.read_text("utf-8").replace('[detection_limits]\nfiles = ["detection-limits.csv"]', "")
    )
    (note,) = (each for each in mcreport.analyse(tmp_path).notes if "not judged" in each)
    assert note.startswith("Detection limits: not judged for Sodium")
    assert "claimed_lod" in note
