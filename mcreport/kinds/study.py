"""Analyses a whole study: each experiment in turn, and the method comparison."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.ingest.dataset import Dataset
from mcreport.ingest.entries import Entries, Experiment
from mcreport.ingest.values.units import unit_key
from mcreport.kinds.comparison.panel import analyse_study, settings_of
from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.context import Context
from mcreport.kinds.findings import Finding
from mcreport.kinds.memo import Memo, results_of
from mcreport.kinds.results import Results
from mcreport.kinds.section import Measured, Section
from mcreport.registry import KINDS, part
from mcreport.study.reader import Overrides
from mcreport.study.settings import Study


def analyse_entries(kind: str, entries: Entries, context: Context) -> Section:
    """Runs one kind's analysis on one analyte's data."""
    section: Section = part(kind, "analysis").analyse(entries, context)
    return replace(
        section,
        kind=kind,
        analyte=entries.analyte,
        unit=context.settings.unit,
        concerns=(*section.concerns, *(Finding("reading", "routine", note) for note in entries.notes)),
        entries=entries,
        settings=context.settings,
    )


def units_of(dataset: Dataset, experiments: Sequence[Experiment], study: Study) -> dict[str, str]:
    """Each analyte's unit, by its casefolded name.

    Experiments share settings, so they must share the unit.
    """
    units = {data.name.casefold(): study.analyte(data.name).unit or data.unit for data in dataset.analytes}
    for kind, entries in ((each.kind, entries) for each in experiments for entries in each.analytes):
        key = entries.analyte.casefold()
        unit = units[key] = units.get(key) or study.analyte(key).unit or entries.unit
        if entries.unit and unit_key(entries.unit) != unit_key(unit):
            raise InputError(
                f"{entries.analyte} is in {entries.unit} for {KINDS[kind].lower()}, but in {unit} "
                f"elsewhere. Use one unit, or state the analyte's unit and the "
                + hint("candidate's factor in the study file", "new method's factor")
                + "."
            )
    return units


def analyse_all(
    dataset: Dataset,
    experiments: Sequence[Experiment],
    study: Study,
    overrides: Overrides,
    progress: Callable[[str], None],
    memo: Memo | None = None,
) -> Results:
    """Analyses every experiment and the method comparison.

    `dataset` has no analytes where there is no method comparison.
    """
    units = units_of(dataset, experiments, study)
    measured: dict[str, Mapping[str, Measured]] = defaultdict(dict)
    # Not before it is needed, so that it has the imprecision that the experiments measure.
    compared = cache(lambda: analyse_study(dataset, study, overrides, progress, measured, units, memo))

    def comparison(key: str) -> AnalyteResult | None:
        return next((each for each in compared().analytes if each.name.casefold() == key), None)

    def section(kind: str, entries: Entries, context: Context) -> Section:
        # All that `context.comparison` depends on is among the inputs too.
        key = entries.analyte.casefold()
        pairs = [data for data in dataset.analytes if data.name.casefold() == key]
        inputs = kind, entries, context.settings, context.data, measured[key], pairs, study.accept_outcome_c
        return next(
            results_of(memo, [inputs], lambda new: (analyse_entries(kind, entries, context) for _ in new))
        )

    sections = []
    for experiment in experiments:
        progress(f"Analysing {KINDS[experiment.kind].lower()}")
        data = study.experiments()[experiment.kind]
        for entries in experiment.analytes:
            key = entries.analyte.casefold()
            settings = settings_of(key, units[key], study, overrides)
            context = Context(settings, data, measured[key], partial(comparison, key))
            sections.append(section(experiment.kind, entries, context))
            measured[key] = {**measured[key], **sections[-1].measured}
    known = {(source.name, source.sha256): source for source in dataset.sources}
    for source in (source for each in experiments for source in each.sources):
        known.setdefault((source.name, source.sha256), replace(source, rows=0))
    return replace(
        compared(),
        sources=tuple(known.values()),
        experiments=tuple(sections),
        experiment_files=tuple(experiments),
    )
