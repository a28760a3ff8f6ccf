"""The appearance of an ods workbook's sheets."""

import re
import zipfile
from functools import cached_property
from xml.parsers import expat

from mcreport.ingest import limits
from mcreport.ingest.files.appearance import Appearance, CellRange
from mcreport.ingest.files.number_formats import PERCENTAGE
from mcreport.ingest.files.ods_styles import OdsStyles

_FIRST_TABLE = re.compile(rb"<table:table[\s>]")
_SIGNS = (b"percentage", b"-spanned=", b"table:visibility=", b'table:display="false', b"table:formula=")
_CELLS = ("table:table-cell", "table:covered-table-cell")
_VALUES = frozenset(f"office:{kind}value" for kind in ("", "string-", "date-", "time-", "boolean-"))


class Ods:
    """Reads the appearance of an ods workbook's sheets."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def appearance(self, name: str) -> Appearance:
        return self._sheets.get(name) or Appearance()

    @cached_property
    def _sheets(self) -> dict[str, Appearance]:
        xml = self._archive.read("content.xml")
        start = table.start() if (table := _FIRST_TABLE.search(xml)) else 0
        shared = self._archive.read("styles.xml") if "styles.xml" in self._archive.namelist() else b""
        styles = OdsStyles(shared, xml[:start])
        if not (styles.formats or styles.flat_rows or any(sign in xml for sign in _SIGNS)):
            return {}
        walk, parser = _Walk(styles), expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = walk.start, walk.end
        parser.Parse(xml, False)
        return walk.sheets


class _Walk:
    """Handlers for an ods file's tags, each of which can stand for any number of equal rows or cells."""

    def __init__(self, styles: OdsStyles) -> None:
        self.sheets: dict[str, Appearance] = {}
        self._styles = styles
        self._found = Appearance()
        self._rows = range(1, 1)
        self._columns = range(0)
        self._column_styles: list[str] = []
        self._row_style = ""
        self._groups_closed: list[bool] = []
        self._lacks_value = False

    def start(self, tag: str, own: dict[str, str]) -> None:
        if tag in _CELLS:
            self._cell(own)
        elif tag == "text:p":
            # A formula that gave an empty text may have nothing else to show for it.
            self._lacks_value = False
        elif tag == "table:table-row":
            self._row(own)
        elif tag == "table:table-column":
            count = min(_count(own, "columns-repeated"), limits.MAX_COLUMNS - len(self._column_styles))
            self._column_styles += [own.get("table:default-cell-style-name", "")] * count
        elif tag == "table:table-row-group":
            self._groups_closed.append(own.get("table:display") == "false")
        elif tag == "table:table":
            self._found = self.sheets[own.get("table:name", "")] = Appearance()
            self._rows, self._column_styles = range(1, 1), []

    def end(self, tag: str) -> None:
        if tag == "table:table-row-group":
            self._groups_closed.pop()
        elif self._lacks_value and tag in _CELLS:
            if self._rows.stop * self._columns.stop > 2 * limits.MAX_SHEET_CELLS:
                raise ValueError("A formula is repeated beyond any sheet.")
            for column in self._columns:
                self._found.unstored[column].update(self._rows)

    def _row(self, own: dict[str, str]) -> None:
        self._rows = range(self._rows.stop, self._rows.stop + _count(own, "rows-repeated"))
        self._columns = range(0)
        self._row_style = own.get("table:default-cell-style-name", "")
        if (
            own.get("table:visibility", "visible") != "visible"
            or own.get("table:style-name") in self._styles.flat_rows
            or any(self._groups_closed)
        ):
            self._found.hidden.append(self._rows)

    def _cell(self, own: dict[str, str]) -> None:
        top, left = self._rows.start, self._columns.stop
        self._columns = range(left, left + _count(own, "columns-repeated"))
        self._lacks_value = "table:formula" in own and _VALUES.isdisjoint(own)
        height, width = _count(own, "rows-spanned"), _count(own, "columns-spanned")
        if height * width > 1:
            self._found.merged.append(CellRange(top, left, top + height - 1, left + width - 1))
        if "office:value" in own and (kind := own.get("office:value-type")):
            for column in self._columns:
                inherited = self._row_style or "".join(self._column_styles[column : column + 1])
                styled = self._styles.formats.get(own.get("table:style-name", inherited))
                if number_format := styled or (PERCENTAGE if kind == "percentage" else None):
                    for row in self._rows:
                        self._found.formats[row][column] = number_format


def _count(own: dict[str, str], what: str) -> int:
    return int(own.get(f"table:number-{what}", 1))
