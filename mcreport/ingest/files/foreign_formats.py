"""Files that are no table, whatever their extension says."""

import re

from mcreport.errors import InputError

_RESAVE = "Open it in a spreadsheet and save it as .xlsx or as CSV UTF-8."
_EXPORT = "Export the results from the analyser or the laboratory information system as CSV or .xlsx."
_PROLOGUE = r"\s*(?:<(?:\?|!--|!doctype\s)[^>]*>\s*)*+"
_HTML_TAG = r"<(?:html|head|body|meta|title|style|link|table|div|p|h[1-6]|br|tr|font|center|span)[\s/>]"
# A capture may put a time or a direction before each record, and a frame number or MLLP's start byte.
_ASTM = r"(?<![a-z])H\|[\\@`~!^&]{3}[|\r\n]|(?:^|\x02|<STX>|\[STX\])[0-7]?H([|!])[^\w\s|]{3}\1"
_ASTM_RESULT = r"(?:^|\x02|<STX>|\[STX\])[0-7]?R\|\d+\|[^|\n]*\^\^"
_HL7 = r"(?:MSH|FHS|BHS)\|\^~\\&|^OBX\|\d*\|(?:NM|ST|SN|CE|CWE|TX)\|[^|\n]*\^"
_FORMATS = [
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), name, remedy)
    for pattern, name, remedy in (
        (r"\A\s*%PDF-", "a PDF document", _EXPORT),
        (rf"\A\s*<!doctype html|\A{_PROLOGUE}{_HTML_TAG}|\AMIME-Version:", "a web page (HTML)", _RESAVE),
        (rf"\A{_PROLOGUE}<(?:\w+:)?Workbook[\s>]", "an XML spreadsheet (SpreadsheetML 2003)", _RESAVE),
        # A heading such as <ID> has neither an attribute nor a tag after it.
        (r"\A\s*<\?xml|" rf"\A{_PROLOGUE}<[a-z][\w:.-]*(?:\s+[\w:.-]+=[\"']|>\s*<[a-z!])", "XML", _EXPORT),
        (r'\A[\s\[]*\{\s*"[^"\n]*"\s*:|\A\s*\[\s*\[\s*["\d-]', "JSON", _EXPORT),
        (_HL7, "a capture of HL7 messages", _EXPORT),
        (f"{_ASTM}|{_ASTM_RESULT}", "a capture of ASTM messages", _EXPORT),
    )
]


def refuse_foreign_format(start: str, place: str) -> None:
    """Refuse a file that starts as a PDF, a web page or another format that is not read, and name it."""
    start = start.lstrip("\ufeff").replace("\r", "\n")
    for pattern, name, remedy in _FORMATS:
        if pattern.search(start):
            raise InputError(f"{place} is {name}, which mcreport does not read. {remedy}")
