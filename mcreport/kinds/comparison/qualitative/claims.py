"""Judges a qualitative test's estimates against the laboratory's claims."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from mcreport.display import hint, listed
from mcreport.kinds.comparison.checks.design import FEWEST_TO_ACCEPT
from mcreport.kinds.comparison.qualitative.results import ClaimResult, Concordance, Detection
from mcreport.kinds.comparison.results import Check
from mcreport.kinds.findings import Finding, Guard
from mcreport.kinds.verdicts import Verdict, interval_verdict, overall
from mcreport.stats.fits import Estimate

TOO_FEW = Guard("too-few", f"there are fewer than {FEWEST_TO_ACCEPT} results", "Test more samples.")
RESTS_ON_EQUIVOCAL = Guard(
    "equivocal",
    "it passes only with the equivocal results left out",
    "Resolve the equivocal results by the method's own procedure.",
)


@dataclass(frozen=True)
class StatedClaim:
    """The bounds that the laboratory requires of C50, C95 or an agreement."""

    key: str
    label: str
    unit: str
    lowest: float | None = None
    highest: float | None = None

    def verdict(self, found: Estimate) -> Verdict:
        return interval_verdict(found, self.lowest, self.highest)


@dataclass(frozen=True)
class Judged:
    """A claim's result, and the guards that hold it back."""

    claim: ClaimResult
    guards: tuple[Guard, ...]


def judge(requirement: StatedClaim, found: Estimate, guards: Iterable[Guard], remedy: str) -> Judged:
    """Judges an estimate against a claim. Guards turn anything but a rejection into inconclusive.

    `remedy` is for an interval that crosses the requirement when nothing else is amiss.
    """
    verdict = requirement.verdict(found)
    held = () if verdict == "not-accepted" else tuple(guards)
    if verdict == "inconclusive" and not held:
        held = (Guard("too-wide", "its interval crosses the stated requirement", remedy),)
    reasons = tuple(guard.sentence for guard in held)
    claim = ClaimResult(
        **vars(requirement), found=found, verdict="inconclusive" if held else verdict, reasons=reasons
    )
    return Judged(claim, held)


@dataclass(frozen=True)
class Assessment:
    """The claims, checks and fits of a qualitative test. `unstated` names the setting a verdict needs."""

    judged: Sequence[Judged]
    checks: Mapping[str, Check]
    primary: str
    primary_reason: str
    unstated: str
    findings: Sequence[Finding] = ()
    not_fitted: Mapping[str, str] = field(default_factory=dict)
    detection: Detection | None = None
    concordance: Concordance | None = None

    @property
    def verdict(self) -> Verdict:
        return overall(each.claim.verdict for each in self.judged)

    @property
    def statement(self) -> str:
        verdict = self.verdict
        if verdict == "not-assessed":
            return (
                "No verdict is given, because "
                + hint("the study file", "the study")
                + f" states no {self.unstated}."
            )
        deciding = [each for each in self.judged if each.claim.verdict == verdict]
        if verdict != "inconclusive":
            labels = listed([_in_sentence(each.claim.label) for each in deciding])
            met = "met" if verdict == "accepted" else "not met"
            return f"The stated requirement is {met} for {labels}, with 95% confidence."
        doubts = (
            f"For {_in_sentence(e.claim.label)}, {listed([g.reason for g in e.guards])}." for e in deciding
        )
        return " ".join(["These data neither show nor rule out that the requirement is met.", *doubts])

    @property
    def to_settle(self) -> tuple[str, ...]:
        remedies = (guard.remedy for each in self.judged for guard in each.guards)
        return tuple(dict.fromkeys(remedies)) if self.verdict == "inconclusive" else ()


def _in_sentence(label: str) -> str:
    return label.lower() if label[1].islower() else label
