"""The verdict in words, and the findings that belong on page one."""

from collections.abc import Iterator, Mapping

from mcreport.analysis.decision import Decision
from mcreport.analysis.guards import contradiction
from mcreport.analysis.results import CROSS_CHECKS, Check, FitResult
from mcreport.analysis.verdicts import Verdict
from mcreport.display import counted, listed

_SAID: dict[Verdict, str] = {
    "accepted": "accepted",
    "inconclusive": "inconclusive",
    "not-accepted": "not accepted",
    "not-assessed": "not assessed",
}


def statement(decision: Decision) -> str:
    def at(*verdicts: Verdict) -> str:
        return listed([given(limit.level) for limit in decision.limits if limit.verdict in verdicts])

    given, verdict = decision.evidence.given, decision.verdict
    if verdict == "not-assessed":
        missing = "allowable bias" if decision.limits else "decision limit"
        return f"No verdict is given, because no {missing} was stated."
    if verdict == "not-accepted":
        return f"The bias exceeds the allowance at {at('not-accepted')}, with 95% confidence."
    if verdict == "accepted" and any(limit.outcome == "C" for limit in decision.limits):
        return (
            f"The estimated bias is within the allowance at {at('accepted')}. Its interval crosses the "
            "allowance (outcome C), which the laboratory's stated rule accepts."
        )
    if verdict == "accepted":
        return f"The bias is within the allowance at {at('accepted')}, with 95% confidence."
    places: dict[str, list[str]] = {}
    for limit, guards in zip(decision.limits, decision.guards, strict=True):
        if guards:
            places.setdefault(listed([guard.reason for guard in guards]), []).append(given(limit.level))
    doubts = " ".join(f"At {listed(levels)}, {reasons}." for reasons, levels in places.items())
    return f"These data neither show nor rule out an acceptable bias. {doubts}"


def dissent(own: Verdict, by_label: Mapping[str, Verdict]) -> Iterator[str]:
    for verdict in _SAID:
        if labels := [label for label, other in by_label.items() if other == verdict != own]:
            yield f"Other models would decide otherwise: {_SAID[verdict]} under {listed(labels)}."


def about_exclusions(own: Verdict, with_excluded: Verdict | None, counts: Mapping[str, int]) -> Iterator[str]:
    if with_excluded is None:
        return
    excluded, other = counted(counts["excluded"], "excluded sample"), _SAID[with_excluded]
    if own == "accepted" != with_excluded:
        yield f"The acceptance depends on exclusions: with the {excluded}, the verdict is {other}."
    else:
        yield f"With the {excluded}, the verdict is {'also ' * (with_excluded == own)}{other}."


def troubled_checks(checks: Mapping[str, Check]) -> Iterator[str]:
    for key, check in checks.items():
        if check.status in ("warn", "fail"):
            figure = "" if key == "outliers" else f"{check.figure}. "
            yield f"{check.title}: {figure}{check.advice}"


def about_unpaired(counts: Mapping[str, int]) -> Iterator[str]:
    if unpaired := counts["no_result"] + counts["unmatched"]:
        yield f"{counted(unpaired, 'sample')} could not be compared, for want of a result."


def _doubts_about_rejection(decision: Decision) -> Iterator[str]:
    """The guards hold back acceptances alone, but a director should know of a rejection that is fragile."""
    if guard := contradiction(decision.evidence, decision.estimates):
        yield guard.remedy
    for limit in decision.limits:
        milder = [
            CROSS_CHECKS[key].lower()
            for key, other in limit.cross_checks.items()
            if key not in ("line", "closest") and other.outcome in ("A", "B", "C")
        ]
        if limit.outcome == "E" and milder:
            at = decision.evidence.given(limit.level)
            yield f"The rejection at {at} is in doubt: the estimate is within the allowance {listed(milder)}."


def findings(
    decision: Decision,
    fits: Mapping[str, FitResult],
    with_excluded: Decision | None,
    counts: Mapping[str, int],
) -> Iterator[str]:
    yield from about_exclusions(decision.verdict, with_excluded.verdict if with_excluded else None, counts)
    if decision.verdict == "not-accepted":
        yield from _doubts_about_rejection(decision)
    idle = () if decision.choice.method in ("ols", "wls") else ("least_squares",)
    yield from troubled_checks({key: check for key, check in decision.checks.items() if key not in idle})
    if decision.evidence.settings.regression not in (None, decision.choice.method):
        yield decision.choice.reason
    if decision.estimates.fit and decision.estimates.basis == "line":
        others = {fit.label: fit.verdict for fit in fits.values() if not fit.complete_pairs_only}
        yield from dissent(fits[decision.choice.method].verdict, others)
    yield from about_unpaired(counts)
