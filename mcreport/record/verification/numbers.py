"""Passages that read as the installed templates word them, but for their numbers.

Another release may word a report otherwise, so a passage that is not found proves nothing. One that is found
with other numbers was edited, unless those numbers are a release's own to change.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from mcreport.record.verification.wording import Passage, letters
from mcreport.report.locations import TEMPLATES

_NUMBER = re.compile(r"[+−]?\d{1,40}(?:,\d{3}(?!\d)){0,5}(?:\.\d{1,40})?")
_GAP = "\x00"
_PAGE_REFERENCE = re.compile(r"p\.\s*\d+(?=\s*[✓▲✗○⊘])")
_SENTENCE_END = re.compile(r"(?<=[a-z)%]\.) (?=[A-Z\d])")
_TEMPLATE_MARKUP = re.compile(r'\{%|%\}|[{}|*\[\]\n"\\]')
# What precedes a cross-reference, or the length at which a release cuts a list short.
_LAYOUT = ("figure", "page", "section", "thefirst", "morethan")
_CONTEXT = 12
# With fewer letters, only its numbers say which passage it is.
_TELLING_LETTERS = 10

Numbers = tuple[str, ...]
Contexts = dict[str, set[tuple[str, str]]]


class _Outline:
    """A text with a gap in the place of each number."""

    def __init__(self, text: str) -> None:
        text = _PAGE_REFERENCE.sub("", text.replace(_GAP, ""))
        self.numbers = tuple(_NUMBER.findall(text))
        self.words = letters(_NUMBER.sub(_GAP, text)).casefold()
        self.gaps = [found.start() for found in re.finditer(_GAP, self.words)]

    def fillings(self, part: "_Outline") -> Counter[Numbers]:
        """The numbers in each place that has the words of `part`."""
        found, at = Counter[Numbers](), -1
        while (at := self.words.find(part.words, at + 1)) >= 0:
            first = bisect_left(self.gaps, at)
            found[self.numbers[first : first + len(part.numbers)]] += 1
        return found

    def around(self, position: int) -> tuple[str, str]:
        at = self.gaps[position]
        return self.words[max(0, at - _CONTEXT) : at], self.words[at + 1 : at + 1 + _CONTEXT]


def _contexts(texts: Iterable[str]) -> Contexts:
    found: Contexts = defaultdict(set)
    for outline in map(_Outline, texts):
        for position, number in enumerate(outline.numbers if outline.words != _GAP else ()):
            found[number].add(outline.around(position))
    return found


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _strings(item)


def _rounded_otherwise(one: str, other: str) -> bool:
    values = [float(text.replace("−", "-").replace(",", "")) for text in (one, other)]
    units = {10.0 ** -len(text.partition(".")[2]) for text in (one, other)}
    return abs(values[0] - values[1]) <= (sum(units) / 2 if len(units) > 1 else 0)


class NumberCheck:
    """A release owns the constants in its templates, and the thresholds in its results' sentences."""

    def __init__(self, expected: Sequence[Passage], recorded_results: Any, results: Any) -> None:
        self.expected = [each for each in expected if each.kind != "figure"]
        templates = (path.read_text("utf-8") for path in TEMPLATES.rglob("*.j2"))
        self.constants = _contexts(part for text in templates for part in _TEMPLATE_MARKUP.split(text))
        self.reworded = _contexts(set(_strings(recorded_results)).difference(_strings(results)))

    def _edits(self, part: _Outline, ours: Numbers, theirs: Numbers) -> list[tuple[str, str]]:
        edits = []
        for position, (one, other) in enumerate(zip(ours, theirs, strict=True)):
            if one == other or _rounded_otherwise(one, other):
                continue
            before, after = part.around(position)
            owned = self.constants.get(one, set()) | self.reworded.get(other, set())
            if not before.endswith(_LAYOUT) and not any(
                before.endswith(left) and after.startswith(right) for left, right in owned
            ):
                edits.append((one, other))
        return edits

    def _parts(self, document: _Outline, texts: Sequence[str]) -> Iterator[str]:
        """Under other headings, a row's numbers may mean something else."""
        same_headings = False
        for passage, text in zip(self.expected, texts, strict=True):
            if passage.kind == "headings":
                same_headings = _Outline(text).words in document.words
            elif passage.kind == "text":
                yield from dict.fromkeys([*_SENTENCE_END.split(text), text])
            elif same_headings:
                yield text

    def _unmatched(
        self, part: _Outline, lost: Iterable[Numbers], added: Iterable[Numbers]
    ) -> Iterator[tuple[Numbers, str, str]]:
        telling = sum(map(str.isalpha, part.words)) >= _TELLING_LETTERS
        candidates: dict[str, list[Numbers]] = defaultdict(list)
        for theirs in added if telling or len(part.numbers) > 2 else ():
            candidates["" if telling else theirs[0]].append(theirs)
        unmatched = []
        for ours in lost:
            others = candidates["" if telling else ours[0]]
            if twin := next((theirs for theirs in others if not self._edits(part, ours, theirs)), None):
                others.remove(twin)
            else:
                unmatched.append((ours, others))
        for ours, others in unmatched:
            edits = min((self._edits(part, ours, theirs) for theirs in others), key=len, default=[])
            if edits and (telling or len(edits) == 1):
                yield ours, *edits[0]

    def edited(self, text: str, *, as_drawn: bool) -> Iterator[str]:
        texts = [(as_drawn and each.as_drawn) or each.text for each in self.expected]
        document, today = _Outline(text), _Outline(" ".join(texts))
        alike: dict[str, dict[Numbers, str]] = defaultdict(dict)
        for words in self._parts(document, texts):
            if (outline := _Outline(words)).numbers:
                alike[outline.words][outline.numbers] = " ".join(words.split())
        said = set()
        for wordings in alike.values():
            part = _Outline(next(iter(wordings.values())))
            ours, theirs = today.fillings(part), document.fillings(part)
            lost = (numbers for numbers in (ours - theirs) if numbers in wordings)
            for numbers, right, wrong in self._unmatched(part, lost, theirs - ours):
                if (right, wrong) not in said:
                    said.add((right, wrong))
                    yield f"it has {wrong} where the results give {right}, in “{wordings[numbers][:160]}”"
