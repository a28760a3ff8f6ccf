"""The contents of `study.toml`."""

import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from mcreport.study.allowance import Allowance
from mcreport.study.data_settings import DataSettings
from mcreport.study.section import Number, Positive, Section


def _is_allowance(spec: str | float) -> str | float:
    Allowance.parse(spec)
    return spec


def _is_single(spec: object) -> object:
    if isinstance(spec, list | tuple):
        raise ValueError('give one value for the whole range, such as "10% or 0.3"')
    return spec


AllowanceSpec = Annotated[str | Number, AfterValidator(_is_allowance)]
Reason = Annotated[str, Field(min_length=1)]


class People(Section):
    performed_by: str = ""
    reviewed_by: str = ""
    approved_by: str = ""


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
    """One method as used for one analyte. Its variance at level X is sd² + (cv_percent·X/100)².

    `code` is the analyte's name in this method's export. Its results are multiplied by `factor` to
    bring them to the analyte's unit, which is the unit of every other setting.
    """

    code: str | None = None
    factor: Positive | None = None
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
