"""An experiment's section of the study file, such as `[precision]`."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from mcreport.study.data_settings import (
    DataSettings,
    DateOrder,
    DecimalMark,
    Encoding,
    ExtentKeys,
    RowKeys,
    SampleIds,
    Separator,
    TableSettings,
)
from mcreport.study.model import SettingsModel

Text = Annotated[str, Field(min_length=1)]


class ExperimentColumn(SettingsModel):
    """A column's role in an experiment, with details.

    `role` may be a factor's key. `labels` say what a column of results holds, as in `{ day = 2 }`.
    """

    role: Text
    analyte: str = ""
    unit: str = ""
    of: str | tuple[str, ...] = ()
    labels: dict[str, str] = Field(default_factory=dict)


class CellExclusion(SettingsModel):
    """An exclusion of one row, or of one cell in it. `sheet` is a sheet's name, or a text file's."""

    row: Annotated[int, Field(strict=True, ge=1)]
    column: str | None = None
    sheet: str | None = None
    reason: Text


class _ColumnKeys(ExtentKeys):
    """Keys that say what each column holds, as in `[data]`.

    `across` says what several columns of results are, and `titles` what blocks are.
    """

    table: Annotated[int, Field(strict=True, ge=1)] | Literal["all"] | None = None  # type: ignore[assignment]
    sample: str | None = None
    analyte: str | None = None
    method: str | None = None
    time: str | None = None
    columns: dict[str, Text | ExperimentColumn] = Field(default_factory=dict)
    across: Text | None = None
    titles: Text | None = None


class _TableKeys(RowKeys, _ColumnKeys):
    """The keys that a sheet and the experiment's whole section share."""

    decimal: DecimalMark | None = None

    @model_validator(mode="before")
    @classmethod
    def _only_keys_that_apply(cls, keys: Any) -> Any:
        others = (DataSettings.model_fields.keys() | TableSettings.model_fields) - _SECTION_KEYS
        for key in sorted(others & keys.keys()) if isinstance(keys, dict) else ():
            raise ValueError(f"{key} is for the method comparison, under [data]. Remove it here")
        return keys


class ExperimentSheet(_TableKeys):
    """How one sheet, or one of several text files, is read. `read` says whether it is read at all."""

    read: bool | None = None


class ExperimentData(_TableKeys):
    """Where the results are, and how they are read. `files` are relative to the study file.

    `sheet_names` says what the names of several sheets or files stand for. `x` and `y` name the comparative,
    or reference, method and the candidate, where the results are of several.
    """

    files: tuple[str, ...] = ()
    encoding: Encoding | None = None
    separator: Separator | None = None
    sheet: str | tuple[str, ...] | None = None
    sheets: dict[str, ExperimentSheet] = Field(default_factory=dict)
    sheet_names: Text | None = None
    x: str | None = None
    y: str | None = None
    date_order: DateOrder | None = None
    sample_ids: SampleIds | None = None
    identical_rows: Literal["once", "all"] | None = None
    apply_factor: dict[str, bool] = Field(default_factory=dict)
    exclusions: tuple[CellExclusion, ...] = ()
    earlier_reports: tuple[str, ...] = ()


_SECTION_KEYS = {*ExperimentData.model_fields, "read"}
