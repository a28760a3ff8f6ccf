"""Judges one analyte's blanks and low samples against the claimed LoB, LoD and LoQ."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mcreport.display import as_given, hint, listed, with_unit
from mcreport.errors import InputError
from mcreport.ingest.entries import Entries
from mcreport.ingest.values.units import unit_key
from mcreport.kinds.context import Context
from mcreport.kinds.detection_limits import claims, concerns, estimates
from mcreport.kinds.detection_limits.claims import ClaimCheck
from mcreport.kinds.detection_limits.samples import Sample, samples_of
from mcreport.kinds.detection_limits.settings import Keys
from mcreport.kinds.section import Requirement, Section
from mcreport.kinds.thresholds import WIDEST_ALLOWANCE
from mcreport.kinds.verdicts import overall, verdict_rank
from mcreport.stats.fits import Estimate
from mcreport.study.allowance import Allowance

LABELS = {
    "LoB": "Blanks within the claimed LoB",
    "LoD": "Detected at the claimed LoD",
    "LoQ by total error": "Within the total error at the claimed LoQ",
    "LoQ by CV": "CV at the claimed LoQ",
}


@dataclass(frozen=True)
class Detail:
    """The fields that a study of detection limits adds to `results.json`."""

    claimed_lob: float | None
    claimed_lod: float | None
    claimed_loq: float | None
    samples: tuple[Sample, ...]
    checks: tuple[ClaimCheck, ...]
    blanks: estimates.Blanks
    detection: estimates.Detection | None
    quantitation: estimates.Quantitation | None


def analyse(entries: Entries, context: Context) -> Section:
    """Judges each claim on each lot, and gives the verdict."""
    keys, unit = context.keys(Keys), context.settings.unit or entries.unit
    samples = samples_of(entries, keys)
    total_error = _total_error(entries.analyte, unit, context)
    checks = [
        replace(check, claim=claim, lot=lot)
        for lot in dict.fromkeys(each.lot for each in samples)
        for claim, check in _checks([each for each in samples if each.lot == lot], context, total_error)
    ]
    blanks = estimates.blanks_of(samples)
    detail = Detail(
        keys.claimed_lob,
        keys.claimed_lod,
        keys.claimed_loq,
        tuple(samples),
        tuple(checks),
        blanks,
        estimates.detection_of(samples, blanks.lob),
        estimates.quantitation_of(samples, keys.loq_cv),
    )
    # Each claim is as good as its worst lot.
    worst = [
        min((each for each in checks if each.claim == claim), key=lambda each: verdict_rank(each.verdict))
        for claim in dict.fromkeys(each.claim for each in checks)
    ]
    verdict = overall(each.verdict for each in worst)
    found = concerns.below_the_limit(context.settings.limits, keys, detail.quantitation, unit)
    return Section(
        n=sum(each.n for each in samples),
        verdict=verdict,
        statement=" ".join(_sentence(each, keys, unit) for each in worst)
        or (
            "No claim is stated."
            + hint(" Add claimed_lob, claimed_lod or claimed_loq to the analyte's section.")
        ),
        requirements=tuple(_requirement(each, keys) for each in worst if each.claim in LABELS),
        concerns=(*found, *concerns.of_the_design(entries, samples), *concerns.unused_goal(keys)),
        to_settle=tuple(dict.fromkeys(each.remedy for each in checks if each.remedy)),
        detail=detail,
    )


def _total_error(analyte: str, unit: str, context: Context) -> Allowance | None:
    """The analyte's own total allowable error defines the LoQ only where nothing else does."""
    keys = context.keys(Keys)
    spec = keys.loq_total_error or (None if keys.loq_cv else context.settings.total_allowable_error)
    allowance = Allowance.parse(spec) if spec and keys.claimed_loq else None
    if allowance and allowance.unit and unit and unit_key(allowance.unit) != unit_key(unit):
        raise InputError(
            f"{analyte}: the total error is in {allowance.unit}, but the results are in {unit}. "
            f"State it in {unit}."
        )
    return allowance


