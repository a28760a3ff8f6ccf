"""Asking the reader's questions in a terminal."""

import sys

from mcreport.api.questions import single_line
from mcreport.cli.terminal import say
from mcreport.errors import Answer, Question


def is_possible() -> bool:
    """Whether a person is at the terminal to answer."""
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


def ask(question: Question, refusal: str) -> Answer | None:
    """Print a question, and return the answer that the user chooses, or None if it is left open."""
    if not question.answers:
        return None
    if refusal:
        say(f"\nThe data cannot be read that way. {refusal}")
    say(f"\n{single_line(question.text)}", "bold")
    numbered = {str(number): answer for number, answer in enumerate(question.answers, 1)}
    for number, answer in numbered.items():
        say(f"  {number}. {single_line(answer.text)}")
    while True:
        try:
            typed = input("Type a number, or just Enter to leave it open: ").strip().removesuffix(".")
        except EOFError:
            say()
            return None
        if not typed or typed in numbered:
            return numbered.get(typed)
        say(f"That is not one of the numbers from 1 to {len(numbered)}.")
