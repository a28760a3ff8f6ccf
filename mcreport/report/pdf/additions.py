"""Adds signature fields and attached files (ISO 19005-3) to either engine's PDF."""

import datetime
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from typing import Any

from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    FloatObject,
    IndirectObject,
    NameObject,
    NumberObject,
    PdfObject,
    TextStringObject,
)

from mcreport.report.pdf.pages import page_digests
from mcreport.report.pdf.revision import PdfEditor

# Typst has no form fields. `signature-field` in style/report.typ marks the place of each with a link,
# whose address spells the row's label in bytes.
_MARKER = "signature-field:"
# The annotation flag Print, which PDF/A requires.
_PRINTED = 4

# By suffix, since the `mimetypes` module answers differently from machine to machine.
_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".json": "application/json",
    ".toml": "application/toml",
    ".md": "text/markdown",
    ".qmd": "text/markdown",
    ".j2": "text/plain",
    ".txt": "text/plain",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".svg": "image/svg+xml",
}
# How a file relates to the pages. Anything else, such as a manifest, is a supplement.
_RELATIONSHIPS = {"data": "/Source", "settings": "/Source", "results": "/Data", "summary": "/Data"}


def finish_pdf(
    path: Path, date: datetime.date, attachments: Callable[[list[str]], Mapping[str, bytes]] | None
) -> list[str]:
    """Add the fields, embed the files that `attachments` gives for the pages' digests, and return those.

    The result is one revision, so whatever follows it was appended later.
    """
    pdf = PdfEditor(path.read_bytes())
    _add_signature_fields(pdf)
    digests = page_digests(pdf.to_bytes())
    if attachments and (files := attachments(digests)):
        _attach(pdf, files, date)
    path.write_bytes(pdf.to_bytes())
    return digests


def _entries(**values: str | PdfObject) -> DictionaryObject:
    """A PDF dictionary, in which a plain string stands for a name."""
    return DictionaryObject(
        {
            NameObject(f"/{key}"): value if isinstance(value, PdfObject) else NameObject(value)
            for key, value in values.items()
        }
    )


def _catalog(pdf: PdfEditor) -> Any:
    return pdf.edit(pdf.reader.trailer.raw_get("/Root"))


def _add_signature_fields(pdf: PdfEditor) -> None:
    fields: dict[str, IndirectObject] = {}
    for page in pdf.reader.pages:
        for link in page.annotations or ():
            annotation = link.get_object()
            address = annotation["/A"].get("/URI", "") if "/A" in annotation else ""
            if not address.startswith(_MARKER):
                continue
            spelt = bytes(int(byte) for byte in address.removeprefix(_MARKER).split("-") if byte)
            # A full stop in a field's name would make it the child of another field.
            label = name = spelt.decode().replace(".", "").strip() or "Signature"
            if name in fields:
                name = f"{label} {len(fields) + 1}"
            fields[name] = link
            assert page.indirect_reference is not None
            _turn_into_field(pdf, link, page.indirect_reference, name)
    if fields:
        _catalog(pdf).update(_entries(AcroForm=pdf.add(_entries(Fields=ArrayObject(fields.values())))))


def _turn_into_field(pdf: PdfEditor, link: IndirectObject, page: IndirectObject, name: str) -> None:
    field = pdf.edit(link)
    for key in set(field) - {"/Rect", "/StructParent"}:
        del field[key]
    left, bottom, right, top = field["/Rect"]
    box = ArrayObject(FloatObject(round(side, 3)) for side in (0, 0, right - left, top - bottom))
    blank = DecodedStreamObject()
    blank.update(_entries(Type="/XObject", Subtype="/Form", BBox=box, Resources=_entries()))
    field.update(
        _entries(
            Type="/Annot",
            Subtype="/Widget",
            FT="/Sig",
            T=TextStringObject(name),
            TU=TextStringObject(f"Signature: {name}"),
            F=NumberObject(_PRINTED),
            P=page,
            AP=_entries(N=pdf.add(blank)),
        )
    )
    if "/StructParent" in field:
        tags = _catalog(pdf)["/StructTreeRoot"]["/ParentTree"]["/Nums"]
        tag = pdf.edit(tags[2 * tags[::2].index(field["/StructParent"]) + 1])
        # Signature validators look for the field as the tag's only child, not in a list.
        tag.update(_entries(S="/Form", K=_entries(Type="/OBJR", Pg=page, Obj=link)))


def _attach(pdf: PdfEditor, files: Mapping[str, bytes], date: datetime.date) -> None:
    # A name tree is ordered by the bytes of its keys.
    names = sorted(map(TextStringObject, files), key=TextStringObject.get_encoded_bytes)
    attached = [(name, _embedded(pdf, name, files[name], date)) for name in names]
    catalog = _catalog(pdf)
    trees = DictionaryObject(catalog.get("/Names", _entries()).get_object())
    trees.update(
        _entries(EmbeddedFiles=_entries(Names=ArrayObject(part for pair in attached for part in pair)))
    )
    catalog.update(_entries(Names=trees, AF=ArrayObject(reference for _, reference in attached)))


def _embedded(pdf: PdfEditor, name: TextStringObject, data: bytes, date: datetime.date) -> IndirectObject:
    file, stream = PurePath(str(name)), DecodedStreamObject()
    stream.set_data(data)
    stream.update(
        _entries(
            Type="/EmbeddedFile",
            Subtype="/" + _MEDIA_TYPES.get(file.suffix.lower(), "application/octet-stream"),
            Params=_entries(
                Size=NumberObject(len(data)), ModDate=TextStringObject(f"D:{date:%Y%m%d}000000Z")
            ),
        )
    )
    contents = pdf.add(stream.flate_encode())
    return pdf.add(
        _entries(
            Type="/Filespec",
            F=name,
            UF=name,
            AFRelationship=_RELATIONSHIPS.get(file.stem, "/Supplement"),
            EF=_entries(F=contents, UF=contents),
        )
    )
