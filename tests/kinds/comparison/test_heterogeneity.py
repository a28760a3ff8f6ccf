"""Differences between subgroups. The expected sizes are those simulated."""

from types import SimpleNamespace

import numpy as np
import pytest

from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.heterogeneity import subgroup_differences
from mcreport.kinds.comparison.imprecision import imprecision_of
from mcreport.stats.pairs import Pairs
from mcreport.study.settings import Analyte
from tests.studies import simulated

SITES = np.resize(["A", "B", "C"], 90)


def differences(x, y, sites=SITES):
    rows = Pairs.quantified(x, y).canonical_order()
    pairs = Pairs.quantified(x[rows], y[rows])
    evidence = Evidence.gather(pairs, list(map(str, rows)), Analyte(), imprecision_of(pairs, Analyte()), None)
    return list(subgroup_differences(SimpleNamespace(groups={"Site": list(sites)}), evidence, rows))


def test_a_site_that_reads_high_is_named_alone():
    x, y = simulated(90, cv=0.02)
    (found,) = differences(x, y * np.where(SITES == "B", 1.1, 1))
    assert (found.values["subgroup"], found.values["form"]) == ("B", "percent")
    assert found.values["difference"] == pytest.approx(10, abs=2)


def test_a_small_site_is_named_though_it_is_flagged_whole():
    x, y = simulated(90, sd=0.1)
    sites = np.where(np.arange(90) < 4, "Ward", "Core")
    (found,) = differences(x, y - 2 * (sites == "Ward"), sites)
    assert "for Site Ward" in found.text and "lower than for Site Core" in found.text
    assert found.values["difference"] == pytest.approx(-2, abs=0.3)


@pytest.mark.parametrize("kind", ["alike", "one is noisy", "own ranges on a curve"])
def test_false_alarms_are_rare(kind):
    """At a rate of 1%, over 6 in 200 has a chance of 0.004 (binomial)."""
    alarms = 0
    for seed in range(200):
        x, y = simulated(sd=0.1, cv=0.02, true=np.linspace(1, 20, 90), seed=seed)
        if kind == "one is noisy":
            y += (SITES == "A") * np.random.default_rng([seed, 1]).normal(0, 0.6, 90)
        bent = kind == "own ranges on a curve"
        alarms += bool(differences(x, y - bent * 0.01 * x**2, np.sort(SITES) if bent else SITES))
    assert alarms <= 6, alarms
