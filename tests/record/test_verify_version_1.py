"""The format 1 records must verify under every release, and an edit to one must not."""

import json
import shutil
from dataclasses import replace

import pytest

import mcreport
from mcreport.kinds.comparison import primary, statements, verdict
from mcreport.kinds.comparison.checks import design
from mcreport.kinds.comparison.guards import Guard
from mcreport.record.files import CONTENT, MANIFEST
from mcreport.record.verification.reader import open_record
from mcreport.stats.methods import METHODS
from mcreport.stats.pairs import Options
from mcreport.version import FORMAT_VERSION
from tests.commands import run
from tests.record.records import VERSION_1, differences, edit, edit_attachment, edit_pdf, write_panel

RECORD = VERSION_1 / "report"
ALL = pytest.mark.parametrize(
    "path", [RECORD, RECORD / "report.pdf", VERSION_1 / "qualitative.pdf"], ids=lambda path: path.name
)


@pytest.fixture
def record(tmp_path):
    return shutil.copytree(RECORD, tmp_path / "report")


@ALL
def test_it_verifies(path):
    found = mcreport.verify(path)
    assert found.status == ("intact" if found.advice else "same-results")
    assert found.made_with.startswith("mcreport 0.1.0") and "recomputing" not in " ".join(found.notes)


def test_a_lone_pdf_is_not_said_to_have_intact_pages():
    assert mcreport.verify(RECORD).pages_compared
    assert not mcreport.verify(RECORD / "report.pdf").pages_compared
    assert "pages were not compared" in run("verify", RECORD / "report.pdf").out


def test_its_named_fits_are_recomputed_after_defaults_and_wording_change(monkeypatch):
    monkeypatch.setattr(primary, "_by_residuals", lambda evidence: ("ols", "A new rule."))
    monkeypatch.setattr(statements, "statement", lambda decision: "New words.")
    monkeypatch.setattr(Options, "seed", 7)
    deming = METHODS["deming"]
    monkeypatch.setitem(METHODS, "deming", replace(deming, intervals=deming.intervals[::-1]))
    found = mcreport.verify(RECORD)
    assert not found.differences and "recomputing" not in " ".join(found.notes)


@ALL
def test_a_new_guard_and_a_new_threshold_give_advice_and_no_failure(path, monkeypatch):
    monkeypatch.setattr(verdict, "limit_guards", lambda *_: [Guard("new", "a new guard holds", "Heed it.")])
    monkeypatch.setattr(design, "FEWEST_TO_ACCEPT", 1000)
    ran = run("verify", path)
    assert ran.status == 0
    if path.name != "qualitative.pdf":
        said = " ".join(ran.out.split())
        assert "was accepted, and would now be inconclusive" in said and "a new guard holds" in said.lower()
        assert "To reproduce it, install mcreport 0.1.0" in said


def test_a_changed_estimator_is_not_called_the_same_results(monkeypatch):
    monkeypatch.setitem(METHODS, "ols", replace(METHODS["ols"], line=METHODS["deming"].line))
    found = mcreport.verify(RECORD)
    assert found.status == "intact" and "ols > " in " ".join(found.notes)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("data.csv", ",analysed,", ",excluded,"),
        ("settings.json", "%", "0%"),
        ("results.json", '"not-accepted"', '"accepted"'),
        ("report.html", "✓ Accepted", "✗ Not accepted"),
    ],
)
def test_edits_are_caught(record, tmp_path, name, old, new):
    edit(record / name, old, new)
    assert name in differences(record)
    if name in CONTENT:
        edit_attachment(record / "report.pdf", name, old, new)
        assert "report ID is not" in differences(record / "report.pdf")


def test_an_edited_page_is_caught_in_the_folder(record):
    edit_pdf(record / "report.pdf", "E", "B")
    assert "report.pdf does not match its hash" in differences(record)


def test_its_json_is_migrated_to_the_keys_of_a_new_record(tmp_path):
    write_panel(tmp_path)
    new = open_record(mcreport.build(tmp_path, tmp_path / "report", engine="builtin").folder)
    old = open_record(RECORD)
    for name in (MANIFEST, *CONTENT[1:]):
        then, now = old.document(name), new.document(name)
        assert then["format_version"] == FORMAT_VERSION and now.keys() <= then.keys()
        if "analytes" in now:
            assert now["analytes"][0].keys() == then["analytes"][0].keys()


def test_it_holds_what_it_claims_to():
    glucose, crp, alt = json.loads((RECORD / "results.json").read_bytes())["analytes"]
    assert glucose["counts"]["excluded"] and glucose["subgroups"]
    assert "replicates" in glucose["error_ratio_source"]
    assert crp["counts"]["censored"] and alt["fits"][alt["primary"]]["interval"] == "bootstrap"
