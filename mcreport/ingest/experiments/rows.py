"""Which rows of a block hold results, and which are titles, statistics or other text."""

import re
from dataclasses import dataclass, field

import numpy as np

from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.detect.summaries import is_summary, shape
from mcreport.ingest.experiments.blocks import cells_of, line_of
from mcreport.ingest.experiments.captions import factors_headed, read_title
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.roles import BlockPlan
from mcreport.ingest.labels import Mask, Rows
from mcreport.ingest.read.rows import numbered
from mcreport.ingest.values.cells import is_result, parse_either_mark, rounding_tolerance

# These also name levels, samples and analytes, so are statistics only next to one that is beyond doubt.
_ALSO_A_LABEL = re.compile(
    r"n|r.?.?|min\w*|max\w*|totals?|media|mw|se|vk|range|count|standard", re.IGNORECASE
)


@dataclass(eq=False)
class RowKinds:
    """The rows of a block that hold no results, which `text` marks.

    `titles` are by position. `attributes` are rows, such as Target, that label the columns.
    """

    text: Mask
    titles: dict[int, str] = field(default_factory=dict)
    attributes: dict[int, str] = field(default_factory=dict)


def _label_columns(context: ReadContext, plan: BlockPlan) -> list[Heading]:
    """The columns that may label a row: people type "Mean" wherever there is room."""
    headings, first = plan.block.table.headings, min(each.column for each in plan.results)
    labelling = ("analyte", "replicate", *context.factors)
    return [
        each
        for each in headings[: first + 1]
        if each in plan.results or plan.roles.get(each) in labelling or not each.text or not each.column
    ]


def find_row_kinds(context: ReadContext, plan: BlockPlan) -> RowKinds:
    """Find the block's rows of titles, statistics and other text, and ask about doubtful ones."""
    table, cells = plan.block.table, plan.block.table.cells
    measured = np.any([table.labels(each).where(_is_entry) for each in plan.results], axis=0)
    columns = _label_columns(context, plan)
    kinds = RowKinds(_statistics(context, plan, columns))
    _find_attributes(context, plan, columns, kinds)
    last = int(np.flatnonzero(measured).max(initial=-1))
    usual = {
        each.column: set(map(shape, table.labels(each)[measured & ~kinds.text].distinct()))
        for each in table.headings
        if each not in plan.results
    }
    for row in range(table.size):
        if kinds.text[row] or (measured[row] and ":" not in "".join(cells.store.row(cells.start + row)[:1])):
            continue
        texts = cells_of(cells.store, cells.start + row)
        if not (line := line_of(texts)):
            continue
        column = next(at for at, text in enumerate(texts) if text)
        title = read_title(context, [line])
        said = bool(title.analyte or title.labels)
        if column in usual and sum(map(bool, texts)) == 1:
            own = plan.roles.get(table.headings[column])
            other = (set(title.labels) | ({"analyte"} if title.analyte else set())) - {own}
            if (shape(line) in usual[column] or (said and own)) and not other:
                continue
        elif (
            not said
            and sum(map(bool, texts)) == 1
            and (" " not in line or (row < last and len(plan.results) == 1))
        ):
            # An unknown word among results is asked about.
            continue
        kinds.text[row] = True
        if row < last and not line.startswith("#"):
            kinds.titles[row] = line
    kinds.text &= ~numbered(cells, table.config.given.keep_rows)
    asked = len(context.questions)
    _ask_of_unlabelled(context, plan, columns, kinds, measured)
    if len(context.questions) == asked:
        _ask_of_odd_labels(context, plan, kinds, measured)
    return kinds


def _find_attributes(context: ReadContext, plan: BlockPlan, columns: list[Heading], kinds: RowKinds) -> None:
    """Find rows such as Target, which hold no results. One labels the columns only if it is for every row."""
    table = plan.block.table
    for heading in columns:
        for label, rows in table.labels(heading).groups().items():
            # Most labels here are plain results, which head nothing.
            if label.replace(".", "").isdigit():
                continue
            keys = [key for key in factors_headed(context, label) if context.factors[key].numeric]
            if (
                not keys
                or _is_grade(context, label)
                or plan.roles.get(heading) in ("analyte", "level", "method")
            ):
                continue
            kinds.text[rows] = True
            full = all(is_result(table.labels(each).at(rows[0])) for each in plan.results)
            divided = any(plan.columns_of(role) for role in (keys[0], "level", "analyte"))
            if len(rows) == 1 and full and not divided and len(plan.results) > 1:
                kinds.attributes[int(rows[0])] = keys[0]


