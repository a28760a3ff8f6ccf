"""Errors that are the user's to act on. Anything else that is raised is a bug."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from mcreport.display import with_hints, without_hints


class _Worded:
    """Text in two wordings. `marked` keeps its hints fenced, for use within a longer text."""

    marked: str

    @property
    def plain(self) -> str:
        """The text in words that name no setting or option."""
        return without_hints(self.marked)


class Answer(_Worded, dict[str, Any]):
    """One answer to a question. Its `settings` are study-file keys that, merged in, settle the question."""

    def __init__(self, text: str, settings: Mapping[str, Any]) -> None:
        super().__init__(text=with_hints(text), settings=_as_in_json(settings))
        self.marked = text

    @property
    def text(self) -> str:
        return self["text"]

    @property
    def settings(self) -> Mapping[str, Any]:
        return self["settings"]


class Cells(NamedTuple):
    """The cells that a question is about: a table by its place, rows by their numbers, and columns from 0."""

    table: str = ""
    rows: Sequence[int] = ()
    columns: Sequence[int] = ()


class Question(_Worded, dict[str, Any]):
    """A choice that could change a number, and that the files do not settle.

    It and its answers are dictionaries, equal to what `--json` prints, whose keys are also attributes.
    `cells` are those that it concerns, where its answers do not name them.
    """

    def __init__(self, text: str, answers: Iterable[Answer], cells: Cells | None = None) -> None:
        super().__init__(text=with_hints(text), answers=list(answers))
        self.marked, self.cells = text, cells or Cells()

    @property
    def text(self) -> str:
        return self["text"]

    @property
    def answers(self) -> tuple[Answer, ...]:
        return tuple(self["answers"])


def _as_in_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _as_in_json(item) for key, item in value.items()}
    return [_as_in_json(item) for item in value] if isinstance(value, list | tuple) else value


class McreportError(_Worded, Exception):
    """The base of mcreport's errors. The command line prints its message, and exits with status 2."""

    def __init__(self, message: str = "") -> None:
        super().__init__(with_hints(message))
        self.marked = message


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
    """A question that suggests these names, or an empty string if there are none."""
    return "Did you mean '" + "' or '".join(names) + "'?" if names else ""
