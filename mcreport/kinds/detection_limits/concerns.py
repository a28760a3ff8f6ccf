"""The findings of a study of detection limits."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcreport.display import as_given, counted, hint, listed, significant, with_unit
from mcreport.ingest.entries import Entries
from mcreport.kinds.detection_limits.estimates import Quantitation
from mcreport.kinds.detection_limits.samples import Sample
from mcreport.kinds.detection_limits.settings import Keys
from mcreport.kinds.findings import Finding
from mcreport.kinds.wording import row_numbers

# The usual design has three days.
FEWEST_DAYS = 3
# So many equal results suggest rounding or truncation. A judgement.
FEWEST_IDENTICAL = 5


def below_the_limit(
    limits: Sequence[float], keys: Keys, found: Quantitation | None, unit: str
) -> Iterator[Finding]:
    """A finding for each decision limit that is below the claimed or the estimated LoQ, or the LoD."""
    floors = []
    for name, claim in (("LoQ", keys.claimed_loq), ("LoD", keys.claimed_lod)):
        if claim:
            floors.append((claim, f"the claimed {name} of {with_unit(as_given(claim), unit)}"))
    if found and found.reached != "below":
        level = found.loq if found.reached == "within" else found.highest
        words = f"{'over ' * (found.reached == 'above')}{with_unit(significant(level), unit)}"
        floors.append((level, f"the LoQ found here for a CV of {as_given(found.cv_percent)}%, {words}"))
    for limit in limits:
        if above := [floor for floor in floors if limit < floor[0]]:
            yield Finding(
                "limit-below-loq",
                "particular",
                f"The decision limit {with_unit(as_given(limit), unit)} is below {above[0][1]}, "
                "so results there cannot be relied on as numbers.",
                {"limit": limit, "loq": above[0][0]},
            )


def of_the_design(entries: Entries, samples: Sequence[Sample]) -> Iterator[Finding]:
    """Findings on missing and censored results, too few days, and results that do not vary."""
    known = np.isfinite(entries.value)
    for code, mask, treatment in (
        ("missing", ~known, "A missing result counts against an acceptance."),
        ("censored", known & (entries.side != 0), "Each counts only where its limit settles the comparison."),
    ):
        if mask.any():
            rows = list(dict.fromkeys(entries.row[at] for at in np.flatnonzero(mask).tolist()))
            text = f"{counted(int(mask.sum()), f'{code} result')}, in {row_numbers(rows)}. {treatment}"
            yield Finding(f"{code}-results", "warned", text, {"count": int(mask.sum()), "rows": rows})
    days = {day for day, yes in zip(entries.labels.get("day", ()), known, strict=False) if day and yes}
    if 0 < len(days) < FEWEST_DAYS:
        text = f"The results are from {counted(len(days), 'day')}. At least {FEWEST_DAYS} are usual."
        yield Finding("few-days", "warned", text, {"days": len(days)})
    if same := [each.title for each in samples if each.sd == 0 and each.n >= FEWEST_IDENTICAL]:
        text = f"The results of {listed(same)} do not vary. They may have been rounded, or cut off at zero."
        yield Finding("identical-results", "warned", text, {"samples": same})


def unused_goal(keys: Keys) -> Iterator[Finding]:
    """A finding if a total error is stated without the LoQ at which it must hold."""
    if keys.loq_total_error and not keys.claimed_loq:
        text = (
            "The total error at the LoQ"
            + hint(" (loq_total_error)")
            + " was not judged. State the claimed LoQ"
            + hint(" (claimed_loq)")
            + ", the level at which it must hold."
        )
        yield Finding("goal-without-claim", "particular", text)
