"""The appearance of an xlsx workbook's sheets."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import cached_property
from xml.etree import ElementTree

from mcreport.ingest import limits
from mcreport.ingest.files.appearance import Appearance, CellRange
from mcreport.ingest.files.extent import column_number
from mcreport.ingest.files.number_formats import NumberFormat, excel_format

_BUILT_IN = {"9": "0%", "10": "0.00%", "67": "0%", "68": "0.00%"}
_ROOT = re.compile(rb"<(\w+:|)worksheet\b")
_ATTRIBUTE = re.compile(rb"""([\w:]+)\s*=\s*["']([^"']*)""")
_ADDRESS = re.compile(rb"\$?([A-Z]{1,7})\$?([0-9]{1,10})")
# In these, @ stands for the prefix that some programs give every tag.
_HIDING = rb"""<@row\s[^>]*?\b(?:hidden=["'](?:1|true)|ht=["']0*\.?0*["'])"""
_DOUBTFUL_FORMULA = rb"<@f\b[^>]*+>(?:(?<=/>)|[^<]*+</@f>)(?!\s*<@v>(?!0<)[^<])"
_ROW_OR_CELL = rb"(?s)<@row\b([^>]*)>|<@c\b([^>]*+)>(?:(?<=/>)|(.*?)</@c>)"
_MERGE = rb"<@mergeCell\s([^>]*)>"
_FORMULA = re.compile(rb"<(?:\w+:)?f\b([^>]*)>")
_VALUE = re.compile(rb"<(?:\w+:)?(v|is)\b[^>]*>\s*([^<]*)")


class Xlsx:
    """Reads the appearance of an xlsx workbook's sheets."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names = {name.replace("\\", "/").lstrip("/").lower(): name for name in archive.namelist()}

    def appearance(self, name: str) -> Appearance:
        xml = self._read(self._sheets[name])
        prefix = root[1] if (root := _ROOT.search(xml)) else b""

        def pattern(source: bytes) -> re.Pattern[bytes]:
            return re.compile(source.replace(b"@", prefix))

        found = Appearance()
        # Merges are listed after the cells.
        merges = pattern(_MERGE).findall(xml, max(0, xml.rfind(b"</" + prefix + b"sheetData>")))
        found.merged = [_block(_attributes(merge)[b"ref"]) for merge in merges]
        styles = b"|".join(self._formats)
        # Going through the cells takes as long as reading them, and most sheets give no cause to.
        if (
            (styles and re.search(rb"""s=["'](?:%b)["']""" % styles, xml))
            or pattern(_HIDING).search(xml)
            or pattern(_DOUBTFUL_FORMULA).search(xml)
        ):
            self._note_cells(pattern(_ROW_OR_CELL).finditer(xml), found)
        return found

    def _note_cells(self, tags: Iterator[re.Match[bytes]], found: Appearance) -> None:
        row, column = 0, -1
        zeros: list[CellRange] = []
        computed: set[int] = set()
        for tag in tags:
            if tag[1] is not None:
                own = _attributes(tag[1])
                row, column = int(own.get(b"r", row + 1)), -1
                if own.get(b"hidden") in (b"1", b"true") or float(own.get(b"ht") or 1) == 0:
                    found.hidden.append(range(row, row + 1))
                continue
            own = _attributes(tag[2])
            row, column = _position(own[b"r"]) if b"r" in own else (row, column + 1)
            if not tag[3]:
                continue
            if number_format := self._formats.get(own.get(b"s", b"0")):
                found.formats[row][column] = number_format
            if formula := _FORMULA.search(tag[3]):
                cells = _filled_by(_attributes(formula[1])) or CellRange(row, column, row, column)
                value = _VALUE.search(tag[3])
                is_text = own.get(b"t") in (b"str", b"inlineStr")
                if not value or not (value[2] or is_text):
                    _note_unstored(cells, found)
                elif value[2] == b"0" and not is_text:
                    zeros.append(cells)
                else:
                    computed.add(column)
        # Libraries that cannot calculate store 0 for every formula, and ask the spreadsheet to do it.
        if self._awaits_calculation:
            for cells in zeros:
                if cells.left not in computed:
                    _note_unstored(cells, found)

    def _read(self, part: str) -> bytes:
        return self._archive.read(self._names[part.lower()])

    def _tree(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._read(part).lstrip())

    def _related(self, part: str) -> Iterator[tuple[str, str, str]]:
        """The ID, the kind and the name of each part that this one refers to."""
        folder, name = posixpath.split(part)
        for link in self._tree(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = link.get("Target", "").replace("\\", "/")
            path = target if target.lower() in self._names else posixpath.join(folder, target)
            kind = link.get("Type", "").rpartition("/")[2]
            yield link.get("Id", ""), kind, posixpath.normpath(path).lstrip("/")

    @cached_property
    def _book(self) -> str:
        if "xl/workbook.xml" in self._names:
            return "xl/workbook.xml"
        return next(part for _, kind, part in self._related("") if kind == "officeDocument")

    @cached_property
    def _sheets(self) -> dict[str, str]:
        parts = {key: part for key, _, part in self._related(self._book)}
        return {
            sheet.get("name", ""): parts[key]
            for sheet in self._tree(self._book).iterfind("{*}sheets/{*}sheet")
            for attribute, key in sheet.items()
            if attribute.endswith("}id") and key in parts
        }

    @cached_property
    def _awaits_calculation(self) -> bool:
        settings = self._tree(self._book).iterfind("{*}calcPr")
        return any(each.get("fullCalcOnLoad") in ("1", "true") for each in settings)

    @cached_property
    def _formats(self) -> dict[bytes, NumberFormat]:
        """The formats that matter, by the number of their style."""
        part = next(
            (part for _, kind, part in self._related(self._book) if kind == "styles"), "xl/styles.xml"
        )
        if part.lower() not in self._names:
            return {}
        styles = self._tree(part)
        codes = _BUILT_IN | {
            each.get("numFmtId", ""): each.get("formatCode", "")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        formats = {key: each for key, code in codes.items() if (each := excel_format(code)).matters}
        return {
            b"%d" % index: formats[key]
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if (key := style.get("numFmtId", "")) in formats
        }


def _attributes(tag: bytes) -> dict[bytes, bytes]:
    return dict(_ATTRIBUTE.findall(tag))


def _position(address: bytes) -> tuple[int, int]:
    letters, digits = _ADDRESS.findall(address.upper())[0]
    return int(digits), column_number(letters) - 1


def _block(reference: bytes) -> CellRange:
    corners = reference.split(b":")
    return CellRange(*_position(corners[0]), *_position(corners[-1]))


def _filled_by(formula: dict[bytes, bytes]) -> CellRange | None:
    """The cells of an array formula, of which only the first says that it is one."""
    return _block(formula[b"ref"]) if formula.get(b"t") == b"array" and b"ref" in formula else None


def _note_unstored(cells: CellRange, found: Appearance) -> None:
    if (cells.bottom - cells.top + 1) * (cells.right - cells.left + 1) > limits.MAX_SHEET_CELLS:
        raise ValueError("An array formula is larger than any sheet.")
    for column in range(cells.left, cells.right + 1):
        found.unstored[column].update(range(cells.top, cells.bottom + 1))
