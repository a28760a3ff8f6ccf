"""The styles of an ods workbook that change what a cell or a row shows."""

import re
from dataclasses import replace
from xml.parsers import expat

from mcreport.ingest.files.number_formats import FormatSection, NumberFormat, condition

_NUMBER_STYLES = tuple(f"number:{kind}-style" for kind in ("number", "percentage", "currency", "text"))
_NUMBERS = ("number:number", "number:scientific-number", "number:fraction", "number:text-content")
_NO_HEIGHT = re.compile(r"0*\.?0*[a-z]+")


class OdsStyles:
    """The number formats and row heights in an ods workbook's styles.

    `formats` has the formats that matter by cell style, and `flat_rows` the row styles of no height.
    """

    def __init__(self, *documents: bytes) -> None:
        self.flat_rows: set[str] = set()
        self._sections: dict[str, FormatSection] = {}
        self._maps: dict[str, list[dict[str, str]]] = {}
        self._cell_styles: dict[str, dict[str, str]] = {}
        self._name = ""
        self._in_number_style = self._in_text = False
        for document in documents:
            parser = expat.ParserCreate()
            parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
            parser.CharacterDataHandler = self._text
            parser.Parse(document, False)
        self.formats = {name: each for name in self._cell_styles if (each := self._format(name)).matters}

    def _start(self, tag: str, own: dict[str, str]) -> None:
        if tag == "style:style":
            self._name = own.get("style:name", "")
            if own.get("style:family") == "table-cell":
                self._cell_styles[self._name] = own
        elif tag == "style:table-row-properties":
            fitted = own.get("style:use-optimal-row-height") == "true"
            if _NO_HEIGHT.fullmatch(own.get("style:row-height", "")) and not fitted:
                self.flat_rows.add(self._name)
        elif tag in _NUMBER_STYLES:
            self._name, self._in_number_style = own.get("style:name", ""), True
            self._sections[self._name] = FormatSection(digits=False, scaled=tag == "number:percentage-style")
            self._maps[self._name] = []
        elif self._in_number_style:
            self._in_text = tag == "number:text"
            if tag in _NUMBERS:
                self._sections[self._name] = replace(self._sections[self._name], digits=True)
            elif tag == "style:map":
                self._maps[self._name].append(own)

    def _end(self, tag: str) -> None:
        self._in_text = False
        if tag in _NUMBER_STYLES:
            self._in_number_style = False

    def _text(self, text: str) -> None:
        if self._in_text:
            old = self._sections[self._name]
            new = (
                replace(old, after=old.after + text) if old.digits else replace(old, before=old.before + text)
            )
            self._sections[self._name] = new

    def _format(self, cell_style: str) -> NumberFormat:
        own = self._cell_styles[cell_style]
        # Bounded, since a damaged file's styles could inherit in a circle.
        for _ in range(20):
            if "style:data-style-name" not in own:
                own = self._cell_styles.get(own.get("style:parent-style-name", ""), {})
        if (name := own.get("style:data-style-name", "")) not in self._sections:
            return NumberFormat(())
        sections = [
            replace(
                self._sections.get(each.get("style:apply-style-name", ""), FormatSection()), condition=test
            )
            for each in self._maps[name]
            if (test := condition(each.get("style:condition", "").removeprefix("value()")))
        ]
        tests = [section.condition for section in sections]
        only_negatives_left = tests == [(">=", 0)]
        last = replace(self._sections[name], condition=("<", 0) if only_negatives_left else None)
        return NumberFormat((*sections, last))
