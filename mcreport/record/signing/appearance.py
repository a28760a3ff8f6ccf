"""A signature's visible stamp. Typst sets it, since it embeds a font for any script, as PDF/A demands."""

import io
from dataclasses import dataclass

import typst
from pyhanko.pdf_utils.layout import BoxConstraints
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.pdf_utils.writer import BasePdfFileWriter
from pyhanko.stamp import BaseStamp, BaseStampStyle

from mcreport.figures.fonts import font_folders
from mcreport.report.locations import STYLE


@dataclass(frozen=True)
class Appearance(BaseStampStyle):
    """A pyHanko stamp style that shows the signer's name, the meaning and the time."""

    name: str = ""
    meaning: str = ""
    time: str = ""

    def create_stamp(
        self, writer: BasePdfFileWriter, box: BoxConstraints, text_params: dict[str, object]
    ) -> BaseStamp:
        return _Stamp(writer, self, box)


class _Stamp(BaseStamp):
    def render(self) -> bytes:
        style, box = self.style, self.box
        assert isinstance(style, Appearance) and self.writer is not None
        inputs = {"name": style.name, "meaning": style.meaning, "time": style.time}
        page = typst.compile(  # type: ignore[call-overload]
            (STYLE / "signature.typ").read_bytes(),
            font_paths=list(font_folders()),
            pdf_standards="a-3b",
            sys_inputs={**inputs, "width": str(box.width), "height": str(box.height)},
        )
        drawing = self.writer.import_page_as_xobject(PdfFileReader(io.BytesIO(page)))
        self.resources.xobject["/Signature"] = drawing
        return b"/Signature Do"
