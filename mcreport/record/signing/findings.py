"""The result of checking a PDF's signatures."""

from dataclasses import dataclass

from mcreport.report.escaping import one_line


@dataclass(frozen=True)
class SignatureReport:
    """The result of checking a PDF's signatures.

    `lines` describe each signature, and `signed` says that at least one is valid.

    `problems` are invalid signatures, changes made after a signature, and bytes past the PDF's end.
    `unchecked` says what could not be checked, which is no evidence of damage.
    """

    lines: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    signed: bool = False


def cause(error: Exception) -> str:
    """An exception's message, as one short line."""
    return one_line(str(error))[:200] or type(error).__name__
