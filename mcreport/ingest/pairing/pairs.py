"""Pairing the two methods' parts of one analyte, so that every row ends in an entry with a status."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mcreport.display import counted
from mcreport.ingest import limits
from mcreport.ingest.dataset import EQUIVOCAL, INVALID, AnalyteData, MethodResults, RowStatus
from mcreport.ingest.labels import Floats, Labels, Mask, Rows
from mcreport.ingest.mapping import AXES, NEITHER, ROLES, X, Y
from mcreport.ingest.pairing.identities import Identities
from mcreport.ingest.pairing.parts import Part
from mcreport.ingest.pairing.repeats import one_row_per_level, superseded
from mcreport.ingest.pairing.replicates import agreed, merged
from mcreport.ingest.values.cells import PYTHON_MISSING

# This many samples with no entry are a subgroup of their own. A judgement.
_LEAST_UNLABELLED = 3
RERUN = "repeated run"


@dataclass(eq=False)
class _Side:
    """One method's rows, arranged by the entry of the output that each belongs to.

    `kept` are positions in the part. `keys` says which entry each belongs to, and `members` is the reverse: a
    row of positions for each entry, padded with −1. Where each of the part's results is `apart`, an entry has
    one position, and `column` says which of its replicates.
    """

    part: Part
    kept: Rows
    names: list[str]
    samples: Rows
    keys: Rows
    apart: bool
    members: Rows = field(init=False)
    column: Rows = field(init=False)

    @property
    def first(self) -> Rows:
        return self.members[:, 0]


class Paired(NamedTuple):
    """One analyte's pairs, and the rows that they came from.

    `rows` has, for each method's part, the position in it of each entry's first row, or −1.
    """

    data: AnalyteData
    rows: dict[Part, Rows]


def _picked(items: list[str], positions: Rows) -> list[str]:
    return list(map(items.__getitem__, positions.tolist()))


def _kept(part: Part, parts: list[Part], identities: Identities) -> Rows:
    """The positions that count. An empty cell in a wide table counts only as the missing half of a pair."""
    if not part.unrequested.any():
        return np.arange(len(part))
    samples = identities.of_samples(part)
    wanted = np.zeros(len(samples), bool)
    for other in parts:
        if other is not part and other.axis != NEITHER:
            wanted |= np.isin(samples, identities.of_samples(other)[~other.unrequested])
    halves = np.flatnonzero(part.unrequested & wanted & ~np.isin(samples, samples[~part.unrequested]))
    once = halves[np.unique(samples[halves], return_index=True)[1]]
    return np.union1d(np.flatnonzero(~part.unrequested), once)


def kept_rows(parts: list[Part], identities: Identities) -> Iterator[tuple[Part, Rows, Rows]]:
    """Each part, the positions in it that count, and their samples."""
    separate = any(part.series.separate for part in parts)
    for part in parts:
        kept = _kept(part, parts, identities)
        samples = identities.of_samples(part)[kept]
        if separate and part.table.is_side_by_side:
            samples = identities.of_rows(part)[kept]
        elif separate and part.axis == X:
            once = one_row_per_level(part, kept, samples)
            kept, samples = kept[once], samples[once]
        yield part, kept, samples


def _sides(parts: list[Part], identities: Identities) -> list[_Side]:
    calls = {part.axis: part.series.calls for part in parts}
    against_levels = calls.get(Y, False) and not calls.get(X, True)
    runs = []
    for part, kept, samples in kept_rows(parts, identities):
        if part.axis == NEITHER or part.series.separate:
            dropped = np.full(len(kept), part.axis == NEITHER)
        else:
            dropped = superseded(part, kept, samples) | part.identical[kept]
        runs.append((part, kept, samples, identities.of_rows(part)[kept], dropped))
    used = np.concatenate([rows[~dropped] for *_, rows, dropped in runs])
    sides = []
    for part, kept, samples, rows, dropped in runs:
        # The empty half of a row that is used for the other method is no rerun.
        real = ~(dropped & part.empty[kept] & np.isin(rows, used)) if dropped.any() else ~dropped
        keys, names = np.where(dropped, -1 - rows, samples), identities.printed(part, kept[real])
        sides.append(
            _Side(part, kept[real], names, samples[real], keys[real], against_levels and part.axis == Y)
        )
    return sides


def _place(sides: list[_Side]) -> tuple[list[str], Mask]:
    """Fill in `members`. Gives each entry's printed ID, and whether it was dropped; those come last."""
    keys, samples = (
        np.concatenate(each) for each in zip(*((side.keys, side.samples) for side in sides), strict=True)
    )
    distinct, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    _, first_seen, of_sample = np.unique(samples, return_index=True, return_inverse=True)
    order = np.lexsort((first, first_seen[of_sample[first]], distinct < 0))
    entries = np.split(np.argsort(order)[inverse], np.cumsum([len(side.keys) for side in sides])[:-1])
    source = np.arange(len(distinct))
    for side, entry in zip(sides, entries, strict=True):
        if side.apart:
            source = _spread(side, entry, len(distinct))
            continue
        by_entry = np.argsort(entry, kind="stable")
        ordered = entry[by_entry]
        turn = np.arange(len(entry)) - np.searchsorted(ordered, ordered)
        side.members = np.full((len(distinct), turn.max(initial=0) + 1), -1, np.intp)
        side.members[ordered, turn] = side.kept[by_entry]
    for side in sides:
        if not side.apart:
            side.members = side.members[source]
    order = order[source]
    return _picked([name for side in sides for name in side.names], first[order]), distinct[order] < 0


