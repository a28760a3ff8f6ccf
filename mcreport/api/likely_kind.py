"""Recognising the kind of study in a file, by each kind's layout. In doubt, it names none."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from mcreport.errors import InputError
from mcreport.ingest.detect.header import first_header
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.experiments.layout import Layout
from mcreport.ingest.files.data_file import open_file, open_frame
from mcreport.ingest.read.store import Store
from mcreport.ingest.values.cells import is_result, rough_number
from mcreport.registry import COMPARISON, KINDS, part

if TYPE_CHECKING:
    import pandas

Data: TypeAlias = "Sequence[Path] | pandas.DataFrame"

# An experiment's file is small, and a large one is not worth opening twice.
_MOST_BYTES, _MOST_ROWS = 300_000, 5000
# An experiment repeats a few materials. More than this are patients' samples.
_MOST_MATERIALS = 20
# The rest are judgements. With fewer samples of each analyte, two methods may be a check of lots.
_FEWEST_PATIENTS = 20
# Healthy people's highest result is seldom more than this many times their lowest.
_NARROW = 3
# A column of results may have a few words among its distinct cells.
_NUMERIC_SHARE = 0.7
# Two methods' median difference is less than this share of the SD between samples.
_TRACKING = 0.4
# So many missing factors cancel one that is shared: where materials are repeated, and where they are not.
_LACKING_WITH_REPEATS, _LACKING_WITHOUT = 2.5, 4
# Materials named as in one kind alone, such as "Blank", count as this many shared factors.
_WEIGHT_OF_NAMES = 2
_REPLICATE = re.compile(r"(rep|repl|replicate|result|value|measurement|messung|mesure|wert|r)( no)? \d+")


@dataclass(frozen=True)
class _Column:
    heading: Heading
    cells: list[str]

    @property
    def words(self) -> str:
        return " ".join(self.heading.words)

    @property
    def distinct(self) -> set[str]:
        return set(filter(None, self.cells))

    @property
    def is_numeric(self) -> bool:
        return sum(map(is_result, self.distinct)) > _NUMERIC_SHARE * len(self.distinct)


def likely_kind(data: Data) -> str | None:
    """The kind of experiment, or `comparison`, that every table in the data plainly is. Otherwise None."""
    return kind_of_tables(tables_in(data))


def kind_of_tables(tables: Sequence[Sequence[_Column]]) -> str | None:
    """As `likely_kind`, for data that `tables_in` has already opened."""
    found = {_kind_of(columns) for columns in tables}
    return found.pop() if len(found) == 1 else None


def has_method_column(tables: Sequence[Sequence[_Column]], kind: str) -> bool:
    """Whether any table has a column that says which method, in this kind's layout, a result is of."""
    return any("method" in _factors(columns, _layout(kind)) for columns in tables)


def _layout(kind: str) -> Layout:
    layout: Layout = part(kind, "layout").LAYOUT
    return layout


def compares_methods(kind: str | None) -> bool:
    """Whether this kind of experiment sets methods side by side, as comparability does."""
    return kind in KINDS and _layout(kind).across[:1] == ("method",)


def tables_in(data: Data) -> list[list[_Column]]:
    """The columns of each visible sheet. There are none for several files, or a large or unreadable one."""
    try:
        if not isinstance(data, Sequence):
            grids = open_frame(data).grids if len(data) < _MOST_ROWS else ()
        else:
            small = len(data) == 1 and data[0].stat().st_size <= _MOST_BYTES
            grids = open_file(data[0]).grids if small else ()
        sheets = [list(islice(grid.content.rows, _MOST_ROWS)) for grid in grids if grid.visible]
        return [columns for rows in sheets if (columns := _columns(rows))]
    except (InputError, OSError):
        return []


def _columns(rows: Sequence[list[str]]) -> list[_Column]:
    """The columns under the first row of headings, which is found as the reader finds it."""
    rows = [row for row in rows if sum(map(bool, row)) >= 2]
    header = first_header(Store(enumerate(rows, 1), ""), set()) if rows else None
    if header is None:
        return []
    return [
        _Column(Heading.parse(at, text), [row[at] if at < len(row) else "" for row in rows[header + 1 :]])
        for at, text in enumerate(rows[header])
        if text
    ]


def _factors(columns: Sequence[_Column], layout: Layout) -> dict[str, _Column]:
    found: dict[str, _Column] = {}
    for column in columns:
        # "Reference" and "x" are a method as often as an assigned value.
        if len(column.heading.words) == 1 and column.heading.cue:
            continue
        if key := next(
            (each.key for each in layout.factors if re.fullmatch(each.headings, column.words)), ""
        ):
            found.setdefault(key, column)
    return found


def _kind_of(columns: Sequence[_Column]) -> str | None:
    if any(each.heading.says_call for each in columns):
        return None
    layouts = {kind: _layout(kind) for kind in KINDS}
    factors = [each for layout in layouts.values() for each in _factors(columns, layout).values()]
    results = [
        each
        for each in columns
        if each not in factors
        and each.is_numeric
        and not each.heading.is_average
        and (each.heading.may_hold_results or _REPLICATE.fullmatch(each.words) or _series(each, layouts))
    ]
    if not results or len(set().union(*(each.distinct for each in results))) <= 2:
        return None
    series = {"replicate" if _REPLICATE.fullmatch(each.words) else _series(each, layouts) for each in results}
    if len(results) > 1 and (len(series) > 1 or series <= {"", "method"}):
        return _side_by_side(columns, results, series == {"method"})
    across = series.pop() if len(results) > 1 else ""
    scores = {kind: _score(columns, results, across, layout) for kind, layout in layouts.items()}
    best, *others = sorted(scores, key=lambda kind: -scores[kind])
    return best if scores[best] > max([0, *(scores[kind] for kind in others)]) else None


