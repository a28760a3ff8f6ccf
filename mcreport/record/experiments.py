"""The experiments' part of `data.csv` and `settings.json`, written and read back."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from mcreport.ingest.dataset import ColumnUse, Source
from mcreport.ingest.entries import Entries, Experiment
from mcreport.record.cells import result_cells, results_in, text_cell

KIND = "experiment"
_FACTOR = "factor: "


class _Analyte(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
    name: str
    unit: str
    factors: list[str]
    notes: tuple[str, ...]


class Described(BaseModel):
    """An experiment's entry in `settings.json`: all that the reader found besides the rows."""

    model_config = ConfigDict(extra="forbid", defer_build=True)
    kind: str
    sources: tuple[Source, ...]
    notes: tuple[str, ...]
    columns: tuple[ColumnUse, ...]
    mapping: dict[str, Any]
    analytes: list[_Analyte]


def described(experiment: Experiment) -> dict[str, Any]:
    """An experiment's entry for `settings.json`."""
    return {
        "kind": experiment.kind,
        "sources": [asdict(source) for source in experiment.sources],
        "notes": experiment.notes,
        "columns": [asdict(column) for column in experiment.columns],
        "mapping": experiment.mapping,
        "analytes": [
            {"name": each.analyte, "unit": each.unit, "factors": list(each.labels), "notes": each.notes}
            for each in experiment.analytes
        ],
    }


def entry_columns(kind: str, entries: Entries) -> dict[str, list[str]]:
    """One analyte's results in an experiment, as columns of `data.csv`."""
    count = len(entries.value)
    return {
        "analyte": [text_cell(entries.analyte)] * count,
        KIND: [kind] * count,
        "row": list(map(str, entries.row)),
        **{
            _FACTOR + key: [label and text_cell(label) for label in labels]
            for key, labels in entries.labels.items()
        },
        "result": result_cells(entries.value, entries.side),
        "remark": [remark and text_cell(remark) for remark in entries.remark],
    }


def experiments_in(stated: Sequence[Described], rows: Sequence[Mapping[str, str]]) -> list[Experiment]:
    """Rebuild the experiments from their entries in `settings.json` and their rows of `data.csv`."""
    own: dict[tuple[str, str], list[Mapping[str, str]]] = {
        (each.kind, analyte.name): [] for each in stated for analyte in each.analytes
    }
    for row in rows:
        own[row[KIND], row["analyte"].removeprefix("'")].append(row)

    def entries(kind: str, analyte: _Analyte) -> Entries:
        def texts(column: str) -> list[str]:
            return [row[column].removeprefix("'") for row in own[kind, analyte.name]]

        value, side = results_in(texts("result"))
        labels = {key: texts(_FACTOR + key) for key in analyte.factors}
        places = np.array(texts("row"), dtype=int).tolist()
        return Entries(
            analyte.name, analyte.unit, value, side, places, texts("remark"), labels, analyte.notes
        )

    return [
        Experiment(
            each.kind,
            [entries(each.kind, analyte) for analyte in each.analytes],
            each.sources,
            each.notes,
            each.columns,
            each.mapping,
        )
        for each in stated
    ]