def _ask_of_odd_labels(context: ReadContext, plan: BlockPlan, kinds: RowKinds, measured: Mask) -> None:
    """Ask about words among numbered rows: among days, a row labelled Claim is probably no day."""
    table, given = plan.block.table, plan.block.table.config.given
    rows = measured & ~kinds.text & ~numbered(table.cells, (*given.skip_rows, *given.keep_rows))
    odd = np.zeros(table.size, bool)
    for heading in (each for role in ("day", "run", "replicate") for each in plan.columns_of(role)):
        labels = table.labels(heading)
        counted = labels.where(re.compile(r"\d").search)
        worded = rows & labels.where(bool) & ~counted
        odd |= worded & (worded.sum() <= np.sum(rows & counted))
    if odd.any():
        _ask(context, plan, f"{table.place} has words among its numbered rows.", np.flatnonzero(odd))


def _ask(context: ReadContext, plan: BlockPlan, finding: str, rows: Rows) -> None:
    table, given = plan.block.table, plan.block.table.config.given
    numbers = table.cells.numbers[rows].tolist()
    context.ask(
        f"{finding} What is in {table.cells.row_list(rows)}?",
        table.config.answer("Statistics or other figures", skip_rows=[*given.skip_rows, *numbers]),
        table.config.answer("Results", keep_rows=[*given.keep_rows, *numbers]),
    )


def _is_entry(text: str) -> bool:
    return bool(text) and bool(parse_either_mark(text))


def _is_grade(context: ReadContext, label: str) -> bool:
    return bool(read_title(context, [label]).labels) or len(label) < 2


def _statistics(context: ReadContext, plan: BlockPlan, columns: list[Heading]) -> Mask:
    table = plan.block.table

    def names_one(text: str) -> bool:
        if is_summary(text):
            return not context.config.knows_analyte(text)
        # As in `Day mean` and `Level 1 CV`.
        ending = re.search(r"(?i)\s(mean|average|sd|%?cv ?%?|mittelwert|moyenne)(?: ?\(.*\))?:?$", text)
        return (
            bool(ending)
            and not context.config.knows_analyte(text)
            and not text.casefold().startswith(("rdw", "pdw"))
        )

    found, sure = np.zeros(table.size, bool), np.zeros(table.size, bool)
    for heading in columns:
        labels = table.labels(heading)
        own = labels.where(names_one)
        found |= own
        sure |= own & ~labels.where(_ALSO_A_LABEL.fullmatch)
    lettered = np.any(
        [table.labels(each).where(re.compile(r"[rR]\d\d?").fullmatch) for each in columns], axis=0
    )
    found &= ~lettered
    while (more := found & ~sure & (np.r_[False, sure[:-1]] | np.r_[sure[1:], False])).any():
        sure |= more
    for row in np.flatnonzero(found & ~sure).tolist():
        if not _is_settled(plan, row) and not any(
            names_one(table.labels(each).at(row)) and plan.roles.get(each) not in ("day", "run", "replicate")
            for each in columns
            if each in plan.roles
        ):
            sure[row] = True
    return sure


def _is_settled(plan: BlockPlan, row: int) -> bool:
    given = plan.block.table.config.given
    return int(plan.block.table.cells.numbers[row]) in (*given.skip_rows, *given.keep_rows)


def _ask_of_unlabelled(
    context: ReadContext, plan: BlockPlan, columns: list[Heading], kinds: RowKinds, measured: Mask
) -> None:
    """Ask about last rows, unlabelled or oddly labelled, that start with the mean of each column above."""
    table = plan.block.table
    rows = np.flatnonzero(measured & ~kinds.text)
    labels = [table.labels(each) for each in columns if each not in plan.results]
    for at in range(max(3, len(rows) - 4), len(rows)):
        row, above = rows[at], rows[:at]
        odd = any(shape(each.at(row)) not in map(shape, each[above].distinct()) for each in labels)
        apart = table.cells.numbers[row] > table.cells.numbers[above[-1]] + 1
        if (odd or apart) and not _is_settled(plan, row) and _holds_means(plan, row, above):
            finding = f"{table.place}: row {table.cells.numbers[row]} holds the mean of the rows above."
            _ask(context, plan, finding, rows[at:])
            return


def _holds_means(plan: BlockPlan, row: int, above: Rows) -> bool:
    table = plan.block.table
    filled = [each for each in plan.results if is_result(table.labels(each).at(row))]
    for heading in filled:
        values = table.values(heading)
        known = values[above][~np.isnan(values[above])]
        tolerance = rounding_tolerance(table.labels(heading).at(row))
        if len(known) < 3 or not abs(values[row] - known.mean()) <= tolerance:
            return False
    return bool(filled)
