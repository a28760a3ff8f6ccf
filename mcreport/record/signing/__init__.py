"""Signatures on a report's PDF. pyHanko is slow to import, so an unsigned PDF never needs it."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

from mcreport.record.signing.built import unsigned_length
from mcreport.record.signing.findings import SignatureReport, cause
from mcreport.record.signing.loops import outside_event_loop
from mcreport.record.signing.updates import appended_changes, later_changes, loose_bytes
from mcreport.record.signing.values import signature_values

__all__ = ["SignatureReport", "appended_changes", "check_signatures", "unsigned_length"]

# An untrusted certificate is an ordinary finding, for which pyHanko would log a traceback.
for _library in ("pyhanko", "pyhanko_certvalidator"):
    logging.getLogger(_library).addHandler(logging.NullHandler())
# Raised by pyHanko's own imports, and nothing that a user can act on.
warnings.filterwarnings("ignore", "DSA is deprecated", module="pyhanko")


def check_signatures(pdf: bytes, roots: Sequence[Path] = ()) -> SignatureReport:
    """Check each signature in a PDF, and whatever was changed after it.

    `roots` are PEM or DER certificates. No other root is trusted, and the network is not used.
    """
    values, changes, unchecked = [], [], []
    try:
        values = signature_values(pdf)
        changes = later_changes(pdf, values)
    except Exception as error:  # A library's failure says nothing of the file.
        what = "What follows the PDF's signatures" if values else "Whether the PDF is signed"
        unchecked.append(f"{what} could not be checked ({cause(error)}).")
    found = SignatureReport()
    if values or roots:
        from mcreport.record.signing.validity import check

        changed = max((length for length, _ in changes), default=0)
        found = outside_event_loop(lambda: check(pdf, values, roots, changed))
    problems = (*found.problems, *(change for _, change in changes), *loose_bytes(pdf))
    return SignatureReport(found.lines, problems, (*found.unchecked, *unchecked), found.signed)
