"""`verify` on documents about tests that report positive or negative. Data are simulated."""

import shutil

import pytest

import mcreport
from mcreport.record import manifest
from tests.record.records import edit, edit_json, edit_pdf, forge_id, rehash
from tests.report.documents import needs_quarto
from tests.report.qualitative import GRADED, LEVELS
from tests.studies import simulated

SETTINGS = {
    "Virus": 'unit = "IU/mL"\nclaim = { c95 = 2, c50 = [0.5, 2] }',
    "Antigen": "minimum_agreement = { positive = 90, negative = 90 }",
    "Sodium": 'limits = [5, 15]\nallowable = "10%"',
}
PAIRS = {
    "Virus": [
        (level, "POS" if at < hits else "NEG")
        for level, hits in zip(LEVELS, GRADED, strict=True)
        for at in range(20)
    ],
    "Antigen": [("POS", "POS")] * 58 + [("POS", "NEG")] * 2 + [("NEG", "NEG")] * 99 + [("NEG", "POS")],
    "Sodium": list(zip(*(values.round(2) for values in simulated(30, sd=0.2)), strict=True)),
}


def build(folder, *names, **options):
    rows = [f"S{at},{name},{x},{y}\n" for name in names for at, (x, y) in enumerate(PAIRS[name])]
    (folder / "results.csv").write_text("sample,analyte,comparative,candidate\n" + "".join(rows))
    tables = "".join(f"[analytes.{name}]\n{SETTINGS[name]}\n" for name in names)
    (folder / "study.toml").write_text(f'[data]\nfiles = ["results.csv"]\n{tables}')
    return mcreport.build(folder, folder / "report", **{"engine": "builtin", **options})


@pytest.fixture(scope="module", params=[["Virus"], list(SETTINGS)], ids=["alone", "panel"])
def built(request, tmp_path_factory):
    return build(tmp_path_factory.mktemp("study"), *request.param)


def test_a_genuine_record_is_identical(built):
    assert mcreport.verify(built.folder).status == "identical"


def test_grouped_counts_verify_and_have_no_listing(tmp_path):
    rows = "".join(f"{level},{hits},20\n" for level, hits in zip(LEVELS, GRADED, strict=True))
    (tmp_path / "counts.csv").write_text(f"level,positives,total\n{rows}")
    report = mcreport.build(tmp_path / "counts.csv", tmp_path / "report", engine="builtin", formats="html")
    page = (report.folder / "report.html").read_text("utf-8")
    assert "16 of 20" in page and "Data listing" not in page
    assert mcreport.verify(report.folder).status == "identical"


@needs_quarto
def test_quarto_documents(tmp_path):
    report = build(tmp_path, *SETTINGS, engine="quarto", formats="pdf,html,docx")
    assert mcreport.verify(report.folder).status == "identical"


def test_edited_documents_are_caught_by_a_later_release(built, tmp_path, monkeypatch):
    record = shutil.copytree(built.folder, tmp_path / "report")
    monkeypatch.setattr(manifest, "program_hash", lambda: "another")
    edit_pdf(record / "report.pdf", "at most 2", "at most 7")
    edit(record / "report.html", "(2.7 to 7.1)", "(1.7 to 1.9)")
    rehash(record)
    found = " ".join(mcreport.verify(record).differences)
    assert "report.pdf does not show what" in found and "report.html was changed" in found


def test_a_changed_claim_in_the_results_is_caught(built, tmp_path):
    record = shutil.copytree(built.folder, tmp_path / "report")
    edit_json(
        record / "results.json",
        lambda results: results["analytes"][0]["qualitative"]["claims"][1].update(verdict="accepted"),
    )
    forge_id(record)
    assert "claims > 2 > verdict is accepted" in " ".join(mcreport.verify(record).differences)
