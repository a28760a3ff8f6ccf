"""Rows that repeat a sample: reruns, replicates or different samples."""

import numpy as np

from mcreport.display import counted
from mcreport.errors import Question
from mcreport.ingest.detect.config import data_answer
from mcreport.ingest.detect.draft import Draft, DraftSeries
from mcreport.ingest.detect.subgroups import distinguishes, label_columns
from mcreport.ingest.detect.times import time_columns
from mcreport.ingest.labels import Rows
from mcreport.ingest.mapping import NEITHER, Time
from mcreport.ingest.pairing.pairs import kept_rows
from mcreport.ingest.pairing.panel import Panel
from mcreport.ingest.read.times import read_times
from mcreport.ingest.values.dates import UnusableTimes

_RULES = {
    "last": "Reruns: the last result is used",
    "first": "Reruns: the first result is used",
    "replicates": "Replicates: they are averaged",
    "separate": "Different samples",
}
# Each label is offered as an answer only if they are this few, to keep the question short.
_MOST_LABELS = 4
# A column explains the repeats if it tells this share of them apart. A judgement.
_TOLD_APART = 0.8


def find_replicate_numbers(draft: Draft, found: list[DraftSeries]) -> None:
    """Take the rows of one sample as replicates, if a column gives each its own number."""
    table, sample = draft.table, draft.layout.sample
    numbering = table.column_for("replicate") or next(
        (each for each in draft.unused if each.is_replicate_number), None
    )
    if not numbering or not sample:
        return
    draft.choose(replicate=numbering.column)
    ids, numbers = table.labels(sample).folded(), table.labels(numbering)
    keys = ids.codes.astype(np.int64) * len(numbers.texts) + numbers.codes
    named = (series.rows[ids[series.rows].where(bool)] for series in found)
    if not draft.mapping.repeats and all(len(np.unique(keys[rows])) == len(rows) for rows in named):
        draft.choose(repeats="replicates")


def ask_of_repeats(panel: Panel, drafts: list[Draft]) -> list[Question]:
    """Ask what repeated sample IDs mean, where no rule is stated."""
    repeated: dict[int, tuple[str, Rows, Rows]] = {}
    for name, parts in panel.parts.items():
        for part, kept, samples in kept_rows(parts, panel.identities):
            if part.axis == NEITHER or part.series.separate or part.series.table in repeated:
                continue
            if not np.diff(np.sort(samples)).all():
                _, group, sizes = np.unique(samples, return_inverse=True, return_counts=True)
                again = sizes[group] > 1
                rows = drafts[part.series.table].positions(part.row[kept[again]])
                repeated[part.series.table] = name, rows, group[again]
    questions, unruled = [], []
    for at, (name, rows, group) in repeated.items():
        mapping = drafts[at].mapping
        if not mapping.repeats or (mapping.repeats == "separate" and not mapping.is_side_by_side):
            unruled.append((drafts[at], name, rows, group))
        elif mapping.repeats in ("first", "last") and not mapping.time:
            questions += _ask_date_order(drafts[at], rows, group)
    if unruled and not any(
        answer.settings.get("data", {}).get("analyte")
        for each in drafts
        for q in each.questions
        for answer in q.answers
    ):
        questions.append(
            _question(unruled, shared=not any(draft.table.config.given.repeats for draft in drafts))
        )
    return questions


def _question(unruled: list[tuple[Draft, str, Rows, Rows]], *, shared: bool) -> Question:
    draft, name, rows, group = unruled[0]
    table, layout = draft.table, draft.layout
    rules = {rule: text for rule, text in _RULES.items() if rule != "separate" or layout.is_side_by_side}
    answers = [
        (data_answer if shared else table.config.answer)(text, repeats=rule) for rule, text in rules.items()
    ]
    assert layout.sample
    for heading in [*(table.headings[column] for column in draft.mapping.subgroups), *label_columns(draft)]:
        labels = table.labels(heading)[rows].compacted()
        if heading.is_personal or distinguishes(table.labels(layout.sample)[rows], labels) < _TOLD_APART:
            continue
        key = table.key(heading)
        if not (layout.analyte or layout.is_wide):
            answers.append(
                table.config.answer(f"Different analytes, named in {table.title(heading)}", analyte=key)
            )
        for label in labels.texts if len(labels.texts) <= _MOST_LABELS else ():
            others = [text for text in labels.texts if text != label]
            answers.append(
                table.config.answer(
                    f"Only the rows with {label!r} in {table.title(heading)} are used", skip={key: others}
                )
            )
    of_analyte = f" for {name}" if layout.analyte or layout.is_wide else ""
    also = "".join(f", and {each.table.place} has repeats too" for each, *_ in unruled[1:2] if shared)
    return Question(
        f"{table.place}: one sample is in {table.cells.row_list(rows[group == group[0]])}{of_analyte} "
        f"({counted(len(np.unique(group)), 'ID')} repeated in all){also}. What are such repeats?",
        answers,
        draft.cells_at(rows[np.argsort(group, kind="stable")]),
    )


def _ask_date_order(draft: Draft, rows: Rows, group: Rows) -> list[Question]:
    """Ask for the order of ambiguous dates, if either reading puts the reruns out of file order."""
    table, config = draft.table, draft.table.config
    for heading in time_columns(draft)[:1] if not config.given.date_order else ():
        orders, by_sample = {}, np.lexsort((rows, group))
        for order in ("dmy", "mdy"):
            try:
                days = read_times(
                    table.cells, Time(heading.column, "days", True, order), np.flatnonzero(draft.patients)
                )[rows]
            except UnusableTimes:
                return []
            orders[order] = np.array_equal(np.lexsort((rows, days, group)), by_sample)
        if not all(orders.values()):
            text = (
                f"{table.place}: the dates in {table.title(heading)} say which run is the last. In which "
                f"order are they?"
            )
            return [
                Question(
                    text,
                    [
                        config.answer("Day first", date_order="dmy"),
                        config.answer("Month first", date_order="mdy"),
                    ],
                    draft.cells_at(rows, [heading.column]),
                )
            ]
    return []
