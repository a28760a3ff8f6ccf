"""The sentences of a reference-interval study."""

from collections.abc import Iterator, Sequence

from mcreport.display import counted, hint, listed, with_unit
from mcreport.kinds.findings import Finding, Severity
from mcreport.kinds.reference_interval.detail import Detail, Partition, Sample
from mcreport.kinds.reference_interval.distribution import FEWEST_FOR_OUTLIERS
from mcreport.kinds.reference_interval.rule import SET_SIZE
from mcreport.kinds.wording import row_numbers

# Results that fill less of the interval suggest that it is too wide. A judgement.
SMALL_SHARE = 0.6
NOT_STATED = "No reference interval is stated." + hint(
    " Add one to the analyte's section of the study file, in the form reference_interval = [135, 145]."
)
BLIND_SPOT = "This check cannot detect an interval that is too wide, and often misses one that is shifted."


def _of(partition: Partition) -> str:
    return f" ({partition.name})" if partition.name else ""


def statement(partition: Partition, unit: str) -> str:
    """One partition's count in words."""
    interval = with_unit(partition.interval, unit) + _of(partition)
    if not partition.samples:
        return f"There are no results to check against {interval}."
    count = partition.deciding
    where = "" if partition.basis == "all" else f" in the {partition.basis} set"
    text = f"{count.outside} of {counted(count.n, 'sample')}{where} {'is' if count.outside == 1 else 'are'} "
    text += f"outside {interval}" + (f", and {count.doubtful} more may be" if count.doubtful else "")
    if count.n < SET_SIZE and partition.verdict == "inconclusive":
        text += f"; at least {SET_SIZE} samples are needed."
    else:
        text += f"; at most {count.allowed} may be" + f" in {SET_SIZE}" * (count.n < SET_SIZE) + "."
    if partition.basis == "second":
        text += f" The first set had {partition.sets[0].outside} of {partition.sets[0].n} outside."
    return text


def to_settle(partition: Partition) -> Iterator[str]:
    """What to do next for a partition that is inconclusive or not accepted."""
    count, of = partition.deciding, _of(partition)
    if partition.verdict == "not-accepted":
        yield (
            f"Check the unit, the calibration and the donors' health{of}. If they are in order, "
            "verify another interval or establish your own on at least 120 people."
        )
    elif partition.verdict != "inconclusive":
        return
    elif count.n < SET_SIZE:
        more = " more" * bool(partition.samples)
        yield f"Measure {counted(SET_SIZE - count.n, f'{more} sample'.strip())} from healthy people{of}."
    elif count.outside <= count.allowed:
        yield f"Settle whether the doubtful samples{of} are inside the interval, or measure other people."
    else:
        yield (
            f"Measure a second set of {max(SET_SIZE, count.n)} other healthy people{of}. "
            "Add them to the file, with a column Set that holds 1 for the present results and 2 for the new."
        )


def _about(code: str, severity: Severity, text: str, samples: Sequence[Sample]) -> Iterator[Finding]:
    if samples:
        named = listed([each.described for each in samples])
        yield Finding(code, severity, f"{text}: {named}.", {"rows": [each.row for each in samples]})


def partition_findings(partition: Partition) -> Iterator[Finding]:
    """Findings on outliers, censored and repeated results, and an interval that may be too wide."""
    of, samples = _of(partition), partition.samples
    flagged = [each for each in samples if each.outlier]
    # A large sample of a skewed analyte always has some.
    telling = partition.verdict != "accepted" or partition.n <= 2 * SET_SIZE
    yield from _about(
        "outliers",
        "particular" if telling and any(each.outside for each in flagged) else "routine",
        f"Flagged as outlying{of}, and counted like any other",
        flagged,
    )
    yield from _about(
        "censored",
        "warned",
        f"Reported only as a limit{of}, which settles whether the result is inside",
        [each for each in samples if each.side and (each.outside or each.place == "inside")],
    )
    yield from _about(
        "censored-undetermined",
        "particular",
        f"Reported only as a limit{of}, and counted against acceptance because the result may be outside",
        [each for each in samples if each.place == "undetermined"],
    )
    yield from _about(
        "repeat-outside",
        "particular",
        f"Inside at first but not on repeat{of}, and counted against acceptance",
        [each for each in samples if each.repeat_outside],
    )
    if (
        partition.n >= FEWEST_FOR_OUTLIERS
        and partition.outside <= partition.deciding.allowed
        and partition.share_filled < SMALL_SHARE
    ):
        text = (
            f"The results{of} fill only {100 * partition.share_filled:.0f}% of the interval. It may be too "
            "wide for these people, and the count outside cannot fail an interval that is too wide."
        )
        yield Finding("interval-may-be-too-wide", "particular", text, {"share": partition.share_filled})


def row_findings(detail: Detail) -> Iterator[Finding]:
    """Findings on rows that are missing, repeated or in no stated partition."""
    for code, numbers, text in (
        ("missing", detail.missing_rows, "{} without a result did not count ({})."),
        ("repeated", detail.repeated_rows, "{} repeated an earlier sample ({}). Each person counts once."),
        ("unplaced", detail.unplaced_rows, "{} matched no stated partition and could not be judged ({})."),
    ):
        if numbers:
            said = text.format(
                counted(len(numbers), "sample" if code == "missing" else "result"), row_numbers(numbers)
            )
            yield Finding(code, "particular", said, {"rows": list(numbers)})
