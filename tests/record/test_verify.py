"""`verify` on genuine records, and on edited ones whose hashes were made to match. Data are simulated."""

import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfWriter

import mcreport
from mcreport.kinds.digits import shown
from mcreport.record import manifest
from mcreport.record.files import sha256
from mcreport.report.pdf.pages import page_digests
from tests.commands import run
from tests.record.records import (
    ANALYTE,
    differences,
    edit,
    edit_attachment,
    edit_docx,
    edit_json,
    edit_pdf,
    forge_id,
    paint_over,
    rehash,
    study,
)
from tests.record.signers import make_key, signed
from tests.report.documents import ENGINES, needs_quarto
from tests.studies import simulated


def bias_of(report):
    """The first limit's bias as printed, and with its last digit changed."""
    limit = report.results.analytes[0].limits[0]
    text = shown(limit.bias, limit.allowable).estimate
    return text, text[:-1] + str((int(text[-1]) + 2) % 10)


def test_a_folder_and_its_pdf_alone_are_identical(genuine, tmp_path):
    ran = run("verify", genuine.folder)
    assert ran.status == 0 and ran.out.startswith("Identical") and genuine.report_id in ran.out
    assert "Not signed" in ran.out
    alone = mcreport.verify(shutil.copy(genuine.folder / "report.pdf", tmp_path / "renamed.pdf"))
    assert (alone.status, alone.report_id, alone.notes) == ("identical", genuine.report_id, ())


def test_other_versions_are_named(genuine, monkeypatch):
    installed = manifest.software_versions()
    monkeypatch.setattr(manifest, "software_versions", lambda: installed | {"numpy": "99.0"})
    ran = run("verify", genuine.folder)
    assert ran.status == 0 and f"numpy {installed['numpy']} then, 99.0 now" in ran.out


def test_a_changed_file_is_named(record):
    edit(record / "source" / "style" / "report.css", "#fff", "#000")
    (record / "summary.csv").unlink()
    ran = run("verify", record)
    assert ran.status == 1 and "report.css does not match" in ran.out and "summary.csv is missing" in ran.out


def _datum(record):
    edit(record / "data.csv", "Test,S1,", "Test,S1,1")


def _setting(record):
    edit(record / "settings.json", '"5%"', '"50%"')
    edit(record / "manifest.json", '"5%"', '"50%"')


def _result(record):
    edit_json(record / "results.json", lambda all: all["analytes"][0]["limits"][0]["bias"].update(low=0.01))


def _verdict(record):
    edit(record / "results.json", '"not-accepted"', '"accepted"', -1)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (_datum, "but recomputing gives"),
        (_setting, "verdict is not-accepted, but recomputing gives accepted"),
        (_result, "Test > limits > 1 > bias > low is 0.01"),
        (_verdict, "verdict is accepted, but recomputing gives not-accepted"),
        (lambda record: edit(record / "summary.csv", "not-accepted", "accepted"), "summary.csv: the "),
        (lambda record: edit(record / "source" / "report.qmd", "✗ Not a", "✓ A"), "source/report.qmd is not"),
        (lambda record: edit(record / "report.html", "</style>", "</style><script>"), "report.html is not"),
        (
            lambda record: edit(next(record.glob("source/figures/*scatter.svg")), "mg/L", "ng/L"),
            "scatter.svg is not",
        ),
    ],
)
def test_edits_are_caught_with_the_id_and_hashes_forged(record, change, said):
    change(record)
    forge_id(record)
    found = differences(record)
    assert said in found and "hash" not in found and "report ID" not in found


@pytest.mark.parametrize(
    ("change", "said"), [(_datum, "not those of the samples"), (_verdict, "do not bear out")]
)
def test_a_later_release_sees_through_such_forgery_of_a_datum_or_a_verdict(record, change, said, monkeypatch):
    monkeypatch.setattr(manifest, "program_hash", lambda: "another")
    change(record)
    forge_id(record)
    assert said in differences(record)


EDITS = {
    "datum": lambda pdf, report: edit_attachment(pdf, "data.csv", "Test,S1,", "Test,S1,1"),
    "setting": lambda pdf, report: edit_attachment(pdf, "settings.json", '"5%"', '"50%"'),
    "verdict": lambda pdf, report: edit_attachment(pdf, "results.json", '"not-accepted"', '"accepted"'),
    "manifest": lambda pdf, report: edit_attachment(pdf, "manifest.json", '"builtin"', '"quarto"'),
    "printed verdict": lambda pdf, report: edit_pdf(pdf, "✗ Not accepted", "Accepted"),
    "printed bias": lambda pdf, report: edit_pdf(pdf, *bias_of(report)),
    "paint": lambda pdf, report: paint_over(pdf),
}


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    return make_key(tmp_path_factory.mktemp("key"), "Reviewer")


