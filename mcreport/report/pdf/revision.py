"""A PDF that Typst has just written, saved again as one revision with a few objects changed.

pypdf's writer parses and clones every object, which takes seconds for the tags of a long report. Here
pypdf reads and writes only the objects that change, and the others are copied as they lie.
"""

import io
from itertools import pairwise
from typing import Any

from pypdf import PdfReader
from pypdf.generic import IndirectObject, NameObject, NumberObject, PdfObject

from mcreport.errors import McreportError


class PdfEditor:
    """Changes objects of a PDF from Typst, and saves it as one revision."""

    def __init__(self, pdf: bytes) -> None:
        table = int(pdf.rpartition(b"startxref")[2].split()[0])
        # Strict, which also spares checking where every object lies.
        self.reader = PdfReader(io.BytesIO(pdf), strict=True)
        if not pdf.startswith(b"xref", table) or "/Prev" in self.reader.trailer:
            raise McreportError("This version of Typst writes a PDF that mcreport cannot finish.")
        starts = sorted((start, number) for number, start in self.reader.xref[0].items() if number)
        self._header = pdf[: starts[0][0]]
        self._code = {number: pdf[start:end] for (start, number), (end, _) in pairwise([*starts, (table, 0)])}
        self._changed: dict[int, PdfObject] = {}
        self._size = max(self._code) + 1

    @property
    def catalog(self) -> Any:
        """The document's root dictionary."""
        return self.reader.trailer["/Root"]

    def reserve(self) -> int:
        """A number for a new object."""
        self._size += 1
        return self._size - 1

    def add(self, value: PdfObject) -> IndirectObject:
        """Add an object, and return a reference to it."""
        number = self.reserve()
        self._changed[number] = value
        return IndirectObject(number, 0, self.reader)

    def code(self, number: int) -> bytes:
        """The object as Typst wrote it, after its number."""
        return self._code[number].partition(b" ")[2]

    def put(self, number: int, code: bytes) -> None:
        """Set an object from bytes in the form that `code` returns."""
        self._code[number] = b"%d %s" % (number, code)

    def edit(self, reference: Any) -> Any:
        """The object, for the caller to change in place before the PDF is saved."""
        return self._changed.setdefault(reference.idnum, reference.get_object())

    def to_bytes(self) -> bytes:
        """The whole PDF, with a new cross-reference table."""
        pdf, rows = io.BytesIO(), [b"0000000000 65535 f \n"] * self._size
        pdf.write(self._header)
        for number, value in (self._code | self._changed).items():
            rows[number] = b"%010d 00000 n \n" % pdf.tell()
            if isinstance(value, PdfObject):
                pdf.write(b"%d 0 obj\n" % number)
                value.write_to_stream(pdf)
                pdf.write(b"\nendobj\n")
            else:
                pdf.write(value)
        table = pdf.tell()
        pdf.write(b"xref\n0 %d\n%strailer\n" % (self._size, b"".join(rows)))
        self.reader.trailer[NameObject("/Size")] = NumberObject(self._size)
        self.reader.trailer.write_to_stream(pdf)
        # PDF/A wants a line break before the first object of an update, and pyHanko writes none.
        pdf.write(b"\nstartxref\n%d\n%%%%EOF\n" % table)
        return pdf.getvalue()
