"""Signatures on a report's PDF. pyHanko is slow to import, so an unsigned PDF never needs it."""

import logging
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mcreport.record.signing.built import unsigned_length

__all__ = ["SignatureReport", "check_signatures", "unsigned_length"]

# An untrusted certificate is an ordinary finding, for which pyHanko would log a traceback.
for _library in ("pyhanko", "pyhanko_certvalidator"):
    logging.getLogger(_library).addHandler(logging.NullHandler())
# Raised by pyHanko's own imports, and nothing that a user can act on.
warnings.filterwarnings("ignore", "DSA is deprecated", module="pyhanko")


@dataclass(frozen=True)
class SignatureReport:
    """`lines` describe each signature. `problems` are invalid signatures and changes since the build."""

    lines: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()


def check_signatures(pdf: bytes, trust_roots: Sequence[Path] = ()) -> SignatureReport:
    """`trust_roots` are PEM or DER certificates. No other root is trusted, and the network is not used."""
    if not trust_roots and unsigned_length(pdf) == len(pdf) and b"/ByteRange" not in pdf:
        return SignatureReport()
    from mcreport.record.signing.checking import check

    lines, problems = check(pdf, trust_roots)
    return SignatureReport(tuple(lines), tuple(problems))
