"""Simulated studies of two blanks and two low samples, 12 results each, with normal errors."""

import numpy as np

from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context
from mcreport.kinds.scenario import KindScenario
from mcreport.study.settings import Analyte

# With an SD of 1, these claims are exactly true.
_DETECTION = {"claimed_lob": 1.645, "claimed_lod": 3.29}
_BY_CV = {"claimed_loq": 5, "loq_cv": 20}
_BY_TOTAL_ERROR = {"claimed_loq": 5, "loq_total_error": "39.2%"}
_NAMES = np.repeat(["Blank 1", "Blank 2", "Low 1", "Low 2"], 12).tolist()


def _scenario(name: str, claims: object, level: float, sd: float, *, assigned: bool = True) -> KindScenario:
    true = np.repeat([0.0, level], 24)
    labels = {"level": _NAMES, **({"assigned": true.tolist()} if assigned else {})}

    def draw(generator: np.random.Generator) -> Entries:
        return Entries.of(generator.normal(true, sd), **labels)

    return KindScenario(name, "detection-limits", draw, Context(Analyte.model_validate(claims)))


def scenarios() -> list[KindScenario]:
    """The scenarios of `mcreport simulate detection-limits`."""
    goals = (
        ("LoB and LoD", _DETECTION, 3.29),
        ("LoQ by CV", _BY_CV, 5),
        ("LoQ by total error", _BY_TOTAL_ERROR, 5),
    )
    return [
        *(
            _scenario(f"{name}, SD {sd:g} times the claim", claims, level, sd)
            for name, claims, level in goals
            for sd in (0.75, 1, 1.5, 2)
        ),
        _scenario("LoB and LoD true, no assigned values", _DETECTION, 3.29, 1, assigned=False),
        _scenario("LoB and LoD true, samples at twice the LoD", _DETECTION, 6.58, 1, assigned=False),
    ]
