"""Chooses the scenarios to run, from a preset's name or a scenario file and the command's options."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from mcreport.errors import InputError
from mcreport.simulation.binary_scenario import AgreementScenario, DetectionScenario
from mcreport.simulation.pool import Pool
from mcreport.simulation.presets import PRESETS
from mcreport.simulation.runner import AnyScenario
from mcreport.simulation.scenario import Analysis, Scenario
from mcreport.study.model import SettingsModel
from mcreport.study.reader import read_toml
from mcreport.study.validation import validated


class ScenarioFile(SettingsModel):
    """The sections of a scenario file."""

    scenarios: tuple[Scenario, ...] = ()
    detection: tuple[DetectionScenario, ...] = ()
    agreement: tuple[AgreementScenario, ...] = ()


def _analysis(spec: str) -> Analysis:
    method, _, interval = spec.partition(":")
    return validated(Analysis, {"method": method, "interval": interval or None}, "--method")


def choose_scenarios(source: str, only: str = "", methods: Sequence[str] = ()) -> list[AnyScenario]:
    """The scenarios of a preset or a file.

    `only` keeps those whose name holds that text, and `methods` replace their analyses.
    """
    if source in PRESETS:
        scenarios = list(PRESETS[source]())
    elif Path(source).is_file():
        file = read_toml(Path(source), ScenarioFile)
        if not (scenarios := [*file.scenarios, *file.detection, *file.agreement]):
            raise InputError(f"{source} has no [[scenarios]], [[detection]] or [[agreement]] section.")
    else:
        raise InputError(f"'{source}' is neither a scenario file nor a preset: {', '.join(PRESETS)}.")
    names = Counter(scenario.name for scenario in scenarios)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise InputError(
            f"{source} has more than one scenario named '{repeated[0]}'. Give each its own name."
        )
    scenarios = [scenario for scenario in scenarios if only.casefold() in scenario.name.casefold()]
    if not scenarios:
        raise InputError(f"No scenario's name holds '{only}'. The first is '{next(iter(names))}'.")
    if methods and not all(isinstance(scenario, Scenario | Pool) for scenario in scenarios):
        raise InputError(
            "--method is for quantitative scenarios. Give a qualitative one its analyses in a scenario file."
        )
    changes = {"analyses": tuple(map(_analysis, methods))} if methods else {}
    return [
        each.model_copy(update=changes) if isinstance(each, Scenario | Pool) else each for each in scenarios
    ]
