"""The contents of `study.toml`."""

import datetime
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, create_model, field_validator, model_validator

from mcreport.registry import KINDS, key_of, part
from mcreport.study.allowance import Allowance, Derivation
from mcreport.study.allowance_fields import ALLOWANCE, Allowances, AllowanceSpec, TotalError
from mcreport.study.data_settings import CellMeaning, DataSettings, DecimalMark
from mcreport.study.decision import Decision
from mcreport.study.experiment_settings import ExperimentData
from mcreport.study.model import Number, Positive, SettingsModel
from mcreport.study.period import Period
from mcreport.study.qualitative import Claim, CurveSettings, MinimumAgreement, Words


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


class People(SettingsModel):
    """The names in the report's sign-off."""

    performed_by: str = ""
    reviewed_by: str = ""
    approved_by: str = ""


class DocumentSettings(SettingsModel):
    """The laboratory's document control. `logo` and `templates` are files, relative to the study file."""

    number: str = ""
    revision: str = ""
    logo: str | None = None
    templates: str | None = None
    assessment: str = ""


class Method(SettingsModel):
    """A measurement procedure and its instrument. `lot` is the reagent's."""

    name: str = ""
    instrument: str = ""
    serial_number: str = ""
    lot: str = ""
    calibrator_lot: str = ""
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


class Exclusion(SettingsModel):
    """A sample that is left out of the comparison, with the reason."""

    sample: str
    reason: Reason


class SampleNote(SettingsModel):
    """A remark on a sample that stays in the comparison."""

    sample: str
    note: Reason


# Each kind of experiment brings its keys for an analyte, and has a section of its own.
if TYPE_CHECKING:
    _KindKeys = SettingsModel
    _KindSections = SettingsModel
else:
    _KindKeys = create_model(
        "_KindKeys", __base__=(*(part(kind, "settings").Keys for kind in KINDS), SettingsModel)
    )
    _KindSections = create_model(
        "_KindSections",
        __base__=SettingsModel,
        **{key_of(kind): (ExperimentData | None, None) for kind in KINDS},
    )


class Analyte(_KindKeys):
    """One analyte's section: its unit, criteria, methods, exclusions and decision."""

    unit: str = ""
    specimen: str = ""
    limits: tuple[Number, ...] = ()
    allowable: Allowances = None
    allowable_source: Reason | None = None
    allowance_reason: Reason | None = None
    total_allowable_error: TotalError = None
    regression: str | None = None
    interval: str | None = None
    comparative: Assay = Assay()
    candidate: Assay = Assay()
    exclusions: tuple[Exclusion, ...] = ()
    sample_notes: tuple[SampleNote, ...] = ()
    assessment: str = ""
    decision: Decision | None = None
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
        return [None if spec is None else self._with_reason(self.sourced(spec)) for spec in specs]

    def sourced(self, spec: AllowanceSpec) -> Allowance:
        """The allowance with its source: a derived one's own, or the laboratory's for a typed one."""
        allowance, given = Allowance.parse(spec), self.allowable_source
        if allowance.source or not given:
            return allowance
        return replace(allowance, source=given if given.endswith(".") else f"{given}.")

    def _with_reason(self, allowance: Allowance) -> Allowance:
        if not (reason := self.allowance_reason):
            return allowance
        said = f"The laboratory's reason for this allowance: {reason}{'.' * reason[-1].isalnum()}"
        return replace(allowance, source=f"{allowance.source or ''} {said}".lstrip())

    def allowance_specs(self) -> list[AllowanceSpec]:
        """Every allowance that is stated, for any kind of experiment."""
        values = (
            getattr(self, key) for key, each in type(self).model_fields.items() if ALLOWANCE in each.metadata
        )
        return [
            spec for value in values for spec in (value if isinstance(value, tuple) else (value,)) if spec
        ]

    def has_typed_allowance(self) -> bool:
        """Whether any allowance was typed, and not derived."""
        return len(self.allowance_specs()) > len(self.derivations())

    def derivations(self) -> list[Derivation]:
        """The allowances that are derived from CLIA or from biological variation."""
        return [spec for spec in self.allowance_specs() if isinstance(spec, Derivation)]


class Study(_KindSections):
    """The whole study file."""

    title: str = "Method comparison"
    laboratory: str = ""
    date: datetime.date | None = None
    tested: Period = Period()
    specimen: str = ""
    paper: Literal["a4", "letter"] = "a4"
    accept_outcome_c: bool = False
    analytes_from: str | None = None
    code_samples: bool = False
    # The browser page shows no result before this is set. It changes no report, so records leave it out.
    criteria_confirmed: bool = Field(default=False, exclude=True)
    amendments: tuple[Reason, ...] = ()
    document: DocumentSettings = DocumentSettings()
    people: People = People()
    data: DataSettings = DataSettings()
    comparative: Method = Method()
    candidate: Method = Method()
    analytes: dict[str, Analyte] = Field(default_factory=dict)

    def experiments(self) -> dict[str, ExperimentData]:
        """The sections of the experiments besides the comparison, by kind."""
        return {kind: data for kind in KINDS if (data := getattr(self, key_of(kind))) is not None}

    def names_columns(self, kind: str | None) -> bool:
        """Whether the user has said what the columns hold, for this kind or, with None, the comparison."""
        if kind:
            return bool(self.experiments()[kind].columns)
        return bool(self.data.columns or self.data.x or self.data.y)

    def data_files(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        """Each section's data files as the study names them, by the keys of that setting."""
        sections = {key_of(kind): data.files for kind, data in self.experiments().items()}
        return {(key, "files"): files for key, files in ({"data": self.data.files} | sections).items()}

    def supporting_files(self) -> dict[tuple[str, ...], str]:
        """The spreadsheet of criteria, the logo and the templates, where named, by their keys."""
        named = {
            ("analytes_from",): self.analytes_from,
            ("document", "logo"): self.document.logo,
            ("document", "templates"): self.document.templates,
        }
        return {keys: name for keys, name in named.items() if name}

    def earlier_reports(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        """Each experiment's earlier reports, by the keys of that setting."""
        sections = self.experiments().items()
        return {(key_of(kind), "earlier_reports"): data.earlier_reports for kind, data in sections}

    def named_files(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        """Every file that the study names, by the keys of its setting."""
        supporting = {keys: (name,) for keys, name in self.supporting_files().items()}
        return self.data_files() | supporting | self.earlier_reports()

    def of_kind(self, kind: str) -> Self:
        """A copy with a section for this kind of experiment, and for no other."""
        sections = {key_of(each): None for each in self.experiments()}
        return self.model_copy(
            update=sections | {key_of(kind): self.experiments().get(kind, ExperimentData())}
        )

    def without_decisions(self) -> Self:
        """A copy without the director's decisions."""
        analytes = {name: each.model_copy(update={"decision": None}) for name, each in self.analytes.items()}
        return self.model_copy(update={"analytes": analytes})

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
