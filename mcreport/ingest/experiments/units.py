"""Bringing one analyte's results to one unit."""

import numpy as np

from mcreport.display import hint, listed
from mcreport.errors import Answer, InputError
from mcreport.ingest.detect.analytes import ask_of_units
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.labels import written
from mcreport.ingest.experiments.observations import Observation
from mcreport.ingest.mapping import Scale
from mcreport.ingest.pairing.units import distinct_units
from mcreport.ingest.read.results import conversion_phrase, converted
from mcreport.ingest.values.units import is_unit


def _same(name: str, *units: str) -> bool:
    return len(distinct_units(name, *units)) <= 1


def to_one_unit(context: ReadContext, name: str, observations: list[Observation]) -> tuple[str, list[str]]:
    """Convert the observations to the analyte's unit. Returns that unit, and a note on any conversion."""
    settings = context.study.analyte(name)
    factor, offset, wanted = settings.candidate.factor, settings.candidate.offset, settings.unit
    measured = [each for each in observations if not np.isnan(each.value) and not each.exclusion]
    units = list(dict.fromkeys(each.unit for each in measured if each.unit))
    every = list(
        dict.fromkeys([*units, *(unit for each in measured for unit in each.units.values() if unit)])
    )
    converts = bool(factor or offset)
    target = wanted if is_unit(wanted) else "" if converts else next(iter(every), "")
    foreign = [unit for unit in every if not target or not _same(name, unit, target)]
    # Where some cells are in the analyte's unit and some are not, one with no unit could be in either.
    unknown = foreign and len(foreign) < len(units) and not all(each.unit for each in measured)
    if foreign and (not converts or not _same(name, *foreign) or unknown):
        if not converts and is_unit(wanted) and (asked := ask_of_units(name, (target, foreign[0]))):
            context.questions += asked
            return wanted, []
        raise InputError(
            f"The results for {name} are in {listed(every)}"
            + (f", and its unit in the study is {wanted}" if wanted else "")
            + ". Write all in one unit, or give "
            + hint(f'unit under [analytes."{name}"]', "its unit")
            + " and the factor that converts the others to it"
            + hint(f' under [analytes."{name}".candidate]')
            + "."
        )
    if not converts or (every and not foreign):
        return wanted or target, []
    # The factor is for the analyser's export, but a sheet typed by hand may be converted already.
    if not every and not (applies := context.settings.apply_factor.get(name)):
        if applies is None:
            context.ask(
                f"The results for {name} have no unit. Does the "
                + hint("candidate's", "new method's")
                + " factor apply to them?",
                Answer("Yes: convert them", {"data": {"apply_factor": {name: True}}}),
                Answer(
                    f"No: they are in {wanted or 'the right unit'}", {"data": {"apply_factor": {name: False}}}
                ),
            )
        return wanted, []
    scale = Scale(name, factor=factor, offset=offset)
    usual = units[0] if units else ""

    def convert(value: float, unit: str) -> float:
        return float(converted(np.array([value]), scale)[0]) if not unit or unit in foreign else value

    for observation in observations:
        if not observation.exclusion:
            observation.value = convert(observation.value, observation.unit or usual)
        if label := observation.labels.get("assigned"):
            unit = observation.units.get("assigned") or observation.unit or usual
            observation.labels["assigned"] = written(convert(float(label), unit))
    return wanted, [f"The results for {name}" + conversion_phrase(scale, foreign[0] if foreign else "")]
