"""Open questions as comments in a study file, such that removing the # from any one answer is valid."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

from mcreport.api.questions import single_line
from mcreport.errors import Answer, Question
from mcreport.study.writer import Keys, Line, Settings, heading, lines, merged

_WIDTH = 100


def _place(section: Keys) -> Keys:
    return tuple(key.casefold() for key in section)


def _overlap(one: Line, other: Line) -> bool:
    """Whether TOML would refuse the two lines together."""
    shared = min(len(one.keys), len(other.keys))
    return _place(one.section) == _place(other.section) and one.keys[:shared] == other.keys[:shared]


class Choices:
    """Lays out the settled keys and the open questions as lines of a study file.

    A key cannot be given twice, so a settled line that an answer would change moves into the answers.
    """

    def __init__(self, questions: Sequence[Question], settled: Settings) -> None:
        self._lines = lines(settled)
        self._questions = [(question, self._answers(question)) for question in questions]

    def _answers(self, question: Question) -> list[tuple[Answer, list[Line]]]:
        touched = [line for answer in question.answers for line in lines(answer.settings)]
        moved: Settings = {}
        for line in [line for line in self._lines if any(_overlap(line, other) for other in touched)]:
            self._lines.remove(line)
            moved = merged(moved, line.settings)
        return [(answer, lines(merged(moved, answer.settings))) for answer in question.answers]

    def _offered(self) -> Iterator[Line]:
        return (line for _, answers in self._questions for _, own in answers for line in own)

    def analytes(self) -> list[str]:
        """The analytes that need a section, because some line belongs in it."""
        sections = (line.section for line in (*self._lines, *self._offered()))
        return list({keys[1].casefold(): keys[1] for keys in sections if keys[0] == "analytes"}.values())

    def takes(self, line: Line) -> bool:
        """Whether that key is settled, or is for an answer to give."""
        return any(_overlap(line, other) for other in (*self._lines, *self._offered()))

    def settled(self, section: Keys) -> list[Line]:
        """The lines of this section that no answer would change."""
        return [line for line in self._lines if _place(line.section) == _place(section)]

    def comments(self, section: Keys) -> Iterator[str]:
        """The questions that have lines in `section`. One that has none at all goes under [data]."""
        for question, answers in self._questions:
            places = {_place(line.section) for _, own in answers for line in own} or {("data",)}
            if _place(section) not in places:
                continue
            yield ""
            yield from (f"# {row}" for row in wrap(f"CHOOSE ONE. {single_line(question.text)}", _WIDTH))
            for answer, own in answers:
                here = [line for line in own if _place(line.section) == _place(section)]
                others = ", ".join(dict.fromkeys(heading(line.section) for line in own if line not in here))
                further = f" (see{' also' * bool(here)} {others})" if others else ""
                label = single_line(answer.text + further)
                if len(here) == 1:
                    yield f"# {here[0].text}  # {label}"
                    continue
                # Still a comment if its first # is removed along with those of the lines below.
                yield f"# # {label}" + f": these {len(here)} lines" * bool(here)
                yield from (f"# {line.text}" for line in here)
