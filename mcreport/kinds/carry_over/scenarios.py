"""The usual 21 aliquots, with a known carry-over, judged by three SDs or by an allowance."""

from functools import partial

import numpy as np

from mcreport.ingest.entries import Entries
from mcreport.kinds.carry_over.analysis import LABEL
from mcreport.kinds.carry_over.layout import SEQUENCE
from mcreport.kinds.context import Context
from mcreport.kinds.scenario import KindScenario
from mcreport.study.settings import Analyte

LOW, HIGH = 10.0, 1000.0


def _draw(carried: float, sd: float, decimals: int, rng: np.random.Generator) -> Entries:
    high = np.array([level == "H" for level in SEQUENCE])
    true = np.where(high, HIGH, LOW + carried * np.r_[False, high[:-1]])
    return Entries.of(rng.normal(true, np.where(high, 0.02 * HIGH, sd)).round(decimals), level=SEQUENCE)


def _scenario(
    name: str, carried: float, sd: float = 1.0, allowance: float | None = None, decimals: int = 2
) -> KindScenario:
    context = Context(Analyte.model_validate({"allowable_carry_over": allowance}))
    return KindScenario(name, "carry-over", partial(_draw, carried, sd, decimals), context, {LABEL: carried})


def scenarios() -> list[KindScenario]:
    """The scenarios of `mcreport simulate carry-over`."""
    return [
        *(_scenario(f"three SDs, carry-over {size} SD", size) for size in (0, 2, 3, 5)),
        _scenario("three SDs, no carry-over, SD 0.3 steps", 0, sd=0.3, decimals=0),
        *(
            _scenario(f"allowance {width} SD, carry-over {share} of it", share * width, allowance=width)
            for width in (1, 3)
            for share in (0, 1, 1.5)
        ),
    ]
