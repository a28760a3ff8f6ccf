"""Joins several PDFs from Typst into one, with their links and tags.

Each has all the pages, but leaves blank those that belong to another. The first takes in the others' own.
"""

import re
from collections.abc import Iterable
from typing import Any

from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    IndirectObject,
    NameObject,
    NumberObject,
    TextStringObject,
)

from mcreport.report.pdf.pages import STRING
from mcreport.report.pdf.revision import PdfEditor

# Strings and streams are matched only so that nothing is found inside them.
_TO_RENAME = re.compile(
    rb"(?P<object>\d+) 0 R|(?P<key>/StructParents? )(?P<parent>\d+)"
    rb"|(?P<cells>/ID\(\w+\)|/Headers\[[\w() ]*\])|>>\s*stream.*|" + STRING,
    re.S,
)


def joined(first: bytes, others: Iterable[tuple[bytes, range]]) -> bytes:
    """The first PDF with the pages of the `others`, each of which comes with the indices of its own."""
    whole = PdfEditor(first)
    for number, (pdf, pages) in enumerate(others, 2):
        _Transfer(PdfEditor(pdf), whole, prefix=f"P{number}").of(pages)
    return whole.to_bytes()


def _pages(pdf: PdfEditor) -> Any:
    return pdf.catalog["/Pages"]["/Kids"]


def _cells(tags: Any) -> dict[str, IndirectObject]:
    """The header cells of tables, by name."""
    names = tags["/IDTree"]["/Names"] if "/IDTree" in tags else []
    return dict(zip(names[::2], names[1::2], strict=True))


class _Transfer:
    """Copies objects under new numbers. `prefix` keeps the names of table cells apart from the whole's."""

    def __init__(self, part: PdfEditor, whole: PdfEditor, prefix: str) -> None:
        self._part, self._whole, self._prefix = part, whole, prefix
        self._tags = part.catalog["/StructTreeRoot"]
        self._all_tags = whole.edit(whole.catalog.raw_get("/StructTreeRoot"))
        self._first_parent = int(self._all_tags["/ParentTreeNextKey"])
        shared = (
            [*_pages(pdf), pdf.catalog.raw_get("/Pages"), *pdf.catalog["/StructTreeRoot"]["/K"]]
            for pdf in (part, whole)
        )
        self._numbers = {old.idnum: new.idnum for old, new in zip(*shared, strict=True)}
        self._waiting: list[int] = []

    def of(self, pages: range) -> None:
        """Copy these pages into the whole, with all that they refer to."""
        self._waiting += (_pages(self._part)[page].idnum for page in pages)
        self._add_tags()
        while self._waiting:
            number = self._waiting.pop()
            self._whole.put(self._numbers[number], _TO_RENAME.sub(self._renamed, self._part.code(number)))

    def _add_tags(self) -> None:
        tags, all_tags = self._tags, self._all_tags
        document = self._whole.edit(all_tags["/K"][0])
        document["/K"].extend(map(self._reference, tags["/K"][0]["/K"]))
        parents, all_parents = (each["/ParentTree"]["/Nums"] for each in (tags, all_tags))
        for key, tag in zip(parents[::2], parents[1::2], strict=True):
            all_parents.extend([NumberObject(self._first_parent + key), self._reference(tag)])
        next_key = NumberObject(self._first_parent + tags["/ParentTreeNextKey"])
        all_tags[NameObject("/ParentTreeNextKey")] = next_key
        cells = _cells(all_tags) | {
            TextStringObject(self._prefix + name): self._reference(tag) for name, tag in _cells(tags).items()
        }
        names = ArrayObject(item for cell in sorted(cells.items()) for item in cell)
        all_tags[NameObject("/IDTree")] = DictionaryObject({NameObject("/Names"): names})

    def _number(self, old: int) -> int:
        if old not in self._numbers:
            self._numbers[old] = self._whole.reserve()
            self._waiting.append(old)
        return self._numbers[old]

    def _reference(self, old: IndirectObject) -> IndirectObject:
        return IndirectObject(self._number(old.idnum), 0, self._whole.reader)

    def _renamed(self, found: re.Match[bytes]) -> bytes:
        if found["object"]:
            return b"%d 0 R" % self._number(int(found["object"]))
        if found["parent"]:
            return b"%s%d" % (found["key"], self._first_parent + int(found["parent"]))
        return found[0].replace(b"(", b"(" + self._prefix.encode()) if found["cells"] else found[0]
