"""A picture of an SVG, for Word. Typst draws it, as it does in the PDF."""

from functools import cache

import typst

from mcreport.figures.fonts import font_folders

DPI = 200
_PAGE = b"#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg))"


@cache
def _fonts() -> typst.Fonts:
    """The report's fonts without the machine's own, so that the picture is the same everywhere."""
    return typst.Fonts(include_system_fonts=False, font_paths=list(font_folders()))


def as_png(svg: bytes) -> bytes:
    """An SVG as a PNG, at `DPI`."""
    compiler = typst.Compiler(_PAGE, font_paths=_fonts(), sys_inputs={"svg": svg.decode()})
    picture = compiler.compile(format="png", ppi=DPI)
    assert isinstance(picture, bytes)
    return picture
