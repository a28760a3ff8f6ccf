"""What is added to either engine's PDF: signature fields, and attached files (ISO 19005-3)."""

import datetime
import re
import zlib
from collections.abc import Sequence
from pathlib import Path

from mcreport.report.pdf_objects import Objects, array, dictionary, stream, string

# Typst has no form fields. `signature-field` in style/report.typ marks the place of each with a link,
# whose address spells the row's label in bytes.
_MARKER = rb"/URI\s*\(signature-field:([\d-]*)\)"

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
_RELATIONSHIPS = {"data": b"/Source", "settings": b"/Source", "results": b"/Data", "summary": b"/Data"}


def finish_pdf(path: Path, attachments: Sequence[Path], date: datetime.date) -> None:
    """The result is one revision, so whatever follows it was appended later."""
    pdf = Objects(path.read_bytes())
    _add_signature_fields(pdf)
    if attachments:
        _attach(pdf, attachments, date)
    path.write_bytes(pdf.to_bytes())


def _add_signature_fields(pdf: Objects) -> None:
    fields: dict[str, bytes] = {}
    for link in pdf.matching(_MARKER):
        spelt = re.findall(rb"\d+", re.findall(_MARKER, pdf.code[link])[0])
        # A full stop in a field's name would make it the child of another field.
        label = name = bytes(map(int, spelt)).decode().replace(".", "").strip() or "Signature"
        if name in fields:
            name = f"{label} {len(fields) + 1}"
        fields[name] = link
        _turn_into_field(pdf, link, name)
    if fields:
        pdf.update(pdf.trailer["Root"], AcroForm=pdf.add(dictionary({"Fields": array(*fields.values())})))


def _turn_into_field(pdf: Objects, link: bytes, name: str) -> None:
    kept = {key: value for key, value in pdf.entries(link).items() if key in ("Rect", "StructParent")}
    left, bottom, right, top = map(float, kept["Rect"].strip(b"[]").split())
    box = b"[0 0 %.3f %.3f]" % (right - left, top - bottom)
    blank = stream({"Type": b"/XObject", "Subtype": b"/Form", "BBox": box, "Resources": b"<<>>"}, b"")
    [page] = pdf.matching(rb"/Annots\s*\[[^]]*\b" + link)
    pdf.code[link] = dictionary(
        {
            **kept,
            "Type": b"/Annot",
            "Subtype": b"/Widget",
            "FT": b"/Sig",
            "T": string(name),
            "TU": string(f"Signature: {name}"),
            "F": b"4",  # Printed.
            "P": page,
            "AP": dictionary({"N": pdf.add(blank)}),
        }
    )
    for tag in pdf.matching(rb"/Obj " + link):
        # Signature validators look for the field as the tag's only child, not in a list.
        pdf.update(tag, S=b"/Form", K=dictionary({"Type": b"/OBJR", "Pg": page, "Obj": link}))


def _attach(pdf: Objects, files: Sequence[Path], date: datetime.date) -> None:
    attached = sorted((string(file.name), _embedded(pdf, file, date)) for file in files)
    root = pdf.trailer["Root"]
    names = pdf.entries(pdf.entries(root).get("Names", b"<<>>"))
    names["EmbeddedFiles"] = dictionary({"Names": array(*(part for pair in attached for part in pair))})
    pdf.update(root, Names=dictionary(names), AF=array(*(reference for _, reference in attached)))


def _embedded(pdf: Objects, file: Path, date: datetime.date) -> bytes:
    data = file.read_bytes()
    media_type = _MEDIA_TYPES.get(file.suffix.lower(), "application/octet-stream")
    about = {
        "Type": b"/EmbeddedFile",
        "Subtype": b"/" + media_type.replace("/", "#2F").encode(),
        "Filter": b"/FlateDecode",
        "Params": dictionary({"Size": b"%d" % len(data), "ModDate": string(f"D:{date:%Y%m%d}000000Z")}),
    }
    contents = pdf.add(stream(about, zlib.compress(data)))
    specification = {
        "Type": b"/Filespec",
        "F": string(file.name),
        "UF": string(file.name),
        "AFRelationship": _RELATIONSHIPS.get(file.stem, b"/Supplement"),
        "EF": dictionary({"F": contents, "UF": contents}),
    }
    return pdf.add(dictionary(specification))