def _series(column: _Column, layouts: dict[str, Layout]) -> str:
    """The factor that a heading such as "Day 2" or "New lot" is a level of."""
    words = column.heading.words
    stems = {" ".join(words[:-1]), " ".join(words[1:])} - {""}
    for layout in layouts.values():
        for factor in (each for each in layout.factors if each.key in layout.across):
            numbered = words[-1:] and words[-1].isdigit()
            # A lot's or an instrument's own name may follow, in any number of words.
            own = {*stems, *words} if factor.key == "method" and stems else stems if numbered else ()
            if any(re.fullmatch(factor.headings, each) for each in own):
                return factor.key
    return ""


def _side_by_side(columns: Sequence[_Column], results: Sequence[_Column], named: bool) -> str | None:
    """The kind of a table with several methods' results for each sample.

    `named` says that the headings are of lots or instruments.
    """
    values = np.array([[rough_number(cell) if cell else math.nan for cell in each.cells] for each in results])
    values = values[:, np.isfinite(values).all(axis=0)]
    if values.shape[1] < 3 or not all(_track(*pair) for pair in combinations(values, 2)):
        return None
    if len(results) == 2 and values.shape[1] >= _FEWEST_PATIENTS * _analytes(columns):
        return COMPARISON
    roles = any(each.heading.cue for each in results)
    methods = len({each.heading.replicate[0].casefold() for each in results})
    if named or (methods > 2 and not roles):
        return next(filter(compares_methods, KINDS), None)
    return COMPARISON if roles else None


def _analytes(columns: Sequence[_Column]) -> int:
    return next((len(each.distinct) for each in columns if each.heading.is_analyte), 1)


def _is_narrow(column: _Column) -> bool:
    """Whether the results span a narrow range, as healthy people's do and a comparison's seldom do."""
    values = [value for value in map(rough_number, column.distinct) if math.isfinite(value)]
    return bool(values) and max(values) <= _NARROW * min(values)


def _track(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether two columns differ far less from each other than from sample to sample."""
    return bool(np.median(np.abs(one - other)) < _TRACKING * min(one.std(), other.std()))


def _blank_columns(layout: Layout) -> list[_Column]:
    headings, *rows = layout.blank
    return [
        _Column(Heading.parse(at, str(text)), [str(row[at]) if at < len(row) else "" for row in rows])
        for at, text in enumerate(headings)
    ]


def _repeats(columns: Sequence[_Column], layout: Layout, across: str) -> bool | None:
    """True for a few materials measured again and again, False for many samples measured once."""
    found = _factors(columns, layout)
    keys = ("level", "sample", "assigned", "fraction", "day")
    if not (material := next((found[key] for key in keys if key in found), None)):
        return True if across in layout.across and across != "replicate" else None
    each_one = len(material.cells) / max(1, len(material.distinct) * _analytes(columns))
    if len(material.distinct) <= _MOST_MATERIALS and (across or each_one >= 2):
        return True
    # With a time or a method, it may be one analyser's export.
    export = any(each.heading.time_scale or each.heading.is_method or each.heading.cue for each in columns)
    return (
        False
        if each_one == 1 and len(material.cells) >= _FEWEST_PATIENTS and not (export or across)
        else None
    )


def _first_words(column: _Column | None) -> set[str]:
    found = (re.match(r"[^\W\d_]{3,}", cell.casefold()) for cell in (column.distinct if column else ()))
    return {each[0] for each in found if each}


def _score(columns: Sequence[_Column], results: Sequence[_Column], across: str, layout: Layout) -> float:
    """How like the kind's empty workbook a table is: in its factors, its repeats and its materials' names."""
    blank = _blank_columns(layout)
    found, usual = _factors(columns, layout), _factors(blank, layout)
    replicated = "replicate" if any(_REPLICATE.fullmatch(each.words) for each in blank) else ""
    repeats = _repeats(columns, layout, across)
    if layout.across[:1] == ("method",) or repeats is None or repeats != _repeats(blank, layout, replicated):
        return 0
    if (across and across not in layout.across) or any(
        each.required and each.key not in {*found, across} for each in layout.factors
    ):
        return 0
    # Several methods in one column may be a comparison.
    if any(each.heading.is_method and len(each.distinct) > 1 for each in columns):
        return 0
    numeric = {each.key for each in layout.factors if each.numeric}
    keys = {*found, across} | (numeric if numeric & found.keys() else set())
    shared, lacking = len(usual.keys() & keys), len(usual.keys() - keys)
    own_words = _first_words(usual.get("level"))
    for other in (each for each in map(_layout, KINDS) if each is not layout):
        own_words -= _first_words(_factors(_blank_columns(other), other).get("level"))
    named = bool(own_words & _first_words(found.get("level")))
    # The order of measurement matters to some other kind.
    if any(each.heading.time_scale == "rank" and each not in found.values() for each in columns):
        return 0
    # Names alone say nothing of the kind.
    if not named and usual.keys() & keys <= {"level", "sample"} and (repeats or not _is_narrow(results[0])):
        return 0
    return (
        shared - lacking / (_LACKING_WITH_REPEATS if repeats else _LACKING_WITHOUT) + _WEIGHT_OF_NAMES * named
    )
