"""What data files hold, found without a study file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mcreport.api.code_matching import Match, match_codes
from mcreport.ingest.dataset import AnalyteData, Dataset, Readings
from mcreport.ingest.needs import NothingComparable, SettingNeeded
from mcreport.ingest.pairs import RERUN
from mcreport.ingest.reading import read_unscreened
from mcreport.ingest.values.units import unit_key
from mcreport.ingest.withholding import is_doubtful
from mcreport.study.data_settings import DataSettings
from mcreport.study.settings import Analyte, Assay, Study

# Whatever these are set to, the same analytes are found. A guess at a column could survey patients' numbers.
_HARMLESS_TO_TRY = ("repeats", "decimal", "date_order")


@dataclass(frozen=True)
class Finding:
    """One analyte. `n` counts its pairs or, where `only_by` names a method's role, that method's results.

    `span` is the lowest and highest comparative result. `candidate_unit` is set if it differs from `unit`.
    `problem` is any other reason why the analyte cannot be compared; it may quote a cell.
    `calls` says whether the comparative method, and the candidate, report positive or negative.
    """

    name: str
    unit: str
    n: int
    span: tuple[float, float] | None
    only_by: str = ""
    problem: str = ""
    match: Match | None = None
    candidate_unit: str = ""
    calls: tuple[bool, bool] = (False, False)


@dataclass(frozen=True)
class Survey:
    """`needs` are for the user to settle. `findings` is empty if one of them stopped the reading."""

    settings: DataSettings
    needs: list[SettingNeeded]
    findings: list[Finding]
    labels: tuple[str, str] | None = None
    notes: tuple[str, ...] = ()


class _Reader:
    """Reads on past a harmless question with a trial answer, and keeps the question."""

    def __init__(self, files: Sequence[Path], settings: DataSettings) -> None:
        self.files, self.trial = files, settings
        self.needs: list[SettingNeeded] = []

    def read(self, analytes: Mapping[str, Analyte]) -> Dataset:
        try:
            return read_unscreened(self.files, Study(data=self.trial, analytes=dict(analytes)))
        except NothingComparable as error:
            return error.dataset
        except SettingNeeded as need:
            self.needs.append(need)
            if need.key not in _HARMLESS_TO_TRY or getattr(self.trial, need.key):
                raise
            self.trial = self.trial.model_copy(update={need.key: need.choices[0]})
        return self.read(analytes)


def survey(files: Sequence[Path], settings: DataSettings) -> Survey:
    reader = _Reader(files, settings)
    try:
        dataset = reader.read({})
        findings = _findings(reader, dataset)
    except SettingNeeded as need:
        if getattr(reader.trial, need.key):
            raise
        return Survey(settings, reader.needs, [])
    # Under a trial answer the notes would tell of a choice that nobody made.
    notes = () if reader.needs else dataset.notes
    return Survey(settings, reader.needs, findings, (dataset.x_label, dataset.y_label), notes)


def _results(data: AnalyteData, readings: Readings) -> NDArray[np.float64]:
    used = [
        status != "control" and not remark.startswith(RERUN)
        for status, remark in zip(data.status, data.remark, strict=True)
    ]
    return readings.value[np.array(used, bool) & np.isfinite(readings.value)]


def _finding(data: AnalyteData) -> Finding:
    x, y = _results(data, data.x), _results(data, data.y)
    values = x if x.size else y
    measured = values.size and not (data.x if x.size else data.y).calls and not is_doubtful(data)
    span = (float(values.min()), float(values.max())) if measured else None
    found = Finding(data.name, data.unit, values.size, span, calls=(data.x.calls, data.y.calls))
    if bool(x.size) != bool(y.size) and "no-result" not in data.status:
        return replace(found, only_by="comparative" if x.size else "candidate")
    return replace(found, n=data.status.count("paired"), problem=data.problem)


def _findings(reader: _Reader, dataset: Dataset) -> list[Finding]:
    found = {data.name: _finding(data) for data in dataset.analytes}
    matches = match_codes(
        [data for data in dataset.analytes if found[data.name].only_by == "comparative"],
        [data for data in dataset.analytes if found[data.name].only_by == "candidate"],
    )
    coded = {
        match.comparative.name: Analyte(candidate=Assay(code=match.candidate.name))
        for match in matches
        if match.strong
    }
    if coded:
        found = {data.name: _finding(data) for data in reader.read(coded).analytes}
    # A factor on the comparative method leaves the candidate's unit as the only one that the reader reports.
    if unitless := {
        name: coded.get(name, Analyte()).model_copy(update={"comparative": Assay(factor=1)})
        for name, finding in found.items()
        if finding.problem
    }:
        for data in reader.read(coded | unitless).analytes:
            if data.name in unitless and not data.problem:
                found[data.name] = replace(
                    _finding(data), unit=found[data.name].unit, candidate_unit=data.unit
                )
    for match in matches:
        old, new = match.comparative, match.candidate
        found[old.name] = replace(found[old.name], match=match)
        if not match.strong:
            del found[new.name]
            if old.unit and new.unit and unit_key(old.unit) != unit_key(new.unit):
                found[old.name] = replace(found[old.name], candidate_unit=new.unit)
    return list(found.values())
