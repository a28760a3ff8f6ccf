"""Columns that could be the results in place of those chosen, and replicates that do not agree."""

import re
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mcreport.errors import Question
from mcreport.ingest.detect import columns
from mcreport.ingest.detect.correlation import (
    agree_as_replicates,
    complete,
    is_computed,
    rank_correlation,
    relative_differences,
    tracks,
)
from mcreport.ingest.detect.draft import Draft, DraftSeries
from mcreport.ingest.detect.headings import Heading, analyte_in
from mcreport.ingest.detect.layout import ColumnSet
from mcreport.ingest.detect.result_questions import result_question
from mcreport.ingest.labels import Floats, Rows
from mcreport.ingest.mapping import AXES
from mcreport.ingest.values.units import unit_key
from mcreport.ingest.values.words import call_of

# Replicates may drift by this share, as samples evaporate, but two analysers may not.
_REPLICATES_DRIFT = 0.03
# A column whose ranks correlate this well is the same result on another scale. A judgement.
_SAME_ORDER = 0.9999
# A computed column that differs by less than this share is the result, rounded. A judgement.
_LEAST_CORRECTION = 0.005
# Calls that correlate this well, over this many samples, may be for the same test. A judgement.
_CALLS_AGREE, _FEWEST_CALLS = 0.6, 8


class Aligned(NamedTuple):
    """A series, with the rows of its pairs in its table and the other method's results for those."""

    series: DraftSeries
    rows: Rows
    other: Floats


def _may_be_a_result(draft: Draft, heading: Heading) -> bool:
    """Whether the heading suggests results.

    Signals, such as absorbances, track results too, but on another scale and under other words.
    """
    named = heading.says_result or heading.cue or draft.table.config.knows_analyte(analyte_in(heading.name))
    return bool(named) and heading.may_hold_results


def _is_rival(draft: Draft, heading: Heading, own: list[Aligned], chosen: Aligned) -> bool:
    """Whether an unused column could be the results in place of the chosen one."""
    table = draft.table
    column, first = table.values(heading), chosen.series.columns.results[0]
    results, cells = table.values(first), table.cells.raw(heading.column).codes[chosen.rows]
    if not (cells != cells[:1]).any():
        return False
    closely = draft.layout.is_wide or not _may_be_a_result(draft, heading)
    filled = np.isfinite(column[chosen.rows] + results[chosen.rows])
    if not closely and 0 < 2 * filled.sum() < len(filled):
        # Reruns of a few samples are too few to follow anything.
        change = np.abs(relative_differences(results[chosen.rows][filled], column[chosen.rows][filled]))
        return bool(change.any() and np.median(change) < 1)
    others = [] if draft.layout.is_wide or chosen.series.scale.factor else [chosen.other]
    if not any(
        tracks(each, column[chosen.rows], closely=closely) for each in (results[chosen.rows], *others)
    ):
        return False
    rows, sets = chosen.series.rows, [each.series for each in own]
    result, rival = complete(results[rows], column[rows])
    limits = table.cells.parsed(heading.column).side[table.cells.raw(heading.column).codes[rows]] != 0
    if (limits & (chosen.series.sides[:, 0] == 0)).any() and tracks(result, rival, closely=True):
        # It has "<40" where the chosen column has nothing, or a number that is not to be reported.
        return True
    if not tracks(result, rival, closely=True) and rank_correlation(result, rival) > _SAME_ORDER:
        # The same result in another unit, or as its logarithm.
        return False
    if not is_computed(
        column[rows],
        [np.column_stack([table.values(h)[rows] for h in each.columns.results]) for each in sets],
    ):
        return True
    # A result with a correction applied is computed too, but either could be the one reported.
    same_unit = unit_key(heading.unit) == unit_key(first.unit)
    corrected = len(own) == len(chosen.series.columns.results) == 1 and heading.may_hold_results and same_unit
    return (
        corrected
        and tracks(result, rival, closely=True)
        and np.abs(np.median(relative_differences(result, rival))) > _LEAST_CORRECTION
    )


def _is_rival_call(draft: Draft, heading: Heading, chosen: Aligned) -> bool:
    """Whether a column's calls mostly agree with those chosen, though not always."""
    calls = []
    for each in (heading, chosen.series.columns.results[0]):
        labels = draft.table.labels(each)[chosen.rows].compacted()
        calls.append(np.array(list(map(call_of, labels.texts)), float)[labels.codes])
    one, other = complete(*calls)
    return (
        rank_correlation(one, other) > _CALLS_AGREE
        and len(one) >= _FEWEST_CALLS
        and bool((one != other).any())
    )


