"""The PDF is set in the DejaVu Sans that we ship, so that it verifies on a computer that has another."""

import io

from fontTools.ttLib import TTFont
from pypdf import PdfReader

import mcreport
from mcreport.figures.fonts import font_folders
from mcreport.figures.lettering import needs_other_fonts
from tests.studies import EXAMPLES


def test_the_computers_own_dejavu_is_not_used(tmp_path):
    report = mcreport.build(EXAMPLES / "clean", tmp_path / "report", formats="pdf", engine="builtin")
    fonts = PdfReader(report.folder / "report.pdf").pages[0]["/Resources"]["/Font"].values()
    assert len(fonts) >= 2
    for font in fonts:
        descriptor = font["/DescendantFonts"][0]["/FontDescriptor"]
        embedded = TTFont(io.BytesIO(descriptor["/FontFile2"].get_data()))
        ours = TTFont(font_folders()[0] / f"{font['/BaseFont'].partition('+')[2]}.ttf")
        assert embedded["head"].created == ours["head"].created


def test_only_a_missing_character_calls_for_the_computers_fonts():
    assert not needs_other_fonts("✓ ✗ ▲ ⊘ ☐ µmol/L − Глюкоза\n")
    assert needs_other_fonts("Sodium 钠")
