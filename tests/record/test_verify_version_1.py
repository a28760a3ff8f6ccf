"""The format 1 record must verify under every release, and an edit to it must not."""

import json
import shutil
from dataclasses import replace

import pytest

import mcreport
from mcreport.analysis import primary, wording
from mcreport.record import manifest
from mcreport.record.verification import documents, opening
from mcreport.report import document
from mcreport.report.locations import TEMPLATES
from mcreport.stats.methods import METHODS
from mcreport.stats.pairs import Options
from tests.record.records import VERSION_1, edit, edit_pdf, rehash, write_panel

RECORD = VERSION_1 / "report"


@pytest.fixture
def later_release(monkeypatch, tmp_path):
    """Another rule, seed, default interval, wording and layout."""
    templates = shutil.copytree(TEMPLATES, tmp_path / "templates")
    (templates / "panel" / "summary.md.j2").write_text("A summary, quite unlike the old one.\n")
    monkeypatch.setattr(document, "TEMPLATES", templates)
    monkeypatch.setattr(manifest, "__version__", "9.0")
    monkeypatch.setattr(manifest, "program_hash", lambda: "another")
    monkeypatch.setattr(primary, "_by_residuals", lambda evidence: ("ols", "A new rule."))
    monkeypatch.setattr(wording, "statement", lambda decision: "New words.")
    monkeypatch.setattr(Options, "seed", 7)
    monkeypatch.setitem(
        METHODS, "deming", replace(METHODS["deming"], intervals=METHODS["deming"].intervals[::-1])
    )


@pytest.mark.parametrize(
    "path", [RECORD, RECORD / "report.pdf", VERSION_1 / "qualitative.pdf"], ids=lambda path: path.name
)
def test_it_verifies(path):
    assert mcreport.verify(path).differences == ()


def test_it_verifies_after_defaults_wording_and_templates_change(later_release):
    found = mcreport.verify(RECORD)
    assert (found.status, found.differences) == ("same-results", ())
    assert "mcreport 0.1.0 then, 9.0 now" in found.other_software
    assert "would choose ols" in found.notes[0] and "not worded as" in found.notes[-2]


def test_an_edited_pdf_is_caught_without_the_templates(later_release, tmp_path):
    record = shutil.copytree(RECORD, tmp_path / "report")
    edit_pdf(record / "report.pdf", "E", "B")
    edit(record / "report.html", "✓ Accepted", "✗ Not accepted")
    rehash(record)
    pdf, html = mcreport.verify(record).differences
    assert pdf.startswith("report.pdf: the verdict or the limits of ALT") and html.startswith("report.html")


def test_every_figure_and_verdict_in_the_limits_is_checked_without_the_templates(tmp_path):
    write_panel(tmp_path)
    report = mcreport.build(tmp_path, tmp_path / "report", engine="builtin")
    assert mcreport.verify(report.folder).status == "identical"
    reading = documents.Reading("report.pdf", opening.open_record(report.folder))
    assert list(reading.misstatements(report.results)) == []
    text = " ".join(reading.text.split())
    summary = text[text.index("Allowable Outcome") : text.index(" Bias is candidate")]
    chapter = text[text.index("Outcome Verdict") :].partition("accepted")[0] + "accepted"
    tried = 0
    for part in (summary, chapter):
        words = part.split()
        for at, word in enumerate(words):
            if word[0] in "+−±(" and word.strip("%)")[-1].isdigit():
                last = len(word.rstrip("%)")) - 1
                changed = word[:last] + str((int(word[last]) + 2) % 10) + word[last + 1 :]
            elif not (
                changed := {"A": "B", "B": "A", "E": "B", "Accepted": "Inconclusive", "Not": ""}.get(word)
            ):
                continue
            reading.text = text.replace(part, " ".join([*words[:at], changed, *words[at + 1 :]]), 1)
            assert list(reading.misstatements(report.results)), word
            tried += 1
    assert tried > 25


def test_it_holds_what_it_claims_to():
    analytes = json.loads((RECORD / "results.json").read_bytes())["analytes"]
    glucose, crp, alt = analytes
    assert (
        glucose["counts"]["excluded"]
        and glucose["subgroups"]
        and "replicates" in glucose["error_ratio_source"]
    )
    assert crp["counts"]["censored"] and alt["fits"][alt["primary"]]["interval"] == "bootstrap"
