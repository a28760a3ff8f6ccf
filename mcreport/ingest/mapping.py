"""How files become measurements, with every choice made. Columns count from 0, and rows from 1."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mcreport.ingest.dataset import TimeScale
from mcreport.study.data_settings import CellMeaning, FlagMeaning, Repeats, Role, SampleIds

X, Y, NEITHER = 0, 1, 2
AXES = ("x", "y")
ROLES = ("comparative", "candidate")


def axis_of(method: str) -> int:
    """X for the comparative method, Y for the candidate, and NEITHER for any other."""
    return ROLES.index(method) if method in ROLES else NEITHER


@dataclass(frozen=True)
class Region:
    """Where a table lies in its grid. A row of 0 means that there is none.

    The headings in `upper_row` each span the columns up to the next. `transposed` exchanges rows and columns.
    In the columns that are `filled_down`, an empty cell repeats the one just above it.
    """

    header_row: int
    upper_row: int = 0
    units_row: int = 0
    last_row: int | None = None
    transposed: bool = False
    filled_down: tuple[int, ...] = ()


@dataclass(frozen=True)
class Flags:
    """A column that qualifies results. Under the role `censored`, the number beside it is the limit."""

    column: int
    role: Role
    meanings: dict[str, FlagMeaning]


@dataclass(frozen=True)
class ResultColumn:
    """One column of results, with its unit, decimal mark and flags."""

    column: int
    unit: str = ""
    decimal: str = "."
    flags: tuple[Flags, ...] = ()


@dataclass(frozen=True)
class ResultSet:
    """A column of results, or its replicates. `method` and `analyte` are empty where the rows say which."""

    columns: tuple[ResultColumn, ...]
    method: str = ""
    analyte: str = ""
    sd: ResultColumn | None = None
    unit_columns: tuple[int, ...] = ()


@dataclass(frozen=True)
class Time:
    """A column of `dates`, in this order of day, month and year; or else of numbered runs or days."""

    column: int
    scale: TimeScale
    dates: bool
    order: str | None = None


@dataclass(frozen=True)
class Counts:
    """A table with a row for each level. It is read as the table of single results that it stands for, whose
    columns are the row, the level, the call and those `carried`.

    `kinds` has the column of `positive` counts, and any of `negative`, `equivocal`, `invalid` and `total`.
    With `fractions`, the positives' column holds the totals too, as in 19/20.
    """

    level: int
    kinds: tuple[tuple[str, int], ...]
    fractions: bool = False
    total_has_invalid: bool = True
    carried: tuple[int, ...] = ()
    skipped: frozenset[int] = frozenset()


@dataclass(frozen=True)
class TableMapping:
    """How one table is read.

    `file` is a position among the files, and `methods` names each casefolded entry of the `method` column.
    `skipped` rows are no samples. `titles` name the rows below them, as `analyte` or subgroup. With
    `identical_once`, a row that repeats an earlier row's results is set aside.
    """

    file: int
    sheet: str
    region: Region
    results: tuple[ResultSet, ...]
    sample: int | None = None
    analyte: int | None = None
    method: int | None = None
    methods: dict[str, str] = field(default_factory=dict)
    time: Time | None = None
    time_note: str = ""
    replicate: int | None = None
    subgroups: tuple[int, ...] = ()
    counts: Counts | None = None
    skipped: frozenset[int] = frozenset()
    controls: frozenset[int] = frozenset()
    titles: dict[int, str] = field(default_factory=dict)
    titles_are_analytes: bool = False
    identical_once: bool = False
    repeats: Repeats | None = None

    @property
    def is_wide(self) -> bool:
        """Whether analytes have columns of their own."""
        return len({each.analyte for each in self.results}) > 1

    @property
    def is_side_by_side(self) -> bool:
        """Whether each row has both methods' results."""
        return len({each.method for each in self.results}) > 1

    def roles(self) -> Iterator[tuple[int, Role]]:
        """Each column that is used, with its role."""
        single: dict[Role, int | None] = {
            "sample": self.sample,
            "analyte": self.analyte,
            "method": self.method,
            "time": self.time.column if self.time else None,
            "replicate": self.replicate,
        }
        yield from ((column, "subgroup") for column in self.subgroups)
        yield from ((column, role) for role, column in single.items() if column is not None)
        for results in self.results:
            yield from ((column, "unit") for column in results.unit_columns)
            yield from ((flags.column, flags.role) for each in results.columns for flags in each.flags)
            yield from ((each.column, "sd") for each in [results.sd] if each)
            role: Role = "result" if not results.method else "x" if results.method == ROLES[X] else "y"
            yield from ((each.column, role) for each in results.columns)


class SeriesKey(NamedTuple):
    """One method's results under one `label`: positions among the tables and among that table's results."""

    table: int
    results: int
    label: str
    method: str


@dataclass(frozen=True)
class Scale:
    """How one method's cells for one analyte become values.

    `calls` makes the method qualitative, and gives the call for each text; with `separate`, rows of one
    sample are separate results. `cells` are texts, and `missing` numbers, that are not to be taken as
    written. Results are multiplied by `factor`, and `offset` is added. `interval` is in the resulting unit.
    `decimal` comes before the columns' own.
    """

    analyte: str
    calls: dict[str, float] | None = None
    separate: bool = False
    cells: dict[str, CellMeaning] = field(default_factory=dict)
    missing: tuple[float, ...] = ()
    decimal: str | None = None
    factor: float | None = None
    offset: float | None = None
    interval: tuple[float, float] | None = None
    problem: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Mapping:
    """How a comparison's files are read.

    Only the `series` listed are read. `labels` are the files' own names for the two methods.

    IDs are printed, replaced by codes or numbered, as `sample_ids` says; those in `unprinted` give way to the
    number of their row. `notes` are sentences on what was assumed or set aside.
    """

    tables: tuple[TableMapping, ...]
    series: dict[SeriesKey, Scale]
    labels: tuple[str, str]
    sample_ids: SampleIds = "print"
    unprinted: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()