@pytest.mark.parametrize("what", EDITS)
@pytest.mark.parametrize("signing", ["unsigned", "signed, then edited", "edited, then signed"])
def test_any_release_catches_an_edit_to_the_pdf(genuine, record, key, what, signing, monkeypatch):
    monkeypatch.setattr(manifest, "program_hash", lambda: "another")
    pdf = record / "report.pdf"
    if signing == "signed, then edited":
        pdf.write_bytes(signed(pdf.read_bytes(), key, "reviewed"))
    EDITS[what](pdf, genuine)
    if signing == "edited, then signed":
        pdf.write_bytes(signed(pdf.read_bytes(), key, "reviewed"))
    rehash(record)
    assert differences(record) and differences(pdf)


def test_a_pdf_that_was_only_saved_again_is_identical(record):
    PdfWriter(clone_from=record / "report.pdf").write(record / "report.pdf")
    assert [mcreport.verify(path).status for path in (record, record / "report.pdf")] == ["identical"] * 2


def test_a_page_forged_with_its_digest_is_caught_by_rendering_again(record):
    pdf = record / "report.pdf"
    before = page_digests(pdf.read_bytes())[0]
    edit_pdf(pdf, "✗ Not accepted", "Accepted")
    edit_attachment(pdf, "manifest.json", before, page_digests(pdf.read_bytes())[0])
    assert differences(pdf) == "report.pdf is not what its results give, on page 1."


def test_other_random_streams_leave_a_record_intact(tmp_path, monkeypatch):
    """NumPy promises no stable streams. Here another seed stands in for another NumPy."""
    study(tmp_path, f'{ANALYTE}\nregression = "deming"\ninterval = "bootstrap"')
    report = mcreport.build(tmp_path, tmp_path / "report", engine="builtin", formats="html")
    installed, generator = manifest.software_versions(), np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda seed=None: generator(1234))
    assert "but recomputing gives" in differences(report.folder)
    monkeypatch.setattr(manifest, "software_versions", lambda: installed | {"numpy": "99.0"})
    ran = run("verify", report.folder)
    assert ran.status == 0 and ran.out.startswith("Intact")
    assert f"To reproduce it, install mcreport {installed['mcreport']}" in ran.out


def test_a_changed_datum_is_named_with_its_sample(record):
    _datum(record)
    rehash(record)
    found = mcreport.verify(record).differences
    assert "the comparative result of sample S1 of Test was changed from" in found[0] and len(found) <= 3
    (record / "report.pdf").unlink()
    assert "The report ID is not" in (said := differences(record)) and len(said.splitlines()) < 12


def test_a_changed_setting_is_named(record):
    edit(record / "settings.json", '"5%"', '"50%"')
    assert "Test > allowable was changed from 5% to 50%" in mcreport.verify(record).differences[0]


def test_a_version_changed_in_the_manifest_is_called_that(record):
    edit_json(record / "manifest.json", lambda stated: stated["versions"].update(numpy="1.0"))
    assert "versions > numpy was changed from" in mcreport.verify(record).differences[0]


def test_stray_files_are_named_and_a_removed_document_is_missed(record):
    for name in ("report-final.pdf", "source/report.pdf", ".DS_Store", "source/Thumbs.db"):
        (record / name).write_text("stray")
    found = mcreport.verify(record)
    assert found.status == "identical" and "report-final.pdf and source/report.pdf" in found.notes[0]
    (record / "report.html").unlink()
    rehash(record)
    assert "report.html" in differences(record)


def test_a_later_release_catches_edited_html_by_its_hash_in_the_pdf(record, monkeypatch):
    monkeypatch.setattr(manifest, "program_hash", lambda: "another")
    edit(record / "report.html", "✗ Not accepted", "✓ Accepted")
    rehash(record)
    assert "outputs > report.html was changed" in differences(record)


@needs_quarto
def test_quarto_documents(tmp_path):
    report = mcreport.build(study(tmp_path), tmp_path / "report", engine="quarto", formats="pdf,html,docx")
    assert mcreport.verify(report.folder).status == "identical"
    edit_docx(report.folder / "report.docx", *bias_of(report))
    (report.folder / "report.pdf").unlink()
    rehash(report.folder)
    assert "report.pdf is missing" in differences(report.folder)
    edit_json(report.folder / "manifest.json", lambda stated: stated.update(pages=None))
    assert "report.docx is not what" in differences(report.folder)


def test_own_blocks_are_never_run(tmp_path):
    (tmp_path / "blocks.j2").write_text(
        "{% block verdict %}Last year: +9.99 (+9.00 to +9.10).\n\n{{ super() }}{% endblock %}"
        "{% block fits %}{{ super() }}More.{% endblock %}{% block figures %}None.{% endblock %}"
    )
    study(tmp_path, top='[document]\ntemplates = "blocks.j2"')
    report = mcreport.build(tmp_path, tmp_path / "report", engine="builtin")
    found = mcreport.verify(report.folder)
    assert found.status == "identical" and "runs no template" in found.notes[0]
    edit_pdf(report.folder / "report.pdf", *bias_of(report))
    assert "does not show what it was built with, on page 1" in differences(report.folder)


