"""The report's typeface: DejaVu Sans as shipped with matplotlib, and so the same on every machine."""

from importlib.util import find_spec
from pathlib import Path

# Last Resort lies in the same folder and has a box for every character, so Typst never refuses a
# PDF/A for want of a font, and the text can still be searched and copied. It is left to Typst's own
# fallback: named here, it would come before any font on the machine that has the real character.
FAMILIES = ("DejaVu Sans",)
# It supplies the font files, and draws no figure of a report.
FONT_PACKAGE = "matplotlib"


def font_folders() -> list[Path]:
    """The folders of the font files, found without importing matplotlib, which is slow."""
    package = find_spec(FONT_PACKAGE)
    assert package is not None and package.origin is not None
    return [Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"]
