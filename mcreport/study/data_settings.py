"""The `[data]` section of the study file: any part of the mapping from files to measurements."""

import codecs
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from mcreport.study.model import SettingsModel

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]
Repeats = Literal["first", "last", "replicates", "separate"]
FlagMeaning = Literal["use", "faulty", "below", "above"]
CellMeaning = Literal["missing", "result", "below", "above"]
Titles = Literal["analytes", "subgroups", "ignore"]
SampleIds = Literal["print", "code", "number"]
Role = Literal[
    "sample", "analyte", "method", "time", "replicate", "subgroup", "ignore",
    "x", "y", "result", "flag", "censored", "valid", "unit", "sd",
    "level", "positive", "negative", "equivocal", "invalid", "total",
]  # fmt: skip
SEPARATORS = {"tab": "\t", "spaces": " "}
RowNumber = Annotated[int, Field(strict=True, ge=0)]


def _text_encoding(name: str) -> str:
    try:
        "".encode(codecs.lookup(name).name)
    except (LookupError, UnicodeError):
        raise ValueError('name an encoding, such as "utf-8", "cp1252" or "gbk"') from None
    return name


Encoding = Annotated[str, AfterValidator(_text_encoding)]
Separator = Literal[",", ";", "|", "tab", "spaces"]


class ColumnSettings(SettingsModel):
    """A column's role, with details.

    A result has an `analyte` and a `unit`. A flag, a unit or an SD has the columns that it is `of`.
    """

    role: Role
    analyte: str = ""
    unit: str = ""
    of: str | tuple[str, ...] = ()


# A record lists keys in the order of their fields, in which a class's last base comes first.
class ExtentKeys(SettingsModel):
    """Keys that say where a table lies in its sheet. Experiments have them too."""

    table: Annotated[int, Field(strict=True, ge=1)] | None = None
    header_row: RowNumber | None = None
    upper_row: RowNumber | None = None
    units_row: RowNumber | None = None
    last_row: RowNumber | None = None
    transposed: bool = False
    fill_down: dict[str, bool] = Field(default_factory=dict)


class RowKeys(SettingsModel):
    """Keys that say which rows are used, and what flags and cells mean. Experiments have them too.

    `controls`, `patients` and `skip` list entries by column. In those and the keys of `cells`, `*` after
    some text stands for any ending.
    """

    flags: dict[str, FlagMeaning] = Field(default_factory=dict)
    other_flags: Literal["use", "faulty"] | None = None
    cells: dict[str, CellMeaning] = Field(default_factory=dict)
    controls: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    patients: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    keep_controls: bool = False
    skip: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    skip_rows: tuple[RowNumber, ...] = ()
    keep_rows: tuple[RowNumber, ...] = ()
    hidden_rows: Literal["use", "skip"] | None = None


class _ColumnKeys(ExtentKeys):
    """Keys that say what each column holds. One is named by its heading or its position, as in `#3`."""

    method: str | None = None
    x: str | None = None
    y: str | None = None
    subgroups: tuple[str, ...] | None = None
    columns: dict[str, Role | ColumnSettings] = Field(default_factory=dict)


class _TableKeys(RowKeys, _ColumnKeys):
    """The keys that a sheet, an export and the whole `[data]` section share."""

    identical_rows: Literal["once", "all"] | None = None
    titles: Titles | None = None


class TableSettings(_TableKeys):
    """How one table is read. For a sheet, `read` says whether it is read at all."""

    read: bool | None = None
    sample: str | tuple[str, str] | None = None
    analyte: str | None = None
    time: str | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    repeats: Repeats | None = None


class _FileKeys(SettingsModel):
    """Keys that say how a file is opened, and how each of its sheets is read."""

    encoding: Encoding | None = None
    separator: Separator | None = None
    sheets: dict[str, TableSettings] = Field(default_factory=dict)


class ExportSettings(_FileKeys, _TableKeys):
    """How one of two exports is read."""

    sheet: str | None = None
    sample: str | None = None
    analyte: str | None = None
    time: str | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    repeats: Repeats | None = None


class DataSettings(_FileKeys, _TableKeys):
    """The `[data]` section: where the comparison's results are, and how they are read.

    `files` are relative to the study file. A pair of values is for the comparative method's export and the
    candidate's, and so are the sections `comparative` and `candidate`, whose keys come before these.
    """

    files: tuple[str, ...] = ()
    first_file: Literal["comparative", "candidate"] | None = None
    sheet: str | tuple[str, str] | None = None
    sample: str | tuple[str, str] | None = None
    analyte: str | tuple[str, str] | None = None
    time: str | tuple[str, str] | None = None
    date_order: DateOrder | tuple[DateOrder, DateOrder] | None = None
    decimal: DecimalMark | tuple[DecimalMark, DecimalMark] | None = None
    repeats: Repeats | tuple[Repeats, Repeats] | None = None
    sample_ids: SampleIds | None = None
    comparative: ExportSettings | None = None
    candidate: ExportSettings | None = None
