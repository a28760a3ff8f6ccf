"""One simulated study of a qualitative test, put through one analysis."""

from contextlib import suppress

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.ingest.dataset import AnalyteData
from mcreport.kinds.comparison.qualitative.claims import Assessment
from mcreport.kinds.comparison.qualitative.concordance import assess_concordance
from mcreport.kinds.comparison.qualitative.curves import LEVELS, model_key, models_for
from mcreport.kinds.comparison.qualitative.detection import judge_detection
from mcreport.kinds.comparison.qualitative.hit_rates import Responses
from mcreport.simulation.binary_scenario import ESTIMATED_LEVELS
from mcreport.simulation.trial import REFUSED, Trial, alarm_events, verdict_events
from mcreport.stats.binary import fit_curve
from mcreport.stats.pairs import Options
from mcreport.study.qualitative import Claim, CurveSettings, MinimumAgreement
from mcreport.study.settings import Analyte


def _events(found: Assessment) -> dict[str, bool]:
    return verdict_events(found.verdict) | alarm_events(found.checks)


def detection_trial(data: AnalyteData, settings: CurveSettings, claim: Claim | None) -> Trial:
    """Estimate the slope, C50 and C95 of one study. With a claim, also reach its verdict."""
    events = {}
    if claim:
        used = np.ones(len(data.sample), bool)
        events = _events(judge_detection(data, Analyte(curve=settings, claim=claim), used, Options.seed))
    counts = Responses(data.x.value, data.x.side, data.y.value, settings.scale == "log").counts()
    events["separated"] = bool(counts.positives.any() and counts.negatives.any()) and counts.separated()
    with suppress(NotApplicable):
        curve = fit_curve(counts, models_for(settings)[model_key(settings.model, settings.link)])
        return Trial(
            [curve.parameters["slope"].value, *(curve.level_at(LEVELS[key]) for key in ESTIMATED_LEVELS)],
            events | {REFUSED: False},
        )
    return Trial([], events | {REFUSED: True})


def agreement_trial(data: AnalyteData, minimum: MinimumAgreement) -> Trial:
    """Estimate the three agreements of one study, and reach its verdict."""
    found = assess_concordance(data, Analyte(minimum_agreement=minimum), np.ones(len(data.sample), bool))
    assert found.concordance
    table = found.concordance.table
    return Trial([each.percent for each in (table.positive, table.negative, table.overall)], _events(found))
