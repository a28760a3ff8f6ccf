"""What the pages show of a test that reports positive or negative."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mcreport.display import MISSING, as_given, decimals_for, fixed, significant
from mcreport.ingest.dataset import EQUIVOCAL
from mcreport.kinds.comparison.qualitative.results import (
    ClaimResult,
    Concordance,
    CurveResult,
    HitRate,
    Parameter,
)
from mcreport.kinds.comparison.results import AnalyteResult, Samples
from mcreport.kinds.digits import Shown, shown_claim, shown_level
from mcreport.kinds.wording import SIGNS
from mcreport.stats.fits import Estimate


@dataclass(frozen=True)
class CrossTable:
    """The table of counts.

    The candidate's `calls` go down and the comparative method's across, with totals last.
    """

    calls: list[str]
    rows: list[list[int]]


def kinds_of(analytes: Sequence[AnalyteResult]) -> set[str]:
    """Which of quantitative, qualitative, detection and concordance a report holds."""
    kinds = {"qualitative" if a.samples.data.y.calls else "quantitative" for a in analytes}
    found = [a.qualitative for a in analytes if a.qualitative]
    return kinds | {kind for kind in ("detection", "concordance") for each in found if getattr(each, kind)}


def cross_table(found: Concordance) -> CrossTable:
    """The counts with their totals. Equivocal has a row and a column only if there are such results."""

    def count(x: str, y: str) -> int:
        return found.counts.get(x, {}).get(y, 0)

    calls = ["positive", "equivocal", "negative"]
    if not any(count(call, "equivocal") or count("equivocal", call) for call in calls):
        calls.remove("equivocal")
    rows = [[count(x, y) for x in calls] for y in calls]
    rows.append([sum(column) for column in zip(*rows, strict=True)])
    return CrossTable(calls, [[*row, sum(row)] for row in rows])


def equivocal_samples(samples: Samples) -> list[str]:
    """The IDs of the analysed samples that either method called equivocal."""
    x, y = samples.data.x, samples.data.y
    either = (y.value == EQUIVOCAL) | (x.calls & (x.value == EQUIVOCAL))
    return [
        samples.data.sample[row]
        for row in either.nonzero()[0]
        if samples.status[row] in ("analysed", "censored")
    ]


def claim_on(analyte: AnalyteResult, key: str) -> ClaimResult | None:
    """The analyte's claim with this key, if it has one."""
    claims = analyte.qualitative.claims if analyte.qualitative else ()
    return next((claim for claim in claims if claim.key == key), None)


def deciding_levels(analyte: AnalyteResult, model: CurveResult) -> dict[str, Estimate]:
    """The deciding model's levels. One that its claim withholds is withheld everywhere."""
    return {
        key: claim.found if (claim := claim_on(analyte, key)) else level
        for key, level in model.levels.items()
    }


def shown_figure(analyte: AnalyteResult, key: str, value: Estimate) -> Shown:
    """Formats any model's estimate, with regard to what the laboratory requires of it."""
    claim = claim_on(analyte, key)
    return shown_claim(replace(claim, found=value)) if claim else shown_level(value)


def level_of(rate: HitRate) -> str:
    """A hit rate's level, or its bin of levels, as text."""
    sign = SIGNS.get(rate.side, "")
    if rate.low < rate.high:
        places = max(
            decimals_for(rate.high - rate.low, 1),
            decimals_for(max(-rate.low, rate.high)),
            decimals_for(rate.low, 1),
        )
        return f"from {sign}{fixed(rate.low, places)} to {sign}{fixed(rate.high, places)}"
    blank = rate.level == 0 and not (rate.modelled or sign)
    return sign + as_given(rate.level) + " (blank)" * blank


def parameter_labels(models: Sequence[CurveResult]) -> list[str]:
    """The labels of all the models' parameters, each once."""
    return list(dict.fromkeys(each.label for model in models for each in model.parameters.values()))


def shown_parameter(parameter: Parameter) -> tuple[str, str]:
    """Formats a parameter: its estimate, and its SE, its interval or "given" to go beneath."""
    value, se = parameter.value, parameter.se
    if math.isnan(value.estimate):
        return MISSING, ""
    if parameter.given:
        return as_given(float(f"{value.estimate:.4g}")), "given"
    if math.isfinite(se):
        return fixed(value.estimate, decimals_for(se, 2)), f"SE {significant(se, 2)}"
    bounded = shown_level(value)
    return bounded.estimate, bounded.interval
