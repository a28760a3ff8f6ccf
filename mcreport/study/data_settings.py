"""The `[data]` section of the study file."""

from typing import Literal

from mcreport.study.section import Section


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
