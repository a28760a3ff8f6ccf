"""The contents of `study.toml`."""

import datetime
from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field, PlainValidator, field_validator, model_validator

from mcreport.study.allowance import Allowance, Derivation
from mcreport.study.data_settings import CellMeaning, DataSettings, DecimalMark
from mcreport.study.qualitative import Claim, CurveSettings, MinimumAgreement, Words
from mcreport.study.section import Number, Positive, Section

AllowanceSpec = str | float | Derivation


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


def _with_clia_name(value: object, name: str) -> object:
    """`clia = true` stands for the analyte's own name."""
    if isinstance(value, list | tuple):
        return [_with_clia_name(item, name) for item in value]
    if isinstance(value, dict):
        return {
            key: name if key == "clia" and item is True else _with_clia_name(item, name)
            for key, item in value.items()
        }
    return value


Reason = Annotated[str, Field(min_length=1)]


class People(Section):
    performed_by: str = ""
    reviewed_by: str = ""
    approved_by: str = ""


class DocumentSettings(Section):
    """The laboratory's document control. `logo` and `templates` are files, relative to the study file."""

    number: str = ""
    revision: str = ""
    logo: str | None = None
    templates: str | None = None
    assessment: str = ""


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

    `code` is the analyte's name in this method's export. Its results are multiplied by `factor`, and
    `offset` is added, to bring them to the analyte's unit, which is the unit of every other setting.
    """

    code: str | None = None
    factor: Positive | None = None
    offset: Number | None = None
    sd: Positive | None = None
    cv_percent: Positive | None = None


class Exclusion(Section):
    sample: str
    reason: Reason


class SampleNote(Section):
    sample: str
    note: Reason


class Analyte(Section):
    unit: str = ""
    limits: tuple[Number, ...] = ()
    allowable: Annotated[AllowanceSpec | tuple[AllowanceSpec, ...] | None, PlainValidator(_allowances)] = None
    allowance_reason: Reason | None = None
    total_allowable_error: Annotated[AllowanceSpec | None, PlainValidator(_total_error)] = None
    regression: str | None = None
    interval: str | None = None
    comparative: Assay = Assay()
    candidate: Assay = Assay()
    exclusions: tuple[Exclusion, ...] = ()
    sample_notes: tuple[SampleNote, ...] = ()
    assessment: str = ""
    scatter_reason: Reason | None = None
    cells: dict[str, CellMeaning] = Field(default_factory=dict)
    decimal: DecimalMark | None = None
    words: Words = Words()
    claim: Claim = Claim()
    curve: CurveSettings = CurveSettings()
    minimum_agreement: MinimumAgreement = MinimumAgreement()

    @model_validator(mode="after")
    def _one_allowance_per_limit(self) -> Self:
        if isinstance(self.allowable, tuple) and len(self.allowable) != len(self.limits):
            raise ValueError(
                f"allowable has {len(self.allowable)} entries for {len(self.limits)} limits. "
                "Give one for all limits, or one for each"
            )
        return self

    def allowances(self) -> list[Allowance | None]:
        """The allowance at each limit. Its source includes the laboratory's reason for it."""
        specs = self.allowable if isinstance(self.allowable, tuple) else [self.allowable] * len(self.limits)
        return [None if spec is None else self._with_reason(Allowance.parse(spec)) for spec in specs]

    def _with_reason(self, allowance: Allowance) -> Allowance:
        if not (reason := self.allowance_reason):
            return allowance
        said = f"The laboratory's reason for this allowance: {reason}{'.' * reason[-1].isalnum()}"
        return replace(allowance, source=f"{allowance.source or ''} {said}".lstrip())

    def derivations(self) -> list[Derivation]:
        specs = self.allowable if isinstance(self.allowable, tuple) else (self.allowable,)
        return [spec for spec in (*specs, self.total_allowable_error) if isinstance(spec, Derivation)]


class Study(Section):
    title: str = "Method comparison"
    laboratory: str = ""
    date: datetime.date | None = None
    paper: Literal["a4", "letter"] = "a4"
    accept_outcome_c: bool = False
    analytes_from: str | None = None
    code_samples: bool = False
    document: DocumentSettings = DocumentSettings()
    people: People = People()
    data: DataSettings = DataSettings()
    comparative: Method = Method()
    candidate: Method = Method()
    analytes: dict[str, Analyte] = Field(default_factory=dict)

    def analyte(self, name: str) -> Analyte:
        """That analyte's section, whatever the letter case, or the defaults if it has none."""
        wanted = name.casefold()
        return next((each for key, each in self.analytes.items() if key.casefold() == wanted), Analyte())

    @field_validator("analytes", mode="before")
    @classmethod
    def _named_once(cls, analytes: object) -> object:
        if not isinstance(analytes, dict):
            return analytes
        seen: dict[str, str] = {}
        for name in map(str, analytes):
            if (first := seen.setdefault(name.strip().casefold(), name)) != name:
                raise ValueError(f"{first!r} and {name!r} are one analyte. Join the two sections")
        return {name: _with_clia_name(values, name) for name, values in analytes.items()}
