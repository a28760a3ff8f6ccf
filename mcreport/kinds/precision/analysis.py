"""A precision study, from one analyte's results to its verdict."""

from collections.abc import Sequence
from dataclasses import replace

from mcreport.display import hint, listed
from mcreport.errors import InputError
from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context
from mcreport.kinds.findings import Finding
from mcreport.kinds.precision import findings
from mcreport.kinds.precision.claims import Judge, Judged
from mcreport.kinds.precision.goals import Goals, check_names, goals_of
from mcreport.kinds.precision.materials import Material, materials_of
from mcreport.kinds.precision.profile import measured_in
from mcreport.kinds.precision.results import Detail, Level
from mcreport.kinds.precision.settings import Keys, Target
from mcreport.kinds.section import Section
from mcreport.kinds.verdicts import Verdict, overall

# With more in the whole study, they are taken as the method's own and none may be left out.
MOST_OUTLIERS = 2
_NO_REQUIREMENT = "No requirement is stated." + hint(
    " Add the maker's claims (claimed_repeatability_cv and claimed_within_lab_cv) or your"
    " own allowable_imprecision to the analyte's settings."
)
# So many materials, each with no days and so few results, are another kind of study. A judgement.
_MANY_MATERIALS, _FEW_RESULTS = 5, 4


def _check_kind(entries: Entries, materials: Sequence[Material]) -> None:
    sparse = all(each.planned.runs == 1 and len(each.results) <= _FEW_RESULTS for each in materials)
    if sparse and len(materials) >= _MANY_MATERIALS:
        raise InputError(
            f"{entries.analyte} has {len(materials)} materials, each with a few results and no days, "
            f"which is not a precision study. For a dilution series "
            + hint("use --kind linearity", "choose a linearity study")
            + ", and for samples on several instruments "
            + hint("--kind comparability", "a comparability study")
            + "."
        )


def _judges(entries: Entries, context: Context, materials: Sequence[Material]) -> list[Judge]:
    """Beside the candidate, the comparative method is described but not judged."""
    keys, unit = context.keys(Keys), context.settings.unit or entries.unit
    judged = [each for each in materials if each.role != "comparative"] or materials
    names = [each.name for each in judged]
    check_names(keys, names, entries.analyte)
    if isinstance(keys.trueness_target, Target) and len(set(names)) > 1:
        raise InputError(
            f"{entries.analyte} has several levels, so "
            + hint(
                f'trueness_target must name them, as in {{ "{names[0]}" = 5.2 }}.',
                "each target value must name its level.",
            )
        )
    goals = [goals_of(m, context, entries.analyte, unit) if m in judged else Goals({}) for m in materials]
    claimed, targeted = (
        max(1, len({m.name for m, each in zip(materials, goals, strict=True) if getattr(each, key)}))
        for key in ("claims", "target")
    )
    meant = bool(context.settings.allowance_reason)
    return [Judge(*each, claimed, targeted, unit, meant) for each in zip(materials, goals, strict=True)]


def _both_ways(judge: Judge, reason: str | None, outliers: int) -> tuple[list[Judged], str]:
    """The requirements, and what was done with the outlier. It is left out only for a stated reason."""
    material = judge.material
    kept = judge.requirements(material.whole)
    if material.trimmed is None or not kept:
        return kept, ""
    dropped = judge.requirements(material.trimmed)
    if outliers > MOST_OUTLIERS:
        remedy = "Find the cause of the outliers, and repeat the study."
        return [
            one.held_back(other.verdict != "accepted", remedy)
            for one, other in zip(kept, dropped, strict=True)
        ], f"It is kept, as the study has more than {MOST_OUTLIERS} outliers."
    if reason:
        return [
            replace(
                each, requirement=replace(each.requirement, label=f"{each.requirement.label} (outlier out)")
            )
            for each in dropped
        ], f"It is left out of the verdict, for the laboratory's reason: {reason}{'.' * reason[-1].isalnum()}"
    if [each.verdict for each in kept] == [each.verdict for each in dropped]:
        return kept, "The verdict is the same either way."
    remedy = (
        f"Investigate the outlier of {material.label}. If it has a cause other than the "
        "method, record that" + hint(" as precision_outlier_reason") + "; if not, repeat the study."
    )
    return [
        one if one.verdict == other.verdict else one.undecided(remedy)
        for one, other in zip(kept, dropped, strict=True)
    ], "A requirement is inconclusive because it depends on that result."


