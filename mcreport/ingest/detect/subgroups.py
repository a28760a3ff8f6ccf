"""Columns that divide the samples: by their headings, or because the results differ along them."""

import re

import numpy as np

from mcreport.ingest import limits
from mcreport.ingest.detect import columns
from mcreport.ingest.detect.correlation import ranks
from mcreport.ingest.detect.draft import Draft, DraftSeries
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.detect.titles import ask_of_titles
from mcreport.ingest.labels import Floats, Labels, Rows
from mcreport.ingest.read.rows import titles_above
from mcreport.ingest.values.cells import is_result

# With fewer samples to each entry, or more entries, a column identifies samples and does not group them.
_LEAST_PER_SUBGROUP, _MOST_SUBGROUPS = 3, 500
_GRADE = re.compile(r"low|mid|medium|high|normal|abnormal|[hln]|yes|no|pos|neg|level|pool", re.IGNORECASE)
# Such entries follow from the results, so the differences split along them whatever the methods do.
_READING = re.compile(
    r"(?:critical )?(?:low|high|hh?|ll?)|(?:ab)?normal|pos\w*|neg\w*|pass\w*|fail\w*|ok|outlier", re.I
)
_DATED = re.compile(r"\d[-/.]\d+[-/.]\d|\d:\d\d|\d[.,]\d")
# A split is asked about below this p-value, if it explains this share of the scatter beyond chance. A
# judgement.
_SIGNIFICANT, _LEAST_EXPLAINED = 5e-4, 0.1
# Fewer results are too few to show a split. A judgement.
_FEWEST_RESULTS = 8
# Groups whose medians differ by this factor may be different analytes. A judgement.
_DIFFERENT_SIZE = 1.2


def find_subgroups(draft: Draft) -> None:
    """Choose the draft's subgroup columns: those stated, or those headed so that have few entries."""
    table = draft.table
    found = columns.stated_subgroups(table)
    for heading in draft.unused if table.config.given.subgroups is None else ():
        if heading.may_be_subgroup:
            count = len(table.labels(heading)[draft.patients].compacted().folded().texts)
            analytes = len(table.labels(draft.layout.analyte).texts) if draft.layout.analyte else 1
            if count <= max(
                1, min(_MOST_SUBGROUPS, draft.patients.sum() / analytes / _LEAST_PER_SUBGROUP)
            ) or (analytes > 1 and heading.is_subgroup and count <= analytes * 2):
                found.append(heading)
    draft.choose(subgroups=tuple(heading.column for heading in found))


def label_columns(draft: Draft) -> list[Heading]:
    """The unused columns of a few labels, other than those about the patient."""
    found = []
    for heading in draft.unused:
        first = draft.table.preview(heading, 1000)
        personal = heading.is_birth_date or (heading.names_patient and heading.words[-1] != "name")
        other = heading.is_unit or heading.is_flag or heading.is_derived or any(map(_DATED.search, first[:5]))
        if first and 2 * len(set(first)) <= max(len(first), 2) and not (personal or other):
            found.append(heading)
    return found


def ask_of_pooling(series: DraftSeries) -> None:
    """Ask whether a column names analytes, if its entries have results of different sizes.

    They must be for the same samples, or overlap little.
    """
    draft, layout, table = series.draft, series.draft.layout, series.draft.table
    if layout.is_wide or layout.analyte or draft.mapping.titles or table.config.given.analyte is not None:
        return
    measured = ~np.isnan(series.values[:, 0])
    rows, values = series.rows[measured], series.values[measured, 0]
    ids = table.labels(layout.sample)[rows] if layout.sample else None
    for heading in label_columns(draft):
        first = table.preview(heading)
        if 2 * sum(map(bool, map(_GRADE.fullmatch, first))) > len(first) or heading.words == (
            "patient",
            "name",
        ):
            continue
        if not heading.sample_rank and (heading.is_context or any(map(is_result, first))):
            continue
        groups = table.labels(heading)[rows].compacted()
        if "" in groups.texts or not 1 < len(groups.texts) <= min(limits.MAX_ANALYTES, len(rows) / 2):
            continue
        medians = [abs(np.median(values[own])) for own in groups.groups().values()]
        crossed = ids is not None and ids.where(bool).all() and distinguishes(ids, groups) > 0.5
        if max(medians) > _DIFFERENT_SIZE * min(medians) and (crossed or _kept_apart(groups, values)):
            draft.ask(
                f"{table.place}: the results differ in size with column {table.title(heading)}. Does "
                f"it name analytes?",
                table.config.answer("Yes: each is analysed apart", analyte=table.key(heading)),
                table.config.answer("No: they are all of one analyte", analyte=""),
            )
            return


