"""Records for the tests, and the edits that a careful forger would make to them."""

import io
import json
import re
import runpy
import zipfile
from pathlib import Path

from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DecodedStreamObject, NameObject

import mcreport
from mcreport.record.files import CONTENT, MANIFEST, report_id, write_manifest
from tests.studies import simulated, write_study

VERSION_1 = Path(__file__).parent / "version-1"
write_panel = runpy.run_path(str(VERSION_1 / "simulate.py"))["write_study"]
ANALYTE = 'unit = "mg/L"\nlimits = [5, 15]\nallowable = "5%"'


def study(folder, analyte=ANALYTE, top=""):
    x, y = simulated(30, b=1.2, cv=0.02)
    return write_study(folder, x.round(2), y.round(2), analyte, top)


def differences(path):
    found = mcreport.verify(path)
    assert found.status == "different"
    return "\n".join(found.differences)


def edit(path, old, new, count=1):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode(), count))


def edit_json(path, change):
    document = json.loads(path.read_bytes())
    change(document)
    path.write_bytes(json.dumps(document).encode())


def _glyphs(font, text):
    pairs = re.findall(
        r"<(\w{4})> <(\w{4})>", font["/ToUnicode"].get_data().decode().split("beginbfchar", 1)[1]
    )
    codes = {chr(int(letter, 16)): bytes.fromhex(glyph) for glyph, letter in pairs}
    return b"".join(codes[letter] for letter in text) if set(text) <= codes.keys() else None


def _redrawn(path, change):
    writer = PdfWriter(clone_from=PdfReader(path))
    for page in writer.pages:
        stream = DecodedStreamObject()
        stream.set_data(change(page, page["/Contents"].get_data()))
        page[NameObject("/Contents")] = writer._add_object(stream)
    writer.write(path)


def edit_pdf(path, old, new):
    """Sets `new` in the place of the first run of text that is exactly `old`, in the same font."""
    done = []

    def change(page, data):
        for run in () if done else re.finditer(rb"(/f\d+) [^(\[]*Tm(\[.*?\]TJ|\(.*?\)Tj)", data):
            font = page["/Resources"]["/Font"][run[1].decode()]
            parts = ArrayObject.read_from_stream(
                io.BytesIO(b"[" + run[2][:-2].strip(b"[]") + b"]"), None, forced_encoding="bytes"
            )
            if b"".join(part for part in parts if isinstance(part, bytes)) in (
                _glyphs(font, old),
                _glyphs(font, old + " "),
            ):
                done.append(run)
                return (
                    data[: run.start(2)] + f"[<{_glyphs(font, new).hex()}>]TJ".encode() + data[run.end(2) :]
                )
        return data

    _redrawn(path, change)
    assert done


def edit_attachment(path, name, old, new):
    writer = PdfWriter(clone_from=PdfReader(path))
    names = writer.root_object["/Names"]["/EmbeddedFiles"]["/Names"]
    for stream in {
        id(each): each
        for each in (link.get_object() for link in names[names.index(name) + 1].get_object()["/EF"].values())
    }.values():
        assert old.encode() in stream.get_data()
        stream.set_data(stream.get_data().replace(old.encode(), new.encode(), 1))
    writer.write(path)


def paint_over(path):
    _redrawn(path, lambda page, data: data + b"\n1 g 50 600 500 100 re f")


def edit_docx(path, old, new):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as before, zipfile.ZipFile(path, "w") as after:
        assert old.encode() in before.read("word/document.xml")
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old.encode(), new.encode(), 1))


def rehash(folder):
    write_manifest(folder, json.loads((folder / MANIFEST).read_bytes()))


def forge_id(folder):
    """Makes the ID and every hash fit the edited files. The PDF goes, as it carries the originals."""
    manifest = json.loads((folder / MANIFEST).read_bytes())
    new = report_id(manifest, {name: (folder / name).read_bytes() for name in CONTENT})
    (folder / "report.pdf").unlink(missing_ok=True)
    edit(folder / "report.html", manifest["report_id"], new, -1)
    edit(folder / "source" / "report.qmd", manifest["report_id"], new, -1)
    edit(folder / "source" / "report.qmd", "  typst: default\n", "")
    write_manifest(folder, manifest | {"report_id": new, "pages": None})