def _level(judge: Judge) -> Level:
    material = judge.material
    return Level(
        **vars(material.whole.summary),
        name=material.name,
        method=material.method,
        label=material.label,
        grubbs_statistic=material.grubbs[0],
        grubbs_critical=material.grubbs[1],
        without_outlier=material.trimmed.summary if material.trimmed else None,
        claims=tuple(judge.claim(component, material.whole) for component in judge.goals.claims),
        trueness=judge.trueness(material.whole.summary),
        results=material.results,
    )


def _in_words(label: str) -> str:
    """The requirement that a label such as "Low: bias, against the allowable" stands for."""
    material, _, judged = label.rpartition(": ")
    figure, _, purpose = judged.partition(", ")
    goals = {"claim": f"claimed {figure}", "allowable": f"allowable {figure}", "target": "target"}
    return f"the {goals[purpose.split()[-1]]} for {material}"


def _statement(verdict: Verdict, judged: Sequence[Judged], judges: Sequence[Judge]) -> str:
    if verdict == "not-assessed":
        return _NO_REQUIREMENT
    if verdict != "accepted":
        labels = [_in_words(each.requirement.label) for each in judged if each.verdict == verdict]
        more = f"; and {len(labels) - 3} more" if len(labels) > 3 else ""
        return f"{'Not met' if verdict == 'not-accepted' else 'Not settled'}: {'; '.join(labels[:3])}{more}."
    met = {
        "the results do not contradict the claimed imprecision": any(j.goals.claims for j in judges),
        "the imprecision is within the allowable": any(j.goals.imprecision for j in judges),
        "the bias is within the allowable": any(j.goals.bias for j in judges),
        "no bias from the target is evident": any(j.goals.target_stated and not j.goals.bias for j in judges),
    }
    said = listed([text for text, holds in met.items() if holds])
    unbounded = [
        f"{findings.imprecision_text(j.material.whole.summary, j.unit, largest=True)} for {j.material.label}"
        for j in judges
        if j.goals.claims and not j.goals.imprecision
    ]
    return f"{said[0].upper()}{said[1:]}." + f" They allow up to {listed(unbounded, 3)}." * bool(unbounded)


def analyse(entries: Entries, context: Context) -> Section:
    """Judges each material against its claims, allowances and target, and gives the verdict."""
    materials = materials_of(entries, context)
    _check_kind(entries, materials)
    judges, reason = _judges(entries, context, materials), context.keys(Keys).precision_outlier_reason
    outliers = sum(each.trimmed is not None for each in materials if each.role != "comparative")
    judged, unjudged = [], []
    concerns: list[Finding] = []
    for judge in judges:
        own, treatment = _both_ways(judge, reason, outliers)
        judged += own
        concerns += findings.of_material(judge.material, judge.unit, treatment)
        if not own and judge.material.role != "comparative":
            unjudged.append(judge.material.label)
    concerns += findings.of_study(entries, materials, unjudged if judged else [])
    verdict = overall(each.verdict for each in judged)
    remedies = [each.remedy for each in judged if each.verdict == verdict == "inconclusive"]
    return Section(
        n=sum(each.whole.summary.n for each in materials),
        verdict=verdict,
        statement=_statement(verdict, judged, judges),
        requirements=tuple(each.requirement for each in judged),
        concerns=tuple(concerns),
        to_settle=tuple(dict.fromkeys(remedies)),
        detail=Detail(tuple(map(_level, judges))),
        measured=measured_in(materials),
    )
