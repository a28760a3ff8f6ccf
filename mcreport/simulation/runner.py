"""Runs scenarios and sums up their trials, each figure with its Monte Carlo error."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import chain, islice

import numpy as np
from joblib import Parallel, delayed

from mcreport.simulation.binary_scenario import AgreementScenario, DetectionScenario
from mcreport.simulation.binary_trial import agreement_trial, detection_trial
from mcreport.simulation.experiments import ExperimentScenario
from mcreport.simulation.pool import Pool
from mcreport.simulation.scenario import Scenario
from mcreport.simulation.trial import Trial, run_trial
from mcreport.stats.pairs import Floats

# Studies in one worker's job. A judgement, on which no result depends.
_CHUNK = 50

AnyScenario = Scenario | Pool | ExperimentScenario | DetectionScenario | AgreementScenario


@dataclass(frozen=True)
class Performance:
    """One measure of how an analysis performs in a scenario, with its Monte Carlo standard error.

    `measure` is truth, bias, sd, rmse or coverage for an estimate, and rate for an event.
    """

    scenario: str
    analysis: str
    quantity: str
    measure: str
    value: float
    mc_error: float
    replicates: int


def _trials(scenario: AnyScenario, replicate: int, rng: np.random.Generator) -> list[Trial]:
    if isinstance(scenario, Pool | ExperimentScenario):
        return scenario.trials(replicate, rng)
    if isinstance(scenario, AgreementScenario):
        return [agreement_trial(scenario.draw(rng), scenario.minimum_agreement)]
    if isinstance(scenario, DetectionScenario):
        data = scenario.draw(rng)
        return [detection_trial(data, analysis, scenario.claim) for analysis in scenario.analyses]
    pairs, settings = scenario.draw(rng), scenario.settings()
    return [run_trial(pairs, settings, analysis) for analysis in scenario.analyses]


def _run_chunk(job: tuple[AnyScenario, int, range]) -> list[list[Trial]]:
    """Run some replicates. Each has its own seed, so no result depends on workers or other scenarios."""
    scenario, seed, replicates = job
    stream = zlib.crc32(scenario.name.encode())
    return [
        _trials(scenario, replicate, np.random.default_rng([seed, stream, replicate]))
        for replicate in replicates
    ]


def _rate(happened: Sequence[bool] | Floats) -> tuple[float, float]:
    rate = float(np.mean(happened))
    return rate, (rate * (1 - rate) / len(happened)) ** 0.5


def _accuracy(estimates: Floats, truth: float) -> Iterator[tuple[str, float, float]]:
    errors, low, high = (estimates - truth).T
    root_n, sd, rmse = len(errors) ** 0.5, errors.std(ddof=1), np.mean(errors**2) ** 0.5
    yield "truth", truth, 0.0
    yield "bias", errors.mean(), sd / root_n
    # By the delta method, which unlike the normal-theory formula holds for heavy tails.
    yield "sd", sd, np.std((errors - errors.mean()) ** 2) / (2 * sd * root_n) if sd else 0.0
    yield "rmse", rmse, np.std(errors**2) / (2 * rmse * root_n) if rmse else 0.0
    if not np.isnan(low).all():
        yield "coverage", *_rate((low <= 0) & (high >= 0))


def _figures(scenario: AnyScenario, label: str, trials: Sequence[Trial]) -> Iterator[Performance]:
    """The performance measures of one analysis.

    A study that gives no estimate of a quantity is left out of its accuracy, and counted in a rate.
    """
    fitted = np.array([list(map(astuple, trial.estimates)) for trial in trials if trial.estimates])
    withheld = []
    for column, (name, truth) in enumerate(scenario.truths() if len(fitted) else ()):
        if np.isnan(truth):
            continue
        given = fitted[np.isfinite(fitted[:, column, 0]), column]
        for measure, value, error in _accuracy(given, truth) if len(given) > 1 else ():
            yield Performance(scenario.name, label, name, measure, float(value), float(error), len(given))
        if missing := len(fitted) - len(given):
            withheld.append((f"{name} withheld", _rate([n < missing for n in range(len(trials))])))
    for event, rate in withheld:
        yield Performance(scenario.name, label, event, "rate", *rate, len(trials))
    for event in dict.fromkeys(chain.from_iterable(trial.events for trial in trials)):
        rate = _rate([trial.events.get(event, False) for trial in trials])
        yield Performance(scenario.name, label, event, "rate", *rate, len(trials))


def run_scenarios(
    scenarios: Sequence[AnyScenario],
    replicates: int,
    seed: int,
    workers: int,
    progress: Callable[[str], None],
) -> list[Performance]:
    """Simulate `replicates` studies of each scenario, and measure each analysis's performance."""
    chunks = [range(start, min(start + _CHUNK, replicates)) for start in range(0, replicates, _CHUNK)]
    jobs = [(scenario, seed, chunk) for scenario in scenarios for chunk in chunks]
    finished = iter(Parallel(workers, return_as="generator")(map(delayed(_run_chunk), jobs)))
    figures: list[Performance] = []
    for position, scenario in enumerate(scenarios, 1):
        progress(f"Simulating {scenario.name} ({position} of {len(scenarios)})")
        by_analysis = zip(*chain.from_iterable(islice(finished, len(chunks))), strict=True)
        for label, trials in zip([each.label for each in scenario.analyses], by_analysis, strict=True):
            figures += _figures(scenario, label, trials)
    return figures
