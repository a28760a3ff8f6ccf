"""The stated limits, taken as the comparative method's and carried over to the candidate."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from mcreport.display import as_given, as_measured, fixed, listed, with_unit
from mcreport.ingest.values.units import unit_key
from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.findings import Finding
from mcreport.kinds.reference_interval.detail import CarriedLimit
from mcreport.kinds.reference_interval.settings import Limits
from mcreport.stats.fits import Estimate
from mcreport.study.allowance import Allowance

# A limit that moves by over this share of the interval's width is worth a finding. A judgement.
MATERIAL_SHARE = 0.1


def _tolerance(limit: float, limits: Limits, comparison: AnalyteResult) -> float:
    """A tenth of the interval's width, or of a lone limit; or the allowable bias if that is less."""
    width = abs(limit) if limits.lower is None or limits.upper is None else limits.upper - limits.lower
    settings = comparison.settings
    spec = settings.allowable
    if isinstance(spec, tuple):
        spec = dict(zip(settings.limits, spec, strict=True)).get(limit)
    return min(MATERIAL_SHARE * width, math.inf if spec is None else Allowance.parse(spec).at(limit))


def _carried(stated: Mapping[str, Limits], comparison: AnalyteResult) -> Iterator[CarriedLimit]:
    fit, band = comparison.fits.get(comparison.primary or ""), comparison.band
    if fit is None or band is None:
        return
    for name, limits in stated.items():
        for end in ("lower", "upper"):
            # A limit of zero is the end of the scale on any method.
            if not (limit := getattr(limits, end)):
                continue
            in_range = bool(band.level[0] <= limit <= band.level[-1])
            deciding = Estimate(math.nan)
            if in_range:
                curves = (band.bias, band.low, band.high)
                deciding = Estimate(*(limit + float(np.interp(limit, band.level, c)) for c in curves))
            by_line = fit.intercept.estimate + fit.slope.estimate * limit
            tolerance = _tolerance(limit, limits, comparison)
            material = in_range and any(abs(new - limit) > tolerance for new in (by_line, deciding.estimate))
            yield CarriedLimit(name, end, limit, by_line, deciding, in_range, tolerance, material)


def _named(limit: CarriedLimit) -> str:
    return f"the {limit.end} limit {as_given(limit.stated)}" + (
        f" ({limit.partition})" * bool(limit.partition)
    )


def _move(limit: CarriedLimit, unit: str) -> str:
    places, new = limit.decimals, limit.deciding
    text = f"{_named(limit)} to {with_unit(fixed(limit.by_line, places), unit)}"
    if math.isnan(new.low + new.high):
        return text
    return f"{text} (deciding interval {fixed(new.low, places)} to {fixed(new.high, places)})"


def transferred_limits(
    stated: Mapping[str, Limits], comparison: AnalyteResult | None, unit: str
) -> tuple[tuple[CarriedLimit, ...], list[Finding]]:
    """Moves each stated limit by the comparison's bias, with findings on large or extrapolated moves."""
    if comparison is None:
        return (), []
    if unit and comparison.unit and unit_key(unit) != unit_key(comparison.unit):
        text = (
            f"The interval is in {unit} and the comparison in {comparison.unit}, so it was not carried over."
        )
        return (), [Finding("transference-unit", "particular", text)]
    carried, findings = tuple(_carried(stated, comparison)), []
    if moved := [each for each in carried if each.material]:
        text = (
            f"The method comparison moves {listed([_move(each, unit) for each in moved])}. "
            "If the stated interval is the comparative method's, consider changing it."
        )
        findings.append(Finding("limit-moves", "particular", text, {"limits": [e.stated for e in moved]}))
    if comparison.band and (beyond := [each for each in carried if not each.in_range]):
        low, high = (float(comparison.band.level[i]) for i in (0, -1))
        text = (
            f"The methods were compared from {as_measured(low)} to {with_unit(as_measured(high), unit)}, "
            f"so carrying over {listed(list(map(_named, beyond)))} is an extrapolation."
        )
        values = {"limits": [each.stated for each in beyond], "low": low, "high": high}
        findings.append(Finding("limit-outside-compared-range", "particular", text, values))
    return carried, findings
