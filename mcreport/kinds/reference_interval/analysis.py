"""Counts each partition's samples outside its interval, and gives the verdict."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mcreport.display import counted, hint, listed
from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context
from mcreport.kinds.findings import Finding
from mcreport.kinds.reference_interval import distribution, statements
from mcreport.kinds.reference_interval.detail import Detail, Partition, Sample
from mcreport.kinds.reference_interval.rule import judge
from mcreport.kinds.reference_interval.samples import Person, count_of, in_sets, placed, sort_entries
from mcreport.kinds.reference_interval.settings import Keys, Limits, stated_intervals
from mcreport.kinds.reference_interval.transference import transferred_limits
from mcreport.kinds.section import Requirement, Section
from mcreport.kinds.verdicts import worst_verdict
from mcreport.kinds.wording import row_numbers
from mcreport.stats.fits import Estimate

LABEL = "Samples outside the interval"


def _about_sets(name: str, sets: Sequence[Sequence[Sample]], by_order: bool) -> Iterator[Finding]:
    of = f" ({name})" if name else ""
    if by_order:
        text = (
            f"The 40 samples{of} were taken as a first and a second set of 20, in the order of the file. "
            "If they were one set, add a column Set that holds 1 for all."
        )
        yield Finding("sets-by-order", "particular", text)
    first = {each.name for each in sets[0]} - {""}
    if shared := [each.name for later in sets[1:] for each in later if each.name in first]:
        text = f"Both sets{of} have samples called {listed(shared, 3)}. A second set must be of other people."
        yield Finding("sets-share-samples", "particular", text, {"count": len(shared)})


def _partition(
    entries: Entries, name: str, people: Sequence[Person], limits: Limits | None
) -> tuple[Partition, list[Finding]]:
    samples = placed(entries, people, limits)
    value = np.array([each.value for each in samples])
    side = np.array([each.side for each in samples], np.int8)
    for position in np.flatnonzero(distribution.outliers(value) & (side == 0)):
        samples[position] = replace(samples[position], outlier=True)
    sets, by_order = in_sets(people, samples)
    counts, total = tuple(map(count_of, sets)), count_of(samples)
    ruling = judge(counts)
    lower, upper = (limits.lower, limits.upper) if limits else (None, None)
    own = distribution.nonparametric_limits(value, side) or (None, None)
    partition = Partition(
        name=name,
        lower=lower,
        upper=upper,
        verdict=ruling.verdict if limits else "not-assessed",
        n=total.n,
        below=sum(each.place == "below" for each in samples),
        above=sum(each.place == "above" for each in samples),
        outside=total.outside,
        sets=counts,
        basis=ruling.basis,
        deciding=ruling.count,
        median=distribution.median(value, side),
        share_filled=distribution.share_filled(value, lower, upper) if limits else math.nan,
        nonparametric_lower=own[0],
        nonparametric_upper=own[1],
        samples=tuple(samples),
    )
    return partition, [*_about_sets(name, sets, by_order), *statements.partition_findings(partition)]


def _requirement(partition: Partition) -> Requirement:
    count = partition.deciding
    label = LABEL + (f", {partition.name}" if partition.name else "")
    label += "" if partition.basis == "all" else f", {partition.basis} set"
    found = Estimate(float(count.outside) if count.n else math.nan)
    return Requirement(label, found, None, float(count.allowed), partition.verdict)


def _unapplied_exclusions(entries: Entries, context: Context) -> Iterator[Finding]:
    names = set(entries.labels.get("sample", ()))
    if named := [each.sample for each in context.settings.exclusions if each.sample in names]:
        text = f"Exclusions apply to the method comparison only, so this check still counts {listed(named)}."
        yield Finding("exclusions-not-applied", "warned", text)


def analyse(entries: Entries, context: Context) -> Section:
    """Judges each partition. The analyte's verdict is the worst of theirs."""
    stated = stated_intervals(context.keys(Keys))
    found = sort_entries(entries, list(stated) or [""])
    judged = [_partition(entries, name, people, stated.get(name)) for name, people in found.people.items()]
    partitions = tuple(partition for partition, _ in judged)
    carried, about_carried = transferred_limits(
        stated, context.comparison() if stated else None, entries.unit
    )
    detail = Detail(partitions, carried, tuple(found.missing), tuple(found.repeated), tuple(found.unplaced))

    verdict = worst_verdict(each.verdict for each in partitions)
    said = (
        [statements.statement(each, entries.unit) for each in partitions]
        if stated
        else [statements.NOT_STATED]
    )
    to_settle = [sentence for each in partitions for sentence in statements.to_settle(each)]
    if found.unplaced:
        # They may belong to a stated partition, and lie outside its interval.
        verdict = "inconclusive" if verdict == "accepted" else verdict
        said.append(f"{counted(len(found.unplaced), 'result')} matched no stated partition.")
        names = listed(list(stated))
        if "partition" in entries.labels:
            fix = (
                f"The stated partitions are {names}. Correct the partition in "
                f"{row_numbers(found.unplaced)}, or state an interval for it"
            )
            to_settle.insert(0, fix + hint(" under reference_interval") + ".")
        else:
            to_settle = [f"Add a column Partition that says which of {names} each sample belongs to."]
    if verdict == "accepted":
        said.append(statements.BLIND_SPOT)
    return Section(
        n=sum(each.n for each in partitions),
        verdict=verdict,
        statement=" ".join(said),
        requirements=tuple(map(_requirement, partitions)) if stated else (),
        concerns=(
            *(finding for _, findings in judged for finding in findings),
            *statements.row_findings(detail),
            *_unapplied_exclusions(entries, context),
            *about_carried,
        ),
        to_settle=tuple(to_settle),
        detail=detail,
    )
