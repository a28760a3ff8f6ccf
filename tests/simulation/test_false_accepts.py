"""Pooled false accepts, with bounds that a doubling would break.

Each rate was measured by `false_accepts` with seed 1 and twice the replicates.
The bound is 1.5 times it, so chance seldom fails the present rule or passes one with twice the rate.
"""

import numpy as np
import pytest

from mcreport.simulation.runner import run_scenarios
from mcreport.simulation.selection import choose_scenarios

# The preset, the text that picks its cells, the replicates of each, and the measured rate.
POOLS = {
    "lines and parabolas": ("laboratory-grid", "n = 40; at the allowance", 60, 0.0056),
    "shapes": ("shapes", "n = 40; at the allowance", 70, 0.0566),
    "shapes with ten more": ("shapes", "n = 40; ten more", 70, 0.0327),
}


def false_accepts(preset, cells, replicates, seed):
    # Censored fits are too slow for the number of studies needed.
    scenarios = [each for each in choose_scenarios(preset, cells) if "censored" not in each.name]
    figures = run_scenarios(scenarios, replicates, seed, 1, lambda step: None)
    return np.mean([figure.value for figure in figures if figure.quantity.startswith("accepted at")])


@pytest.mark.parametrize("pool", POOLS)
def test_a_bias_at_the_allowance_is_seldom_accepted(pool):
    *cells, measured = POOLS[pool]
    assert false_accepts(*cells, seed=7) <= 1.5 * measured
