"""The signatures that a PDF's fields hold, and the bytes that each covers."""

import re
from dataclasses import dataclass
from typing import Any

from mcreport.report.escaping import one_line
from mcreport.report.pdf.pages import Reader, signed_fields

_GAP = re.compile(rb"<((?:[0-9A-Fa-f]{2})++)>")
_END = re.compile(rb"%%EOF[\0\s]*\Z")


@dataclass(frozen=True)
class SignatureValue:
    """One signature in a PDF.

    It covers the first `length` bytes but for `gap`, where `contents` lies.

    Both are zero unless those bytes are a whole revision and the gap holds nothing else.
    """

    name: str
    reference: tuple[int, int]
    kind: str
    contents: bytes = b""
    gap: tuple[int, int] = (0, 0)
    length: int = 0

    @property
    def is_whole(self) -> bool:
        """Whether it covers a whole revision of the PDF."""
        return self.length > 0

    @property
    def is_time_stamp(self) -> bool:
        return self.kind == "/ETSI.RFC3161"

    def signed_bytes(self, pdf: bytes) -> bytes:
        return pdf[: self.gap[0]] + pdf[self.gap[1] : self.length]


def signature_values(pdf: bytes) -> list[SignatureValue]:
    """The PDF's signatures, in the order of signing."""
    values = [_value(pdf, field) for field in signed_fields(Reader(pdf)) if "/V" in field]
    return sorted(values, key=lambda value: value.length)


def _value(pdf: bytes, field: Any) -> SignatureValue:
    name = one_line(str(field["/T"])) if "/T" in field else ""
    own = getattr(field, "indirect_reference", None)
    reference = (own.idnum, own.generation) if own else (0, 0)
    entries = {key: field["/V"][key] for key in field["/V"]} if isinstance(field["/V"], dict) else {}
    kind, contents = str(entries.get("/SubFilter")), getattr(entries.get("/Contents"), "original_bytes", b"")
    match entries.get("/ByteRange"):
        case [0, int(start), int(end), int(rest)] if 0 < start < end < end + rest <= len(pdf):
            gap = _GAP.fullmatch(pdf, start, end)
            if gap and bytes.fromhex(gap[1].decode()) == contents and _END.search(pdf, end, end + rest):
                return SignatureValue(name, reference, kind, bytes(contents), (start, end), end + rest)
    return SignatureValue(name, reference, kind)
