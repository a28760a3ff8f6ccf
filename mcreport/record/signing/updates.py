"""Whether all that was appended to a PDF is signatures, time stamps and validation data.

Programs differ widely in the objects that they write as they sign, so versions are compared by what
they show and carry.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

from mcreport.record.signing.built import unsigned_length
from mcreport.record.signing.values import SignatureValue, signature_values
from mcreport.report.pdf.pages import Reader, attachments, page_digests, signature_digests

_OPENING = re.compile(rb"[\0\s]*(?:\d+\s+\d+\s+obj|\Z)")
_ENDING = re.compile(rb"startxref\s+\d+\s+%%EOF[\0\s]*")
# What a screen reader says of a tag.
_SPOKEN = ("/S", "/Alt", "/ActualText", "/E")


def appended_changes(pdf: bytes) -> list[str]:
    """A sentence for each change appended to the built PDF, besides signatures. None if it was rewritten."""
    built = unsigned_length(pdf)
    if built == len(pdf):
        return []
    lengths = [value.length for value in signature_values(pdf) if value.length > built]
    return [
        f"The PDF was changed after it was built: {what}." for _, what in _changes(pdf, [built, *lengths])
    ]


def later_changes(pdf: bytes, values: Sequence[SignatureValue]) -> list[tuple[int, str]]:
    """Each change made after a signature, with the length of the signed version that it follows."""
    changes = _changes(pdf, [value.length for value in values if value.is_whole])
    return [(length, f"The PDF was changed after it was signed: {what}.") for length, what in changes]


def loose_bytes(pdf: bytes) -> list[str]:
    """A sentence if the PDF has no proper end. A viewer would repair it, and may show what lies past it."""
    if _ENDING.fullmatch(pdf, max(0, pdf.rfind(b"startxref"))):
        return []
    return ["The PDF is cut short, or something that is not a signature was appended to it."]


class _Version:
    def __init__(self, pdf: bytes) -> None:
        self.pdf = pdf

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.pdf)

    @cached_property
    def pages(self) -> list[str]:
        return page_digests(self.reader)

    @cached_property
    def files(self) -> dict[str, bytes]:
        return attachments(self.reader)

    @cached_property
    def signatures(self) -> dict[tuple[str, int], bytes]:
        return signature_digests(self.reader)


def _changes(pdf: bytes, lengths: Sequence[int]) -> Iterator[tuple[int, str]]:
    for old, new in pairwise(_Version(pdf[:length]) for length in sorted({*lengths, len(pdf)})):
        if what := _change(old, new):
            yield len(old.pdf), what


def _change(old: _Version, new: _Version) -> str | None:
    if not _OPENING.match(new.pdf, len(old.pdf)):
        return "something that is not a signature was appended"
    if not new.pdf[len(old.pdf) :].strip(b"\0\t\n\f\r "):
        return None
    if len(old.pages) != len(new.pages):
        return "pages were added or removed"
    if old.pages != new.pages:
        page = next(at for at, (a, b) in enumerate(zip(old.pages, new.pages, strict=True), 1) if a != b)
        return (
            f"page {page} is not as it was (even a comment, or a signature outside the sign-off rows, "
            "may hide part of a page)"
        )
    if old.files != new.files:
        return "its attachments are not as they were"
    # A new signature covers the version that adds it. Any other is a copy of an earlier one.
    if old.signatures != {key: value for key, value in new.signatures.items() if key[1] <= len(old.pdf)}:
        return "an earlier signature was altered, copied or removed"
    if _retagged(old.reader, new.reader):
        return "the text for screen readers is not as it was"
    return None


def _retagged(before: Reader, after: Reader) -> bool:
    """Whether any text for screen readers changed. Of thousands of tags, only those that moved are read."""
    moved = {number for number, _ in after.xref.get(0, {}).items() - before.xref.get(0, {}).items()}
    moved |= {number for number, _ in after.xref_objStm.items() - before.xref_objStm.items()}
    known = before.xref.get(0, {}).keys() | before.xref_objStm.keys()
    return any(
        _spoken(before.get_object(number)) != _spoken(after.get_object(number)) for number in moved & known
    )


def _spoken(tag: Any) -> dict[str, str]:
    is_tag = isinstance(tag, dict) and "/S" in tag and "/P" in tag
    return {key: str(tag[key]) for key in _SPOKEN if key in tag} if is_tag else {}
