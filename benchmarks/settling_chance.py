"""Adds the samples that an inconclusive report asks for, and counts how often they settle what it promised.

Usage: python benchmarks/settling_chance.py [INCONCLUSIVE STUDIES FOR EACH DESIGN]
"""

import sys
from collections import defaultdict

import numpy as np

from mcreport.kinds.comparison.additional_samples import more_samples, undecided
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.forecast import stretch
from mcreport.kinds.comparison.imprecision import imprecision_of
from mcreport.kinds.comparison.verdict import decide
from mcreport.simulation.scenario import Errors, Scenario, Values
from mcreport.stats.pairs import Pairs

SD, CV, EVEN = Errors(sd=0.3), Errors(cv_percent=4), Values(low=1, high=20)


def design(name, errors, **more):
    return Scenario(name=name, n=40, values=(EVEN,), comparative=errors, candidate=errors, **more)


# Each with the largest true bias, as changes to the line; a study's own is drawn evenly up to that.
DESIGNS = [
    (design("SD, two limits, no bias", SD, limits=(4, 17), allowable=0.3), 0, 0),
    (design("SD, two limits", SD, limits=(4, 17), allowable=0.3), 0.6, 0),
    (design("CV", CV, limits=(5,), allowable="4%"), 0, 0.08),
    (design("SD, 5% outliers", SD, limits=(10,), allowable=0.3, outlier_share=0.05), 0.6, 0),
    (design("CV, Passing-Bablok fixed", CV, limits=(5,), allowable="4%"), 0, 0.08, "passing-bablok"),
]


def decided(pairs, settings):
    pairs = pairs.take(pairs.canonical_order())
    names = list(map(str, range(len(pairs))))
    return decide(Evidence.gather(pairs, names, settings, imprecision_of(pairs, settings), None))


def settings_of(scenario, model=None):
    return scenario.settings().model_copy(update={"regression": model})


def with_more(decision, truth, limits, n, rng):
    """The decision after n more samples near each limit."""
    evidence, parts = decision.evidence, [decision.evidence.pairs]
    for limit in limits:
        low, high = stretch(evidence.quantified_x, limit.level)
        parts.append(truth.model_copy(update={"n": n, "values": (Values(low=low, high=high),)}).draw(rng))
    x, y = np.hstack([(part.x, part.y) for part in parts])
    return decided(Pairs.quantified(x, y), evidence.settings)


def follow_advice(scenario, most_intercept, most_gain, model=None, *, studies, seed=1):
    """For each promise, whether it was kept each time; and the samples asked for in all."""
    rng, settings, kept = np.random.default_rng(seed), settings_of(scenario, model), defaultdict(list)
    while len(kept["asked"]) < studies:
        share = rng.random()
        truth = scenario.model_copy(
            update={"intercept": share * most_intercept, "slope": 1 + share * most_gain}
        )
        decision = decided(truth.draw(rng), settings)
        if decision.verdict != "inconclusive" or not undecided(decision):
            continue
        needed = more_samples(decision)
        kept["asked"].append(needed.even * len(needed.limits) if needed else 0)
        if needed is None:
            continue
        levels = {limit.level for limit in needed.limits}
        for promise, n in (("even", needed.even), ("probably", needed.probably)):
            if n:
                later = with_more(decision, truth, needed.limits, n, rng)
                judged = [later] if needed.whole else [each for each in later.limits if each.level in levels]
                kept[promise] += [each.verdict != "inconclusive" for each in judged]
    return kept


def main(studies="200"):
    print('| Design | Samples advised | Median in all | Settled by "even" | Settled by "probably" |')
    print("|---|--:|--:|--:|--:|")
    for row in DESIGNS:
        kept = follow_advice(*row, studies=int(studies))
        asked = np.array(kept["asked"])
        rates = " | ".join(f"{np.mean(kept[key]):.0%} of {len(kept[key])}" for key in ("even", "probably"))
        advised = f"{np.mean(asked > 0):.0%} | {np.median(asked[asked > 0]):.0f}"
        print(f"| {row[0].name} | {advised} | {rates} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
