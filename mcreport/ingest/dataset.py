"""Paired measurements as read: all that the analysis and the report ever see of a user's file."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

RowStatus = Literal["paired", "no-result", "unmatched", "control", "excluded"]
TimeScale = Literal["days", "rank"]

POSITIVE, NEGATIVE, EQUIVOCAL, INVALID = 1.0, 0.0, 0.5, -1.0
CALLS = {POSITIVE: "positive", NEGATIVE: "negative", EQUIVOCAL: "equivocal", INVALID: "invalid"}


@dataclass(frozen=True, eq=False)
class MethodResults:
    """One method's result for each sample.

    `value` is the result, the mean of its replicates, or the limit where `side` is −1 (below it)
    or +1 (above it); NaN where there is none. `replicates` has a NaN-padded row per sample.
    `sd` is the standard deviation of `value`, where the file gives one.
    With `calls`, the method is qualitative and each value is a key of `CALLS`. An invalid one is no result.
    """

    value: NDArray[np.float64]
    side: NDArray[np.int8]
    replicates: NDArray[np.float64] | None = None
    sd: NDArray[np.float64] | None = None
    calls: bool = False


@dataclass(frozen=True, eq=False)
class AnalyteData:
    """One analyte's samples, with both methods' results and the status of each.

    One entry per sample, in file order. A `paired` sample has a value in both `x` and `y`.

    `remark` says why a sample is not paired (such as "y: QNS"), and is otherwise mostly empty. `time` is the
    days since the first measurement or the rank of the run, as `time_scale` says, where the file gives it;
    NaN if a cell does not. `time_problem` says why a column of times could not be used. `groups` gives each
    sample's subgroup under each factor, such as Site. `problem` is a sentence on why the analyte cannot be
    compared, and `notes` are sentences on how this analyte alone was read.
    """

    name: str
    unit: str
    sample: list[str]
    x: MethodResults
    y: MethodResults
    status: list[RowStatus]
    remark: list[str]
    time: NDArray[np.float64] | None = None
    time_scale: TimeScale = "days"
    time_problem: str = ""
    groups: dict[str, list[str]] = field(default_factory=dict)
    problem: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Source:
    """An input file, by its bare name: a path could hold a user's name.

    `rows` counts its data rows, controls included. Each is in at least one entry of an analyte.
    """

    name: str
    sha256: str
    rows: int = 0


@dataclass(frozen=True)
class ColumnUse:
    """The role that one column of a file was given.

    `table` is the file and sheet, and `position` counts from 1. `role` is a role of the study file's
    `columns`: `x` and `y` for each method's results, `result` where a column says whose they are, and
    `ignore` if it was not used. `analyte` is set where it holds just one.
    """

    table: str
    position: int
    heading: str
    role: str
    analyte: str = ""


@dataclass(frozen=True, eq=False)
class Dataset:
    """A method comparison's data: every analyte's pairs, and how the files were read.

    `x_label` and `y_label` are the file's own names for the two methods.

    `notes` are sentences on what the reader assumed or set aside, for the terminal and page one. `mapping` is
    how the files were read, as keys of `[data]`. With `code_samples`, the IDs are not all laboratory codes,
    and must be replaced before any output.
    """

    analytes: list[AnalyteData]
    x_label: str
    y_label: str
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()
    columns: tuple[ColumnUse, ...] = ()
    mapping: dict[str, Any] = field(default_factory=dict)
    code_samples: bool = False
