"""Checking a proposed mapping against the pairs that it gives."""

import numpy as np

from mcreport.errors import Question
from mcreport.ingest.detect.draft import Draft, DraftSeries
from mcreport.ingest.detect.identifiers import ask_of_pairing
from mcreport.ingest.detect.placeholders import ask_of_number, unconfirmed_codes
from mcreport.ingest.detect.rival_columns import Aligned, ask_of_rivals
from mcreport.ingest.detect.subgroups import ask_of_splits
from mcreport.ingest.labels import Floats, Rows
from mcreport.ingest.pairing.pairs import Paired

_MATCHED = frozenset(("paired", "excluded"))


def weigh_pairs(
    drafts: list[Draft],
    grouped: dict[str, list[DraftSeries]],
    pairs: list[Paired],
    stated: dict[str, dict[float, str]],
) -> list[Question]:
    """Look in the pairs for placeholders, wrong IDs, rival columns and hidden subgroups.

    Returns the questions about analytes; those about a table go to its draft. `stated` are each analyte's
    numbers with a stated meaning.
    """
    aligned: dict[Draft, list[list[Aligned]]] = {draft: [] for draft in drafts}
    measured: dict[Draft, list[tuple[Rows, Floats, Floats]]] = {draft: [] for draft in drafts}
    matched: dict[tuple[Draft, ...], list[Rows]] = {}
    questions = []
    for data, placed in pairs:
        if len(placed) < 2:
            continue
        both = np.logical_and(*(first >= 0 for first in placed.values())) & np.fromiter(
            map(_MATCHED.__contains__, data.status), bool
        )
        x, y = (np.where(each.side == 0, each.value, np.nan)[both] for each in (data.x, data.y))
        own = [
            Aligned(series, series.draft.positions(part.row[first[both]]), other)
            for series, (part, first), other in zip(grouped[data.name], placed.items(), (y, x), strict=False)
        ]
        exact = np.isfinite(x + y) & (not (data.y.calls or data.problem))
        for draft in dict.fromkeys(each.series.draft for each in own):
            here = [each for each in own if each.series.draft is draft]
            aligned[draft].append(here)
            measured[draft] += [
                (each.rows[exact], x[exact], y[exact])
                for each in here[: 1 if draft.layout.is_side_by_side else 2]
            ]
        key = tuple(each.series.draft for each in own)
        if not key[0].layout.is_side_by_side and both.sum() > len(matched.get(key, [()])[0]):
            matched[key] = [each.rows for each in own]
        codes = unconfirmed_codes(x[exact], y[exact])
        questions += [
            ask_of_number(data.name, code, count)
            for code, count in codes.items()
            if code not in stated[data.name]
        ]
    for key, rows in matched.items():
        ask_of_pairing(key, rows)
    for draft in drafts:
        if not draft.layout.counts:
            asked = len(draft.questions)
            ask_of_rivals(draft, aligned[draft])
            if len(draft.questions) == asked:
                ask_of_splits(draft, measured[draft])
    return questions
