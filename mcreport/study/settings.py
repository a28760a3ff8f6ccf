"""The contents of `study.toml`."""

import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from mcreport.study.allowance import Allowance


def _is_allowance(spec: str | float) -> str | float:
    Allowance.parse(spec)
    return spec


def _is_single(spec: object) -> object:
    if isinstance(spec, list | tuple):
        raise ValueError('give one value for the whole range, such as "10% or 0.3"')
    return spec


Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Positive = Annotated[Number, Field(gt=0)]
AllowanceSpec = Annotated[str | Number, AfterValidator(_is_allowance)]
Reason = Annotated[str, Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True, defer_build=True
    )


class People(Section):
    performed_by: str = ""
    reviewed_by: str = ""
    approved_by: str = ""


class DataSettings(Section):
    """Where the results are. `files` are relative to the study file.

    `sample`, `analyte`, `x`, `y` and `time` (the run order or date of measurement) are column headings.
    `repeats` says what rows with one sample ID are.
    """

    files: tuple[str, ...] = ()
    sheet: str | None = None
    sample: str | None = None
    analyte: str | None = None
    x: str | None = None
    y: str | None = None
    time: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal[".", ","] | None = None
    repeats: Literal["first", "last", "replicates", "separate"] | None = None
    keep_controls: bool = False


class Method(Section):
    name: str = ""
    instrument: str = ""
    lot: str = ""
    measuring_interval: tuple[Number, Number] | None = None

    @model_validator(mode="after")
    def _interval_rises(self) -> Self:
        if self.measuring_interval and self.measuring_interval[0] >= self.measuring_interval[1]:
            raise ValueError("measuring_interval must be [lowest, highest]")
        return self


class Assay(Method):
    """One method as used for one analyte. Its variance at level X is sd² + (cv_percent·X/100)²."""

    sd: Positive | None = None
    cv_percent: Positive | None = None


class Exclusion(Section):
    sample: str
    reason: Reason


class Analyte(Section):
    unit: str = ""
    limits: tuple[Number, ...] = ()
    allowable: AllowanceSpec | tuple[AllowanceSpec, ...] | None = None
    total_allowable_error: Annotated[AllowanceSpec, BeforeValidator(_is_single)] | None = None
    regression: str | None = None
    interval: str | None = None
    comparative: Assay = Assay()
    candidate: Assay = Assay()
    exclusions: tuple[Exclusion, ...] = ()
    scatter_reason: Reason | None = None

    @model_validator(mode="after")
    def _one_allowance_per_limit(self) -> Self:
        if isinstance(self.allowable, tuple) and len(self.allowable) != len(self.limits):
            raise ValueError(
                f"allowable has {len(self.allowable)} entries for {len(self.limits)} limits. "
                "Give one for all limits, or one for each"
            )
        return self

    def allowances(self) -> list[Allowance | None]:
        """The allowance at each limit."""
        specs = self.allowable if isinstance(self.allowable, tuple) else [self.allowable] * len(self.limits)
        return [None if spec is None else Allowance.parse(spec) for spec in specs]


class Study(Section):
    title: str = "Method comparison"
    laboratory: str = ""
    date: datetime.date | None = None
    paper: Literal["a4", "letter"] = "a4"
    accept_outcome_c: bool = False
    people: People = People()
    data: DataSettings = DataSettings()
    comparative: Method = Method()
    candidate: Method = Method()
    analytes: dict[str, Analyte] = {}
