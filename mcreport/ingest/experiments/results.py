"""Which columns of a block hold results, and what tells them apart."""

import re
from dataclasses import replace

import numpy as np

from mcreport.errors import Answer, InputError
from mcreport.ingest.detect.columns import holds_results
from mcreport.ingest.detect.config import unsettled
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.detect.summaries import is_summary
from mcreport.ingest.detect.tables import NoTable
from mcreport.ingest.experiments.captions import Caption, read_caption, split_analyte
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.roles import BlockPlan
from mcreport.ingest.read.results import unstored_message
from mcreport.ingest.values.cells import is_result, parse_cell
from mcreport.ingest.values.names import name_key
from mcreport.study.clia import find_clia

_NOT_MEASURED_HERE = re.compile(
    r"target|expected|assigned|nominal|peer|claim|(?:previous|prior|last|original"
    r"|historic\w*) (?:result|value)"
    r"|\bindex\b|\bfactor\b",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}(?:[ T].*)?")
# To keep a question short.
_MOST_ANSWERS = 20
# Up to this many labels that all differ may be levels, and more are barcodes. A judgement.
_FEWEST_BARCODES = 4
# Columns that correlate this well may be results for the same samples. A judgement.
_FOLLOWS = 0.9
# Instruments that measure the same samples do not differ by this factor.
_APART = 3


def _caption(context: ReadContext, plan: BlockPlan, heading: Heading) -> Caption:
    caption = read_caption(context, heading.text)
    if is_result(plan.name(heading)) and not plan.block.upper[heading.column]:
        caption = Caption(rest=heading.text, name=heading.text)
    elif caption.rest.isdigit() and plan.name(heading) == caption.rest:
        caption = replace(caption, rest="", replicate=True, name=plan.block.upper[heading.column])
    elif plan.name(heading).isdigit() and not caption.labels and not caption.replicate:
        caption = replace(read_caption(context, plan.block.upper[heading.column]), replicate=True)
    return replace(caption, unit=heading.unit or caption.unit)


def _is_statistic(context: ReadContext, plan: BlockPlan, heading: Heading) -> bool:
    own = Heading.parse(0, plan.name(heading))
    if context.config.knows_analyte(own.name):
        return False
    worked_out = (own.is_derived or own.is_sd) and not own.may_be_analyte
    lettered = sum(len(each) == 1 for each in plan.block.lower) > 3 and len(own.name) == 1
    return own.is_average or worked_out or (is_summary(own.name) and not lettered)


def _is_plain(caption: Caption) -> bool:
    """Whether the heading says that these are results, and nothing unknown."""
    said = caption.labels or caption.analyte or caption.replicate or caption.says_result
    return bool(said) and not caption.rest


def _has_numbers(plan: BlockPlan, heading: Heading, caption: Caption) -> bool:
    table = plan.block.table
    cells = table.preview(heading)
    if holds_results(table, heading):
        return True
    failed = all(parse_cell(cell, ".") for cell in cells)
    return _is_plain(caption) and (any(map(is_result, cells)) or failed)


def find_results(context: ReadContext, plan: BlockPlan, missing: list[str]) -> None:
    """Fill in the plan's columns of results, each with its caption.

    `missing` are the factors that nothing else gives.
    """
    table = plan.block.table
    found: dict[Heading, Caption] = {}
    other_numbers: list[Heading] = []
    for heading in table.headings:
        caption = _caption(context, plan, heading)
        if heading in plan.roles:
            continue
        if heading in plan.stated or (_is_plain(caption) and heading.column in table.cells.unstored):
            found[heading] = caption
        elif not table.preview(heading) or not _has_numbers(plan, heading, caption):
            continue
        elif not (caption.replicate and _is_plain(caption)) and _is_statistic(context, plan, heading):
            plan.statistics.append(heading)
        elif _may_be_results(plan, heading, caption):
            found[heading] = caption
        else:
            other_numbers.append(heading)
    if not found:
        raise _no_results(context, plan, other_numbers)
    required = [key for key in context.layout.across if key in missing and context.factors[key].required]
    across = plan.block.sheet.settings.across
    named = required[0] if required and required[0] == context.layout.across[0] else ""
    if not (across or named):
        found = _without_rivals(context, plan, found, missing)
    elif not across or across in context.factors:
        found = _without_strangers(context, plan, found, other_numbers)
    plan.results = found
    _label(context, plan, across or (named if len(found) > 1 else ""), missing)
    _drop_counters(context, plan)
    for heading, caption in plan.results.items():
        if own := plan.stated.get(heading):
            caption.analyte, caption.unit = own.analyte or caption.analyte, own.unit or caption.unit
            caption.labels |= own.labels


