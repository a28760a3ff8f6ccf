"""Simulated precision studies: five days of five replicates, with normal errors."""

import math
from functools import partial

import numpy as np

from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context
from mcreport.kinds.scenario import KindScenario
from mcreport.study.settings import Analyte

REPEATABILITY_CV = 2.0
_ALLOWABLE = "low: within-laboratory CV, against the allowable"


def draw_study(
    rng: np.random.Generator, levels: dict[str, float], repeatability_cv: float, within_lab_cv: float
) -> Entries:
    """Draws five days of five replicates at each level. The CVs are in percent."""
    between = math.sqrt(within_lab_cv**2 - repeatability_cv**2)
    errors = rng.normal(0, between, (len(levels), 5, 1)) + rng.normal(
        0, repeatability_cv, (len(levels), 5, 5)
    )
    values = np.array(list(levels.values()))[:, None, None] * (1 + errors / 100)
    days = [day for _ in levels for day in range(1, 6) for _ in range(5)]
    return Entries.of(values.ravel(), level=[name for name in levels for _ in range(25)], day=days)


def _scenario(
    name: str, levels: dict[str, float], times: float, ratio: float, **keys: object
) -> KindScenario:
    cv = REPEATABILITY_CV * times
    draw = partial(draw_study, levels=levels, repeatability_cv=cv, within_lab_cv=cv * ratio)
    true = {_ALLOWABLE: cv * ratio} if "allowable_imprecision" in keys else {}
    return KindScenario(name, "precision", draw, Context(Analyte.model_validate(keys)), true)


def scenarios() -> list[KindScenario]:
    """The scenarios of `mcreport simulate precision`."""
    one, two = {"low": 100.0}, {"low": 100.0, "high": 300.0}
    claims = {"claimed_repeatability_cv": 2.0, "claimed_within_lab_cv": 3.0}
    return [
        *(_scenario(f"CVs {times:g} × the claims", two, times, 1.5, **claims) for times in (1, 1.5, 2)),
        _scenario("CV at the allowable", one, 1, 1.5, allowable_imprecision="3%"),
        _scenario("CV at the allowable, days dominant", one, 1, 3, allowable_imprecision="6%"),
        _scenario("CV half the allowable", one, 1, 1.5, allowable_imprecision="6%"),
        _scenario("no bias", one, 1, 1.5, trueness_target=100),
        _scenario("bias of one SD", one, 1, 1.5, trueness_target=97),
        _scenario("bias at the allowable", one, 1, 1.5, trueness_target=95, allowable=5),
    ]
