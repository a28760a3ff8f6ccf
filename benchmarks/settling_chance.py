"""Adds the samples that an inconclusive report asks for, and counts how often the verdict is then settled.

Usage: python benchmarks/settling_chance.py [INCONCLUSIVE STUDIES FOR EACH DESIGN]
"""

import sys
from collections import defaultdict

import numpy as np

from mcreport.analysis.decision import decide
from mcreport.analysis.evidence import Evidence
from mcreport.analysis.imprecision import imprecision_of
from mcreport.analysis.settling import more_samples, stretches
from mcreport.simulation.scenario import Errors, Scenario, Values
from mcreport.stats.pairs import Pairs

SD, CV, EVEN = Errors(sd=0.3), Errors(cv_percent=4), Values(low=1, high=20)


def design(name, errors, **more):
    return Scenario(name=name, n=40, values=(EVEN,), comparative=errors, candidate=errors, **more)


# Each with the largest true bias, as changes to the line; a study's own is drawn evenly up to that.
DESIGNS = [
    (design("SD, no bias", SD, limits=(4, 17), allowable=0.25), 0, 0),
    (design("SD, bias 0 to 2 allowances", SD, limits=(4, 17), allowable=0.25), 0.5, 0),
    (design("CV, bias 0 to 2 allowances", CV, limits=(5,), allowable="3%"), 0, 0.06),
]


def decided(pairs, settings):
    pairs = pairs.take(pairs.canonical_order())
    names = list(map(str, range(len(pairs))))
    return decide(Evidence.gather(pairs, names, settings, imprecision_of(pairs, settings), None))


def follow_advice(scenario, most_intercept, most_gain, studies, seed=1):
    """For each piece of advice, whether following it settled each study."""
    rng, settings, settled = np.random.default_rng(seed), scenario.settings(), defaultdict(list)
    while len(settled["given"]) < studies:
        share = rng.random()
        truth = scenario.model_copy(
            update={"intercept": share * most_intercept, "slope": 1 + share * most_gain}
        )
        first = truth.draw(rng)
        decision = decided(first, settings)
        if decision.verdict != "inconclusive" or (needed := more_samples(decision)) is None:
            continue
        settled["given"].append(needed.even)
        near = stretches(decision)
        halves = (*truth.values, *(Values(low=low, high=high, share=1 / len(near)) for low, high in near))
        for advice, n, values in (
            ("even, spread", needed.even, truth.values),
            ("even", needed.even, halves),
            ("probably", needed.probably, halves),
        ):
            if n:
                more = truth.model_copy(update={"n": n, "values": values}).draw(rng)
                both = Pairs.quantified(np.append(first.x, more.x), np.append(first.y, more.y))
                settled[advice].append(decided(both, settings).verdict != "inconclusive")
    return settled


def main(studies="400"):
    print('| Design | Median "even" number | Settled by it | If spread as before | Settled by "probably" |')
    print("|---|--:|--:|--:|--:|")
    for scenario, *largest in DESIGNS:
        settled = follow_advice(scenario, *largest, int(studies))
        median = np.median([n for n in settled["given"] if n])
        rates = (
            f"{np.mean(settled[key]):.0%} of {len(settled[key])}"
            for key in ("even", "even, spread", "probably")
        )
        print(f"| {scenario.name} | {median:.0f} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