def _drop_counters(context: ReadContext, plan: BlockPlan) -> None:
    """Take a factor's role from a column that only numbers the replicates, or has a barcode for each."""
    table = plan.block.table
    for heading, role in plan.roles.items():
        if heading in plan.stated or role not in context.factors:
            continue
        cells = [cell for cell in table.preview(heading, 500) if not is_summary(cell)]
        across = all(role in each.labels for each in plan.results.values())
        if across and all(map(str.isdigit, cells)):
            plan.roles[heading] = "replicate"
        elif (
            role == "level"
            and heading.sample_rank
            and "day" in context.factors
            and not context.factors[role].required
        ):
            once = len(set(cells)) == len(cells) > max(_FEWEST_BARCODES, table.size / 2)
            if once and (plan.columns_of("day") or len(plan.results) == 1):
                plan.roles[heading] = "ignore"


def _may_be_results(plan: BlockPlan, heading: Heading, caption: Caption) -> bool:
    if _is_plain(caption):
        return True
    name = plan.name(heading)
    if _DATE.fullmatch(name) or is_result(name):
        return True
    cells = plan.block.table.preview(heading)
    counter = len(cells) > 2 and any(
        cells == [str(first + at) for at in range(len(cells))] for first in (0, 1)
    )
    counter &= not heading.column
    return (not heading.text or Heading.parse(0, name).may_be_analyte) and not counter


def _no_results(context: ReadContext, plan: BlockPlan, other_numbers: list[Heading]) -> InputError:
    table = plan.block.table
    if unstored := table.cells.unstored:
        return InputError(unstored_message(table.place, unstored))
    empty = any(
        _is_plain(_caption(context, plan, each)) and not table.preview(each) for each in table.headings
    )
    others = [each for each in plan.roles if each not in plan.stated and holds_results(table, each)]
    numeric = [*plan.statistics, *other_numbers, *others]
    if empty or not numeric:
        return NoTable(f"{table.place} has no results. {context.layout.hint}")
    return unsettled(
        f"{table.place}: which column holds the results? {context.layout.hint}",
        (
            table.config.answer(table.title(each), columns={table.key(each): "result"})
            for each in numeric[:_MOST_ANSWERS]
        ),
    )


def _ask_of_column(
    context: ReadContext, plan: BlockPlan, heading: Heading, others: list[Heading], missing: list[str]
) -> None:
    table = plan.block.table
    key = table.key(heading)
    plan.roles[heading] = "ignore"

    def answer(text: str, role: object, rest: str = "") -> Answer:
        roles = {table.key(each): rest for each in others if rest and each not in plan.stated}
        return table.config.answer(text, columns={key: role, **roles})

    context.ask(
        f"{table.place}: column {table.title(heading)} holds numbers. What are they?",
        answer("Nothing that is used", "ignore"),
        answer("Further results", "result"),
        *[answer(f"The results, in place of {table.title(*others)}", "result", "ignore")]
        * (len(others) == 1 and others[0] not in plan.stated),
        *[answer("Another analyte's results", {"role": "result", "analyte": heading.name})]
        * bool(heading.name),
        *(answer(f"Each result's {context.factors[each].label.lower()}", each) for each in missing),
    )


