"""The maker's claims, the allowable imprecision and the targets: one for all levels, or by level name."""

import math
import re
from collections.abc import Callable
from typing import Annotated, Self

from pydantic import Field, PlainValidator, model_validator

from mcreport.study.allowance import Allowance
from mcreport.study.section import Number, Positive, Section

_PERCENT = re.compile(r"\s*(\d+(?:[.,]\d{1,2})?|\d*\.\d+)\s*%\s*")


class Target(Section):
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


class Keys(Section):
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
