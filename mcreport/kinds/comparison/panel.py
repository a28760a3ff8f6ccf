"""A whole method comparison: each analyte in the data, under its own settings."""

from collections.abc import Callable, Collection, Mapping

import numpy as np

from mcreport.display import hint, listed
from mcreport.errors import InputError
from mcreport.ingest.dataset import AnalyteData, Dataset, MethodResults
from mcreport.kinds.comparison.analyte import analyse_analyte
from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.memo import Memo, results_of
from mcreport.kinds.results import Results
from mcreport.kinds.section import Measured
from mcreport.stats.methods import valid_interval
from mcreport.stats.pairs import Options
from mcreport.study.reader import Overrides
from mcreport.study.settings import Analyte, Assay, Method, Study
from mcreport.workers import ANALYSES_PER_WORKER, shared_out


def _with_defaults(assay: Assay, method: Method) -> Assay:
    return assay.model_copy(
        update=method.model_dump(exclude_unset=True) | assay.model_dump(exclude_unset=True)
    )


def _method_name(method: Method, label: str, axis: str, role: str) -> str:
    return method.name or (f"{role} method" if label.lower() == axis else label)


def _refuse_idle_requirements(data: AnalyteData, settings: Analyte) -> None:
    """A requirement that these results cannot be held to must not be passed over in silence."""
    stated = {
        "limits": bool(settings.limits),
        "claim": any(value is not None for _, value in settings.claim),
        "minimum_agreement": any(value is not None for _, value in settings.minimum_agreement),
    }
    kind, fitting = "numbers", "limits"
    if data.x.calls:
        kind, fitting = "positive or negative by both methods", "minimum_agreement"
    elif data.y.calls:
        kind, fitting = "positive or negative against a level", "claim"
    for key in (key for key, given in stated.items() if given and key != fitting):
        raise InputError(
            f"The results for {data.name} are {kind}, so {key} does not apply. Give {fitting} instead."
        )


def settings_of(name: str, unit: str, study: Study, overrides: Overrides) -> Analyte:
    """One analyte's settings, with the overrides and the study's defaults, for results in `unit`."""
    settings = overrides.on_analyte(study.analyte(name))
    return settings.model_copy(
        update={
            "unit": settings.unit or unit,
            "comparative": _with_defaults(settings.comparative, study.comparative),
            "candidate": _with_defaults(settings.candidate, study.candidate),
        }
    )


def _settings_for(data: AnalyteData, unit: str, study: Study, overrides: Overrides) -> Analyte:
    settings = settings_of(data.name, unit, study, overrides)
    if "paired" in data.status:
        _refuse_idle_requirements(data, settings)
    if settings.regression:
        valid_interval(settings.regression, settings.interval)
    elif settings.interval:
        raise InputError(
            hint(f"The study file gives {data.name}", f"{data.name} is given")
            + " an interval but no regression. Give both, or neither."
        )
    return settings


def _with_absent(dataset: Dataset, study: Study, with_data: Collection[str]) -> list[AnalyteData]:
    """The data's analytes, and an empty one for each that only the study file has: none may go missing."""
    names = [data.name for data in dataset.analytes]
    found = {name.casefold() for name in names}
    # One that only other experiments have is missed here if it has limits to be compared at.
    absent = [
        name
        for name, settings in study.analytes.items()
        if names and name.casefold() not in found and (settings.limits or name.casefold() not in with_data)
    ]
    if absent and len(absent) == len(study.analytes):
        raise InputError(
            hint("The study file has", "There are criteria for")
            + f" {listed(absent)}, but the data hold {listed(names)}. Correct the names"
            + hint(" under [analytes]")
            + ", or "
            + hint("give each method's code", "match the test codes")
            + "."
        )
    nothing = MethodResults(np.empty(0), np.empty(0, np.int8))
    problem = (
        "It is in the study"
        + hint(" file")
        + " but not in the data. Check its name, or "
        + hint("give each method's code", "match the test codes")
        + "."
    )
    return dataset.analytes + [
        AnalyteData(name, "", [], nothing, nothing, [], [], problem=problem) for name in absent
    ]


def _analyse(
    data: AnalyteData, settings: Analyte, accept_outcome_c: bool, measured: Mapping[str, Measured]
) -> AnalyteResult:
    if data.y.calls and "paired" in data.status:
        # Imported here, so that a study of numbers alone does not wait for the optimiser.
        from mcreport.kinds.comparison.qualitative.analyte import analyse_qualitative

        return analyse_qualitative(data, settings)
    return analyse_analyte(data, settings, accept_outcome_c, measured)


def analyse_study(
    dataset: Dataset,
    study: Study,
    overrides: Overrides,
    progress: Callable[[str], None],
    measured: Mapping[str, Mapping[str, Measured]] = {},
    units: Mapping[str, str] = {},
    memo: Memo | None = None,
) -> Results:
    """Analyses every analyte of the method comparison.

    `measured` and `units` are what all the experiments give, by each analyte's casefolded name.
    """
    planned = [
        (data, _settings_for(data, units.get(data.name.casefold(), data.unit), study, overrides))
        for data in _with_absent(dataset, study, units)
    ]
    jobs = [
        (data, settings, study.accept_outcome_c, measured.get(data.name.casefold(), {}))
        for data, settings in planned
    ]
    analytes = []
    analysed = results_of(memo, jobs, lambda new: shared_out(_analyse, new, ANALYSES_PER_WORKER))
    for position, (data, _) in enumerate(planned, 1):
        progress(f"Analysing {data.name} ({position} of {len(planned)})")
        analytes.append(next(analysed))
    return Results(
        comparative=_method_name(study.comparative, dataset.x_label, "x", "Comparative"),
        candidate=_method_name(study.candidate, dataset.y_label, "y", "Candidate"),
        notes=dataset.notes,
        seed=Options.seed,
        resamples=Options.resamples,
        sources=dataset.sources,
        columns=dataset.columns,
        analytes=tuple(analytes),
        study=study,
        mapping=dataset.mapping,
    )
