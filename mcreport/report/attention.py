"""What needs attention across a panel, said once for all the analytes that share it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mcreport.analysis.results import AnalyteResult
from mcreport.report.ranking import Chapter

_UNUSABLE, _INCONCLUSIVE, _PARTICULAR, _FAILED, _WARNED, _ROUTINE = range(6)
_DEPENDS_ON_EXCLUSIONS = "The acceptance depends on exclusions"
# Findings whose details differ from one analyte to the next. Any other is repeated word for word.
_ROUTINE_FINDINGS = {
    r"Other models would decide otherwise": "Other models would decide otherwise.",
    r"With the .* excluded samples?, the verdict is also": (
        "Samples were excluded, and the verdict is the same with them."
    ),
    r"[\d,]+ samples? could not be compared": "Some samples could not be compared, for want of a result.",
    r"Equivocal, and left out": "Some results are equivocal, and are left out of the figures.",
    r"Invalid: ": "Some results are invalid.",
}


@dataclass(frozen=True)
class Concern:
    """`label` is its kind, where the sentence does not say."""

    label: str
    sentence: str
    chapters: list[Chapter]


def resting_on_exclusions(chapters: Sequence[Chapter]) -> list[Chapter]:
    """The analytes that are accepted only because samples were excluded."""
    return [
        chapter
        for chapter in chapters
        if any(finding.startswith(_DEPENDS_ON_EXCLUSIONS) for finding in chapter.analyte.findings)
    ]


def concerns(chapters: Sequence[Chapter]) -> list[Concern]:
    """The gravest kind first."""
    shared: dict[tuple[int, str, str], list[Chapter]] = {}
    for chapter in chapters:
        for key in dict.fromkeys(_concerns_of(chapter.analyte)):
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
    elif analyte.verdict == "not-assessed":
        yield _PARTICULAR, "Not assessed", analyte.statement
    elif analyte.verdict == "inconclusive" and analyte.qualitative:
        yield _INCONCLUSIVE, "Inconclusive", analyte.statement
    elif analyte.verdict == "inconclusive":
        yield from ((_INCONCLUSIVE, "Inconclusive", why) for limit in analyte.limits for why in limit.reasons)
    for finding in analyte.findings:
        check = next((c for c in analyte.checks.values() if finding.startswith(f"{c.title}: ")), None)
        routine = next((said for start, said in _ROUTINE_FINDINGS.items() if re.match(start, finding)), None)
        if check and check.status == "fail":
            yield _FAILED, check.title, "The check fails."
        elif check:
            yield _WARNED, check.title, "The check warns."
        elif routine or finding in analyte.samples.data.notes:
            yield _ROUTINE, "", routine or finding
        elif finding != analyte.unusable:
            yield _PARTICULAR, "", finding
