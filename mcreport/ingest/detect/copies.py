"""Rows that were pasted more than once, and would count as further samples."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mcreport.display import counted
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.labels import Floats, Rows
from mcreport.ingest.read.rows import row_contents

# Repeated rows are asked about if chance would give them less often than this. A judgement.
_BY_CHANCE = 1e-4
# Fewer copies, or fewer different rows, are too few to tell from chance. A judgement.
_SHORTEST_RUN, _FEWEST_GROUPS = 3, 5
# If two rows match by chance more often than this, repeated runs are no evidence. A judgement.
_MOSTLY_ALIKE = 0.35


def _repeats_a_run(contents: Rows) -> bool:
    """Whether more rows come again in the same order than chance allows."""
    contents = contents[np.append(True, np.diff(contents) != 0)]
    count = len(contents)
    match = np.sum((np.bincount(contents) / count) ** 2)
    if count < 2 * _SHORTEST_RUN or match > _MOSTLY_ALIKE:
        return False
    # Pasting itself makes rows alike, which must not excuse it in a short table.
    length = min(max(_SHORTEST_RUN, int(np.log(_BY_CHANCE / count**2) / np.log(match)) + 1), count // 2)
    runs = sliding_window_view(contents.astype(np.uint64), length)
    hashes = runs @ np.random.default_rng(0).integers(1, 2**63, length, dtype=np.uint64)
    _, first, sizes = np.unique(hashes, return_index=True, return_counts=True)
    return any(len(set(runs[at].tolist())) >= max(_SHORTEST_RUN, length / 2) for at in first[sizes > 1][:100])


def _repeats_pairs(contents: Rows, x: Floats, y: Floats) -> bool:
    """Whether equal x nearly always brings an equal y, though the differences vary from sample to sample."""
    _, first, sizes = np.unique(contents, return_index=True, return_counts=True)
    x, differences = x[first], (y - x)[first]
    repeated = int(np.sum(sizes > 1))
    if repeated < _FEWEST_GROUPS:
        return False
    unlike = len(x) - len(np.unique(x))
    steps = np.diff(differences[np.argsort(x)])
    return repeated > 9 * unlike and (np.mean(np.abs(steps) < 1e-9) + 1 / len(x)) ** repeated < _BY_CHANCE


def find_copies(draft: Draft) -> None:
    """Ask about rows of pairs that seem to have been pasted again.

    Where results are paired by ID, or the same ID comes twice, the rule for repeats covers copies.
    """
    table, layout, config = draft.table, draft.layout, draft.table.config
    if config.given.identical_rows or not layout.is_side_by_side or layout.counts:
        draft.choose(identical_once=config.given.identical_rows == "once")
        return
    x, y = (
        table.values(next(each for each in layout.series if each.axis == axis).results[0]) for axis in (0, 1)
    )
    rows = np.flatnonzero(draft.patients & np.isfinite(x + y))
    if layout.sample and draft.mapping.repeats != "separate":
        ids = table.labels(layout.sample)[rows]
        keys = ids.codes.astype(np.int64) * table.size + (
            table.labels(layout.analyte).codes[rows] if layout.analyte else 0
        )
        rows = rows[np.union1d(np.unique(keys, return_index=True)[1], np.flatnonzero(~ids.where(bool)))]
    contents = row_contents(table.cells, draft.mapping)[rows]
    copies = len(rows) - len(np.unique(contents))
    varied = len(rows) - copies >= _FEWEST_GROUPS
    if (
        varied
        and copies >= _SHORTEST_RUN
        and (_repeats_a_run(contents) or _repeats_pairs(contents, x[rows], y[rows]))
    ):
        draft.ask(
            f"In {table.place}, {counted(copies, 'row')} of {len(rows):,} repeat the results of "
            f"earlier rows, "
            "as if pasted again. Are they further samples?",
            config.answer("No: identical rows count once", identical_rows="once"),
            config.answer("Yes: every row is a different sample", identical_rows="all"),
            rows=np.delete(rows, np.unique(contents, return_index=True)[1]),
        )
        draft.choose(identical_once=True)
