"""Edits that change what a reader sees, or that pose as another release's wording. Data are simulated."""

import io

import pytest
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, NameObject, RectangleObject

import mcreport
from mcreport.record import manifest
from mcreport.record.verification.numbers import NumberCheck
from mcreport.record.verification.overlays import foreign_layers, overpainted
from mcreport.record.verification.wording import Passage
from tests.record.records import differences, edit, paint_over, rehash, study
from tests.record.signers import make_key, signed

OVER_THE_VERDICT = RectangleObject([50, 550, 550, 750])


def rewritten(pdf, change):
    writer = PdfWriter(clone_from=io.BytesIO(pdf))
    change(writer)
    writer.write(output := io.BytesIO())
    return output.getvalue()


def stream(writer, content):
    drawing = DecodedStreamObject()
    drawing.set_data(content)
    return writer._add_object(drawing)


def first_field(writer):
    return writer.root_object["/AcroForm"]["/Fields"][0].get_object()


def setting(part, key, value):
    return lambda writer: part(writer).update({NameObject(key): value})


@pytest.fixture
def pdf(genuine):
    return (genuine.folder / "report.pdf").read_bytes()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (setting(first_field, "/FT", NameObject("/Tx")), "laid over"),
        (setting(first_field, "/Subtype", NameObject("/Link")), "laid over"),
        (lambda w: first_field(w)["/AP"].update({NameObject("/N"): stream(w, b"0 0 9 9 re f")}), "laid over"),
        (setting(first_field, "/Rect", OVER_THE_VERDICT), "over the text"),
        (setting(lambda writer: writer.pages[0], "/CropBox", OVER_THE_VERDICT), "cropped"),
    ],
)
def test_fields_and_page_boxes_must_be_as_built(pdf, change, said):
    [found] = foreign_layers(rewritten(pdf, change), "a4")
    assert said in found


def test_a_signature_that_is_only_shown_is_found(pdf, tmp_path):
    pdf = signed(pdf, make_key(tmp_path, "Analyst"), "approved")
    (tmp_path / "copy.pdf").write_bytes(rewritten(pdf, lambda writer: writer.root_object.pop("/AcroForm")))
    assert "shows a signature, but" in differences(tmp_path / "copy.pdf")


@pytest.mark.parametrize(
    ("paint", "hides"),
    [
        (b"1 g 50 550 500 200 re f", True),
        (b"/Span<</Alt(A figure)>>BDC 100 0 0 100 50 600 cm 0 0 m 5 0 l 5 1 l 0 1 l h f EMC", True),
        (b"1 G 200 w 50 650 m 550 650 l S", True),
        (b"0 0 20 20 re W n 0 0 600 800 re f", False),
    ],
)
def test_paint_over_earlier_text_is_found(pdf, paint, hides):
    def change(writer):
        page = writer.pages[0]
        page[NameObject("/Contents")] = stream(writer, page["/Contents"].get_data() + b"\n" + paint)

    assert bool(list(overpainted(rewritten(pdf, change)))) == hides


def test_a_report_with_a_logo_and_blocks_of_its_own(tmp_path):
    Image.new("RGB", (300, 100), "navy").save(tmp_path / "logo.png")
    (tmp_path / "blocks.j2").write_text(
        "{% block title %}{{ 'Our words. ' * 30 }}{{ super() }}{% endblock %}"
    )
    study(tmp_path, top='[document]\nlogo = "logo.png"\ntemplates = "blocks.j2"')
    record = mcreport.build(tmp_path, tmp_path / "report", engine="builtin").folder
    found = mcreport.verify(record)
    assert found.status == "identical" and "In report.pdf, the text was checked, but" in found.notes[-1]
    paint_over(record / "report.pdf")
    edit(record / "report.html", 'class="mc-verdict-bad"', 'class="mc-verdict-good"')
    edit(record / "source" / "report.qmd", "✗ Not a", "✓ A")
    rehash(record)
    found = differences(record)
    assert "over the text of page 1" in found and "not coloured as" in found and "report.qmd is not" in found


def test_visible_edits_to_the_html_and_the_source(record):
    page = record / "report.html"
    edit(page, 'class="mc-verdict-bad"', 'class="mc-verdict-good"')
    edit(
        page, "</h1>", '</h1><del></del><img src="data:image/png;base64,AAAA"><img src="data:image/svg+xml,">'
    )
    edit(next(record.glob("source/figures/*scatter.svg")), "mg/L", "ng/L")
    (record / "source" / "_metadata.yml").write_text("title: Accepted")
    rehash(record)
    found = differences(record)
    for said in (
        "colour of another",
        "<del>",
        "a picture",
        "figures, where",
        "scatter.svg is not",
        "_metadata",
    ):
        assert said in found


def test_a_changed_number_is_found_under_another_release(record, monkeypatch):
    monkeypatch.setattr(manifest, "program_hash", lambda: "another")
    for name in ("report.html", "source/report.qmd"):
        edit(record / name, "30 pairs analysed", "130 pairs analysed")
    rehash(record)
    html, source = mcreport.verify(record).differences
    assert "has 130 where the results give 30" in html and source.startswith("source/report.qmd: it has 130")


@pytest.mark.parametrize(
    ("today", "then", "edited"),
    [
        ("Sodium: 57 pairs analysed.", "Sodium: 58 pairs analysed.", True),
        ("The mean difference is +1.90.", "The mean difference is −1.90.", True),
        ("The mean difference is +1.90.", "The mean difference is +1.903.", False),
        ("Sodium: 57 pairs analysed.", "Sodium: we used 58 pairs.", False),
        ("Figure 2. The differences.", "Figure 3. The differences.", False),
        ("Sample size: at least 50 pairs.", "Sample size: at least 40 pairs.", False),
        ("Sample size: at least 50 pairs.", "Sample size: at least 30 pairs.", True),
        ("Its confidence is 95% here.", "Its confidence is 90% here.", False),
    ],
)
def test_only_a_release_s_own_numbers_may_differ(today, then, edited, tmp_path, monkeypatch):
    (tmp_path / "words.j2").write_text("{{ subject }} confidence is 95% here.")
    monkeypatch.setattr("mcreport.record.verification.numbers.TEMPLATES", tmp_path)
    recorded, recomputed = ({"threshold": f"at least {count} pairs"} for count in (40, 50))
    check = NumberCheck([Passage("text", today)], recorded, recomputed)
    assert bool(list(check.edited(then, as_drawn=False))) == edited
