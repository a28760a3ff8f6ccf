"""The PDF as a record: its ID, attachments and fields, and its conformance before and after signing."""

import io
import json
import shutil
import subprocess

import pypdf
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from PIL import Image

from mcreport.report import quarto
from mcreport.report.pdf.pages import page_digests
from tests.record.signers import SIGN_OFF, make_key, make_root, needs, signed, small_report
from tests.report.documents import ENGINES, JUDGED, analyte, needs_quarto, pdf_pages, results_of, text_of
from tests.report.documents import rendered as rendered_results

FILES = {"data.csv": b"x,y\n1,2\n", "results.json": b"{}", "manifest.json": b"[]"}
LOGO = "::: {.mc-logo}\n![The logo](figures/logo.png){.mc-logo}\n:::\n\n"
OWN = """
::: {.mc-new-page}
:::

::: {.mc-own}
## Our assessment

3. *Third*
4. [Fourth](#last)

| Lot | Finding |
|--|--:|
| A1 | 12 |
:::

## Last {#last}
"""


def record(folder, engine, formats=("pdf", "html")):
    (folder / "source" / "figures").mkdir(parents=True)
    Image.new("RGBA", (900, 100), "teal").save(folder / "source" / "figures" / "logo.png")
    body, title = LOGO + SIGN_OFF + OWN, "A title :) >> (endobj"
    small_report(folder, body, engine, formats, title, report_id="AB12-CD34", attachments=lambda _: FILES)
    return folder


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    """By engine. Each folder also holds `signed.pdf`, which two people have signed."""
    home = tmp_path_factory.mktemp("records")
    root = make_root(home)
    first = make_key(home, "检验师 Τεχνικός", root)
    second = make_key(home, "Laboratory director", root, private=rsa.generate_private_key(65537, 2048))
    folders = {
        name: record(home / name, name) for name in ["builtin", *(["quarto"] if quarto.find() else [])]
    }
    for folder in folders.values():
        once = signed((folder / "report.pdf").read_bytes(), first, "performed")
        (folder / "signed.pdf").write_bytes(signed(once, second, "approved for use"))
    return folders


@pytest.mark.parametrize("engine", ENGINES)
def test_every_footer_has_the_id(records, engine):
    pages = [*pdf_pages(records[engine] / "report.pdf"), text_of(records[engine] / "report.html")]
    assert ["Report ID AB12-CD34" in page for page in pages] == [True] * 3


@pytest.mark.parametrize("engine", ENGINES)
def test_files_are_attached_with_their_type_and_relationship(records, engine):
    reader = pypdf.PdfReader(records[engine] / "report.pdf", strict=True)
    assert {name: contents[0] for name, contents in reader.attachments.items()} == FILES
    specifications = [reference.get_object() for reference in reader.root_object["/AF"]]
    assert [(one["/UF"], one["/AFRelationship"], one["/EF"]["/F"]["/Subtype"]) for one in specifications] == [
        ("data.csv", "/Source", "/text/csv"),
        ("manifest.json", "/Supplement", "/application/json"),
        ("results.json", "/Data", "/application/json"),
    ]
    assert reader.root_object["/MarkInfo"]["/Marked"] and reader.outline[0].title == "A title"


@pytest.mark.parametrize("engine", ENGINES)
def test_an_empty_field_lies_in_each_sign_off_row(records, engine):
    reader, heights = pypdf.PdfReader(records[engine] / "report.pdf"), {}
    reader.pages[0].extract_text(
        visitor_text=lambda text, cm, tm, *_: heights.setdefault(text.strip(), cm[5] + cm[3] * tm[5])
    )
    widgets = [widget.get_object() for widget in reader.pages[0]["/Annots"]]
    assert list(reader.get_fields()) == ["Performed by", "Reviewed by", "Approved by"]
    assert [(widget["/FT"], "/V" in widget) for widget in widgets] == [("/Sig", False)] * 3
    assert all(widget["/Rect"][1] < heights[widget["/T"]] < widget["/Rect"][3] for widget in widgets)


def test_a_laboratory_s_own_rows_get_fields_of_their_own(tmp_path):
    body = SIGN_OFF.replace("Performed by", "Reviewed by").replace("Approved by", "**Gen\\. Prüfer**")
    fields = pypdf.PdfReader(io.BytesIO(small_report(tmp_path, body))).get_fields()
    assert list(fields) == ["Reviewed by", "Reviewed by 2", "Gen Prüfer"]


