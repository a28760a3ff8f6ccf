"""The findings of a comparability study."""

from collections.abc import Iterator

import numpy as np

from mcreport.display import as_given, counted, hint, listed, significant
from mcreport.ingest.entries import Entries
from mcreport.kinds.comparability.results import Comparability, Drift, Instrument
from mcreport.kinds.findings import Finding
from mcreport.kinds.wording import row_numbers
from mcreport.study.settings import Analyte

# A decision limit is covered up to this share beyond the lowest or highest sample. A judgement.
REACH = 0.2


def concerns(entries: Entries, detail: Comparability, settings: Analyte) -> Iterator[Finding]:
    """Findings on drift, results left out, each instrument, the settings and the design."""
    yield from (_drifted(each) for each in detail.drift if each.exceeds)
    yield from _left_out(entries)
    for each in detail.instruments:
        yield from _of_instrument(each, len(detail.results))
    yield from _of_settings(detail, settings)
    if detail.by_material:
        yield Finding(
            "few-materials",
            "warned",
            f"The results are replicates of {counted(len(detail.results), 'material')}. They say nothing of "
            "other levels, and patients' samples may behave differently.",
        )
    if not detail.run_to_run_included:
        yield Finding(
            "run-to-run-unknown",
            "routine",
            "One run cannot see run-to-run error, which moves all samples alike, so the "
            "intervals may be too narrow. With a precision study in the same "
            + hint("study file", "report")
            + ", they allow for it.",
        )


def _drifted(drift: Drift) -> Finding:
    size, allowed = drift.percent.estimate, drift.allowable_percent or 0
    over = "changes of lot" if drift.series == "successive" else "studies"
    return Finding(
        "drift",
        "particular",
        f"{drift.instrument} has drifted by {significant(size, signed=True)}% over {len(drift.steps)} "
        f"{over}, which exceeds the allowance of {significant(allowed)}%.",
        {"instrument": drift.instrument, "percent": size, "allowable_percent": allowed},
    )


def _left_out(entries: Entries) -> Iterator[Finding]:
    nameless = np.array([not name for name in entries.labels["method"]], dtype=bool)
    for code, chosen, why in (
        ("censored", entries.side != 0, "censored, with any replicates"),
        ("missing", ~np.isfinite(entries.value), "missing or unreadable"),
        ("no-instrument", nameless, "naming no instrument or lot"),
    ):
        if count := int(chosen.sum()):
            rows = sorted({int(entries.row[at]) for at in np.flatnonzero(chosen).tolist()})
            text = f"Left out as {why}: {counted(count, 'result')}, in {row_numbers(rows, 30)}."
            yield Finding(code, "particular", text, {"count": count, "rows": rows})


def _of_instrument(found: Instrument, samples: int) -> Iterator[Finding]:
    if found.n < samples:
        text = (
            f"{found.name} is judged on {found.n} of {counted(samples, 'sample')}. The rest lack a result or "
            "a target, or have a target of zero."
        )
        yield Finding("unpaired", "warned", text, {"instrument": found.name, "used": found.n})
    if beyond := sum(each.beyond_total_error for each in found.samples):
        text = f"{found.name} exceeds the total allowable error in {counted(beyond, 'sample')}."
        yield Finding("total-error", "particular", text, {"instrument": found.name, "count": beyond})
    far = sum(bool(each.allowable and abs(each.difference) > 2 * each.allowable) for each in found.samples)
    if far and found.verdict == "accepted":
        text = f"{found.name} differs by over twice the allowable bias in {counted(far, 'sample')}."
        yield Finding("far-samples", "particular", text, {"instrument": found.name, "count": far})


def _of_settings(detail: Comparability, settings: Analyte) -> Iterator[Finding]:
    targets = [sample.target for each in detail.instruments for sample in each.samples]
    low, high = min(targets, default=0), max(targets, default=0)
    if outside := [x for x in settings.limits if not low - REACH * abs(low) <= x <= high + REACH * abs(high)]:
        text = f"The samples do not reach the decision limit of {listed(list(map(as_given, outside)))}."
        yield Finding("limit-not-covered", "particular", text, {"limits": outside})
    if {each.sample for each in settings.exclusions} & {each.sample for each in detail.results}:
        text = "The analyte's exclusions apply to the method comparison only." + hint(
            " List any under [comparability]."
        )
        yield Finding("exclusions-not-applied", "particular", text)
    if settings.allowable is None and settings.total_allowable_error is not None:
        text = (
            "No allowable bias is stated, so the mean difference is held only to the total allowable error."
        )
        yield Finding("total-error-only", "particular", text)
