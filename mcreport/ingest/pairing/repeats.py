"""What becomes of several rows for one sample: reruns, of which one is kept, or replicates."""

import numpy as np

from mcreport.display import counted, hint
from mcreport.ingest import limits
from mcreport.ingest.labels import Mask, Rows
from mcreport.ingest.pairing.parts import Part


def one_row_per_level(levels: Part, kept: Rows, samples: Rows) -> Rows:
    """Which of the kept rows remain, if each sample's rows only repeat its level."""
    _, first, group = np.unique(samples, return_index=True, return_inverse=True)
    table = np.column_stack([levels.values[kept], levels.sides[kept]])
    same = np.array_equal(table, table[first[group]], equal_nan=True)
    return np.sort(first) if same else np.arange(len(kept))


def superseded(part: Part, kept: Rows, samples: Rows) -> Mask:
    """Which of the kept rows give way to another run of their sample.

    `first` and `last` pick among the rows that have a result, as a rerun is often on one analyser only.
    They go by the date where there is one, as some exports list the newest row first.
    """
    dropped = np.zeros(len(kept), bool)
    if np.diff(np.sort(samples)).all():
        return dropped
    _, group, sizes = np.unique(samples, return_inverse=True, return_counts=True)
    table, rule = part.table, part.table.repeats
    commonest = kept[np.argmax(sizes[group])]
    limits.enforce(
        int(sizes.max()),
        limits.MAX_REPEATS,
        "rows for one sample",
        part.series.place,
        f"That sample is {part.sample.at(commonest)[:40]!r}, in row {part.row[commonest]}. If it "
        f"is a control, "
        + hint("list it under [data.controls] in the study file", "set its rows aside")
        + "; if not, check that the column holds sample IDs.",
    )
    joined = "joined" if part.series.calls else "averaged"
    done = f"were {joined} as replicates" if rule == "replicates" else f"gave their {rule} result"
    whose = "" if table.is_side_by_side else f" of the {part.series.method} method"
    part.notes.append(
        f"Repeated rows{whose} {done}: {sizes[sizes > 1].sum():,} rows "
        f"for {counted(int(np.sum(sizes > 1)), 'sample')}."
    )
    if rule == "replicates":
        return dropped
    days = np.zeros(len(kept))
    if table.time and table.time.scale == "days":
        days = np.where(np.isnan(np.bincount(group, part.run[kept]))[group], 0, part.run[kept])
    sign = 1 if rule == "first" else -1
    order = np.lexsort((sign * kept, sign * days, part.empty[kept], group))
    dropped[order[1:]] = group[order[1:]] == group[order[:-1]]
    return dropped
