"""The director's decision on each analyte, beside its worst verdict."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass

from mcreport.display import hint, listed
from mcreport.errors import InputError
from mcreport.kinds.verdicts import Verdict, in_words, worst_verdict
from mcreport.study.decision import Approval, Decision

_SELF_EVIDENT = {("accepted", "approved"), ("not-accepted", "rejected")}


@dataclass(frozen=True)
class Decided:
    """An analyte's verdict and the director's decision on it.

    `verdict` is the analyte's worst in any experiment. `outcome` is None where no decision is given.
    """

    analyte: str
    verdict: Verdict
    outcome: Approval | None = None
    reason: str = ""
    effective: str | None = None


def decided(studies: Iterable[tuple[str, Verdict, Decision | None]]) -> tuple[Decided, ...]:
    """Groups each experiment's (name, verdict, decision) into one `Decided` for each analyte."""
    by_analyte: dict[str, list[tuple[str, Verdict, Decision | None]]] = {}
    for study in studies:
        by_analyte.setdefault(study[0].casefold(), []).append(study)
    found = []
    for own in by_analyte.values():
        name, _, given = own[0]
        worst = worst_verdict(verdict for _, verdict, _ in own)
        if given:
            effective = given.effective.isoformat() if given.effective else None
            found.append(Decided(name, worst, given.outcome, given.reason, effective))
        else:
            found.append(Decided(name, worst))
    return tuple(found)


def require_reasons(decisions: Iterable[Decided]) -> None:
    """Raises an InputError if a decision that does not follow from its verdict has no reason.

    For new reports only: an old record's decision answered the verdict of its own day.
    """
    lacking = [
        each
        for each in decisions
        if each.outcome and not each.reason and (each.verdict, each.outcome) not in _SELF_EVIDENT
    ]
    if not lacking:
        return
    first, *others = lacking
    problem = (
        f"{first.analyte} is approved with conditions, but none are stated. State them as the reason"
        if first.outcome == "approved-with-conditions"
        else f"{first.analyte} is {first.outcome}, but its worst verdict is "
        f"{in_words(first.verdict)}. Give the director's reason"
    )
    more = f"\nA reason is also needed for {listed([each.analyte for each in others])}." if others else ""
    raise InputError(
        problem
        + hint(
            ", in that analyte's section of the study file:\n"
            f'  decision = {{ outcome = "{first.outcome}", reason = "..." }}',
            ".",
        )
        + more
    )


def refuse_earlier_decisions(decisions: Iterable[Decided], last_day: datetime.date | None) -> None:
    """Raises an InputError if a decision takes effect before the last day of testing.

    A decision that took effect before the testing ended was made on other data.
    """
    if not last_day:
        return
    if early := [each.analyte for each in decisions if each.effective and each.effective < str(last_day)]:
        raise InputError(
            f"The decision on {listed(early)} takes effect before the last day of testing, {last_day}, so it "
            "was not made on these data. Remove it until the director has read this report, or correct "
            "the dates."
        )
