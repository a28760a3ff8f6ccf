"""The verdict in words, and the findings that belong on page one."""

from collections.abc import Iterable, Iterator, Mapping
from typing import get_args

from mcreport.display import counted, listed
from mcreport.kinds.comparison.results import Check, FitResult
from mcreport.kinds.comparison.verdict import Judgement
from mcreport.kinds.findings import Finding
from mcreport.kinds.verdicts import Verdict, in_words
from mcreport.stats.methods import METHODS


def statement(judgement: Judgement) -> str:
    """The verdict in words."""

    def at(*verdicts: Verdict) -> str:
        return listed([given(limit.level) for limit in judgement.limits if limit.verdict in verdicts])

    given, verdict = judgement.evidence.with_unit, judgement.verdict
    if verdict == "not-assessed":
        missing = "allowable bias" if judgement.limits else "decision limit"
        return f"No verdict is given, because no {missing} was stated."
    if verdict == "not-accepted":
        return f"The bias exceeds the allowance at {at('not-accepted')}, with 95% confidence."
    if verdict == "accepted" and any(limit.outcome == "C" for limit in judgement.limits):
        return (
            f"The estimated bias is within the allowance at {at('accepted')}. Its interval crosses the "
            "allowance (outcome C), which the laboratory's stated rule accepts."
        )
    if verdict == "accepted":
        return f"The bias is within the allowance at {at('accepted')}, with 95% confidence."
    places: dict[str, list[str]] = {}
    for limit, guards in zip(judgement.limits, judgement.guards, strict=True):
        if guards:
            places.setdefault(listed([guard.reason for guard in guards]), []).append(given(limit.level))
    doubts = " ".join(f"At {listed(levels)}, {reasons}." for reasons, levels in places.items())
    return f"These data neither show nor rule out an acceptable bias. {doubts}"


def dissent(own: Verdict, by_label: Mapping[str, Verdict], deciding: str = "") -> Iterator[Finding]:
    """Findings on other models whose verdicts, by label, differ from the analyte's `own`."""
    rests = f"The verdict rests on the deciding model{f', {deciding}' if deciding else ''}."
    for verdict in get_args(Verdict):
        if labels := [label for label, other in by_label.items() if other == verdict != own]:
            said = f"Other models would decide otherwise: {in_words(verdict)} under {listed(labels)}. {rests}"
            yield Finding("other-models", "routine", said, {"verdict": verdict})


def primary_reason(judgement: Judgement, fits: Mapping[str, FitResult]) -> str:
    """Why this regression is the primary one and, where its own verdict is not the one given, why not."""
    fit, reason = fits.get(judgement.choice.method), judgement.choice.reason
    if fit is None or fit.verdict == judgement.verdict:
        return reason
    why = listed(list(dict.fromkeys(each.reason for guards in judgement.guards for each in guards)))
    if judgement.verdict != "inconclusive" or not why:
        why = "it is read from the deciding interval"
    return f"{reason} This line alone does not decide. The verdict is “{in_words(judgement.verdict)}”: {why}."


def about_exclusions(
    own: Verdict, with_excluded: Verdict | None, counts: Mapping[str, int]
) -> Iterator[Finding]:
    """A finding on what the verdict would be with the excluded samples."""
    if with_excluded is None:
        return
    excluded, other = counted(counts["excluded"], "excluded sample"), in_words(with_excluded)
    where = f"The report’s Samples section gives {'the' if counts['excluded'] == 1 else 'each'} reason."
    values = {"n": counts["excluded"], "verdict": with_excluded}
    if own == "accepted" != with_excluded:
        said = f"The acceptance depends on exclusions: with the {excluded}, the verdict is {other}. {where}"
        yield Finding("rests-on-exclusions", "particular", said, values)
    elif own == with_excluded:
        said = f"With the {excluded}, the verdict is also {other}. {where}"
        yield Finding("exclusions", "routine", said, values)
    else:
        said = f"With the {excluded}, the verdict is {other}. {where}"
        yield Finding("exclusions-matter", "particular", said, values)


def troubled_checks(checks: Mapping[str, Check]) -> Iterator[Finding]:
    """A finding for each check that warns or fails."""
    for key, check in checks.items():
        if check.status in ("warn", "fail"):
            summary = "" if key == "outliers" else f"{check.figure}. "
            yield Finding(
                key,
                "failed" if check.status == "fail" else "warned",
                f"{check.title}: {summary}{check.advice}",
            )


def about_unpaired(counts: Mapping[str, int]) -> Iterator[Finding]:
    """A finding on samples that lack one method's result."""
    if unpaired := counts["no_result"] + counts["unmatched"]:
        said = f"{counted(unpaired, 'sample')} could not be compared, for want of a result."
        yield Finding("unpaired", "routine", said, {"n": unpaired})


def about_reading(notes: Iterable[str]) -> Iterator[Finding]:
    """The reader's notes as findings."""
    return (Finding("reading", "routine", note) for note in notes)


def findings(
    judgement: Judgement,
    fits: Mapping[str, FitResult],
    with_excluded: Judgement | None,
    counts: Mapping[str, int],
) -> Iterator[Finding]:
    """All the findings that follow from the verdict, the checks and the fits."""
    yield from about_exclusions(judgement.verdict, with_excluded.verdict if with_excluded else None, counts)
    # Guards hold back acceptances alone, but a director should know if a rejection rests on doubtful data.
    if judgement.verdict != "inconclusive":
        yield from (
            Finding(each.code, "particular", f"{each.sentence} {each.remedy}") for each in judgement.doubts
        )
    idle = () if judgement.choice.method in ("ols", "wls") else ("least_squares",)
    yield from troubled_checks({key: check for key, check in judgement.checks.items() if key not in idle})
    if judgement.evidence.settings.regression not in (None, judgement.choice.method):
        yield Finding("model-overruled", "particular", judgement.choice.reason)
    if judgement.estimates.fit and judgement.basis == "line":
        others = {
            fit.label: fit.verdict
            for method, fit in fits.items()
            if method != judgement.choice.method and not fit.complete_pairs_only
        }
        yield from dissent(judgement.verdict, others, METHODS[judgement.choice.method].label)
    yield from about_unpaired(counts)
