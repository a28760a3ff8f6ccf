"""What becomes of several rows for one sample: reruns, of which one is kept, or replicates."""

import numpy as np
from numpy.typing import NDArray

from mcreport.display import counted
from mcreport.ingest import limits
from mcreport.ingest.layout import ROLES
from mcreport.ingest.needs import SettingNeeded
from mcreport.ingest.parts import Part, pick

# A sample is seldom run so often, unless it is a level of a dilution series.
_LEAST_IN_A_SERIES = 3


def is_series(calls: Part, samples: NDArray[np.intp]) -> bool:
    """Whether the rows of one ID, against a level, are separate results and not reruns."""
    export = calls.export
    _, group, sizes = np.unique(samples, return_inverse=True, return_counts=True)
    rule = export.hints.repeats
    if export.layout.counted or rule in ("replicates", "separate") or (not rule and export.replicate_numbers):
        return True
    return 2 * int(np.sum(sizes[group] >= _LEAST_IN_A_SERIES)) > len(samples)


def one_row_per_level(levels: Part, kept: NDArray[np.intp], samples: NDArray[np.intp]) -> NDArray[np.intp]:
    """Which of the kept rows remain, if each sample's rows only repeat its level."""
    _, first, group = np.unique(samples, return_index=True, return_inverse=True)
    table = np.column_stack(
        [each[kept] for results in levels.results for each in (results.value, results.side)]
    )
    same = np.array_equal(table, table[first[group]], equal_nan=True)
    return np.sort(first) if same else np.arange(len(kept))


def superseded(
    part: Part, kept: NDArray[np.intp], samples: NDArray[np.intp], names: list[str]
) -> NDArray[np.bool_]:
    """Which of the kept rows give way to another run of their sample. `names` are their printed IDs.

    `first` and `last` pick among the rows that have a result, as a rerun is often on one analyser only.
    They go by the date where there is one, as some exports list the newest row first.
    """
    _, group, sizes = np.unique(samples, return_inverse=True, return_counts=True)
    dropped = np.zeros(len(kept), bool)
    if len(sizes) == len(kept):
        return dropped
    export, rule = part.export, part.export.hints.repeats
    remedy = "Check that the column holds sample IDs."
    if rule is None and export.replicate_numbers:
        numbers = pick(export.replicate_numbers, part.positions[kept])
        rule = "replicates" if len(set(zip(samples.tolist(), numbers, strict=True))) == len(kept) else None
    if rule in (None, "separate"):
        first = np.flatnonzero(sizes[group] > 1)[0]
        raise _rule_needed(part, names[first], kept[group == group[first]], int(np.sum(sizes > 1)))
    limits.enforce(int(sizes.max()), limits.MAX_REPEATS, "rows for one sample", export.table.place, remedy)
    joined = "joined" if part.calls else "averaged"
    done = f"were {joined} as replicates" if rule == "replicates" else f"gave their {rule} result"
    whose = "" if export.layout.is_side_by_side else f" of the {ROLES[part.axis]} method"
    part.notes.append(
        f"Repeated rows{whose} {done}: {sizes[sizes > 1].sum():,} rows "
        f"for {counted(int(np.sum(sizes > 1)), 'sample')}."
    )
    if rule == "replicates":
        return dropped
    days = np.zeros(len(kept))
    if export.times.values is not None and export.times.scale == "days":
        days = export.times.values[part.positions[kept]]
        days = np.where(np.isnan(np.bincount(group, days))[group], 0, days)
    sign = 1 if rule == "first" else -1
    order = np.lexsort((sign * kept, sign * days, part.empty[kept], group))
    dropped[order[1:]] = group[order[1:]] == group[order[:-1]]
    return dropped


def _rule_needed(part: Part, name: str, rows: NDArray[np.intp], count: int) -> SettingNeeded:
    table, layout = part.export.table, part.export.layout
    choices = ["first", "last", "replicates"] + ["separate"] * layout.is_side_by_side
    of_analyte = f" for {part.name}" if layout.analyte or layout.is_wide else ""
    return SettingNeeded(
        f"{table.place}: sample {name[:40]!r} is in {table.row_list(part.rows[rows].tolist())}{of_analyte} "
        f"({counted(count, 'ID')} repeated in all). Say what such rows are under [data] in the study file: "
        'repeats = "first" or "last" to keep one run, or "replicates" to average them'
        + (', or "separate" for different samples.' if layout.is_side_by_side else ".")
        + ("" if of_analyte else ' If a column names their analytes, head it "analyte".'),
        "repeats",
        choices,
    )