def ask_of_rivals(draft: Draft, analytes: list[list[Aligned]]) -> None:
    """Ask about unused columns that could be the results.

    Each analyte comes with its one or two series in this table.
    """
    table, unused = draft.table, set(draft.unused)
    numeric = [each for each in columns.numeric_columns(table) if each in unused]
    worded = [
        each
        for each in draft.unused
        if each.may_hold_calls and columns.holds_calls(table, each, table.config)
    ]
    if [each.cue.is_plain for each in draft.layout.series] == [True, True]:
        # Headings of plain x and y leave no doubt.
        return
    compared = {each.series.columns for own in analytes for each in own}
    spare = [each.results[0] for each in draft.layout.series if each not in compared and not each.stated]
    rivals: dict[tuple[ColumnSet, ...], list[Heading]] = {}
    for own in analytes:
        if sets := tuple(each.series.columns for each in own if not each.series.columns.stated):
            found = rivals.setdefault(sets, [])
            for each in own:
                if each.series.scale.calls is None:
                    stem = re.compile(rf"(?<!\w){re.escape(each.series.columns.analyte)}[ _]", re.IGNORECASE)
                    named = [h for h in spare if stem.search(h.name)]
                    found += [h for h in numeric + named if h not in found and _is_rival(draft, h, own, each)]
                else:
                    found += [h for h in worded if h not in found and _is_rival_call(draft, h, each)]
    for sets, found in rivals.items():
        if found:
            _ask(draft, sets, found)


def _ask(draft: Draft, sets: tuple[ColumnSet, ...], rivals: list[Heading]) -> None:
    table, config = draft.table, draft.table.config
    if not draft.layout.is_wide:
        given = next((each for each in draft.layout.series if each.stated), None)
        options = [*sets, *map(ColumnSet.of, rivals)]
        draft.questions.append(
            Question(*result_question(table, options, [each.axis for each in sets], given))
        )
        return
    for rival in rivals:
        key = table.key(rival)
        draft.ask(
            f"{table.place}: column {table.title(rival)} follows the results for {sets[0].analyte}. "
            f"Is it used?",
            config.answer("No", columns={key: "ignore"}),
            *(
                config.answer(
                    f"Yes, in place of {table.title(*each.results)}",
                    columns={table.key(heading): "ignore" for heading in each.results}
                    | {key: each.setting()},
                )
                for each in sets
            ),
        )


def ask_of_replicates(series: DraftSeries) -> None:
    """Ask about columns that are headed as replicates but differ more than replicates do."""
    draft, chosen = series.draft, series.columns
    if chosen.stated or len(chosen.results) < 2 or series.scale.calls is not None:
        return
    values = np.where(np.isin(series.exact, series.scale.missing), np.nan, series.exact)
    numbers_methods = any(Heading.parse(0, word).is_method for word in chosen.results[0].words)
    tolerance = 0 if numbers_methods else _REPLICATES_DRIFT
    if all(agree_as_replicates(one, other, tolerance) for one, other in combinations(values.T[:6], 2)):
        return
    table, config = draft.table, draft.table.config
    keys = [table.key(heading) for heading in chosen.results]
    if draft.layout.is_wide or chosen.axis is None:
        ignored = dict.fromkeys(keys, "ignore")
        alone = [config.answer(f"Only {key!r}", columns=ignored | {key: chosen.setting()}) for key in keys]
        together = config.answer("All, averaged as replicates", columns=dict.fromkeys(keys, chosen.setting()))
    else:
        # With one replicate set free, the other method's columns would be in doubt.
        other = {
            AXES[each.axis]: table.key(*each.results)
            for each in draft.layout.series
            if each.axis is not None and len(each.results) == 1
        }
        alone = [config.answer(f"Only {key!r}", **other, **{AXES[chosen.axis]: key}) for key in keys]
        together = config.answer(
            "All, averaged as replicates", **{AXES[chosen.axis]: table.key(*chosen.results)}
        )
    draft.ask(
        f"{table.place}: columns {table.title(*chosen.results)} look like replicates, but differ more than "
        "replicates do. Which are used?",
        *alone,
        together,
    )
