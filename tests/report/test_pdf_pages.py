"""The digest of what a page shows, the comparison of drawings, and attachments."""

import io
import subprocess
import zlib

import pypdf
import pytest

from mcreport.report.pdf import pages as pdf_pages
from mcreport.report.pdf.pages import attachments, drawn_differently, page_digests
from tests.record.signers import needs, rewritten, small_report

FILES = {"data.csv": b"x,y\n1,2\n", "Prüfung.json": b"{}"}


def stream(data, entries=b""):
    return b"<<%s /Length %d>>\nstream\n%s\nendstream" % (entries, len(data), data)


DRAWING = b"0.5 g 10 20.25 30 40 re f BT /F 9 Tf 1 0 0 1 5 5 Tm (Bias \\(1\\)) Tj ET /X Do"
OBJECTS = {
    1: b"<</Type /Catalog /Pages 2 0 R /AcroForm <</Fields [9 0 R]>> /Lang (en)>>",
    2: b"<</Type /Pages /Kids [3 0 R 4 0 R] /Count 2 /MediaBox [0 0 595.2756 841.8898]>>",
    3: b"<</Type /Page /Parent 2 0 R /Contents 5 0 R /Annots [9 0 R] "
    b"/Resources <</Font <</F 6 0 R>> /XObject <</X 8 0 R>>>>>>",
    4: b"<</Type /Page /Parent 2 0 R /Resources <<>>>>",
    5: stream(DRAWING),
    6: b"<</Type /Font /Subtype /Type1 /BaseFont /ABCDEF+DejaVuSans /ToUnicode 7 0 R>>",
    7: stream(b"<31> <0031>"),
    8: stream(
        b"1 2 m 3 4 l S /I Do", b"/Subtype /Form /BBox [0 0 9 9] /Resources <</XObject <</I 10 0 R>>>>"
    ),
    9: b"<</Subtype /Widget /FT /Sig /T (Approved by) /F 4 /Rect [10 10 90 30] /P 3 0 R /AP <</N 11 0 R>>>>",
    10: stream(b"AB", b"/Subtype /Image /Width 2 /Height 1 /BitsPerComponent 8 /ColorSpace /DeviceGray"),
    11: stream(b"", b"/Subtype /Form /BBox [0 0 80 20]"),
}


def made(changed=()):
    pdf, rows = b"%PDF-1.7\n", b""
    objects = OBJECTS | dict(changed)
    for number, code in objects.items():
        rows += b"%010d 00000 n \n" % len(pdf)
        pdf += b"%d 0 obj\n%s\nendobj\n" % (number, code)
    size = len(objects) + 1
    table = b"xref\n0 %d\n0000000000 65535 f \n%s" % (size, rows)
    return pdf + table + b"trailer\n<</Size %d /Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, len(pdf))


def edited(number, old, new):
    assert old in OBJECTS[number]
    head, _, data = OBJECTS[number].replace(old, new).partition(b"\nstream\n")
    code = stream(data.removesuffix(b"\nendstream"), head[2:].partition(b" /Length")[0]) if data else head
    return made({number: code})


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return small_report(tmp_path_factory.mktemp("pages"), attachments=lambda _: FILES)


def test_the_digest_is_a_stored_format():
    """Records hold these. If this fails, mend the code and not the test."""
    assert page_digests(made()) == ["73e616869d9eae31fc22b7ac7584b779", "a0717ce679b4a457227e53fd7eaddc56"]


@pytest.mark.parametrize(
    "edit",
    [
        (5, b"0.5 g 10 20.25", b"+.50 g % grey\r\n010.  20.250"),
        (5, b"(Bias \\(1\\)) Tj", b"<42696173 20283129>Tj"),
        (5, b"(Bias \\(1\\))", b"(\\102i\\\nas (1))"),
        (2, b"595.2756 841.8898", b"595.276 841.89"),
        (3, b"/Contents 5 0 R", b"/Contents [5 0 R] /Rotate 360 /CropBox [0.0 0 595.2756 841.8898]"),
        (4, b"/Resources <<>>", b"/Resources <</ProcSet [/PDF]>> /Annots []"),
        (9, b"(Approved by)", b"<FEFF%s>" % "Approved by".encode("utf-16-be").hex().encode()),
        (3, b"[9 0 R]", b"[9 0 R <</Subtype /Widget /FT /Sig /T (More) /Rect [0 0 0 0]>>]"),
        (9, b"/F 4", b"/F 132 /V <</Contents <00>>> /MK <</BG [1]>>"),
        (1, b"/Lang (en)", b"/Version /2.0 /DSS <</Certs [7 0 R]>>"),
    ],
)
def test_another_spelling_or_a_signature_changes_nothing(edit):
    assert page_digests(edited(*edit)) == page_digests(made())


