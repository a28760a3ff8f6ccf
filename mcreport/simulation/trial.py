"""One simulated study, put through one analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from mcreport.display import as_given
from mcreport.errors import NotApplicable
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.imprecision import imprecision_of
from mcreport.kinds.comparison.results import Check
from mcreport.kinds.comparison.verdict import decide
from mcreport.simulation.scenario import DEFAULT, Analysis
from mcreport.stats.fits import Estimate
from mcreport.stats.methods import fit_pairs
from mcreport.stats.pairs import BELOW, Pairs
from mcreport.study.settings import Analyte

REFUSED = "fit refused"
_CALIBRATED_CHECKS = ("outliers", "linearity", "scatter", "drift", "range")


@dataclass(frozen=True)
class Trial:
    """One study's `estimates`, in the order of its scenario's `truths`, and which `events` happened."""

    estimates: list[Estimate]
    events: Mapping[str, bool] = field(default_factory=dict)


def verdict_events(verdict: str) -> dict[str, bool]:
    """An event for each verdict, true for the one that was reached."""
    return {each: each == verdict for each in ("accepted", "inconclusive", "not-accepted")}


def alarm_events(checks: Mapping[str, Check]) -> dict[str, bool]:
    """An event for each check that was made, true if it did not pass."""
    assessed = {key: check.status for key, check in checks.items() if check.status != "not-assessed"}
    return {f"{key} alarm": status != "pass" for key, status in assessed.items()}


def _treated(pairs: Pairs, censored: str) -> Pairs:
    if censored == "delete":
        return pairs.take(pairs.complete)
    if censored == "substitute":
        return Pairs.quantified(
            pairs.x / (1 + (pairs.x_side == BELOW)), pairs.y / (1 + (pairs.y_side == BELOW))
        )
    return pairs


def _whole_pipeline(pairs: Pairs, settings: Analyte) -> Trial:
    order = pairs.canonical_order()
    pairs = pairs.take(order)
    imprecision = imprecision_of(pairs, settings)
    decision = decide(
        Evidence.gather(pairs, list(map(str, order)), settings, imprecision, order.astype(float))
    )
    events = verdict_events(decision.verdict)
    events |= {
        f"accepted at {as_given(limit.level)}": limit.verdict == "accepted" for limit in decision.limits
    }
    events |= alarm_events({key: each for key, each in decision.checks.items() if key in _CALIBRATED_CHECKS})
    events |= {f"primary {decision.choice.method}": True, REFUSED: decision.estimates.fit is None}
    if decision.estimates.fit is None:
        return Trial([], events)
    return Trial(
        [
            decision.estimates.fit.slope,
            decision.estimates.fit.intercept,
            *(limit.bias for limit in decision.limits),
        ],
        events,
    )


def run_trial(pairs: Pairs, settings: Analyte, analysis: Analysis) -> Trial:
    """Analyse one study by one regression, or by the whole pipeline."""
    pairs = _treated(pairs, analysis.censored)
    if analysis.method == DEFAULT:
        return _whole_pipeline(pairs, settings)
    options = imprecision_of(pairs, settings).options
    if analysis.x_to_y_variance:
        options = replace(options, error_ratio=analysis.x_to_y_variance, precision=None)
    try:
        fit = fit_pairs(pairs, analysis.method, analysis.interval, options)
    except NotApplicable:
        return Trial([], {REFUSED: True})
    biases = np.transpose(fit.bias_band(np.array([0.0, *settings.limits]))).tolist()
    return Trial([fit.slope, *(Estimate(*bias) for bias in biases)], {REFUSED: False})