def test_a_logo_is_taken_from_the_folder(tmp_path):
    Image.new("RGB", (300, 100), "navy").save(tmp_path / "logo.png")
    study(tmp_path, top='[document]\nlogo = "logo.png"')
    record = mcreport.build(tmp_path, tmp_path / "report", engine="builtin").folder
    found = mcreport.verify(record)
    assert (found.status, found.notes) == ("identical", ())
    assert "not rendered again" in mcreport.verify(record / "report.pdf").notes[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("manifest.json", b"[]"),
        ("manifest.json", b"[" * 100_000),
        ("settings.json", b"\xff"),
        ("data.csv", b"analyte\r\nTest,1"),
        ("data.csv", b"analyte\r\nTest"),
        ("results.json", b'{"a": 1, "a": 2}'),
        ("report.pdf", b"%PDF-1.7 and no more"),
        ("report.html", b"\xff"),
    ],
    ids=range(8),
)
def test_malformed_content_is_different(record, name, content):
    (record / name).write_bytes(content)
    if name != "manifest.json":
        rehash(record)
    assert name in differences(record)


def test_resamples_are_bounded(record):
    edit_json(record / "settings.json", lambda settings: settings.update(resamples=10**9))
    edit_json(record / "manifest.json", lambda settings: settings.update(resamples=10**9))
    forge_id(record)
    assert "resamples = 1000000000" in differences(record)


def test_nothing_outside_the_folder_is_read(record, tmp_path):
    (tmp_path / "outside.txt").write_text("text")
    outside = {"../outside.txt": sha256(tmp_path / "outside.txt")}
    edit_json(record / "manifest.json", lambda stated: stated["outputs"].update(outside))
    assert "../outside.txt is missing" in differences(record)


def test_what_is_no_record_is_an_error(record, tmp_path):
    for path in (tmp_path, tmp_path / "absent", record / "data.csv"):
        ran = run("verify", path)
        assert ran.status == 2 and "Give" in ran.err
    edit_json(record / "manifest.json", lambda stated: stated.update(format_version=3))
    assert "later release" in run("verify", record).err


def test_coded_samples(tmp_path):
    x, y = simulated(30, cv=0.02)
    y[2] *= 2
    names = [f"LAB-77{number:02}" for number in range(30)]
    (tmp_path / "pairs.csv").write_text(
        "sample,x,y\n" + "\n".join(map("{},{:.2f},{:.2f}".format, names, x, y))
    )
    (tmp_path / "study.toml").write_text(
        f'[analytes.Test]\n{ANALYTE}\nassessment = "See lab-7702."\n'
        'exclusions = [{ sample = "LAB-7704", reason = "Swapped with LAB-7705" }]\n'
        'sample_notes = [{ sample = "LAB-7702", note = "Lipaemic" }]\n'
    )
    out, key = tmp_path / "report", tmp_path / "key.csv"
    options = ["build", tmp_path, "--engine", "builtin", "--out", out, "--code-samples", "--sample-key"]
    assert run(*options, out / "key.csv").status == run(*options, tmp_path / "pairs.csv").status == 2
    assert run(*options, key).status == 0
    codes = {sample: code for code, sample in csv.reader(key.read_text("utf-8").splitlines()[1:])}
    assert list(codes) == [names[at] for at in x.argsort()]
    assert not [path for path in out.rglob("*.*") if b"lab-77" in path.read_bytes().lower()]
    exclusions = json.loads((out / "settings.json").read_bytes())["study"]["analytes"]["Test"]["exclusions"]
    assert exclusions == [{"sample": codes["LAB-7704"], "reason": f"Swapped with {codes['LAB-7705']}"}]
    assert mcreport.verify(out).status == "identical"


def test_a_mistyped_id_is_not_taken_for_a_code(tmp_path):
    study(tmp_path, 'exclusions = [{ sample = "code-001", reason = "Clotted" }]', "code_samples = true")
    with pytest.raises(mcreport.InputError, match="not in the data"):
        mcreport.analyse(tmp_path)


@pytest.mark.parametrize("engine", ENGINES)
def test_awkward_but_genuine_reports_verify(engine, tmp_path):
    """Right-to-left and very long IDs, a row over several pages, tiny numbers, and analytes with no fit."""
    x, y = simulated(20, cv=0.02)
    names = [f"{('=1+', 'שלום', '<b>|*', 'ID' * 30)[at % 4]}{at}" for at in range(20)]
    rows = [f"Range,{name},{one:.4g}e-9,{other:.4g}e-9" for name, one, other in zip(names, x, y, strict=True)]
    (tmp_path / "pairs.csv").write_text(
        "\n".join(["analyte,sample,x,y", *rows, "T4,a,1,1", "T4,b,2,2"]), "utf-8"
    )
    (tmp_path / "study.toml").write_text(
        '[data]\nsample_ids = "print"\n'
        '[analytes.T4]\nlimits = [5]\nallowable = "5%"\n[analytes.Absent]\n'
        "[analytes.Range]\nlimits = [5e-9, 9e-9]\nallowable = { cvi = 5, cvg = 20 }\n"
        f'exclusions = [{{ sample = "=1+0", reason = "{"long reason " * 700}" }}]'
    )
    report = mcreport.build(tmp_path, tmp_path / "report", engine=engine, formats="pdf")
    assert mcreport.verify(report.folder).status == "identical"
