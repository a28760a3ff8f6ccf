"""Open questions as a message: each answer with the study-file lines that give it."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from mcreport.display import counted, hint, with_hints
from mcreport.errors import InputError, Question
from mcreport.registry import key_of
from mcreport.study.location import STUDY_FILE, Located
from mcreport.study.reader import read_text
from mcreport.study.writer import Line, heading, literal

_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_FOR_A_FRAME = (
    "To answer, pass an answer's keys as settings, as in "
    "analyse(data, settings=error.questions[0].answers[0].settings)."
)


def single_line(text: str) -> str:
    """The text with line breaks and control characters as spaces, to stay within a line or comment."""
    return _BREAKS.sub(" ", with_hints(text))


def for_a_shell(path: Path) -> str:
    """A path, quoted if need be, for a command that the user will copy."""
    text = path.as_posix()
    if re.fullmatch(r"[\w./:+-]+", text):
        return text
    # Double quotes work in every shell, Windows's included, unless the name has something to expand.
    return shlex.quote(text) if re.search(r'["$`!\\]', text) else f'"{text}"'


def with_answers(questions: Sequence[Question], located: Located | None) -> InputError:
    """The error that lists every question and says how to answer. `located` is None for a data frame."""
    # Imported here, so that a study with no question does not wait for tomlkit.
    from mcreport.study.placement import StudyText

    study_file = located.study_file if located else None
    study = StudyText(read_text(study_file) if study_file else "")
    parts = [f"The data cannot be read until you answer {counted(len(questions), 'question')}."]
    for number, question in enumerate(questions, 1):
        listing = f"{number}. {_BREAKS.sub(' ', question.marked)}"
        for answer in question.answers:
            lines = "".join(f"\n{line}" for line in _placed(study.lines_for(answer.settings)))
            listing += f"\n   - {_BREAKS.sub(' ', answer.marked)}{hint(lines)}"
        parts.append(listing)
    how = _how_to_answer(located) if located else _FOR_A_FRAME
    return InputError("\n\n".join(parts) + hint(f"\n\n{how}"), questions)


def _placed(lines: Sequence[Line]) -> Iterator[str]:
    """The lines, each with its place as a comment, which does no harm if it is copied too."""
    for section, together in groupby(lines, lambda line: line.section):
        place = f"under {heading(section)}" if section else "at the top"
        for line in together:
            yield f"       {line.text}  # {place}" + ", in place of the present line" * line.replaces


def _how_to_answer(located: Located) -> str:
    if located.study_file:
        return (
            f"For each question, copy the lines of one answer into {located.study_file}, under the heading "
            "shown. Add that heading at the end if the file does not have it."
        )
    kind, files = next(iter(located.experiments.items()), ("", located.files))
    command = f"mcreport init {' '.join(map(for_a_shell, files))}" + f" --kind {kind}" * bool(kind)
    start = f"    [{key_of(kind) or 'data'}]\n    files = {literal([file.as_posix() for file in files])}"
    if os.path.lexists(STUDY_FILE):
        return (
            f"The {STUDY_FILE} in this folder is for other data. To be asked in turn, and keep the answers "
            f"in another study file, run:\n    {command} --out NAME.toml\n"
            "Then give that file in place of the data. Or write it yourself, with the lines of one answer "
            f"to each question after these:\n{start}"
        )
    return (
        f"To be asked in turn, and keep the answers in {STUDY_FILE}, run:\n    {command}\n"
        f"Or write {STUDY_FILE} in this folder yourself, with the lines of one answer to each question "
        f"after these:\n{start}"
    )
