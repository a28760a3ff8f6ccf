"""The list of what needs attention in a panel, with each item said once for the analytes that share it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.report.ranking import Chapter

_NOT_ACCEPTED, _UNUSABLE, _INCONCLUSIVE, _PARTICULAR, _FAILED, _WARNED, _ROUTINE = range(7)
_KINDS = {"particular": _PARTICULAR, "failed": _FAILED, "warned": _WARNED, "routine": _ROUTINE}
# Findings whose details differ from one analyte to the next. Any other is repeated word for word.
_IN_GENERAL = {
    "other-models": "Other models would decide otherwise. The verdict rests on the deciding one.",
    "exclusions": "Samples were excluded, and the verdict is the same with them.",
    "unpaired": "Some samples could not be compared, for want of a result.",
    "equivocal": "Some results are equivocal, and are left out of the figures.",
    "invalid": "Some results are invalid.",
}
ACCEPTANCE_STANDS = "The acceptance stands, because it does not assume a straight relation."


@dataclass(frozen=True)
class Concern:
    """One item that needs attention, and its analytes. `label` is its kind, if the sentence does not say."""

    label: str
    sentence: str
    chapters: list[Chapter]


def resting_on_exclusions(chapters: Sequence[Chapter]) -> list[Chapter]:
    """The analytes that are accepted only because samples were excluded."""
    return [
        chapter
        for chapter in chapters
        if any(finding.code == "rests-on-exclusions" for finding in chapter.analyte.concerns)
    ]


def accepted_with_failed_check(chapters: Sequence[Chapter]) -> list[str]:
    """The names of the analytes that are accepted although a check fails."""
    return [
        chapter.analyte.name
        for chapter in chapters
        if chapter.standing == "accepted"
        and any(finding.severity == "failed" for finding in chapter.analyte.concerns)
    ]


def accepted_though_curved(analyte: AnalyteResult) -> bool:
    """Whether the analyte is accepted on local biases, which assume no straight line."""
    return analyte.verdict == "accepted" and analyte.basis == "local"


def what_to_do(analyte: AnalyteResult) -> tuple[str, ...]:
    """The next steps for a comparison that is not accepted."""
    if analyte.verdict != "not-accepted":
        return ()
    if not analyte.qualitative:
        return (
            "Check the units, calibration and lots. Then recalibrate and repeat, or do not treat the methods "
            "as interchangeable and use the equivalent limits under “What changes for patients”.",
        )
    if analyte.qualitative.concordance:
        return (
            "Resolve the discordant samples by a third method, and check the cut-offs, calibration and lots. "
            "Then correct the cause and repeat, or do not treat the tests as interchangeable.",
        )
    return (
        "Check the levels, their unit, the calibration and the lots. Then correct the cause and repeat, or "
        "claim only what these results support.",
    )


def concerns(chapters: Sequence[Chapter], *, lesser_only: bool = False) -> list[Concern]:
    """The items that need attention, the gravest first. `lesser_only` keeps warnings and routine remarks."""
    shared: dict[tuple[int, str, str], list[Chapter]] = {}
    for chapter in chapters:
        for key in dict.fromkeys(_concerns_of(chapter.analyte)):
            if key[0] >= _WARNED or not lesser_only:
                shared.setdefault(key, []).append(chapter)
    found = []
    for (kind, label, sentence), sharing in sorted(shared.items(), key=lambda item: item[0][0]):
        advice = _common_advice(label, sharing) if kind in (_FAILED, _WARNED) else []
        found.append(Concern(label, " ".join([sentence, *advice]), sharing))
    return found


def _common_advice(title: str, chapters: Sequence[Chapter]) -> list[str]:
    """The sentences of a check's advice that are the same for all these analytes."""
    first, *others = (
        re.split(r"(?<=\.) (?=[A-Z])", check.advice)
        for chapter in chapters
        for check in chapter.analyte.checks.values()
        if check.title == title
    )
    return [sentence for sentence in first if all(sentence in other for other in others)]


def _concerns_of(analyte: AnalyteResult) -> Iterator[tuple[int, str, str]]:
    if analyte.unusable:
        yield _UNUSABLE, "Unusable", analyte.unusable
    elif analyte.verdict == "not-accepted":
        yield _NOT_ACCEPTED, "Not accepted", analyte.statement
    elif analyte.verdict == "not-assessed":
        yield _PARTICULAR, "Not assessed", analyte.statement
    elif analyte.verdict == "inconclusive" and analyte.qualitative:
        yield _INCONCLUSIVE, "Inconclusive", analyte.statement
    elif analyte.verdict == "inconclusive":
        yield from ((_INCONCLUSIVE, "Inconclusive", why) for limit in analyte.limits for why in limit.reasons)
    for finding in analyte.concerns:
        if (kind := _KINDS[finding.severity]) in (_FAILED, _WARNED):
            said = "The check fails." if kind == _FAILED else "The check warns."
            if finding.code == "linearity" and accepted_though_curved(analyte):
                said += f" {ACCEPTANCE_STANDS}"
            yield kind, analyte.checks[finding.code].title, said
        elif finding.text != analyte.unusable:
            yield kind, "", _IN_GENERAL.get(finding.code, finding.text)
