"""Normal populations against an interval that is right, shifted, too narrow or too wide."""

from functools import partial

import numpy as np

from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context
from mcreport.kinds.reference_interval.rule import SET_SIZE, Count
from mcreport.kinds.scenario import KindScenario
from mcreport.stats.wald import Z
from mcreport.study.settings import Analyte

LOWER, UPPER = 80.0, 120.0
# The population's shift and SD, in units of the SD that the interval implies.
TRUTHS = {
    "correct": (0.0, 1.0),
    "shifted 0.5 SD": (0.5, 1.0),
    "shifted 1 SD": (1.0, 1.0),
    "1.5 times too narrow": (0.0, 1.5),
    "1.5 times too wide": (0.0, 1 / 1.5),
}
DESIGNS = {"20": (20, False), "20 + 20": (20, True), "60": (60, False), "120": (120, False)}


def _draw(shift: float, spread: float, n: int, second_set: bool, rng: np.random.Generator) -> Entries:
    sd = (UPPER - LOWER) / (2 * Z)
    values = (LOWER + UPPER) / 2 + sd * rng.normal(shift, spread, n + SET_SIZE)
    first = Count(n, int(((values[:n] < LOWER) | (values[:n] > UPPER)).sum()))
    if second_set and first.verdict() == "inconclusive":
        return Entries.of(values, set=[1] * n + [2] * SET_SIZE)
    return Entries.of(values[:n])


def scenarios() -> list[KindScenario]:
    """The scenarios of `mcreport simulate reference-interval`."""
    context = Context(Analyte.model_validate({"reference_interval": [LOWER, UPPER]}))
    return [
        KindScenario(
            f"{name}, {size} samples", "reference-interval", partial(_draw, *truth, *design), context
        )
        for size, design in DESIGNS.items()
        for name, truth in TRUTHS.items()
    ]
