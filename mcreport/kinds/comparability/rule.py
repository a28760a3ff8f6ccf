"""One instrument's verdict."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from scipy import special

from mcreport.display import hint, listed, significant
from mcreport.kinds.comparability.criteria import Criteria
from mcreport.kinds.comparability.differences import Differences
from mcreport.kinds.comparability.reference import median_of
from mcreport.kinds.comparability.results import Instrument, LevelBias, SampleDifference
from mcreport.kinds.comparability.statistics import ONE_SIDED
from mcreport.kinds.comparability.table import ONE_MATERIAL, Table
from mcreport.kinds.findings import Guard
from mcreport.kinds.section import Measured
from mcreport.kinds.thresholds import (
    MOST_BEYOND_TOTAL_ERROR,
    TOTAL_ERROR_ALPHA,
)
from mcreport.kinds.verdicts import Verdict, interval_verdict
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats, Mask

# Unnamed results with a larger CV are not plausibly one material.
_WIDEST_MATERIAL_CV = 0.2
_NOISE = 1 + 1e-9

TOO_FEW = Guard(
    "too-few",
    "there are too few results to compare",
    "Measure three or more samples on every instrument or lot, or one material three or more times on each.",
)
NO_MAJORITY = Guard(
    "no-majority",
    "it differs from the others, but they do not agree well enough to show that it is at fault",
    ("Name the instrument or lot that you trust as the reference" + hint(": x under [comparability]") + "."),
)


def judge(
    table: Table,
    own: int,
    peers: list[int],
    criteria: Criteria,
    measured: Mapping[str, Measured],
    offset: float | None,
) -> tuple[Instrument, list[Guard]]:
    """Judges instrument `own` against its peers, and returns the result with the guards that hold.

    `offset` is its distance from the median of all in allowances, or None where there is a reference.
    """
    targets = median_of(table.means[:, peers])
    paired = np.isfinite(table.means[:, own] - targets)
    shown = Differences(table, own, peers, np.flatnonzero(paired), measured)
    unjudged = paired & (criteria.at(targets) == 0)
    used = replace(shown, rows=np.flatnonzero(paired & ~unjudged))
    beyond = _beyond_total_error(shown, criteria)
    found = Instrument(
        table.names[own],
        "inconclusive" if criteria.bias else "not-assessed",
        tuple(table.names[at] for at in peers),
        len(used.rows),
        samples=_samples(shown, criteria, beyond),
    )
    guards = list(_data_guards(table, own, peers, targets, unjudged))
    if not used.enough:
        return _with(found, found.verdict, [TOO_FEW, *guards])
    found = _estimated(found, used)
    if not criteria.bias:
        return _with(found, "not-assessed", guards)
    allowed = criteria.at(used.targets)
    share, levels = used.mean(allowed), used.levels(allowed)
    verdict, held = _by_bias(used, allowed, share, levels)
    if verdict == "not-accepted" and offset is not None and abs(share.estimate) > 1 >= offset:
        verdict, held = "inconclusive", [NO_MAJORITY]
    guards = held + guards + list(filter(None, [criteria.too_wide(used.targets)]))
    count, judged = sum(int(each.sum()) for each in beyond), sum(map(len, beyond))
    if count >= MOST_BEYOND_TOTAL_ERROR * judged:
        reason = f"the total allowable error is exceeded in {count} of {judged} results"
        remedy = "Find the cause of the differences beyond the total allowable error, and repeat the study."
        guards.append(Guard("total-error", reason, remedy))
        clear = count > 1 and special.bdtrc(count - 1, judged, MOST_BEYOND_TOTAL_ERROR) < TOTAL_ERROR_ALPHA
        if clear and NO_MAJORITY not in guards:
            verdict = "not-accepted"
    if guards and verdict == "accepted":
        verdict = "inconclusive"
    return _with(replace(found, share=share, levels=levels), verdict, guards)


def _with(found: Instrument, verdict: Verdict, guards: list[Guard]) -> tuple[Instrument, list[Guard]]:
    return replace(found, verdict=verdict, reasons=tuple(guard.reason for guard in guards)), guards


def _estimated(found: Instrument, used: Differences) -> Instrument:
    found = replace(found, difference=used.mean(np.ones(len(used.rows))))
    if used.targets.min() <= 0 or np.min(used.targets + used.values) < 0:
        return found
    scale = used.targets / 100
    percent = used.mean(scale)
    return replace(found, percent=percent) if percent.estimate > -100 else found


def _within(found: Estimate, allowed: float) -> Verdict:
    return interval_verdict(found, -allowed, allowed)


def _by_bias(
    used: Differences, allowed: Floats, share: Estimate, levels: tuple[LevelBias, ...]
) -> tuple[Verdict, list[Guard]]:
    verdict = _within(share, 1)
    if verdict == "not-accepted":
        return verdict, [Guard("bias", "the mean difference is beyond the allowance")]
    for each in levels:
        # One stray sample at the end of the range can tilt the line, and must not fail the instrument.
        supported = used.by_material or np.sum(np.sign(each.bias.estimate) * used.values > allowed) >= 2
        # The line's margin is doubled, as it is tried at several levels and may misjudge the error at each.
        margin = (each.bias.high - each.bias.estimate) * (1 if used.by_material else 2)
        if supported and abs(each.bias.estimate) - margin > each.allowable:
            reason = f"the bias at {significant(each.level)} is beyond the allowance"
            return "not-accepted", [Guard("bias-at-level", reason)]
    if verdict == "inconclusive":
        reason = "the interval of the mean difference crosses the allowance"
        return verdict, [Guard("crosses", reason, _more_results(used, allowed, share))]
    if doubtful := [significant(e.level) for e in levels if _within(e.bias, e.allowable) != "accepted"]:
        where = listed(doubtful)
        reason = f"the mean difference is within the allowance, but the bias at {where} may not be"
        return "inconclusive", [Guard("bias-at-level", reason, f"Measure more samples near {where}.")]
    return verdict, []


def _more_results(used: Differences, allowed: Floats, share: Estimate) -> str:
    room, (_, run) = 1 - abs(share.estimate), used.errors(allowed)
    if room <= 0:
        return "The estimate is beyond the allowance. Check the calibration, and repeat the study."
    if run.margin(ONE_SIDED) >= room:
        return (
            "Run-to-run error alone could take the difference beyond the allowance, so more samples in one "
            "run will not settle it. Check the calibration, or compare the methods over several days."
        )
    return f"Measure more {'replicates' if used.by_material else 'samples'} on every instrument or lot."


def _data_guards(
    table: Table, own: int, peers: list[int], targets: Floats, unjudged: Mask
) -> Iterator[Guard]:
    if twins := [table.names[sum(pair) - own] for pair in table.copies if own in pair]:
        yield Guard(
            "copied",
            f"its results look like a copy of those of {listed(twins)}",
            "Check that the columns are separate measurements. If so, export more digits or add samples.",
        )
    side, theirs = table.side[:, own], table.side[:, peers]
    alike = (side != 0) & (theirs == side[:, None]).any(axis=1) & np.isnan(targets)
    opposed = (side != 0) & (np.isfinite(targets) | theirs.any(axis=1)) & ~alike
    if np.any(opposed | (np.isfinite(table.means[:, own]) & np.isnan(targets) & theirs.any(axis=1))):
        yield Guard(
            "censored",
            "a sample is censored on one side only, so its difference could be of any size",
            "Replace the censored samples with ones inside the measuring range.",
        )
    if np.any(table.means[unjudged, own] != targets[unjudged]):
        yield Guard(
            "zero-target",
            "a sample differs from a target of zero, where a percentage allows nothing",
            'Add an amount to the allowance, as in "10% or 0.2".',
        )
    values = table.cells.get((0, own), np.empty(0)) if table.samples == (ONE_MATERIAL,) else np.empty(0)
    if len(values) > 1 and values.std(ddof=1) > _WIDEST_MATERIAL_CV * abs(values.mean()):
        yield Guard(
            "not-one-material",
            "the results have no sample names, and scatter too widely for one material",
            "Add a column that names each result's sample.",
        )


def _beyond_total_error(shown: Differences, criteria: Criteria) -> list[Mask]:
    """For each sample's replicates, since the total error is that of a single result."""
    total = criteria.total
    return [
        np.abs(shown.table.cells[row, shown.own] - target) > (total.at(target) * _NOISE if total else np.inf)
        for row, target in zip(shown.rows.tolist(), shown.targets.tolist(), strict=True)
    ]


def _samples(shown: Differences, criteria: Criteria, beyond: list[Mask]) -> tuple[SampleDifference, ...]:
    columns = (shown.rows, shown.targets, shown.values, criteria.at(shown.targets))
    return tuple(
        SampleDifference(
            shown.table.samples[row],
            float(shown.table.means[row, shown.own]),
            target,
            difference,
            100 * difference / target if target > 0 else None,
            allowed if criteria.bias else None,
            bool(outside.any()),
        )
        for row, target, difference, allowed, outside in zip(
            *(column.tolist() for column in columns), beyond, strict=True
        )
    )