@pytest.mark.parametrize("engine", ENGINES)
def test_the_logo_and_the_laboratory_s_own_text_are_shown(records, engine):
    pdf, html = records[engine] / "report.pdf", records[engine] / "report.html"
    assert len(pypdf.PdfReader(pdf).pages[0].images) == 1
    assert 'class="mc-own"' in html.read_text("utf-8") and 'alt="The logo"' in html.read_text("utf-8")
    assert "3. Third" in text_of(pdf)
    for text in (text_of(pdf), text_of(html)):
        assert "A1 12" in text and "The logo" not in text


@pytest.mark.parametrize("engine", ENGINES)
def test_the_finished_pdf_repeats_byte_for_byte(records, engine, tmp_path):
    again = record(tmp_path, engine, ["pdf"]) / "report.pdf"
    assert again.read_bytes() == (records[engine] / "report.pdf").read_bytes()


@needs_quarto
def test_the_source_renders_by_itself_with_no_stray_links(records, tmp_path):
    quarto.render(quarto.find(), records["builtin"] / "source", "typst", tmp_path / "report.pdf", {})
    page = pypdf.PdfReader(tmp_path / "report.pdf").pages[0]
    assert "AB12-CD34" in page.extract_text() and "/Annots" not in page


@needs("pdftotext")
def test_a_signature_shows_its_name_meaning_and_time_in_its_row(records):
    command = ["pdftotext", "-layout", "-enc", "UTF-8", records["builtin"] / "signed.pdf", "-"]
    text = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    first, _, second = text.partition("Reviewed by")
    assert all(words in first for words in ("检验师", "Τεχνικός", "Meaning: performed", " UTC"))
    assert all(words in second for words in ("Laboratory director", "Meaning: approved for use", " UTC"))


@needs("pdfsig")
@pytest.mark.parametrize("engine", ENGINES)
def test_poppler_finds_both_signatures_valid(records, engine):
    command = ["pdfsig", "-nocert", records[engine] / "signed.pdf"]
    said = subprocess.run(command, capture_output=True, check=False).stdout
    assert said.count(b"Signature is Valid.") == 2 and b"Total document signed" in said


@needs("verapdf")
def test_verapdf_passes_each_engine_before_and_after_two_signatures(records, tmp_path):
    results, key = results_of(analyte(), settings={"Test": JUDGED}), make_key(tmp_path, "فني مختبر")
    files = [folder / name for folder in records.values() for name in ("report.pdf", "signed.pdf")]
    for engine in records:
        whole = rendered_results(results, tmp_path / engine, engine, ["pdf"]) / "report.pdf"
        after = whole.with_name("signed.pdf")
        after.write_bytes(signed(signed(whole.read_bytes(), key, "reviewed"), key, "witnessed"))
        files += [whole, after]
    command = [shutil.which("verapdf"), "--flavour", "3b", "--format", "json", *files]
    jobs = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["report"]["jobs"]
    failed = [job["validationResult"][0]["details"]["ruleSummaries"] for job in jobs]
    assert failed == [[]] * len(files)
    assert all(job["validationResult"][0]["compliant"] for job in jobs)


def test_the_attachments_are_made_from_the_digests_of_the_finished_pages(tmp_path):
    pdf = small_report(tmp_path, attachments=lambda digests: {"pages.txt": " ".join(digests).encode()})
    assert pypdf.PdfReader(io.BytesIO(pdf)).attachments["pages.txt"] == [page_digests(pdf)[0].encode()]
    assert pdf.count(b"startxref") == 1 and b"signature-field" not in pdf


@pytest.mark.parametrize("engine", ENGINES)
def test_signing_leaves_the_digests_of_the_pages_as_they_were(records, engine):
    before, after = ((records[engine] / name).read_bytes() for name in ("report.pdf", "signed.pdf"))
    assert page_digests(before) == page_digests(after)


@pytest.mark.parametrize("engine", ENGINES)
def test_each_field_is_tagged_as_a_form(records, engine):
    catalog = pypdf.PdfReader(records[engine] / "report.pdf").root_object
    numbers = catalog["/StructTreeRoot"]["/ParentTree"]["/Nums"]
    tags = dict(zip(numbers[::2], numbers[1::2], strict=True))
    for field in catalog["/AcroForm"]["/Fields"]:
        tag = tags[field["/StructParent"]]
        assert (tag["/S"], tag["/K"].raw_get("/Obj")) == ("/Form", field)