def _spread(side: _Side, entry: Rows, count: int) -> Rows:
    """Give each call an entry of its own. Returns the entry that each of those comes from."""
    filled = side.part.remarks.where(bool).reshape(side.part.values.shape) | ~np.isnan(side.part.values)
    filled[:, 0] |= ~filled.any(axis=1)
    rows, columns = np.nonzero(filled[side.kept])
    limits.enforce(len(rows), limits.MAX_PAIRS, "pairs for one analyte", side.part.series.place)
    without = np.setdiff1d(np.arange(count), entry)
    source = np.concatenate([entry[rows], without])
    order = np.argsort(source, kind="stable")
    side.members = np.concatenate([side.kept[rows], np.full(len(without), -1)])[order, None]
    side.column = np.concatenate([columns, np.zeros(len(without), np.intp)])[order]
    if filled.shape[1] > 1:
        side.part.notes.append(f"Each of the {filled.shape[1]} replicates was counted as a separate result.")
    return source[order]


def _calls(side: _Side, values: Floats) -> MethodResults:
    """A qualitative method's results. Against another such method, a sample's replicates count once."""
    found = np.where(side.members[..., None] >= 0, values[side.members], np.nan)
    found = found.reshape(len(found), side.members.shape[1] * values.shape[1])
    value = found[np.arange(len(found)), side.column] if side.apart else agreed(found)
    if not side.apart and found.shape[1] > 1:
        split = int(np.sum((value == EQUIVOCAL) & ((found != EQUIVOCAL) & (found > INVALID)).any(axis=1)))
        side.part.notes.append(
            f"The {ROLES[side.part.axis]} method's replicates count once for each sample, and as equivocal "
            f"where they differ: {counted(split, 'sample')}."
        )
    return MethodResults(value, np.zeros(len(value), np.int8), calls=not np.isnan(value).all())


def _method_results(side: _Side | None, count: int) -> MethodResults:
    if side is None:
        return MethodResults(np.full(count, np.nan), np.zeros(count, np.int8))
    part = side.part
    if part.series.calls:
        return _calls(side, part.values)
    return merged(part.values, part.sides * ~np.isnan(part.values), part.sd, side.members)


