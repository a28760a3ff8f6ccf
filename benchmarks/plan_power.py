"""Compares the power that `mcreport plan` predicts with that of the whole default pipeline, in simulation.

Usage: python benchmarks/plan_power.py [REPLICATES] [AIM]
"""

import sys

import numpy as np

from mcreport.simulation.power import PlannedStudy
from mcreport.simulation.sample_size import plan_acceptance, plan_detection
from mcreport.simulation.scenario import Analysis, Errors, Scenario, Values
from mcreport.simulation.trial import run_trial
from mcreport.study.allowance import Allowance

SD, CV, MIXED = Errors(sd=0.3), Errors(cv_percent=4), Errors(sd=0.2, cv_percent=4)
EVEN, SKEWED = Values(low=1, high=20), Values(distribution="log-normal", low=0.7, high=35)


def case(aim, name, values, x, y=None, power=0.9, **truth):
    return aim, power, Scenario(name=name, n=20, values=(values,), comparative=x, candidate=y or x, **truth)


CASES = [
    case("slope", "SD", EVEN, SD, slope=1.04),
    case("slope", "CV, range ratio 10", Values(low=1, high=10), CV, slope=1.04),
    case("slope", "CV, range ratio 2", Values(low=1, high=2), CV, slope=0.92),
    case("slope", "mixed, log-normal", SKEWED, MIXED, power=0.8, slope=1.05),
    case("intercept", "SD", EVEN, SD, intercept=0.4),
    case("intercept", "CV", EVEN, CV, intercept=0.12),
    case("intercept", "mixed", EVEN, MIXED, power=0.8, intercept=-0.35),
    case("accepted", "SD", EVEN, SD, limits=(4, 10, 17), allowable=0.35),
    case("accepted", "SD, limit near the end", EVEN, SD, limits=(2,), allowable=0.8),
    case("accepted", "SD, biased", EVEN, SD, power=0.6, limits=(10,), allowable=0.4, intercept=0.2),
    case("accepted", "CV", EVEN, CV, limits=(4, 15), allowable="5%"),
    case(
        "accepted",
        "unequal CVs, log-normal, biased",
        SKEWED,
        Errors(cv_percent=2),
        CV,
        power=0.8,
        limits=(2, 14),
        allowable="4%",
        slope=1.02,
    ),
    case(
        "accepted",
        "CV, narrow",
        Values(low=128, high=154),
        Errors(cv_percent=1.5),
        limits=(135, 145),
        allowable=2.0,
    ),
    case("accepted", "mixed", EVEN, MIXED, limits=(3, 12), allowable="5% or 0.35"),
    case(
        "accepted",
        "mixed, range ratio 1,000",
        Values(distribution="log-uniform", low=1, high=1000),
        MIXED,
        limits=(5, 300),
        allowable="6%",
    ),
    case("accepted", "CV, large", EVEN, CV, limits=(4, 15), allowable="3%", slope=1.01),
]


def predicted(aim, power, scenario):
    """The planned size, and the power predicted at it."""
    x, y = scenario.comparative.precision, scenario.candidate.precision
    design = PlannedStudy(scenario.values[0], x, y, scenario.intercept, scenario.slope)
    if aim == "accepted":
        plan = plan_acceptance(design, scenario.limits, Allowance.parse(scenario.allowable), power=power)
        return plan.samples, plan.power
    deviation = scenario.slope - 1 + scenario.intercept
    plan = plan_detection(design, abs(deviation), of_slope=aim == "slope", alpha=0.05, power=power)
    return plan.samples, plan.power_if_above if deviation > 0 else plan.power_if_below


def simulated(aim, scenario, n, replicates, seed=1):
    scenario, settings = scenario.model_copy(update={"n": n}), scenario.settings()

    def succeeds(replicate):
        trial = run_trial(scenario.draw(np.random.default_rng([seed, replicate])), settings, Analysis())
        if aim == "accepted":
            return trial.events["accepted"]
        found, null = (trial.estimates[0], 1) if aim == "slope" else (trial.estimates[1], 0)
        return not found.low <= null <= found.high

    return np.mean([succeeds(replicate) for replicate in range(replicates)])


def main(replicates="1000", only=None):
    print("| Aim | Design | n | Predicted, % | Simulated, % | Difference |\n|---|---|--:|--:|--:|--:|")
    for seed, (aim, power, scenario) in enumerate(CASES):
        if only in (None, aim):
            n, expected = predicted(aim, power, scenario)
            found = simulated(aim, scenario, n, int(replicates), seed)
            figures = f"{100 * expected:.1f} | {100 * found:.1f} | {100 * (expected - found):+.1f}"
            print(f"| {aim} | {scenario.name} | {n} | {figures} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
