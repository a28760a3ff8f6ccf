"""The maker's claims, the allowable imprecision and the targets: one for all levels, or by level name."""

import math
import re
from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import Field, PlainValidator, model_validator

from mcreport.study.allowance import Allowance
from mcreport.study.cells.allowances import TYPED
from mcreport.study.cells.columns import BIAS, NUMERIC, Criteria, Criterion, Rule
from mcreport.study.cells.forms import PERCENT, POSITIVE, ByName, Form
from mcreport.study.cells.notation import NUMBER, Mistake, Notation
from mcreport.study.model import Number, Positive, SettingsModel

_PERCENT = re.compile(r"\s*(\d+(?:[.,]\d{1,2})?|\d*\.\d+)\s*%\s*")


class Target(SettingsModel):
    """A certified value has an expanded `uncertainty`; a peer mean has an `sd` among `laboratories`."""

    value: Number
    uncertainty: Positive | None = None
    coverage_factor: Positive = 2.0
    sd: Positive | None = None
    laboratories: Annotated[int, Field(strict=True, ge=2)] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.sd is None) != (self.laboratories is None):
            raise ValueError("for a peer group's mean give both sd and laboratories")
        if self.sd and self.uncertainty:
            raise ValueError("give either uncertainty, or sd and laboratories")
        return self


def _is_number(spec: object) -> bool:
    return isinstance(spec, int | float) and not isinstance(spec, bool) and math.isfinite(spec)


def _positive(spec: object, example: str) -> float:
    if isinstance(spec, int | float) and _is_number(spec) and spec > 0:
        return float(spec)
    raise ValueError(f"write {example}, above zero: one for all levels, or {{ low = 2.5, high = 1.8 }}")


def _cv(spec: object) -> float:
    if isinstance(spec, str) and (match := _PERCENT.fullmatch(spec)):
        spec = float(match[1].replace(",", "."))
    return _positive(spec, 'a CV in percent, such as 2.5 or "2.5%"')


def _sd(spec: object) -> float:
    return _positive(spec, "an SD as a plain number in the unit of the results")


def _allowance(spec: object) -> str | float:
    if isinstance(spec, bool) or not isinstance(spec, str | int | float):
        raise ValueError('write a CV such as "4%", an SD such as 0.1, or "4% or 0.1" for the greater')
    Allowance.parse(spec)
    return spec if isinstance(spec, str) else float(spec)


def _target(spec: object) -> Target:
    if not (_is_number(spec) or isinstance(spec, dict | Target)):
        raise ValueError("write a number, or a table such as { value = 5.2, uncertainty = 0.1 }")
    return Target.model_validate({"value": spec} if _is_number(spec) else spec)


def _by_level(one: Callable[[object], object]) -> PlainValidator:
    def validate(spec: object) -> object:
        if not isinstance(spec, dict) or (one is _target and "value" in spec):
            return None if spec is None else one(spec)
        return {str(name): one(each) for name, each in spec.items()} or None

    return PlainValidator(validate)


ClaimedCV = Annotated[float | dict[str, float] | None, _by_level(_cv)]
ClaimedSD = Annotated[float | dict[str, float] | None, _by_level(_sd)]


class Keys(SettingsModel):
    """The keys that a precision study adds to an analyte's settings."""

    claimed_repeatability_cv: ClaimedCV = Field(
        None, description="In percent: one for all levels, or a table by level.", examples=[1.5]
    )
    claimed_repeatability_sd: ClaimedSD = Field(
        None, description="The same claim as an SD, in its place.", examples=[0.05]
    )
    claimed_within_lab_cv: ClaimedCV = Field(None, description="In percent.", examples=[2.5])
    claimed_within_lab_sd: ClaimedSD = Field(
        None, description="The same claim as an SD, in its place.", examples=[0.08]
    )
    allowable_imprecision: Annotated[str | float | dict[str, str | float] | None, _by_level(_allowance)] = (
        Field(None, description="Your own limit for the within-laboratory CV or SD.", examples=["4%"])
    )
    trueness_target: Annotated[Target | dict[str, Target] | None, _by_level(_target)] = Field(
        None, description="Each material's true value.", examples=[{"Low": 3.1, "High": 12.4}]
    )
    precision_outlier_reason: Annotated[str, Field(min_length=1)] | None = Field(
        None, description="Why a flagged result may be left out.", examples=["Short sample"]
    )


