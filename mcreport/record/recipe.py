"""`settings.json`: all that is needed, with `data.csv`, to compute the results again."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import reduce
from operator import getitem
from pathlib import PureWindowsPath
from typing import Annotated, Any, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from mcreport.ingest import limits
from mcreport.ingest.dataset import (
    CALLS,
    INVALID,
    AnalyteData,
    ColumnUse,
    Dataset,
    MethodResults,
    RowStatus,
    Source,
    TimeScale,
)
from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.results import Results
from mcreport.kinds.study import analyse_all
from mcreport.record.cells import numbers_in, results_in
from mcreport.record.experiments import KIND, Described, described, experiments_in
from mcreport.record.files import DATA, SETTINGS, as_json
from mcreport.record.tables import SUBGROUP, optional_columns
from mcreport.study.reader import Overrides
from mcreport.study.settings import Study
from mcreport.study.validation import validated
from mcreport.version import FORMAT_VERSION

# A record may come from anyone, so the work that it can ask for is bounded.
MOST_RESAMPLES = 10_000

_CALL_VALUES = {word: value for value, word in CALLS.items()} | {"": np.nan}

Rows = Sequence[Mapping[str, str]]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class _Analyte(_Part):
    """An analyte's entry: what the reader found besides the rows. `columns` are the optional ones."""

    name: str
    columns: list[str]
    time_scale: TimeScale
    time_problem: str
    problem: str
    notes: tuple[str, ...]


class _Recipe(_Part):
    format_version: int
    study: Study
    comparative: str
    candidate: str
    notes: tuple[str, ...]
    sources: tuple[Source, ...]
    columns: tuple[ColumnUse, ...]
    mapping: dict[str, Any]
    seed: Annotated[int, Field(ge=0, lt=2**64)]
    resamples: Annotated[int, Field(ge=99, le=MOST_RESAMPLES)]
    analytes: Annotated[list[_Analyte], Field(max_length=2 * limits.MAX_ANALYTES)]
    experiments: list[Described]


def resolved_study(results: Results) -> dict[str, Any]:
    """Every setting as it applied, defaults included. Files have bare names: a path may hold a user's."""
    named = [(each.name, each.settings) for each in results.analytes]
    named += [(each.analyte, each.settings) for each in results.experiments]
    first = {name.casefold(): (name, settings) for name, settings in reversed(named)}
    applied = dict(first[name.casefold()] for name, _ in named)
    # Pydantic writes a list of allowances correctly, but warns that it is not a tuple.
    study = results.study.model_copy(update={"analytes": applied}).model_dump(mode="json", warnings=False)
    for keys, paths in results.study.named_files().items():
        section, bare = reduce(getitem, keys[:-1], study), [PureWindowsPath(path).name for path in paths]
        section[keys[-1]] = bare if isinstance(section[keys[-1]], list) else bare[0]
    return study


def _described(analyte: AnalyteResult) -> dict[str, Any]:
    data = analyte.samples.data
    return {
        "name": data.name,
        "columns": list(optional_columns(data)),
        "time_scale": data.time_scale,
        "time_problem": data.time_problem,
        "problem": data.problem,
        "notes": data.notes,
    }


def settings_json(results: Results) -> bytes:
    """The content of `settings.json`."""
    recipe = {
        "format_version": FORMAT_VERSION,
        "study": resolved_study(results),
        "comparative": results.comparative,
        "candidate": results.candidate,
        "notes": results.notes,
        "sources": [asdict(source) for source in results.sources],
        "columns": [asdict(column) for column in results.columns],
        "mapping": results.mapping,
        "seed": results.seed,
        "resamples": results.resamples,
        "analytes": [_described(analyte) for analyte in results.analytes],
        "experiments": list(map(described, results.experiment_files)),
    }
    return as_json(recipe).encode()


def _texts(rows: Rows, column: str) -> list[str]:
    return [row[column].removeprefix("'") for row in rows]


def _readings(rows: Rows, axis: str, columns: Sequence[str]) -> MethodResults:
    cells = _texts(rows, axis)
    if not set(CALLS.values()).isdisjoint(cells):
        if not _CALL_VALUES.keys() >= set(cells):
            raise ValueError(f"{DATA} mixes qualitative results with others for one method")
        return MethodResults(
            np.array([_CALL_VALUES[cell] for cell in cells]), np.zeros(len(cells), np.int8), calls=True
        )
    repeats = [numbers_in(_texts(rows, name)) for name in columns if name.startswith(f"{axis}_replicate_")]
    return MethodResults(
        *results_in(cells),
        np.column_stack(repeats) if repeats else None,
        numbers_in(_texts(rows, f"{axis}_sd")) if f"{axis}_sd" in columns else None,
    )


def _analyte_data(stated: _Analyte, rows: Rows) -> AnalyteData:
    x, y = (_readings(rows, axis, stated.columns) for axis in "xy")
    status: list[Any] = _texts(rows, "status_as_read")
    paired = np.array([each == "paired" for each in status], bool)
    limits.enforce(int(paired.sum()), limits.MAX_PAIRS, "pairs", stated.name, "No report holds so many.")
    missing = (
        np.isnan(x.value + y.value) | (x.calls & (x.value == INVALID)) | (y.calls & (y.value == INVALID))
    )
    if not set(status) <= set(get_args(RowStatus)) or missing[paired].any():
        raise ValueError(f"a status in {DATA} does not fit its row")
    return AnalyteData(
        stated.name,
        "",
        _texts(rows, "sample"),
        x,
        y,
        status,
        _texts(rows, "remark"),
        time=numbers_in(_texts(rows, "time")) if "time" in stated.columns else None,
        time_scale=stated.time_scale,
        time_problem=stated.time_problem,
        groups={
            name.removeprefix(SUBGROUP): _texts(rows, name)
            for name in stated.columns
            if name.startswith(SUBGROUP)
        },
        problem=stated.problem,
        notes=stated.notes,
    )


def recompute(settings: Mapping[str, Any], rows: Rows) -> Results:
    """Analyse a record's settings, in the present format, and its rows again under today's rules."""
    recipe = validated(_Recipe, settings, SETTINGS)
    limits.enforce(len(rows), limits.MAX_ROWS, "rows", DATA, "No report holds so many.")
    by_name: dict[str, list[Mapping[str, str]]] = {each.name: [] for each in recipe.analytes}
    for row in (row for row in rows if not row.get(KIND)):
        by_name[row["analyte"].removeprefix("'")].append(row)
    if len(by_name) < len(recipe.analytes):
        raise ValueError("an analyte is listed twice")
    analytes = [_analyte_data(each, by_name[each.name]) for each in recipe.analytes]
    dataset = Dataset(
        analytes,
        recipe.comparative,
        recipe.candidate,
        recipe.sources,
        recipe.notes,
        recipe.columns,
        recipe.mapping,
    )
    experiments = experiments_in(recipe.experiments, [row for row in rows if row.get(KIND)])
    return analyse_all(dataset, experiments, recipe.study, Overrides(), lambda step: None)