def distinguishes(ids: Labels, groups: Labels) -> float:
    """The share of the rows that repeat an ID which the groups tell apart."""
    samples = len(np.unique(ids.codes))
    both = len(np.unique(ids.codes.astype(np.int64) * len(groups.texts) + groups.codes))
    return (both - samples) / max(len(ids) - samples, 1)


def _kept_apart(groups: Labels, values: Floats) -> bool:
    """Whether the groups explain most of the variance of the ranks. Two with no overlap explain 75%."""
    by_chance = (len(groups.texts) - 1) / (len(values) - 1)
    return len(values) >= _FEWEST_RESULTS and _explained(groups, ranks(values)) > by_chance + 0.6 * (
        1 - by_chance
    )


def _explained(groups: Labels, values: Floats) -> float:
    """The share of the values' sum of squares that lies between the groups."""
    centred = values - values.mean()
    between = np.sum(np.bincount(groups.codes, centred) ** 2 / np.maximum(np.bincount(groups.codes), 1))
    return float(between / max(np.sum(centred**2), 1e-300))


def _line(x: Floats, y: Floats, weights: Floats) -> Floats:
    """The weighted least-squares line's value at each x."""
    weights = weights / weights.sum()
    x = x - weights @ x
    return weights @ y + x * (weights @ (x * y)) / (weights @ x**2 or 1)


def scaled_residuals(x: Floats, y: Floats) -> Floats:
    """The differences about their trend, in units of their scatter at that level, with outliers pulled in."""
    level, differences = (x + y) / 2, y - x
    scale = np.ones(len(x))
    for _ in range(2):
        residuals = differences - _line(level, differences, scale**-2)
        size = np.abs(residuals)
        scale = np.maximum(_line(level, size, scale**-2), 0.1 * size.mean() + 1e-100)
    return np.clip(residuals / scale, -4, 4)


def _splits(groups: Labels, residuals: Floats, tests: int) -> bool:
    """Whether the residuals differ between groups, by an F test with Bonferroni's correction for `tests`."""
    from scipy.special import fdtrc

    count = np.count_nonzero(np.bincount(groups.codes))
    between, within = count - 1, len(residuals) - count - 1
    if not between or within < 2 * between + 2 or not np.ptp(residuals):
        return False
    share = min(_explained(groups, residuals), 1 - 1e-12)
    beyond_chance = share - between / (between + within)
    return bool(
        beyond_chance > _LEAST_EXPLAINED
        and fdtrc(between, within, share / between / ((1 - share) / within)) * tests < _SIGNIFICANT
    )


def ask_of_splits(draft: Draft, analytes: list[tuple[Rows, Floats, Floats]]) -> None:
    """Ask about unused columns along which the differences between the methods split.

    Each analyte comes with its pairs' rows in this table, and their x and y.
    """
    table, config = draft.table, draft.table.config
    headings = label_columns(draft) if config.given.subgroups is None else []
    labelled: dict[Heading | None, Labels] = {
        each: table.labels(each) for each in headings if not all(map(_READING.fullmatch, table.preview(each)))
    }
    if draft.titles and not draft.mapping.titles and not config.given.titles:
        labelled[None] = titles_above(table.cells, draft.titles)
    labelled = {heading: labels for heading, labels in labelled.items() if len(labels.texts) > 1}
    residuals = [
        (rows, scaled_residuals(x, y)) for rows, x, y in analytes if labelled and len(rows) >= _FEWEST_RESULTS
    ]
    asked: list[Labels] = []
    for heading, labels in labelled.items():
        if not any(_splits(labels[rows], own, len(labelled) * len(residuals)) for rows, own in residuals):
            continue
        # Of columns that divide the rows alike, one is enough.
        if any(np.array_equal(labels.compacted().codes, other.codes) for other in asked):
            continue
        asked.append(labels.compacted())
        if heading is None:
            ask_of_titles(draft)
            continue
        roles = {
            "subgroup": "Subgroups: each is also judged on its own",
            "analyte": "Analytes: each is analysed apart",
        }
        if table.labels(heading).where(bool).mean() < 0.5:
            roles["flag"] = "Flags, which may mark results as faulty"
        if heading.names_patient:
            del roles["subgroup"]
        if draft.layout.analyte or draft.layout.is_wide:
            del roles["analyte"]
        draft.ask(
            f"{table.place}: the differences between the methods split along column {table.title(heading)}. "
            "What do its entries name?",
            *(config.answer(text, columns={table.key(heading): role}) for role, text in roles.items()),
            config.answer(
                "Nothing that matters: the samples are pooled", columns={table.key(heading): "ignore"}
            ),
        )
