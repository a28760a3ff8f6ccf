"""Errors that are the user's to act on. Anything else that is raised is a bug."""

from collections.abc import Sequence


class McreportError(Exception):
    """The command line prints the message, with no traceback, and exits with status 2."""


class InputError(McreportError, ValueError):
    """Bad data, settings or usage. The message gives the place, the value and the remedy."""


class NotApplicable(McreportError, ValueError):
    """A method cannot be used on these data. The message is a sentence that the report prints."""


def did_you_mean(names: Sequence[str]) -> str:
    """The question, or nothing where there is no name to suggest."""
    return "Did you mean '" + "' or '".join(names) + "'?" if names else ""
