"""Pairing the two methods' parts of one analyte, so that every row ends in an entry with a status."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from mcreport.display import counted
from mcreport.ingest import limits
from mcreport.ingest.dataset import EQUIVOCAL, INVALID, AnalyteData, Readings, RowStatus
from mcreport.ingest.identities import Identities
from mcreport.ingest.layout import AXES, NEITHER, ROLES, X, Y
from mcreport.ingest.parts import Part, pick
from mcreport.ingest.repeats import is_series, one_row_per_level, superseded
from mcreport.ingest.replicates import agreed, merged
from mcreport.ingest.values.cells import PYTHON_MISSING

# More levels than this, or fewer samples to a level, and a column is not a set of subgroups unless named.
_MOST_SUBGROUPS = 12
_LEAST_PER_SUBGROUP = 3
RERUN = "repeated run"


@dataclass(eq=False)
class _Side:
    """`kept` are positions in the part. `keys` says which entry each belongs to, and `members` is the
    reverse: a row of positions for each entry, padded with −1. Where each of the part's results is
    `apart`, an entry has one position, and `column` says which of its replicates.
    """

    part: Part
    kept: NDArray[np.intp]
    names: list[str]
    samples: NDArray[np.intp]
    keys: NDArray[np.intp]
    apart: bool
    members: NDArray[np.intp] = field(init=False)
    column: NDArray[np.intp] = field(init=False)

    @property
    def first(self) -> NDArray[np.intp]:
        return self.members[:, 0]


def _kept(part: Part, parts: list[Part], identities: Identities) -> NDArray[np.intp]:
    """An empty cell in a wide table counts only as the missing half of a pair."""
    if part.unrequested is None:
        return np.arange(len(part.positions))
    samples = identities.of_samples(part)
    wanted = np.zeros(len(samples), bool)
    for other in parts:
        if other is not part and other.axis != NEITHER:
            theirs = identities.of_samples(other)
            wanted |= np.isin(samples, theirs if other.unrequested is None else theirs[~other.unrequested])
    halves = np.flatnonzero(part.unrequested & wanted & ~np.isin(samples, samples[~part.unrequested]))
    once = halves[np.unique(samples[halves], return_index=True)[1]]
    return np.union1d(np.flatnonzero(~part.unrequested), once)


def _sides(parts: list[Part], identities: Identities) -> list[_Side]:
    by_axis = {part.axis: part for part in parts}
    calls = (
        by_axis[Y] if X in by_axis and Y in by_axis and by_axis[Y].calls and not by_axis[X].calls else None
    )
    series = calls is not None and is_series(calls, identities.of_samples(calls))
    runs = []
    for part in parts:
        kept = _kept(part, parts, identities)
        samples = identities.of_samples(part)[kept]
        if series and part is calls and not part.export.layout.counted and len(set(samples)) < len(samples):
            part.notes.append("Rows with the same sample ID were counted as separate results at their level.")
        if series and part.export.layout.is_side_by_side:
            samples = identities.of_rows(part)[kept]
        elif series and part.axis == X:
            once = one_row_per_level(part, kept, samples)
            kept, samples = kept[once], samples[once]
        names = identities.printed(part, kept)
        if part.axis == NEITHER or (series and part is calls):
            dropped = np.full(len(kept), part.axis == NEITHER)
        else:
            dropped = superseded(part, kept, samples, names)
        runs.append((part, kept, names, samples, identities.of_rows(part)[kept], dropped))
    used = np.concatenate([rows[~dropped] for *_, rows, dropped in runs])
    sides = []
    for part, kept, names, samples, rows, dropped in runs:
        # The empty half of a row that is used for the other method is no rerun.
        real = np.flatnonzero(~(dropped & part.empty[kept] & np.isin(rows, used)))
        keys = np.where(dropped, -1 - rows, samples)
        sides.append(_Side(part, kept[real], pick(names, real), samples[real], keys[real], part is calls))
    return sides


def _place(sides: list[_Side]) -> tuple[list[str], NDArray[np.bool_]]:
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
    return pick([name for side in sides for name in side.names], first[order]), distinct[order] < 0


def _spread(side: _Side, entry: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """Give each call an entry of its own. Returns the entry that each of those comes from."""
    filled = np.ones((len(side.part.positions), len(side.part.results)), bool)
    for column, results in enumerate(side.part.results):
        filled[[at for at, code in results.codes.items() if not code], column] = False
    filled[:, 0] |= ~filled.any(axis=1)
    rows, columns = np.nonzero(filled[side.kept])
    limits.enforce(len(rows), limits.MAX_PAIRS, "pairs for one analyte", side.part.export.table.place)
    without = np.setdiff1d(np.arange(count), entry)
    source = np.concatenate([entry[rows], without])
    order = np.argsort(source, kind="stable")
    side.members = np.concatenate([side.kept[rows], np.full(len(without), -1)])[order, None]
    side.column = np.concatenate([columns, np.zeros(len(without), np.intp)])[order]
    if filled.shape[1] > 1:
        side.part.notes.append(f"Each of the {filled.shape[1]} replicates was counted as a separate result.")
    return source[order]


def _calls(side: _Side, values: NDArray[np.float64]) -> Readings:
    """Against another qualitative method a sample counts once, however often it was run."""
    found = np.where(side.members[..., None] >= 0, values[side.members], np.nan)
    found = found.reshape(len(found), side.members.shape[1] * values.shape[1])
    value = found[np.arange(len(found)), side.column] if side.apart else agreed(found)
    if not side.apart and found.shape[1] > 1:
        split = int(np.sum((value == EQUIVOCAL) & ((found != EQUIVOCAL) & (found > INVALID)).any(axis=1)))
        side.part.notes.append(
            f"The {ROLES[side.part.axis]} method's replicates count once for each sample, and as equivocal "
            f"where they differ: {counted(split, 'sample')}."
        )
    return Readings(value, np.zeros(len(value), np.int8), calls=not np.isnan(value).all())


def _readings(side: _Side | None, count: int) -> Readings:
    if side is None:
        return Readings(np.full(count, np.nan), np.zeros(count, np.int8))
    values = np.column_stack([results.value for results in side.part.results])
    if side.part.calls:
        return _calls(side, values)
    signs = np.column_stack([results.side for results in side.part.results]) * ~np.isnan(values)
    return merged(values, signs, side.part.sd, side.members)


def paired(name: str, unit: str, problem: str, parts: list[Part], identities: Identities) -> AnalyteData:
    """With a `problem`, samples that would be paired are excluded."""
    sides = _sides(parts, identities)
    sample, dropped = _place(sides)
    count = len(sample)
    by_axis = {side.part.axis: side for side in sides}
    readings = [_readings(by_axis.get(axis), count) for axis in (X, Y)]
    present = [
        by_axis[axis].first >= 0 if axis in by_axis else np.zeros(count, bool) for axis in (X, Y, NEITHER)
    ]
    control = np.any([(side.first >= 0) & side.part.control[side.first] for side in sides], axis=0)
    missing = [np.isnan(each.value) | (each.calls & (each.value == INVALID)) for each in readings]
    status: list[RowStatus] = ["excluded" if problem else "paired"] * count
    remark = ["the analyte could not be compared" if problem else ""] * count
    for at in np.flatnonzero(missing[X] | missing[Y] | control | dropped).tolist():
        if control[at]:
            status[at], remark[at] = "control", "control or calibrator"
        elif present[NEITHER][at]:
            status[at], remark[at] = "excluded", "by neither of the two methods"
        elif dropped[at]:
            rule = by_axis[X if present[X][at] else Y].part.export.hints.repeats
            status[at], remark[at] = "excluded", f"{RERUN}: the {rule} result was used"
        elif not (present[X][at] and present[Y][at]):
            status[at], remark[at] = "unmatched", f"only by the {ROLES[X if present[X][at] else Y]} method"
        else:
            reasons = (_why_missing(by_axis[axis], at) for axis in (X, Y) if missing[axis][at])
            status[at], remark[at] = "no-result", "; ".join(reasons)
    candidate_first = [by_axis[axis] for axis in (Y, X) if axis in by_axis]
    timed = next((side for side in candidate_first if side.part.export.times.values is not None), None)
    return AnalyteData(
        name,
        unit,
        sample,
        readings[X],
        readings[Y],
        status,
        remark,
        time=_time(timed) if timed else None,
        time_scale=timed.part.export.times.scale if timed else "days",
        time_problem="" if timed else max(side.part.export.times.note for side in sides),
        groups=_groups(candidate_first, np.array(status) == "paired"),
        problem=problem,
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def _why_missing(side: _Side, entry: int) -> str:
    part, axis = side.part, AXES[side.part.axis]
    # Text that was not understood could be anything, a name included.
    if part.problem or part.unreadable:
        return f"{axis}: {'not read' if part.calls else 'no number'}"
    positions = [at for at in side.members[entry].tolist() if at >= 0]
    if {-1, 1} <= {results.side[at] for results in part.results for at in positions}:
        return f"{axis}: replicates both below and above the measuring interval"
    columns = [part.results[side.column[entry]]] if side.apart else part.results
    codes = (results.codes.get(at) for results in columns for at in positions)
    written = [code for code in codes if code and code.casefold() not in PYTHON_MISSING]
    return f"{axis}: {', '.join(dict.fromkeys(written)) or 'empty'}"


def _time(side: _Side) -> NDArray[np.float64] | None:
    times = side.part.export.times
    if times.values is None or not len(side.first):
        return None
    time = np.where(side.first >= 0, times.values[side.part.positions[side.first]], np.nan)
    return time - np.fmin.reduce(time) if times.scale == "days" else time


def _groups(sides: list[_Side], is_paired: NDArray[np.bool_]) -> dict[str, list[str]]:
    """From the first of the sides on which a column varies."""
    groups: dict[str, list[str]] = {}
    for side in sides:
        export = side.part.export
        for heading, cells in export.groups.items():
            spelling: dict[str, str] = {}
            texts = pick(cells, side.part.positions[side.first])
            levels = [
                spelling.setdefault(text.casefold(), text) if at >= 0 else ""
                for text, at in zip(texts, side.first.tolist(), strict=True)
            ]
            count = len(set(pick(levels, np.flatnonzero(is_paired))) - {""})
            few = count <= min(_MOST_SUBGROUPS, is_paired.sum() / _LEAST_PER_SUBGROUP)
            is_new = heading.casefold() not in map(str.casefold, groups)
            if is_new and count > 1 and (few or export.hints.study.data.subgroups):
                groups[heading] = levels
    return groups
