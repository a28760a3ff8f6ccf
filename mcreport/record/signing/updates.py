"""Whether all that follows the built PDF is signatures, time stamps and validation data."""

import re
from collections.abc import Iterator, Sequence

from pyhanko.pdf_utils.generic import DictionaryObject
from pyhanko.pdf_utils.reader import HistoricalResolver, PdfFileReader
from pyhanko.sign.diff_analysis import (
    DEFAULT_DIFF_POLICY,
    FormUpdatingRule,
    ModificationLevel,
    SigFieldCreationRule,
    SigFieldModificationRule,
    StandardDiffPolicy,
    SuspiciousModification,
)
from pyhanko.sign.diff_analysis.constants import ACROFORM_EXEMPT_STRICT_COMPARISON
from pyhanko.sign.fields import enumerate_sig_fields
from pyhanko.sign.validation.pdf_embedded import EmbeddedPdfSignature

from mcreport.record.signing.built import unsigned_length

_OPENING = re.compile(rb"\s*\d+ \d+ obj")
_ENDING = re.compile(rb"startxref\s+(\d+)\s+%%EOF")
# The first signature sets /SigFlags, which pyHanko's own policy, starting from a signed file, holds fixed.
_POLICY = StandardDiffPolicy(
    DEFAULT_DIFF_POLICY.global_rules,
    FormUpdatingRule(
        [SigFieldCreationRule(), SigFieldModificationRule()],  # type: ignore[no-untyped-call]
        {*ACROFORM_EXEMPT_STRICT_COMPARISON, "/SigFlags"},
    ),
)


def foreign_updates(pdf: bytes, reader: PdfFileReader) -> Iterator[tuple[int, str]]:
    """Each change, with the revision that made it.

    pyHanko compares only what follows a signature, and allows more than a record should.
    """
    signatures = reader.embedded_signatures
    count = reader.xrefs.total_revisions
    ends = [_end(pdf, reader, revision) for revision in range(count)]
    if pdf[ends[0] : unsigned_length(pdf)].strip() or ends[0] > unsigned_length(pdf):
        yield count, "The PDF was rewritten after it was built."
        return
    for revision in range(1, count):
        made = [signature for signature in signatures if signature.signed_revision == revision]
        if not (_OPENING.match(pdf, ends[revision - 1]) and _only_signs(reader, revision, made)):
            signed = any(signature.signed_revision < revision for signature in signatures)
            yield (
                revision,
                (
                    f"The PDF was changed after it was {'signed' if signed else 'built'}: "
                    f"update {revision} holds more than a signature, a time stamp or validation data."
                ),
            )
    if pdf[ends[-1] :].strip():
        yield count, "Something that is not a signature was appended to the PDF."
    built = reader.get_historical_resolver(0).root
    rows = {field.reference for field in built["/AcroForm"]["/Fields"]} if "/AcroForm" in built else set()
    for name, _, field in enumerate_sig_fields(reader):
        if field.reference not in rows and _takes_room(field.get_object()):
            added = reader.xrefs.get_last_change(field.reference)
            yield added, f"The signature field '{name}' is not a sign-off row, and may hide part of a page."


def _end(pdf: bytes, reader: PdfFileReader, revision: int) -> int:
    start = reader.xrefs.get_startxref_for_revision(revision)
    return next((found.end() for found in _ENDING.finditer(pdf, start) if int(found[1]) == start), len(pdf))


def _only_signs(reader: PdfFileReader, revision: int, made: Sequence[EmbeddedPdfSignature]) -> bool:
    old, new = reader.get_historical_resolver(revision - 1), reader.get_historical_resolver(revision)
    try:
        change = _POLICY.apply(old, new)
    except SuspiciousModification:
        return False
    if _title(old) != _title(new) or change.changed_form_fields - {one.field_name for one in made}:
        return False
    if made:
        return change.modification_level <= ModificationLevel.FORM_FILLING
    return change.modification_level <= ModificationLevel.LTA_UPDATES and "/DSS" in new.root


def _title(revision: HistoricalResolver) -> object:
    trailer = revision.trailer_view
    return trailer["/Info"].get("/Title") if "/Info" in trailer else None


def _takes_room(field: DictionaryObject) -> bool:
    if "/Kids" in field:
        return any(_takes_room(kid.get_object()) for kid in field["/Kids"])
    if "/Rect" not in field:
        return False
    left, bottom, right, top = field["/Rect"]
    return left != right and bottom != top
