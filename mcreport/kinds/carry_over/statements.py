"""The sentences of a carry-over study."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from mcreport.display import as_measured, counted, decimals_for, fixed, hint, significant, with_unit
from mcreport.ingest.entries import Entries
from mcreport.kinds.carry_over.detail import Detail
from mcreport.kinds.findings import Finding, Guard
from mcreport.kinds.verdicts import Verdict
from mcreport.kinds.wording import row_numbers
from mcreport.study.allowance import Allowance

FAILED = "Check the order of the samples, have the probe and its wash serviced, and repeat the study."


def _amount(value: float, detail: Detail, unit: str = "") -> str:
    scale = detail.limit if detail.limit > 0 else detail.carry_over.estimate
    return with_unit(fixed(value, decimals_for(scale)), unit)


def statement(
    detail: Detail, verdict: Verdict, allowance: Allowance | None, guards: Sequence[Guard], unit: str
) -> str:
    """The verdict in words, followed by the guards' reasons."""
    found, percent = detail.carry_over, detail.carry_over_percent.estimate
    text = "Carry-over cannot be estimated"
    if math.isfinite(found.estimate):
        text = f"Carry-over is {_amount(found.estimate, detail, unit)}"
        if math.isfinite(percent):
            text += f" ({significant(round(percent, 9), 2)}% of the high sample)"
        if math.isfinite(detail.limit):
            place = {"accepted": "within", "not-accepted": "beyond"}.get(verdict, "against")
            limit = _amount(detail.limit, detail, unit)
            if allowance is None:
                text += f", {place} three SDs of the low sample ({limit})"
            else:
                text += f", {place} the allowance of {allowance.describe(unit)}"
                text += f" ({limit})" * bool(allowance.percent)
    return " ".join([f"{text}.", *(guard.sentence for guard in guards)])


def about_entries(entries: Entries) -> Iterator[Finding]:
    """Findings on missing and censored results."""
    missing = ~np.isfinite(entries.value)
    for code, chosen, text in (
        ("missing", missing, "No result for {} ({}). A low that follows a missing result is not used."),
        (
            "censored",
            (entries.side != 0) & ~missing,
            "Only a limit for {} ({}), which stands in for the result.",
        ),
    ):
        if numbers := [int(entries.row[i]) for i in np.flatnonzero(chosen).tolist()]:
            said = text.format(counted(len(numbers), "measurement"), row_numbers(numbers))
            yield Finding(code, "particular", said, {"rows": numbers})


def findings(detail: Detail, verdict: Verdict, unit: str) -> Iterator[Finding]:
    """Findings on unused results, inferred levels and the weaknesses of the three-SD rule."""
    if unused := [r.row for r in detail.results[1:] if (r.level, r.follows) == ("low", "unknown")]:
        where = row_numbers(unused)
        text = f"What came before the low sample in {where} is not known, so it was not used there."
        yield Finding("predecessor-unknown", "warned", text, {"rows": unused})
    if detail.levels_from == "results":
        text = "High and low samples were told apart by their results, which fall into two distinct groups."
        yield Finding("levels-from-results", "routine", text)
    if detail.rule != "three-sd":
        return
    if detail.low_after_low.sd < detail.reporting_step / math.sqrt(12):
        step = with_unit(as_measured(detail.reporting_step), unit)
        text = f"The low results hardly vary, so the SD is that of rounding to {step}."
        yield Finding("sd-at-rounding-floor", "warned", text, {"step": detail.reporting_step})
    if verdict == "accepted":
        high = detail.carry_over.high
        text = (
            "The three-SD rule is easier to pass the noisier the method, and ignores clinical "
            f"need. These results allow a carry-over of up to {_amount(high, detail, unit)}. To "
            "judge that, state an allowable carry-over" + hint(", as allowable_carry_over") + "."
        )
        yield Finding(
            "three-sd-rule", "particular" if high > detail.limit else "routine", text, {"high": high}
        )
