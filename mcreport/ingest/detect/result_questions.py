"""Asking which columns hold the results."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from mcreport.display import hint
from mcreport.errors import Answer, InputError
from mcreport.ingest.detect.columns import numeric_columns, replicate_sets
from mcreport.ingest.detect.config import unsettled
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.headings import MethodCue, analyte_in
from mcreport.ingest.detect.layout import ColumnSet
from mcreport.ingest.mapping import AXES, ROLES, X, Y
from mcreport.ingest.read.results import UNSTORED

# With more to choose from, the two methods are asked for in turn.
_MOST_PAIRED = 5
# To keep a question short.
_MOST_ANSWERS = 60


def _options(sets: Sequence[ColumnSet], given: ColumnSet | None) -> list[ColumnSet]:
    """The columns to offer: each alone, and with its replicates."""
    headings = sorted({each for series in sets for each in series.results}, key=lambda each: each.column)
    headings = [each for each in headings if not given or each not in given.results]
    offered = set(headings)
    groups = [each for each in (*sets, *replicate_sets(headings)) if offered.issuperset(each.results)]
    return list({each.results: each for each in (*groups, *map(ColumnSet.of, headings))}.values())


def _unlikeliness(pair: tuple[ColumnSet, ...]) -> tuple[int, int]:
    x, y = pair
    return -len(x.results + y.results), x.cue - y.cue


def _answers(table: HeadedTable, options: list[ColumnSet], axes: Sequence[int | None]) -> Iterator[Answer]:
    config = table.config
    if len(axes) == 2:
        for x, y in sorted(permutations(options, 2), key=_unlikeliness):
            backwards = x.cue >= MethodCue.CANDIDATE and y.cue <= MethodCue.COMPARATIVE
            if set(x.results).isdisjoint(y.results) and not backwards:
                text = (
                    hint("x", "Current method")
                    + f": {table.title(*x.results)}; "
                    + hint("y", "new method")
                    + f": {table.title(*y.results)}"
                )
                yield config.answer(text, x=table.key(*x.results), y=table.key(*y.results))
        return
    keys = [table.key(heading) for each in options for heading in each.results]
    for each in options:
        text = " and ".join(heading.text or table.key(heading) for heading in each.results)
        if axes[0] is None:
            chosen = {table.key(heading): {"role": "result", "analyte": ""} for heading in each.results}
            yield config.answer(text, columns=dict.fromkeys(keys, "ignore") | chosen)
        else:
            yield config.answer(text, **{AXES[axes[0]]: table.key(*each.results)})


def result_question(
    table: HeadedTable, sets: Sequence[ColumnSet], axes: Sequence[int | None], given: ColumnSet | None = None
) -> tuple[str, list[Answer]]:
    """The text and the answers of the question of which columns hold the results.

    `axes` are the methods still to be found, or None where a column names each row's.
    """
    options = _options(sets, given)
    if len(axes) == 2 and len(options) > _MOST_PAIRED:
        axes = [X]
    answers = list(_answers(table, options[:_MOST_ANSWERS], axes))
    if len(axes) == 2:
        text = (
            f"Which columns of {table.place} hold the "
            + hint(f"{ROLES[X]} (--x) and {ROLES[Y]} (--y)", "current method's and the new method's")
            + " results?"
        )
    else:
        whose, axis = "result", axes[0]
        if axis is not None:
            whose = hint(
                f"{ROLES[axis]} result (--{AXES[axis]})", f"{('current', 'new')[axis]} method's result"
            )
        text = f"Which column of {table.place} holds the {whose}?"
    return text, answers


def which_results(
    table: HeadedTable,
    sets: Sequence[ColumnSet],
    axes: Sequence[int | None],
    given: ColumnSet | None = None,
    *,
    wide: bool = False,
) -> InputError:
    """The error that asks which columns hold the results.

    `sets` are the likely columns. With `wide`, those that name analytes may all hold results.
    """
    for column, rows in table.cells.unstored.items():
        if column < len(table.headings) and table.headings[column].may_hold_results and len(rows) > 1:
            place = f"{table.place}, row {min(rows)}, column {table.cells.title(column)}"
            return InputError(f"{place}: the cell {UNSTORED}")
    numeric = [each for each in numeric_columns(table) if len(sets) < len(axes) or not each.is_context]
    text, answers = result_question(table, [*sets, *map(ColumnSet.of, numeric)], axes, given)
    if wide:
        plain = [
            table.key(each) for series in sets if not analyte_in(series.label) for each in series.results
        ]
        answers.insert(
            0, table.config.answer("A column for each analyte", columns=dict.fromkeys(plain, "ignore"))
        )
    if len(table.headings) > table.size and not table.cells.region.transposed:
        answers.append(table.config.answer("None: each sample is a column", transposed=True))
    if not answers:
        text = f"{text[:-1]}? Its columns are {table.heading_list()}, and too few of them hold results."
    return unsettled(text, answers)
