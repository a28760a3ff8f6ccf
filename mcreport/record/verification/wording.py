"""A document's text against the same text composed again, letter for letter."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal

from markdown_it.token import Token

from mcreport.record.verification.markup_text import figure_text
from mcreport.report.builtin.parsing import parse

# Spaces, bullets and page references are the typesetter's, and so is the shape of a quotation mark.
_TYPESETTING = re.compile(r"[\s•\u00ad\u200b-\u200f\u2060\ufe0e\ufe0f]+|p\.\s*\d+(?=\s*[✓▲✗○⊘])")
_QUOTES = str.maketrans("‘’“”", "''\"\"")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_SPANNING_CELLS = 3
FIGURE_NUMBER = re.compile(r"Figure\d+\.")


@dataclass(frozen=True)
class Passage:
    """A paragraph, a row of a table, or a figure. `own` stands for whatever a laboratory's block printed.

    Where cells span several rows, those rows are one passage, and a PDF has its text in the order `as_drawn`.
    """

    kind: Literal["text", "headings", "row", "figure", "own"]
    text: str = ""
    svg: bytes = b""
    as_drawn: str = ""


def letters(text: str) -> str:
    return unicodedata.normalize("NFC", _TYPESETTING.sub("", text)).translate(_QUOTES)


def _words(token: Token) -> str:
    parts = (child for child in token.children or () if child.type != "image")
    return "".join(" " if child.type.endswith("break") else child.content for child in parts)


def _rows(table: Sequence[list[str]], spanning: bool) -> Iterator[Passage]:
    groups: list[list[list[str]]] = []
    for row in table:
        if spanning and groups and not row[0]:
            groups[-1].append(row)
        else:
            groups.append([row])
    for group in groups:
        rests = [row[_SPANNING_CELLS:] for row in group]
        drawn = [*rests[:-1], group[0][:_SPANNING_CELLS], rests[-1]]
        yield Passage("row", " ".join(chain(*group)), as_drawn=" ".join(chain(*drawn)))


def passages(markdown: str, source: Path | None) -> Iterator[Passage]:
    """Figures are read from `source`, and left out without it."""
    cells: list[str] | None = None
    table: list[list[str]] = []
    spanning, own = False, 0
    for token in parse(markdown):
        if token.type == "container_div_open" and (own or token.attrs.get("class") == "mc-own"):
            own += 1
            yield Passage("own")
        elif own:
            own -= token.type == "container_div_close"
        elif token.type == "container_div_open":
            spanning = token.attrs.get("class") == "mc-summary"
        elif token.type == "table_close":
            yield Passage("headings", " ".join(table[0]))
            yield from _rows(table[1:], spanning)
            table = []
        elif token.type == "tr_open":
            cells = []
        elif token.type == "tr_close":
            table.append(cells or [])
            cells = None
        elif token.type == "inline" and cells is not None:
            cells.append(_words(token))
        elif token.type == "inline":
            for image in token.children or ():
                if source and str(image.attrs.get("src", "")).endswith(".svg"):
                    svg = (source / str(image.attrs["src"])).read_bytes()
                    yield Passage("figure", figure_text(svg), svg)
            yield Passage("text", _words(token))


class Text:
    """`breaks` are where the pages end."""

    def __init__(self, pages: Sequence[str], renumbered: bool) -> None:
        self.renumbered = renumbered
        self.letters = ""
        self.breaks: list[int] = []
        for page in pages:
            self.letters += self._letters(page)
            self.breaks.append(len(self.letters))

    def _letters(self, text: str) -> str:
        return FIGURE_NUMBER.sub("Figure.", letters(text)) if self.renumbered else letters(text)

    def _after(self, passage: Passage, at: int, headings: str) -> int | None:
        wanted = self._letters(passage.text)
        if self.letters.startswith((wanted, self._letters(passage.as_drawn) or wanted), at):
            return at + len(wanted)
        # A row that runs over a page has its cells interleaved, and some scripts are drawn right to left.
        found, split = "", False
        for end in self.breaks[bisect_right(self.breaks, at) :] if passage.kind == "row" else ():
            if len(found) + end - at >= len(wanted):
                break
            found, split = found + self.letters[at:end], True
            at = end + len(headings) * self.letters.startswith(headings, end)
        end = at + len(wanted) - len(found)
        reordered = split or _RIGHT_TO_LEFT.search(wanted)
        return end if reordered and sorted(found + self.letters[at:end]) == sorted(wanted) else None

    def _follow(self, run: Sequence[Passage], at: int) -> tuple[int, int]:
        """How many of the passages stand one after another from here, and where they end."""
        headings = ""
        for count, passage in enumerate(run):
            end = self._after(passage, at, headings)
            if end is None and passage.kind == "row" and self.letters.startswith(headings, at):
                end = self._after(passage, at + len(headings), headings)
            if end is None:
                return count, at
            at, headings = end, self._letters(passage.text) if passage.kind == "headings" else headings
        return len(run), at

    def _seek(self, run: Sequence[Passage], at: int) -> tuple[int, int]:
        best, opening = (0, at), self._letters(run[0].text)
        for _ in range(1000):
            if best[0] == len(run) or (at := self.letters.find(opening, at)) < 0:
                break
            best, at = max(best, self._follow(run, at)), at + 1
        return best

    def first_difference(self, expected: Sequence[Passage]) -> str | None:
        runs: list[list[Passage]] = [[]]
        for passage in expected:
            if passage.kind == "own":
                runs.append([])
            elif passage.text.strip():
                runs[-1].append(passage)
        at = 0
        for position, run in enumerate(runs):
            count, at = self._seek(run, at) if position and run else self._follow(run, at)
            if count < len(run):
                return self._described(run[count], at)
        if runs[-1] and at < len(self.letters):
            return f"it ends with added text, “{self.letters[at : at + 80]}”"
        return None

    def _described(self, passage: Passage, at: int) -> str:
        wanted, found = self._letters(passage.text), self.letters[at : at + len(passage.text) + 24]
        same = next((n for n, (one, other) in enumerate(zip(wanted, found, strict=False)) if one != other), 0)
        words = " ".join(passage.text.split())
        middle = same * len(words) // len(wanted)
        page = f"on page {min(bisect_right(self.breaks, at + same) + 1, len(self.breaks))}, " * (
            len(self.breaks) > 1
        )
        return (
            f"{page}where the results give “{words[max(0, middle - 60) : middle + 60]}”, "
            f"it has “{found[max(0, same - 12) : same + 24]}” (spaces aside)"
        )
