"""The outcome of a whole study. `Results.to_dict()` is `results.json`; sentences in it are plain text."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

import numpy as np

from mcreport.display import with_hints
from mcreport.ingest.dataset import ColumnUse, Source
from mcreport.ingest.entries import Experiment
from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.decisions import Decided, decided
from mcreport.kinds.section import Section
from mcreport.kinds.verdicts import NOT_IN_JSON
from mcreport.study.customisation import Customisation
from mcreport.study.settings import Study
from mcreport.version import FORMAT_VERSION


@dataclass(frozen=True)
class Results:
    """The results of a whole study.

    `comparative` and `candidate` name the methods; `notes` are the reader's, for page one.

    `columns` says what became of every column of the data, and `mapping` how they were read.
    `analytes` are the method comparison's, and `experiments` the other kinds', read from `experiment_files`.
    `decisions` have each analyte's worst verdict, and what the director decided.
    """

    comparative: str
    candidate: str
    notes: tuple[str, ...]
    seed: int
    resamples: int
    sources: tuple[Source, ...]
    columns: tuple[ColumnUse, ...]
    analytes: tuple[AnalyteResult, ...]
    study: Study = field(metadata=NOT_IN_JSON, repr=False)
    experiments: tuple[Section, ...] = ()
    experiment_files: tuple[Experiment, ...] = ()
    decisions: tuple[Decided, ...] = field(init=False)
    mapping: Mapping[str, Any] = field(default_factory=dict, metadata=NOT_IN_JSON, repr=False)
    customisation: Customisation = field(default=Customisation(), metadata=NOT_IN_JSON, repr=False)
    study_file: Source | None = field(default=None, metadata=NOT_IN_JSON, repr=False)
    sample_codes: Mapping[str, str] = field(default_factory=dict, metadata=NOT_IN_JSON, repr=False)

    def __post_init__(self) -> None:
        verdicts = [(each.name, each.verdict) for each in self.analytes]
        verdicts += [(each.analyte, each.verdict) for each in self.experiments]
        given = {name.casefold(): each.decision for name, each in self.study.analytes.items()}
        studies = ((name, verdict, given.get(name.casefold())) for name, verdict in verdicts)
        object.__setattr__(self, "decisions", decided(studies))

    @property
    def is_panel(self) -> bool:
        """Whether each comparison is a chapter among others."""
        return len(self.analytes) > 1 or bool(self.experiments)

    def to_dict(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **plain(self)}


def plain(value: Any) -> Any:
    """Converts results to JSON's types. A number that is not finite becomes None."""
    if is_dataclass(value):
        own = {f.name: plain(getattr(value, f.name)) for f in fields(value) if f.metadata.get("json", True)}
        return own | (plain(value.detail) or {}) if isinstance(value, Section) else own
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return with_hints(value) if isinstance(value, str) else value
