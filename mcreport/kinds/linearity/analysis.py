"""Judges one analyte's linearity series, and puts the result in words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcreport.display import beyond_noise, hint, significant, with_unit
from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context
from mcreport.kinds.findings import Finding, Guard
from mcreport.kinds.linearity import concerns, lines
from mcreport.kinds.linearity.deviations import Deviations, deviations
from mcreport.kinds.linearity.guards import FEWEST_LEVELS, design_guards, named, result_guards
from mcreport.kinds.linearity.levels import Level, Series, series_of
from mcreport.kinds.linearity.requirement import Allowed
from mcreport.kinds.linearity.results import NONE, LevelResult, Linearity, Span
from mcreport.kinds.linearity.scatter import reporting_steps
from mcreport.kinds.linearity.settings import Keys
from mcreport.kinds.section import Requirement, Section
from mcreport.kinds.verdicts import Verdict
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats

LABEL = "Deviation from the line, worst level"
# Bounds the search for a narrower range. A judgement.
MOST_LEVELS_DROPPED = 6
NO_ALLOWANCE = "No allowance for linearity is stated." + hint(
    " Add allowable or allowable_nonlinearity to the analyte's settings, or use --allowable."
)


def analyse(entries: Entries, context: Context) -> Section:
    """Fits the line, judges each level's deviation from it, and gives the verdict."""
    series = series_of(entries, context.keys(Keys).linearity_levels)
    allowed, unit = Allowed.stated_in(context), entries.unit or context.settings.unit
    used = [each for each in series.levels if each.usable]
    guards = list(design_guards(series))
    findings = list(concerns.unusable_results(entries))
    detail = Linearity(series.basis, tuple(map(_described, series.levels)))
    if allowed:
        detail = replace(detail, allowance=allowed.describe(unit), allowance_source=allowed.source)
    verdict: Verdict = "inconclusive" if allowed else "not-assessed"
    requirements: tuple[Requirement, ...] = ()
    if len(used) >= 3:
        steps = reporting_steps([each.results for each in used])
        found = deviations(used, steps, allowed.at if allowed else None)
        detail = _with_fits(detail, series, used, found)
        findings += [*concerns.recovery(detail, unit), *_erratic(used, found)]
        if allowed:
            guards += result_guards(used, steps, found, allowed, bool(context.settings.allowance_reason))
            if "not-accepted" in found.verdicts and all(each.code != "percent-at-zero" for each in guards):
                verdict = "not-accepted"
            elif found.passes and not guards:
                verdict = "accepted"
            detail = _with_ranges(detail, series, used, steps, found, allowed, verdict, guards)
            if verdict == "accepted":
                findings += concerns.lowest_level(used[0].name, found, unit)
            requirements = _requirements(found, allowed, verdict, unit)
        findings += concerns.coverage(detail, context.settings, unit)
    return Section(
        n=sum(len(each.results) for each in used),
        verdict=verdict,
        statement=_statement(verdict, detail, guards, unit) if allowed else NO_ALLOWANCE,
        requirements=requirements,
        concerns=tuple(findings),
        to_settle=_advice(verdict, detail, guards, unit),
        detail=detail,
    )


def _described(level: Level) -> LevelResult:
    return LevelResult(level.name, level.x, len(level.results), level.written, level.mean, level.sd)


def _around(value: float, half_width: float) -> Estimate:
    return Estimate(float(value), float(value - half_width), float(value + half_width))


def _judged(level: Level, found: Deviations, i: int, assigned: bool) -> LevelResult:
    fitted, deviation = float(found.fitted[i]), _around(found.deviation[i], found.t * found.se[i])
    mean = _around(level.mean, found.t * np.sqrt(found.scatter.mean_variance[i]))
    return replace(
        _described(level),
        pooled_sd=float(found.scatter.sd[i]),
        fitted=fitted,
        deviation=deviation,
        deviation_se=float(found.se[i]),
        deviation_percent=deviation.scaled(100 / fitted) if fitted > 0 and not level.blank else NONE,
        allowable=float(found.allowed[i]) if found.judged[i] else None,
        recovery_percent=mean.scaled(100 / level.x) if assigned and level.x > 0 else NONE,
        verdict=found.verdicts[i],
    )


def _with_fits(detail: Linearity, series: Series, used: list[Level], found: Deviations) -> Linearity:
    x, n, sds = np.array([(each.x, len(each.results), each.sd) for each in used]).T
    fits = lines.polynomials(x, [each.results for each in used])
    assigned = series.basis == "assigned"
    detail = replace(
        detail,
        levels=tuple(
            _judged(each, found, used.index(each), assigned) if each.usable else _described(each)
            for each in series.levels
        ),
        intercept=found.intercept,
        slope=found.slope,
        scatter_model=found.scatter.model,
        df=found.scatter.df,
        lines=lines.weighted_lines(x, n, found.means, sds),
        polynomials=fits,
        chosen_degree=lines.chosen_degree(fits),
    )
    return replace(detail, tested_range=_span(detail, used, len(used)))