def paired(name: str, unit: str, problem: str, parts: list[Part], identities: Identities) -> Paired:
    """Pair one analyte's results by sample, and give each entry its status.

    With a `problem`, samples that would be paired are excluded.
    """
    sides = _sides(parts, identities)
    sample, dropped = _place(sides)
    count = len(sample)
    by_axis = {side.part.axis: side for side in sides}
    results = [_method_results(by_axis.get(axis), count) for axis in (X, Y)]
    present = [
        by_axis[axis].first >= 0 if axis in by_axis else np.zeros(count, bool) for axis in (X, Y, NEITHER)
    ]
    control = np.any([(side.first >= 0) & side.part.control[side.first] for side in sides], axis=0)
    identical = np.any([(side.first >= 0) & side.part.identical[side.first] for side in sides], axis=0)
    missing = [np.isnan(each.value) | (each.calls & (each.value == INVALID)) for each in results]
    status: list[RowStatus] = ["excluded" if problem else "paired"] * count
    remark = ["the analyte could not be compared" if problem else ""] * count
    for at in np.flatnonzero(missing[X] | missing[Y] | control | dropped).tolist():
        if control[at]:
            status[at], remark[at] = "control", "control or calibrator"
        elif present[NEITHER][at]:
            status[at], remark[at] = "excluded", "by neither of the two methods"
        elif identical[at]:
            status[at], remark[at] = "excluded", "a copy of an earlier row"
        elif dropped[at]:
            rule = by_axis[X if present[X][at] else Y].part.table.repeats
            status[at], remark[at] = "excluded", f"{RERUN}: the {rule} result was used"
        elif not (present[X][at] and present[Y][at]):
            status[at], remark[at] = "unmatched", f"only by the {ROLES[X if present[X][at] else Y]} method"
        else:
            reasons = (_why_missing(by_axis[axis], at) for axis in (X, Y) if missing[axis][at])
            status[at], remark[at] = "no-result", "; ".join(reasons)
    candidate_first = [by_axis[axis] for axis in (Y, X) if axis in by_axis]
    timed = next((side for side in candidate_first if side.part.table.time), None)
    time = timed.part.table.time if timed else None
    is_paired = ~(missing[X] | missing[Y] | control | dropped) & (not problem)
    data = AnalyteData(
        name,
        unit,
        sample,
        results[X],
        results[Y],
        status,
        remark,
        time=_time(timed) if timed else None,
        time_scale=time.scale if time else "days",
        time_problem="" if timed else max(side.part.table.time_note for side in sides),
        groups=_groups(candidate_first, is_paired),
        problem=problem,
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )
    return Paired(data, {side.part: side.first for side in candidate_first[::-1]})


def _why_missing(side: _Side, entry: int) -> str:
    part, axis, width = side.part, AXES[side.part.axis], side.part.series.width
    positions = [at for at in side.members[entry].tolist() if at >= 0]
    if {-1, 1} <= set(part.sides[positions].ravel().tolist()):
        return f"{axis}: replicates both below and above the measuring interval"
    if part.sides[positions].any():
        return f"{axis}: no number"
    columns = [side.column[entry]] if side.apart else range(width)
    remarks = (part.remarks.at(at * width + column) for column in columns for at in positions)
    written = [remark for remark in remarks if remark and remark.casefold() not in PYTHON_MISSING]
    return f"{axis}: {', '.join(dict.fromkeys(written)) or 'empty'}"


def _time(side: _Side) -> Floats | None:
    if not len(side.first) or not side.part.table.time:
        return None
    time = np.where(side.first >= 0, side.part.run[side.first], np.nan)
    return time - np.fmin.reduce(time) if side.part.table.time.scale == "days" else time


def _groups(sides: list[_Side], is_paired: Mask) -> dict[str, list[str]]:
    """Each entry's subgroup under each column that divides the pairs.

    From the first of the sides on which a column varies. Where both vary, and differently, from both.
    """
    groups: dict[str, list[str]] = {}
    for side in sides:
        for heading, cells in side.part.groups.items():
            own = Labels(
                [*cells.texts, ""], np.where(side.first >= 0, cells.codes[side.first], len(cells.texts))
            )
            own = own.compacted().folded()
            # An entry that is given only for the odd ones out, such as urine, still divides the samples.
            unlabelled = np.sum(is_paired & ~own.where(bool)) >= _LEAST_UNLABELLED
            if len(set(own[is_paired].distinct()) - {""}) + unlabelled < 2:
                continue
            other = next(
                (each for name, each in groups.items() if name.casefold() == heading.casefold()), None
            )
            if other is None:
                groups[heading] = own.tolist()
            elif (own[is_paired].compacted().codes != Labels.of(other)[is_paired].compacted().codes).any():
                groups[f"{heading} ({side.part.series.method})"] = own.tolist()
    return groups