def _checks(
    samples: Sequence[Sample], context: Context, total_error: Allowance | None
) -> Iterator[tuple[str, ClaimCheck]]:
    keys = context.keys(Keys)
    blanks, lows = [each for each in samples if each.blank], [each for each in samples if not each.blank]
    if keys.claimed_lob is not None:
        yield "LoB", claims.blank_check(blanks, keys.claimed_lob)
    if keys.claimed_lod:
        lob = estimates.blanks_of(blanks).lob if keys.claimed_lob is None else keys.claimed_lob
        if math.isnan(lob):
            remedy = (
                "State the claimed LoB"
                + hint(" (claimed_lob)")
                + f", or measure blanks for {claims.FEWEST} results that are numbers."
            )
            yield (
                "LoD",
                ClaimCheck(verdict="inconclusive", reason="there is no LoB to count from", remedy=remedy),
            )
        else:
            yield "LoD", claims.detection_check(lows, keys.claimed_lod, claims.detecting(blanks, lob))
    if not (loq := keys.claimed_loq):
        return
    if total_error:
        confirmed = bool(context.settings.allowance_reason)
        yield "LoQ by total error", _total_error_check(lows, loq, total_error, confirmed)
    if keys.loq_cv:
        yield "LoQ by CV", claims.at_claim(lows, loq, claims.by_cv(keys.loq_cv))
    elif not total_error:
        remedy = (
            "State the CV or the total error"
            + hint(" (loq_cv or loq_total_error)")
            + ", whichever the maker used to define the LoQ."
        )
        yield (
            "LoQ",
            ClaimCheck(
                verdict="not-assessed",
                reason="the CV or total error that defines it is needed",
                remedy=remedy,
            ),
        )


def _total_error_check(
    lows: Sequence[Sample], loq: float, allowance: Allowance, confirmed: bool
) -> ClaimCheck:
    unassigned = [each for each in lows if each.assigned is None]
    check = claims.at_claim(
        [each for each in lows if each not in unassigned], loq, claims.within_total_error(allowance)
    )
    near = [each.name for each in unassigned if abs(each.mean / loq - 1) <= claims.NEAR]
    if check.verdict != "not-accepted" and (near or (unassigned and not check.n)):
        names = listed(near or [each.name for each in unassigned])
        reason = f"there is no assigned value for {names}"
        return replace(
            check, verdict="inconclusive", reason=reason, remedy="Add the assigned values to the file."
        )
    if check.verdict == "accepted" and allowance.absolute > WIDEST_ALLOWANCE * loq and not confirmed:
        return replace(
            check,
            verdict="inconclusive",
            reason=f"the total error of {as_given(allowance.absolute)} is over half the LoQ itself",
            remedy=(
                "Write a percentage with its % sign, or record why the amount is meant"
                + hint(", as allowance_reason")
                + "."
            ),
        )
    return check


def _sentence(check: ClaimCheck, keys: Keys, unit: str) -> str:
    name = check.claim[:3]
    claim = {"LoB": keys.claimed_lob, "LoD": keys.claimed_lod, "LoQ": keys.claimed_loq}[name] or 0.0
    outcome = {
        "accepted": "is verified",
        "not-accepted": "is not met",
        "inconclusive": "is not settled",
        "not-assessed": "is not assessed",
    }[check.verdict]
    lot = f" with {check.lot}" if check.lot else ""
    if check.verdict == "accepted":
        return f"The claimed {name} of {with_unit(as_given(claim), unit)} {outcome}{check.claim[3:]}."
    return f"The claimed {name} of {with_unit(as_given(claim), unit)} {outcome}{lot}: {check.reason}."


def _requirement(check: ClaimCheck, keys: Keys) -> Requirement:
    label = LABELS[check.claim]
    if check.claim == "LoQ by CV":
        return Requirement(
            label, check.cv_percent or Estimate(math.nan), None, keys.loq_cv, check.verdict, "%"
        )
    if check.meeting is None or check.needed is None or not check.n:
        return Requirement(label, Estimate(math.nan), None, None, check.verdict, "%")
    # Rounded down, so that the count that is needed is seen to reach it.
    bound = math.floor(1000 * check.needed / check.n) / 10
    return Requirement(label, Estimate(100 * check.meeting / check.n), bound, None, check.verdict, "%")
