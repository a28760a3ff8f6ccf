"""Simulated linearity series whose true deviation is known."""

from collections.abc import Sequence

import numpy as np

from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context
from mcreport.kinds.scenario import KindScenario
from mcreport.stats.pairs import Floats
from mcreport.study.settings import Analyte

LEVELS = (10, 57.5, 105, 152.5, 200)
ALLOWED_PERCENT = 5
# The relative error at each of five levels, up to a factor.
SHAPES = {
    "top": (0, 0, 0, 0, -1),
    "bottom": (1, 0, 0, 0, 0),
    "second": (0, 1, 0, 0, 0),
    "middle": (0, 0, 1, 0, 0),
    "bow": (0, -0.25, -0.5, -0.75, -1),
    "S": (0, -1, 0, 0.5, 0),
}


def true_means(shape: str, allowances: float, levels: Sequence[float] = LEVELS) -> Floats:
    """The true means of a series, bent until its largest deviation is so many allowances.

    Deviations are from the line weighted by 1/x².
    """
    x, low, high = np.array(levels, float), 0.0, 4.0
    for _ in range(45):
        means = x * (1 + (low + high) / 2 * np.array(SHAPES[shape]))
        fitted = np.polyval(np.polyfit(x, means, 1, w=1 / x), x)
        if np.abs(means / fitted - 1).max() < allowances * ALLOWED_PERCENT / 100:
            low = (low + high) / 2
        else:
            high = (low + high) / 2
    return means


def scenario(
    shape: str,
    allowances: float,
    *,
    cv: float = 0,
    sd: float = 0,
    replicates: int = 2,
    step: float = 0,
    levels: Sequence[float] = LEVELS,
) -> KindScenario:
    """One simulated series.

    `cv` is in percent, and `step` what the results are rounded to.
    """
    means = np.repeat(true_means(shape, allowances, levels), replicates)
    assigned = np.repeat(levels, replicates).tolist()

    def draw(rng: np.random.Generator) -> Entries:
        values = rng.normal(means, np.hypot(sd, cv / 100 * means))
        return Entries.of(np.round(values / step) * step if step else values, assigned=assigned)

    words = [f"{shape}, {allowances:g} × the allowance" if allowances else "straight"]
    words += [f"CV {cv:g}%"] * bool(cv) + [f"SD {sd:g}"] * bool(sd) + [f"{replicates} replicates"]
    words += [f"rounded to {step:g}"] * bool(step)
    context = Context(Analyte(allowable=f"{ALLOWED_PERCENT}%"))
    return KindScenario(", ".join(words), "linearity", draw, context)


def scenarios() -> list[KindScenario]:
    """The scenarios of `mcreport simulate linearity`."""
    return [
        *(scenario("top", size, cv=cv) for size in (0, 1, 1.5, 2) for cv in (2, 4)),
        scenario("top", 0, cv=4, replicates=4),
        scenario("bottom", 1.5, cv=4),
        scenario("middle", 1.5, cv=4),
        scenario("bow", 1.5, cv=4),
        scenario("S", 1.5, cv=4),
        scenario("middle", 1.5, cv=6, replicates=4),
        scenario("second", 1.5, sd=3),
        scenario("second", 1.5, sd=4, replicates=4),
        scenario("middle", 1.5, cv=1, step=2),
    ]