def _surest(plan: BlockPlan, sure: dict[Heading, Caption]) -> list[Heading]:
    """The columns whose headings say most surely that they hold results.

    `Result` outranks `Concentration`, and an analyte's name beside it; `Rep 1` outranks all three.
    """

    def rank(heading: Heading) -> int:
        own = sure[heading]
        if own.replicate or own.labels:
            return 3
        return 1 if own.analyte or {"conc", "concentration", "value"} >= set(heading.words) else 2

    unnamed = [each for each, own in sure.items() if not own.analyte and each not in plan.stated]
    best = max(map(rank, unnamed), default=0)
    return [each for each in sure if each in plan.stated or rank(each) >= best]


def _without_rivals(
    context: ReadContext, plan: BlockPlan, found: dict[Heading, Caption], missing: list[str]
) -> dict[Heading, Caption]:
    """Keep the columns that plainly hold results, and ask about any other column of numbers."""
    sure = [each for each, own in found.items() if each in plan.stated or _is_plain(own)]
    sure = _surest(plan, {each: found[each] for each in sure})
    if any(found[each].analyte for each in sure):
        # Among known analytes, a name with a unit or with numbered replicates is another.
        for heading, own in found.items():
            doubtful = own.says_result or _NOT_MEASURED_HERE.search(own.rest)
            if heading not in sure and (own.unit or own.replicate or own.labels) and not doubtful:
                own.analyte, own.rest = own.rest, ""
                sure.append(heading)
    if not sure:
        return found
    for heading in found:
        if heading not in sure:
            _ask_of_column(context, plan, heading, sure, missing)
    of_analytes = len(sure) > 1 and any(found[each].analyte for each in sure)
    any_plain = any(_is_plain(found[each]) for each in sure)
    for heading in sure:
        own, stated = found[heading], plan.stated.get(heading)
        if of_analytes and not (stated and stated.labels):
            own.analyte = own.analyte or own.rest
        if any_plain or (stated and (stated.analyte or stated.labels)):
            own.rest = ""
    return {each: own for each, own in found.items() if each in sure}


def _without_strangers(
    context: ReadContext, plan: BlockPlan, found: dict[Heading, Caption], other_numbers: list[Heading]
) -> dict[Heading, Caption]:
    """Where any name can head results, as an instrument's does, ask about columns unlike the rest."""
    table = plan.block.table

    def size(heading: Heading) -> float:
        values = np.abs(table.values(heading))
        return float(np.median(values[~np.isnan(values)])) if not np.isnan(values).all() else 0.0

    def follows(heading: Heading, other: Heading) -> bool:
        both = np.array([table.values(heading), table.values(other)])
        both = both[:, ~np.isnan(both).any(axis=0)]
        return both.shape[1] > 2 and bool(np.ptp(both, axis=1).all() and np.corrcoef(both)[0, 1] > _FOLLOWS)

    def alike(heading: Heading, other: Heading) -> bool:
        return size(heading) <= _APART * size(other) and size(other) <= _APART * size(heading)

    same_samples = (
        "sample" in context.factors and "method" in context.layout.across and not plan.columns_of("method")
    )
    doubtful = [
        each
        for each, own in found.items()
        if each not in plan.stated
        and len(found) > 1
        and (
            _NOT_MEASURED_HERE.search(each.text)
            or not each.text
            or (own.analyte == each.name and not all(other.analyte for other in found.values()))
            or (
                same_samples
                and len(found) > 2
                and not (own.labels or own.analyte or split_analyte(context, own.name)[0])
                and not any(alike(each, other) or follows(each, other) for other in found if other != each)
            )
        )
    ]
    kept = {each: own for each, own in found.items() if each not in doubtful}
    first = next(iter(found))
    doubtful += [
        each for each in other_numbers if same_samples and alike(each, first) and follows(each, first)
    ]
    for heading in doubtful:
        _ask_of_column(context, plan, heading, [], [])
    return kept or {first: found[first]}


