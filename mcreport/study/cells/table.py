"""Every column of criteria: those of a comparison, then those of each kind of experiment."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mcreport.display import counted
from mcreport.registry import KINDS, part
from mcreport.study.cells.allowances import TOTAL_ERROR, Allowed, resolved
from mcreport.study.cells.columns import LOTS, NUMERIC, Criteria, Criterion, Rule, method_keys
from mcreport.study.cells.forms import PERCENT, POSITIVE, PROSE, SIGNED, TEXT, TEXTS, Amount, Amounts, Range

_METHODS = {"comparative": "current", "candidate": "new"}
_AGREEMENTS = {
    "positive": "samples that the current method finds positive",
    "negative": "samples that the current method finds negative",
    "overall": "all samples",
}
_WORDS = {"positive": "POS1; R+", "negative": "NEG1; R-", "equivocal": "Grey", "invalid": "QC fail"}


def _grouped(group: str, *columns: Criterion) -> tuple[Criterion, ...]:
    return tuple(replace(each, group=each.group or group) for each in columns)


def _of_method(role: str) -> Iterator[Criterion]:
    method = f"{_METHODS[role]} method"
    for key, label, form, what in (
        ("cv", "CV, {} (%)", PERCENT, "The {}'s CV in percent, from your controls, such as 2.5."),
        ("sd", "SD, {}", POSITIVE, "The {}'s SD at low levels, beside its CV or in its place, such as 0.02."),
        (
            "measuring_interval",
            "Measuring interval, {}",
            Range("0.2 to 25"),
            "What the {} can measure, such as 0.2 to 25.",
        ),
        (
            "factor",
            "Factor, {}",
            POSITIVE,
            "Multiplies the {}'s results to bring them to the unit, such as 88.4.",
        ),
        ("offset", "Offset, {}", SIGNED, "Is added to the {}'s results after the factor, such as 2.15."),
        ("code", "Test code, {}", TEXT, "This analyte's name in the {}'s export, such as GLUC3."),
        ("lot", "Reagent lot, {}", TEXT, "The {}'s lot of reagent for this analyte, such as B-0412."),
        ("calibrator_lot", "Calibrator lot, {}", TEXT, "The {}'s lot of calibrator, such as C-118."),
        ("serial_number", "Serial number, {}", TEXT, "That of the {}'s instrument, such as B-77120."),
    ):
        at = f"{role}.{'cv_percent' if key == 'cv' else key}"
        yield Criterion(
            f"{role}_{key}", label.format(method), what.format(method), form, method.capitalize(), at
        )


_SHARED = (
    *_grouped(
        "Analyte",
        Criterion("unit", "Unit", "The unit of the results and of all criteria, such as mg/dL.", TEXT),
        Criterion("specimen", "Specimen", "The kind of specimen for this analyte, such as Urine.", PROSE),
    ),
    *_grouped(
        "Requirements",
        Criterion(
            "limits",
            "Decision limits",
            "The levels at which medical decisions are made, such as 70; 126.",
            Amounts(),
        ),
        Criterion(
            "allowable",
            "Allowable bias",
            "Write 5%, 0.2, 5% or 0.2 for the greater, 50% of CLIA, or CVi 5, CVg 8, "
            "with ; between if each limit has its own.",
            Allowed(clia=True, biological=True, several=True),
        ),
        Criterion(
            "total_allowable_error",
            "Total allowable error",
            "The difference allowed for a single sample, such as 15% or 0.3, or 100% of CLIA.",
            TOTAL_ERROR,
        ),
        Criterion(
            "allowable_source",
            "Source of allowance",
            "Where a typed allowance comes from, such as Quality manual, table 4.",
            PROSE,
        ),
        Criterion(
            "allowable_reason",
            "Reason for a wide allowance",
            "Why an allowance of over half its limit is meant, such as Agreed with the cardiologists.",
            PROSE,
            at="allowance_reason",
        ),
    ),
    *(column for role in _METHODS for column in _of_method(role)),
)
_MINIMA = tuple(
    Criterion(
        f"minimum_{key}_agreement",
        f"Minimum {key} agreement (%)",
        f"The least agreement that you accept on {samples}, such as 90.",
        Amount(below=100, takes_percent=True),
        "Agreement",
        f"minimum_agreement.{key}",
    )
    for key, samples in _AGREEMENTS.items()
)
_CLAIMS = _grouped(
    "Claim",
    Criterion(
        "c95",
        "Highest C95",
        "The most that the level found 95% of the time may be, such as 25.",
        SIGNED,
        at="claim.c95",
    ),
    Criterion(
        "c50",
        "Range for C50",
        "Where the level found half of the time must lie, such as 15 to 20.",
        Range("15 to 20"),
        at="claim.c50",
    ),
)
_OWN_WORDS = tuple(
    Criterion(
        f"{key}_words",
        f"Words for {key}",
        f"Your own words for a result that is {key}, such as {example}.",
        TEXTS,
        "Own words",
        f"words.{key}",
    )
    for key, example in _WORDS.items()
)


def _keys(columns: tuple[Criterion, ...]) -> tuple[str, ...]:
    return tuple(each.key for each in columns)


def _one_for_each_limit(allowable: Any, limits: list[float] | None) -> str:
    if not isinstance(allowable, list) or len(allowable) == len(limits or ()):
        return ""
    return (
        f"There are {len(allowable)} allowances for {counted(len(limits or ()), 'decision limit')}. "
        "Give one allowance for all limits, or one for each."
    )


def _something_allowed_at_zero(allowable: Any, limits: list[float] | None) -> str:
    specs = allowable if isinstance(allowable, list) else [allowable] * len(limits or ())
    if any(
        spec and not at and not resolved(spec).absolute for spec, at in zip(specs, limits or (), strict=False)
    ):
        return "A percentage of the limit 0 allows no bias at all. Add an amount, as in 10% or 0.5."
    return ""


def _one_kind_of_result(limits: Any, c95: Any, c50: Any, *minima: Any) -> str:
    if sum(any(each is not None for each in group) for group in ([limits], [c95, c50], minima)) < 2:
        return ""
    return (
        "Decision limits are for numbers, C95 and C50 for positive or negative against levels, and minimum "
        "agreements for two such tests. Keep only those that fit this analyte's results."
    )


def _one_meaning(*lists: list[str] | None) -> str:
    words = [word for each in lists for word in dict.fromkeys(map(str.casefold, each or ()))]
    twice = next((word for word in words if words.count(word) > 1), "")
    return twice and f"{twice!r} is given for two different results. Keep it for one."


_IDENTITY = tuple(key for role in _METHODS for key in method_keys(role, "code", *LOTS))
TESTS: dict[str, Criteria] = {
    "comparison": Criteria(
        main=("unit", "limits", "allowable", "comparative_cv", "candidate_cv"),
        enough=(("limits", "allowable"),),
        shared=_keys(_SHARED),
        rules=(
            Rule(("allowable", "limits"), _one_for_each_limit),
            Rule(("allowable", "limits"), _something_allowed_at_zero),
            Rule(("limits", *_keys(_CLAIMS), *_keys(_MINIMA)), _one_kind_of_result),
        ),
    ),
    "agreement": Criteria(
        main=_keys(_MINIMA),
        enough=tuple((key,) for key in _keys(_MINIMA)),
        own=_MINIMA,
        shared=("specimen", *_IDENTITY, *_keys(_OWN_WORDS)),
        rules=(Rule(_keys(_OWN_WORDS), _one_meaning),),
    ),
    "detection": Criteria(
        main=("unit", "c95", "c50"),
        enough=(("c95",), ("c50",)),
        own=(*_CLAIMS, *_OWN_WORDS),
        shared=(*NUMERIC, *_IDENTITY),
    ),
    **{kind: part(kind, "settings").CRITERIA for kind in KINDS},
}
COLUMNS: dict[str, Criterion] = {
    each.key: each
    for columns in (_SHARED, *(_grouped(KINDS.get(test, ""), *each.own) for test, each in TESTS.items()))
    for each in columns
}
RULES = tuple(rule for each in TESTS.values() for rule in each.rules)