class _TargetCell(Form):
    """`5.2`, a certified `5.2 ± 0.1` or `5.2 ± 0.1 (k 3)`, or a peer mean `5.2 (SD 0.2, 30 laboratories)`."""

    _PATTERN = (
        rf"(?i)(?P<value>{NUMBER})(?: ?(?:±|\+/?-) ?(?P<uncertainty>{NUMBER})"
        rf"(?: ?\(k ?=? ?(?P<coverage_factor>{NUMBER})\))?"
        rf"| ?\(SD ?=? ?(?P<sd>{NUMBER}), (?P<laboratories>\d{{1,6}}) lab(?:oratorie)?s\))?"
    )

    def read(self, text: str, notation: Notation) -> Any:
        if not (match := re.fullmatch(self._PATTERN, text)):
            raise Mistake(
                "is not a target. Write 5.2, or 5.2 ± 0.1 with its expanded uncertainty, "
                "or 5.2 (SD 0.2, 30 laboratories) for a peer group's mean."
            )
        found = {key: notation.read(number) for key, number in match.groupdict().items() if number}
        count = {"laboratories": int(match["laboratories"])} if match["laboratories"] else {}
        try:
            return self.plain(Target.model_validate(found | count))
        except ValueError:
            raise Mistake("needs an uncertainty or SD above 0, and a peer group of 2 or more.") from None

    def write(self, setting: Any, notation: Notation) -> str:
        text = notation.write(setting.value)
        if setting.sd:
            return f"{text} (SD {notation.write(setting.sd)}, {setting.laboratories} laboratories)"
        if setting.uncertainty:
            text += f" ± {notation.write(setting.uncertainty)}"
        return (
            text if setting.coverage_factor == 2 else f"{text} (k {notation.write(setting.coverage_factor)})"
        )

    def plain(self, setting: Any) -> Any:
        stated = setting.model_dump(exclude_defaults=True)
        return stated if len(stated) > 1 else setting.value


def level_key(name: str) -> str:
    """A level's name for matching: without letter case, extra spaces or a leading "level"."""
    return re.sub(r"^level ?(?=.)", "", " ".join(name.casefold().split()))


def _levels(claim: Any) -> dict[str | None, float]:
    """A claim for all levels is under None."""
    if isinstance(claim, dict):
        return {level_key(name): size for name, size in claim.items()}
    return {} if claim is None else {None: claim}


def _claimed_twice(sd: Any, cv: Any) -> str:
    both = _levels(sd).keys() & _levels(cv).keys()
    return "This is claimed both as a CV and as an SD. Keep one." if both else ""


def _part_above_whole(within: Any, repeatability: Any, *others: Any) -> str:
    """`others` are the same two claims in the other measure, which come first where they name a level."""
    whole, part = _levels(within), _levels(repeatability)
    elsewhere = {level for other in others for level in _levels(other) if level}
    levels = (whole.keys() | part.keys()) - elsewhere
    if any(whole.get(at, whole.get(None, math.inf)) < part.get(at, part.get(None, 0)) for at in levels):
        return (
            "The within-laboratory imprecision is below the repeatability, which is a part of it. "
            "Check whether the two are swapped, or one is the between-day component."
        )
    return ""


_BY_LEVEL = "Low: 1.5; High: 1.2"
COMPONENTS = {"repeatability": "repeatability", "within_lab": "within-laboratory"}
_CLAIMS = tuple(
    Criterion(
        f"claimed_{key}_{measure.lower()}",
        f"Claimed {words} {measure}{sign}",
        f"The maker's {words} {measure}, for all levels or for each, such as 1.5 or {_BY_LEVEL}.",
        ByName(form, _BY_LEVEL),
    )
    for measure, sign, form in (("CV", " (%)", PERCENT), ("SD", "", POSITIVE))
    for key, words in COMPONENTS.items()
)
_PART_CV, _WHOLE_CV, _PART_SD, _WHOLE_SD = (each.key for each in _CLAIMS)
CRITERIA = Criteria(
    own=(
        *_CLAIMS,
        Criterion(
            "allowable_imprecision",
            "Allowable imprecision",
            "Your own limit for the within-laboratory CV or SD, such as 4%, 0.1 or Low: 5%; High: 3%.",
            ByName(TYPED, "Low: 5%; High: 3%"),
        ),
        Criterion(
            "trueness_target",
            "Target values",
            "Each material's true value, such as Low: 3.1; High: 12.4 ± 0.2, or 5.2 (SD 0.2, 30 "
            "laboratories).",
            ByName(_TargetCell(), "Low: 3.1; High: 12.4"),
        ),
    ),
    shared=(*NUMERIC, *BIAS),
    main=("unit", _PART_CV, _WHOLE_CV, "allowable_imprecision", "trueness_target"),
    enough=(*((each.key,) for each in _CLAIMS), ("allowable_imprecision",), ("trueness_target",)),
    rules=(
        Rule((_PART_SD, _PART_CV), _claimed_twice),
        Rule((_WHOLE_SD, _WHOLE_CV), _claimed_twice),
        Rule((_WHOLE_CV, _PART_CV, _WHOLE_SD, _PART_SD), _part_above_whole),
        Rule((_WHOLE_SD, _PART_SD, _WHOLE_CV, _PART_CV), _part_above_whole),
    ),
)
