"""The findings of a precision study."""

from collections.abc import Iterator, Sequence

from mcreport.display import counted, hint, listed, significant, with_unit
from mcreport.ingest.entries import Entries
from mcreport.kinds.findings import Finding
from mcreport.kinds.precision.materials import Material
from mcreport.kinds.precision.results import Summary
from mcreport.kinds.precision.settings import COMPONENTS
from mcreport.kinds.wording import row_numbers

_LEFT_OUT = {
    "censored": "given as < or >, so the imprecision is understated",
    "no-result": "missing",
    "no-day": "without a day",
}
# Days that differ by this many times the repeatability are more likely different materials.
MIXED_FROM = 20


def imprecision_text(summary: Summary, unit: str, *, largest: bool = False) -> str:
    """A phrase such as "a within-laboratory CV of 2.1%": the estimate, or else its `largest` value."""
    for component, name in reversed(COMPONENTS.items()):
        cv, sd = getattr(summary, f"{component}_cv"), getattr(summary, f"{component}_sd")
        if sd.estimate > 0:
            most = (
                (summary.largest_cv, summary.largest_sd) if component == "within_lab" else (cv.high, sd.high)
            )
            percent, amount = most if largest else (cv.estimate, sd.estimate)
            if percent > 0:
                return f"a {name} CV of {significant(percent)}%"
            return f"a {name} SD of {with_unit(significant(amount), unit)}"
    return "no measurable imprecision"


def of_material(material: Material, unit: str, treatment: str) -> Iterator[Finding]:
    """Findings on one material's unused results, outlier and design.

    `treatment` says what was done with any outlier.
    """
    label, summary = material.label, material.whole.summary
    for status, why in _LEFT_OUT.items():
        if results := material.with_status(status):
            rows = list(dict.fromkeys(each.row for each in results))
            text = f"{label} has {counted(len(results), 'result')} {why} ({row_numbers(rows)}; not analysed)."
            yield Finding(status, "warned" if status == "no-result" else "particular", text, {"rows": rows})
    if material.trimmed:
        (outlier,) = material.with_status("outlier")
        text = (
            f"{label} has an outlier by Grubbs' test: {outlier.text} in row {outlier.row}. It has "
            f"{imprecision_text(summary, unit)} with that result, and "
            f"{imprecision_text(material.trimmed.summary, unit)} without. {treatment}"
        )
        yield Finding("outlier", "particular", text.strip(), {"row": outlier.row, "value": outlier.value})
    if summary.n > 1 and 0 in (summary.repeatability_sd.estimate, summary.within_lab_sd.estimate):
        text = f"The replicates of {label} are identical: its imprecision is below the reporting resolution."
        yield Finding("below-resolution", "particular", text)
    elif summary.between_day_sd > MIXED_FROM * summary.repeatability_sd.estimate:
        text = f"The days of {label} differ far more than its replicates. Check that it is one material."
        yield Finding("mixed-materials", "particular", text)
    if summary.days == 1:
        text = f"{label} has results of one day only, or no days, so no within-laboratory imprecision."
        yield Finding("one-day", "warned", text)


def of_study(entries: Entries, materials: Sequence[Material], unjudged: Sequence[str]) -> Iterator[Finding]:
    """Findings on missing days, levels without a requirement, and methods that are not recognised."""
    if any(entries.labels.get("run", ())) and not any(entries.labels.get("day", ())):
        yield Finding("runs-as-days", "warned", "The file gives no days, so each run is taken as a day.")
    if unjudged:
        text = f"No requirement applies to {listed(list(unjudged))}, so the verdict leaves that out."
        yield Finding("level-not-judged", "particular", text)
    if unknown := list(dict.fromkeys(each.method or "(unnamed)" for each in materials if not each.role)):
        text = f"The precision of {listed(unknown)} is not used in other experiments." + hint(
            " For that, the name must be the name or instrument under [candidate] or [comparative]."
        )
        yield Finding("method-unknown", "warned", text)