def _span(detail: Linearity, levels: Sequence[Level], count: int) -> Span:
    """In assigned values where the results bear them out, and otherwise in the means."""
    places = {each.x for each in levels}
    astray = any(each.x in places for each in concerns.far_from_assigned(detail.levels))
    ends = [each.x if detail.basis == "assigned" and not astray else each.mean for each in levels]
    return Span(min(ends), max(ends), count)


def _passed_span(detail: Linearity, levels: Sequence[Level], found: Deviations) -> Span:
    return _span(detail, [each for each, ok in zip(levels, found.judged, strict=True) if ok], len(levels))


def _with_ranges(
    detail: Linearity,
    series: Series,
    used: list[Level],
    steps: Floats,
    found: Deviations,
    allowed: Allowed,
    verdict: Verdict,
    guards: Sequence[Guard],
) -> Linearity:
    if verdict == "accepted":
        return replace(detail, verified_range=_passed_span(detail, used, found))
    codes = {each.code for each in guards}
    # Where noise alone is in the way, trimming the range would only be a second try at passing.
    if codes - {"level-lost", "few-levels", "no-replicates"} or not (
        "level-lost" in codes or (found.share > 1).any()
    ):
        return detail
    step_of, total = dict(zip(used, steps, strict=True)), len(series.levels)
    for count in range(total - 1, max(FEWEST_LEVELS - 1, total - MOST_LEVELS_DROPPED) - 1, -1):
        windows = [series.levels[start : start + count] for start in range(total - count + 1)]
        tried = [
            (levels, deviations(levels, np.array([step_of[each] for each in levels]), allowed.at))
            for levels in windows
            if all(each.usable and len(each.results) > 1 for each in levels)
        ]
        if passing := [(levels, fit) for levels, fit in tried if fit.passes and fit.rises]:
            levels, fit = min(passing, key=lambda each: np.nanmax(each[1].share))
            return replace(detail, narrower_range=_passed_span(detail, levels, fit))
    return detail


def _requirements(
    found: Deviations, allowed: Allowed, verdict: Verdict, unit: str
) -> tuple[Requirement, ...]:
    if not found.judged.any():
        return ()
    i = found.worst
    deviation, bound = _around(found.deviation[i], found.t * found.se[i]), float(found.allowed[i])
    fitted = float(found.fitted[i])
    allowance = allowed.nearest(fitted)
    if bound > allowance.absolute and fitted:
        deviation, bound, unit = deviation.scaled(100 / abs(fitted)), allowance.percent, "%"
    return (Requirement(LABEL, deviation, -bound, bound, verdict, unit),)


def _erratic(used: Sequence[Level], found: Deviations) -> list[Finding]:
    erratic = [each for each, odd in zip(used, found.scatter.erratic, strict=True) if odd]
    if not erratic:
        return []
    text = f"The replicates at {named(erratic)} differ much more than the others. All were kept."
    return [Finding("erratic-replicates", "warned", text, {"levels": [each.name for each in erratic]})]


def _deviating(detail: Linearity, verdict: Verdict, unit: str) -> str:
    """The farthest of the levels with this verdict, as a clause."""
    level = max(
        (each for each in detail.levels if each.verdict == verdict),
        key=lambda each: abs(each.deviation.estimate) / (each.allowable or 1),
    )
    size = beyond_noise(level.deviation.estimate, max(abs(level.mean), level.allowable or 0))
    place = concerns.by_concentration(level, detail, unit)
    if not size:
        return f"{with_unit('0', unit)} from the line at {place}"
    percent = abs(level.deviation_percent.estimate)
    share = f" ({significant(percent, 2)}%)" if np.isfinite(percent) else ""
    side = "above" if size > 0 else "below"
    return f"{with_unit(significant(abs(size)), unit)}{share} {side} the line at {place}"


def _statement(verdict: Verdict, detail: Linearity, guards: Sequence[Guard], unit: str) -> str:
    allowance = f"the allowance of {detail.allowance}"
    if span := detail.verified_range:
        return f"Linear from {span.describe(unit)}: every level judged is within {allowance} of the line."
    if verdict == "not-accepted":
        text = f"The mean is {_deviating(detail, verdict, unit)}, beyond {allowance}."
    elif guards:
        text = " ".join(each.sentence for each in guards)
    else:
        text = (
            f"The mean is {_deviating(detail, verdict, unit)}. With this imprecision, that is neither "
            f"clearly within {allowance} nor clearly beyond it."
        )
    if span := detail.narrower_range:
        short = f", but has only {span.levels} levels" * (span.levels < FEWEST_LEVELS)
        text += (
            f" The narrower range {span.describe(unit)} would pass{short}; it is not verified by this study."
        )
    return text


def _advice(verdict: Verdict, detail: Linearity, guards: Sequence[Guard], unit: str) -> tuple[str, ...]:
    advice = [each.remedy for each in guards]
    if verdict == "inconclusive" and not guards:
        advice.append(
            "Repeat the series with more replicates of every level, and export the results with all their "
            "digits. Four times as many replicates halve the uncertainty."
        )
    if span := detail.narrower_range:
        advice.append(
            f"To report from {span.describe(unit)} only, verify that range with {FEWEST_LEVELS} or "
            f"more levels."
        )
    return tuple(advice)
