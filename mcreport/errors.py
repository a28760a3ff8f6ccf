"""Errors that are the user's to act on. Anything else that is raised is a bug."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Answer(NamedTuple):
    """`settings` are study-file keys which, merged into it table by table, settle the question."""

    text: str
    settings: Mapping[str, Any]


class Question(NamedTuple):
    """A choice that could change a number, and that the files do not settle."""

    text: str
    answers: tuple[Answer, ...]


class McreportError(Exception):
    """The command line prints the message, with no traceback, and exits with status 2."""


class InputError(McreportError, ValueError):
    """Bad data, settings or usage. The message gives the place, the value and the remedy.

    Where the files can be read in more than one way, `questions` has every open question.
    """

    def __init__(self, message: str, questions: Sequence[Question] = ()) -> None:
        super().__init__(message)
        self.questions = tuple(questions)


class NotApplicable(McreportError, ValueError):
    """A method cannot be used on these data. The message is a sentence that the report prints."""


def did_you_mean(names: Sequence[str]) -> str:
    """The question, or nothing where there is no name to suggest."""
    return "Did you mean '" + "' or '".join(names) + "'?" if names else ""
