"""The `[data]` section of the study file."""

from typing import Literal

from mcreport.study.section import Section

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]
Repeats = Literal["first", "last", "replicates", "separate"]


class DataSettings(Section):
    """Where the results are. `files` are relative to the study file.

    `sample`, `analyte`, `method`, `x`, `y`, `time` (the run order or date of measurement) and `subgroups`
    are column headings. `repeats` says what rows with one sample ID are. A pair of values is for the
    comparative method's export and the candidate's.
    """

    files: tuple[str, ...] = ()
    sheet: str | tuple[str, str] | None = None
    sample: str | tuple[str, str] | None = None
    analyte: str | tuple[str, str] | None = None
    method: str | None = None
    x: str | None = None
    y: str | None = None
    time: str | tuple[str, str] | None = None
    subgroups: tuple[str, ...] | None = None
    date_order: DateOrder | tuple[DateOrder, DateOrder] | None = None
    decimal: DecimalMark | tuple[DecimalMark, DecimalMark] | None = None
    repeats: Repeats | tuple[Repeats, Repeats] | None = None
    keep_controls: bool = False
