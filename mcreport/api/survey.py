"""Surveying a comparison's files before there is a study file: analytes, mapping and open questions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from mcreport.api.code_matches import Match, match_codes
from mcreport.errors import Answer, InputError, Question
from mcreport.ingest.dataset import AnalyteData, ColumnUse, MethodResults
from mcreport.ingest.pairing.pairs import RERUN
from mcreport.ingest.pairing.privacy import is_doubtful
from mcreport.ingest.reader import Proposal, open_files, propose
from mcreport.ingest.values.units import unit_key
from mcreport.registry import COMPARISON
from mcreport.study.settings import Study
from mcreport.study.writer import Settings, merged, with_settings

# Is given a question and why its last answer was refused, if it was. Returns None to leave it open.
Ask = Callable[[Question, str], Answer | None]


@dataclass(frozen=True)
class AnalyteSummary:
    """What the data hold for one analyte.

    `n` counts its pairs or, where `only_by` names a method's role, that method's results. `span` is the
    lowest and highest comparative result. `candidate_unit` is set if it differs from `unit`. `problem` is any
    other reason why the analyte cannot be compared; it may quote a cell. `calls` says whether the comparative
    method, and the candidate, report positive or negative.
    """

    name: str
    unit: str
    n: int
    span: tuple[float, float] | None
    only_by: str = ""
    problem: str = ""
    match: Match | None = None
    candidate_unit: str = ""
    calls: tuple[bool, bool] = (False, False)

    @property
    def test(self) -> str:
        """How the two methods are compared: "agreement", "detection" or "comparison"."""
        return "agreement" if self.calls[0] else "detection" if self.calls[1] else COMPARISON

    @property
    def needs_a_look(self) -> bool:
        return bool(self.only_by or self.problem or self.candidate_unit)


@dataclass(frozen=True)
class Survey:
    """What a first reading of the files found.

    `settings` are study-file keys: the mapping and the answers given. `questions` are still open, and
    `analytes` is empty if one of them stopped the reading.
    """

    settings: Settings
    questions: tuple[Question, ...]
    analytes: list[AnalyteSummary]
    labels: tuple[str, str] | None = None
    notes: tuple[str, ...] = ()
    columns: tuple[ColumnUse, ...] = ()


class _HasQuestions(Protocol):
    @property
    def questions(self) -> Sequence[Question]: ...


Reading = TypeVar("Reading", bound=_HasQuestions)


def ask_questions(
    read: Callable[[Settings], Reading],
    reading: Reading,
    stated: Settings,
    ask: Ask | None,
    asked: list[Question],
) -> tuple[Reading, Settings]:
    """Put each open question once, reading again after each answer. Return the last reading and settings.

    `reading` is what `read` gave for `stated`. Each question that is put is added to `asked`.
    """
    while ask and (fresh := [each for each in reading.questions if each not in asked]):
        asked.append(fresh[0])
        refusal = ""
        while answer := ask(fresh[0], refusal):
            answered = merged(stated, answer.settings)
            try:
                reading, stated = read(answered), answered
                break
            except InputError as error:
                # One wrong answer must not cost the user all the earlier ones.
                refusal = error.marked
    return reading, stated


class _Reader:
    """Files that were opened once, and their reading under the answers so far."""

    def __init__(self, paths: Sequence[Path], stated: Settings, ask: Ask | None) -> None:
        self.ask, self.stated = ask, stated
        self.codes: dict[str, Any] = {}
        self.asked: list[Question] = []
        self.files = open_files(paths, self._study(stated))
        self.proposal = self._propose(stated)
        self._settle()

    def _study(self, stated: Settings) -> Study:
        return with_settings(Study(), merged({"analytes": self.codes}, stated), "Options")

    def _propose(self, stated: Settings) -> Proposal:
        return propose(self.files, self._study(stated))

    def _settle(self) -> None:
        self.proposal, self.stated = ask_questions(
            self._propose, self.proposal, self.stated, self.ask, self.asked
        )

    def join(self, matches: Sequence[Match]) -> None:
        """Reads again, with each match as one analyte."""
        self.codes = {each.comparative.name: {"candidate": {"code": each.candidate.name}} for each in matches}
        self.proposal = self._propose(self.stated)
        self._settle()


def survey(paths: Sequence[Path], stated: Settings, ask: Ask | None = None) -> Survey:
    """Read the files, putting questions through `ask`, and pair the test codes that surely match.

    `stated` are study-file keys that are already settled. Without `ask`, every question is left open.
    """
    reader = _Reader(paths, stated, ask)
    matches = code_matches(reader.proposal)
    if strong := [match for match in matches if match.strong]:
        reader.join(strong)
    proposal = reader.proposal
    settings = merged({"data": proposal.settings}, reader.stated)
    if (dataset := proposal.dataset) is None:
        return Survey(settings, proposal.questions, [])
    found = Survey(
        settings, proposal.questions, summaries_of(proposal, matches), (dataset.x_label, dataset.y_label)
    )
    # Under provisional answers, the notes and columns would tell of a choice that nobody made.
    return found if proposal.questions else replace(found, notes=dataset.notes, columns=dataset.columns)


def _results(data: AnalyteData, readings: MethodResults) -> NDArray[np.float64]:
    used = [
        status != "control" and not remark.startswith(RERUN)
        for status, remark in zip(data.status, data.remark, strict=True)
    ]
    return readings.value[np.array(used, bool) & np.isfinite(readings.value)]


def _summary(data: AnalyteData) -> AnalyteSummary:
    x, y = _results(data, data.x), _results(data, data.y)
    values = x if x.size else y
    measured = values.size and not (data.x if x.size else data.y).calls and not is_doubtful(data)
    span = (float(values.min()), float(values.max())) if measured else None
    found = AnalyteSummary(data.name, data.unit, values.size, span, calls=(data.x.calls, data.y.calls))
    if bool(x.size) != bool(y.size) and "no-result" not in data.status:
        return replace(found, only_by="comparative" if x.size else "candidate")
    return replace(found, n=data.status.count("paired"), problem=data.problem)


def code_matches(proposal: Proposal) -> list[Match]:
    """Likely pairs among the analytes that only one of the two exports has."""
    analytes = (
        [(data, _summary(data).only_by) for data in proposal.dataset.analytes] if proposal.dataset else []
    )
    return match_codes(
        [data for data, only_by in analytes if only_by == "comparative"],
        [data for data, only_by in analytes if only_by == "candidate"],
    )


def summaries_of(proposal: Proposal, matches: Sequence[Match]) -> list[AnalyteSummary]:
    """A summary of each analyte. A suggested pair of codes is listed once, under the comparative name."""
    found = {data.name: _summary(data) for data in (proposal.dataset.analytes if proposal.dataset else ())}
    for name, (unit, candidate_unit) in proposal.units.items():
        if name in found:
            found[name] = replace(found[name], unit=unit, candidate_unit=candidate_unit, problem="")
    for match in (match for match in matches if match.comparative.name in found):
        old, new = match.comparative, match.candidate
        found[old.name] = replace(found[old.name], match=match)
        if not match.strong:
            found.pop(new.name, None)
            if old.unit and new.unit and unit_key(old.unit) != unit_key(new.unit):
                found[old.name] = replace(found[old.name], candidate_unit=new.unit)
    return list(found.values())