@pytest.mark.parametrize(
    "edit",
    [
        (5, b"(1", b"(2"),
        (5, b"0.5 g", b"0.51 g"),
        (5, b"/X Do", b"/X Do 1 g 0 0 99 99 re f"),
        (5, b" BT", b" % BT"),
        (6, b"Sans", b"Serif"),
        (7, b"0031", b"0032"),
        (8, b"3 4 l", b"3 5 l"),
        (8, b"/BBox", b"/Matrix [2 0 0 2 0 0] /BBox"),
        (10, b"AB", b"AC"),
        (2, b"/Count 2", b"/Count 2 /Rotate 90"),
        (2, b"/Count 2", b"/Count 1"),
        (2, b"3 0 R 4 0 R", b"4 0 R 3 0 R"),
        (3, b"/Contents", b"/CropBox [0 0 99 99] /Contents"),
        (3, b"[9 0 R]", b"[9 0 R <</Subtype /Text /Contents (Void) /Rect [0 0 0 0]>>]"),
        (3, b"[9 0 R]", b"[9 0 R <</Subtype /Widget /FT /Sig /T (More) /Rect [0 0 9 9]>>]"),
        (9, b"[10 10 90 30]", b"[10 20 90 40]"),
        (9, b"[10 10 90 30]", b"[10 10 90 300] /V <</Contents <00>>>"),
        (9, b"/N 11 0 R", b"/N 8 0 R"),
        (9, b"/F 4", b"/F 4 /AA <</PO <</S /JavaScript /JS (1)>>>>"),
        (1, b"/Lang (en)", b"/OpenAction <</S /JavaScript /JS (1)>>"),
        (1, b"/Lang (en)", b"/Names <</JavaScript <</Names [(a) <</JS (1)>>]>>>>"),
        (1, b"/Lang (en)", b"/OCProperties <</D <</BaseState /OFF>>>>"),
        (1, b"/Fields", b"/XFA 7 0 R /Fields"),
    ],
)
def test_a_change_to_what_is_shown_changes_the_digest(edit):
    assert page_digests(edited(*edit))[0] != page_digests(made())[0]
    assert 1 in drawn_differently(edited(*edit), made())


def test_a_widget_that_is_not_in_the_form_cannot_pass_for_signed():
    widget = OBJECTS[9].replace(b"/N 11 0 R", b"/N 8 0 R").replace(b"/F 4", b"/F 4 /V <</Contents <00>>>")
    assert page_digests(made({9: widget})) == page_digests(made())
    assert page_digests(made({9: widget, 1: OBJECTS[1].replace(b"9 0 R", b"")})) != page_digests(made())


@pytest.mark.parametrize("row", [b"0000000000 00001 f", b"0000000000 65535 f", b"0000000000 00000 f"])
def test_an_object_that_an_update_frees_is_gone(row):
    pdf = made()
    trailer = b"<</Size 12 /Root 1 0 R /Prev %d>>" % pdf.index(b"xref")
    update = b"xref\n8 1\n%s \ntrailer\n%s\nstartxref\n%d\n%%%%EOF\n" % (row, trailer, len(pdf))
    assert page_digests(pdf + update) == page_digests(made({8: b"null"})) != page_digests(pdf)


@needs("qpdf")
@pytest.mark.parametrize(
    "option",
    ["--linearize", "--object-streams=generate", "--recompress-flate", "--normalize-content=y", "--qdf"],
)
def test_qpdf_may_save_it_again(built, tmp_path, option):
    for pdf in (built, made()):
        saved = rewritten(pdf, tmp_path, option)
        assert (page_digests(saved), attachments(saved)) == (page_digests(pdf), attachments(pdf))


def test_pypdf_may_save_it_again(built):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(built))
    assert writer.pages[0].get_contents().operations
    writer.pages[0].compress_content_streams()
    writer.write(saved := io.BytesIO())
    assert page_digests(saved.getvalue()) == page_digests(built)


@needs("pdfattach")
def test_poppler_may_save_it_again(built, tmp_path):
    (tmp_path / "given.pdf").write_bytes(built)
    (tmp_path / "note.txt").write_bytes(b"note")
    subprocess.run(["pdfattach", "given.pdf", "note.txt", "saved.pdf"], cwd=tmp_path, check=True)
    saved = (tmp_path / "saved.pdf").read_bytes()
    assert (page_digests(saved), attachments(saved)) == (page_digests(built), FILES | {"note.txt": b"note"})


@pytest.mark.parametrize(
    ("edit", "pages"),
    [
        ((5, b"20.25", b"20.26"), []),
        ((8, b"3 4 l", b"3 4.01 l"), []),
        ((9, b"90 30", b"90 30.01"), []),
        ((5, b"20.25", b"20.28"), [1]),
        ((5, b"1 0 0 1 5", b"1.01 0 0 1 5"), [1]),
        ((2, b" 4 0 R] /Count 2", b"] /Count 1"), [2]),
        ((6, b"DejaVuSans", b"NotoSansCJK"), None),
    ],
)
def test_only_the_rounding_of_coordinates_is_forgiven(edit, pages):
    assert drawn_differently(edited(*edit), made()) == drawn_differently(made(), edited(*edit)) == pages


def test_size_and_depth_are_bounded(monkeypatch):
    chain = {number: b"<</Next %d 0 R>>" % (number + 1) for number in range(12, 2000)}
    with pytest.raises(ValueError, match="nested too deeply"):
        page_digests(made({7: b"<</Next 12 0 R>>", **chain}))
    with pytest.raises(ValueError, match="too many pages"):
        page_digests(edited(2, b"4 0 R", b"2 0 R"))
    assert page_digests(made({7: b"<</Font 6 0 R>>"}))
    monkeypatch.setattr(pdf_pages, "MOST_BYTES", 100_000)
    with pytest.raises(ValueError, match="holds too much"):
        page_digests(made({7: stream(zlib.compress(bytes(200_000)), b"/Filter /FlateDecode")}))


def test_attachments_are_read_by_name(built):
    assert (attachments(built), attachments(made())) == (FILES, {})


def test_a_name_stands_for_one_attachment():
    file = b"(a) <</F (a) /EF <</F 7 0 R>>>>"
    for names in (file * 2, file.replace(b"7 0 R", b"7 0 R /UF 5 0 R")):
        with pytest.raises(ValueError, match="it carries"):
            attachments(
                edited(1, b"/Lang (en)", b"/Names <</EmbeddedFiles <</Kids [<</Names [%s]>>]>>>>" % names)
            )