def _label(context: ReadContext, plan: BlockPlan, across: str, missing: list[str]) -> None:
    """Give each column of results the analyte or the label that its heading stands for."""
    results = plan.results
    rests = {own.rest.casefold() for own in results.values()}
    if across in context.factors and not plan.block.sheet.settings.across:
        if all(own.analyte and not own.rest and across not in own.labels for own in results.values()):
            return
    elif not across:
        if len(results) == 1 or (len(rests) == 1 and _are_told_apart(context, plan)):
            return
        across = _meaning(context, plan, missing)
    split = {each: split_analyte(context, own.name) for each, own in results.items()}
    # `Na old` names an analyte and an instrument, if other columns share one of the two.
    shared = all(analyte for analyte, _ in split.values()) and any(
        len({name_key(pair[at]) for pair in split.values()}) < len(split) for at in (0, 1)
    )
    for heading, own in results.items():
        if across == "analyte":
            own.analyte = own.analyte or own.rest or heading.name
        elif across != "replicate" and (own.rest or across not in own.labels):
            label = own.name if across in own.labels or not own.labels else own.rest
            if shared:
                own.analyte, label = split[heading]
            own.labels[across] = label or heading.name
        own.rest = ""
    if across in context.factors:
        for heading in plan.columns_of(across):
            if heading not in plan.stated:
                plan.roles[heading] = "replicate"


def _are_told_apart(context: ReadContext, plan: BlockPlan) -> bool:
    """Whether the columns have different labels, or are replicates by their headings or the study file."""
    captions = plan.results.values()
    if len({(own.analyte, *own.labels.items()) for own in captions}) == len(captions):
        return True
    repeated = "replicate" in context.layout.across or "method" in context.layout.across
    numbered = all(own.replicate or each in plan.stated for each, own in plan.results.items())
    side_by_side = any(len(plan.columns_of(role)) > 1 for role in ("analyte", *context.factors))
    return (repeated and numbered) or (side_by_side and len({each.text for each in plan.results}) == 1)


def _meaning(context: ReadContext, plan: BlockPlan, missing: list[str]) -> str:
    """What columns under unknown headings are. A doubt is asked, and reading goes on as for replicates."""
    table, results = plan.block.table, plan.results
    names = [own.rest for own in results.values()]
    if all(map(_DATE.fullmatch, names)) and "day" in missing:
        return "day"
    numbers = all(map(is_result, names))
    counts = names == [str(number) for number in range(1, len(names) + 1)]
    first = next(each for each in table.headings if table.preview(each))
    corner = read_caption(context, f"{first.text} 1")
    own = next(iter(corner.labels), "replicate" if corner.replicate else "")
    if numbers and own and own != plan.roles.get(first):
        return own
    if not plan.columns_of("analyte") and all(map(find_clia, names)):
        return "analyte"
    units = {each.unit for each in results}
    if all(units) and len(units) > 1 and not numbers and not plan.columns_of("analyte"):
        return "analyte"
    # Under `Day, 1, 2, 3`, days could run down or across. Under `Level`, numbered rows leave the same doubt.
    worded = not all(map(is_result, table.preview(first))) and not plan.columns_of("replicate")
    if counts and worded and "replicate" in context.layout.across:
        return "replicate"
    options = {"replicate": "Replicates"}
    for factor in context.layout.factors:
        if (factor.key in missing or (numbers and factor.key == own)) and (numbers or not factor.numeric):
            options[factor.key] = f"Each is for another {factor.label.lower()}"
    if "analyte" not in plan.roles.values():
        options["analyte"] = "Each is for another analyte"
    only = [
        table.config.answer(
            f"Only {table.title(each)} holds results",
            columns={table.key(other): "result" if other == each else "ignore" for other in results},
        )
        for each in list(results)[: 0 if numbers else _MOST_ANSWERS]
    ]
    context.ask(
        f"{table.place} has numbers in columns {table.title(*results)}. What are those columns?",
        *(table.config.answer(text, across=key) for key, text in options.items()),
        *only,
    )
    return "replicate"
