"""The types of the settings that hold an allowance."""

from typing import Annotated

from pydantic import PlainValidator

from mcreport.study.allowance import Allowance, Derivation

AllowanceSpec = str | float | Derivation
# Marks such a setting, so that its unit is held against that of the results.
ALLOWANCE = object()


def _one_allowance(spec: object) -> AllowanceSpec:
    if isinstance(spec, dict | Derivation):
        return Derivation.model_validate(spec)
    if isinstance(spec, bool) or not isinstance(spec, str | int | float):
        raise ValueError('write an allowance such as "5%", 0.2 or "5% or 0.2"')
    Allowance.parse(spec)
    return spec if isinstance(spec, str) else float(spec)


def _allowances(spec: object) -> AllowanceSpec | tuple[AllowanceSpec, ...] | None:
    if isinstance(spec, list | tuple):
        return tuple(map(_one_allowance, spec))
    return None if spec is None else _one_allowance(spec)


def _total_error(spec: object) -> AllowanceSpec | None:
    if isinstance(spec, list | tuple):
        raise ValueError('give one value for the whole range, such as "10% or 0.3"')
    total = None if spec is None else _one_allowance(spec)
    if isinstance(total, Derivation) and not total.clia:
        raise ValueError(
            "cvi and cvg give an allowance for bias. State the total error, or take it from CLIA"
        )
    return total


def _optional(spec: object) -> AllowanceSpec | None:
    return None if spec is None else _one_allowance(spec)


OneAllowance = Annotated[AllowanceSpec | None, PlainValidator(_optional), ALLOWANCE]
Allowances = Annotated[
    AllowanceSpec | tuple[AllowanceSpec, ...] | None, PlainValidator(_allowances), ALLOWANCE
]
TotalError = Annotated[AllowanceSpec | None, PlainValidator(_total_error), ALLOWANCE]
