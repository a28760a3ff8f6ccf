"""The reference interval to verify: one for everybody, or one for each partition."""

import math
import re
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from mcreport.study.cells.columns import BIAS, NUMERIC, Criteria, Criterion
from mcreport.study.cells.forms import ByName, Range
from mcreport.study.cells.notation import Notation
from mcreport.study.model import Number, SettingsModel

_FORMS = (
    "write the two limits as [135, 145], one limit as { upper = 5 } or { lower = 60 }, "
    "or an interval for each partition as { female = [120, 155], male = [135, 175] }"
)


class Limits(SettingsModel):
    lower: Number | None = None
    upper: Number | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.lower is None and self.upper is None:
            raise ValueError(_FORMS)
        if self.lower is not None and self.upper is not None and self.lower >= self.upper:
            raise ValueError("the lower limit comes first, and must be below the upper limit")
        return self


IntervalSpec = tuple[float, float] | Limits


def _is_limit(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_one_interval(table: dict[object, object]) -> bool:
    # A partition may itself be called "upper", so the values decide.
    return set(table) <= {"lower", "upper"} and all(v is None or _is_limit(v) for v in table.values())


def _interval(spec: object) -> IntervalSpec:
    if isinstance(spec, Limits) or (isinstance(spec, dict) and _is_one_interval(spec)):
        return Limits.model_validate(spec)
    if not isinstance(spec, list | tuple) or len(spec) != 2 or not all(map(_is_limit, spec)):
        raise ValueError(_FORMS)
    lower, upper = map(float, spec)
    limits = Limits(lower=None if lower == -math.inf else lower, upper=None if upper == math.inf else upper)
    return limits if limits.lower is None or limits.upper is None else (lower, upper)


def _intervals(spec: object) -> IntervalSpec | dict[str, IntervalSpec] | None:
    if spec is None:
        return None
    if not isinstance(spec, dict) or _is_one_interval(spec):
        return _interval(spec)
    names = [" ".join(str(name).split()) for name in spec]
    if not all(names) or len({name.casefold() for name in names}) < len(names):
        raise ValueError("give each partition a name of its own")
    return dict(zip(names, map(_interval, spec.values()), strict=True))


class Keys(SettingsModel):
    """The key that a reference-interval study adds to an analyte's settings."""

    reference_interval: Annotated[
        IntervalSpec | dict[str, IntervalSpec] | None, BeforeValidator(_intervals)
    ] = Field(None, description="Or a table, with one for each partition.", examples=[[135, 145]])


def stated_intervals(keys: Keys) -> dict[str, Limits]:
    """The stated intervals by partition. One interval for everybody is under the empty name."""
    spec = keys.reference_interval
    named = {} if spec is None else spec if isinstance(spec, dict) else {"": spec}
    return {
        name: each if isinstance(each, Limits) else Limits(lower=each[0], upper=each[1])
        for name, each in named.items()
    }


class _Interval(Range):
    """A range, or one limit after < or >."""

    def read(self, text: str, notation: Notation) -> Any:
        if match := re.fullmatch(r"(?:(<=?|≤)|>=?|≥)(.*)", text):
            return {"upper" if match[1] else "lower": notation.read(match[2])}
        return super().read(text, notation)

    def write(self, setting: Any, notation: Notation) -> str:
        if isinstance(ends := self.plain(setting), list):
            return super().write(ends, notation)
        return f"<{notation.write(setting.upper)}" if "upper" in ends else f">{notation.write(setting.lower)}"

    def plain(self, setting: Any) -> Any:
        if not isinstance(setting, Limits):
            return list(setting)
        ends = setting.model_dump(exclude_none=True)
        return ends if len(ends) == 1 else [setting.lower, setting.upper]


_PARTITIONS = "female: 120 to 155; male: 135 to 175"
CRITERIA = Criteria(
    own=(
        Criterion(
            "reference_interval",
            "Reference interval",
            f"The interval to verify, such as 135 to 145, <5, >60 or {_PARTITIONS}.",
            ByName(_Interval("135 to 145, <5 or >60"), _PARTITIONS),
        ),
    ),
    shared=(*NUMERIC, *BIAS),
    main=("unit", "reference_interval"),
    enough=(("reference_interval",),),
)
