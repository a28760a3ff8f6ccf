"""Where the results are in a table. Every layout is described in these terms, and read in one way."""

from dataclasses import dataclass, field
from typing import TypeVar

from mcreport.ingest.headings import Heading
from mcreport.ingest.values.cells import is_result
from mcreport.ingest.values.names import is_common_analyte, name_key
from mcreport.ingest.values.words import is_call, own_words, word_key
from mcreport.study.settings import Study

T = TypeVar("T")

X, Y, NEITHER = 0, 1, 2
AXES = ("x", "y")
ROLES = ("comparative", "candidate")


@dataclass(frozen=True)
class Hints:
    """What the study file says about one export."""

    sheet: str | None
    sample: str | None
    analyte: str | None
    method: str | None
    time: str | None
    date_order: str | None
    decimal: str | None
    repeats: str | None
    study: Study
    analyte_keys: frozenset[str]
    word_keys: frozenset[str]

    @classmethod
    def of(cls, study: Study, axis: int) -> "Hints":
        def own(value: T | tuple[T, T]) -> T:
            return value[axis] if isinstance(value, tuple) else value

        data = study.data
        codes = [getattr(analyte, role).code for analyte in study.analytes.values() for role in ROLES]
        keys = frozenset(map(name_key, [*study.analytes, *filter(None, codes)]))
        given = (data.sheet, data.sample, data.analyte, data.method, data.time, data.date_order, data.decimal)
        sheet, sample, analyte, method, time, order, decimal = map(own, given)
        stated = (key for each in study.analytes.values() for key in own_words(each.words))
        words, repeats = frozenset(key for key in stated if not is_result(key)), own(data.repeats)
        return cls(sheet, sample, analyte, method, time, order, decimal, repeats, study, keys, words)

    @property
    def named(self) -> tuple[str | None, str | None]:
        return self.study.data.x, self.study.data.y

    def knows_analyte(self, name: str) -> bool:
        return name_key(name) in self.analyte_keys or is_common_analyte(name)

    def is_call(self, text: str) -> bool:
        return is_call(text) or word_key(text) in self.word_keys

    def is_entry(self, text: str) -> bool:
        """A result in numbers or in words."""
        return is_result(text) or (self.is_call(text) and word_key(text) != "-")


@dataclass(frozen=True)
class Series:
    """A column of results, or its replicates.

    `axis` is None where a column gives each row's method, and `analyte` is empty where a column gives each
    row's analyte or nothing does.
    """

    label: str
    results: tuple[Heading, ...]
    axis: int | None = None
    analyte: str = ""

    @property
    def role(self) -> int:
        return self.results[0].role


@dataclass(frozen=True)
class Layout:
    """`axes` gives the axis of each casefolded entry in the `method` column. `guessed` is true where
    nothing but their order says which method is which, and `counted` where the rows come from counts.
    """

    series: tuple[Series, ...]
    labels: tuple[str, str]
    sample: Heading | None
    analyte: Heading | None
    times: tuple[Heading, ...]
    method: Heading | None = None
    axes: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    guessed: bool = False
    counted: bool = False

    @property
    def results(self) -> tuple[Heading, ...]:
        found = (heading for series in self.series for heading in series.results)
        return tuple(sorted(found, key=lambda heading: heading.column))

    @property
    def is_wide(self) -> bool:
        return len({series.analyte for series in self.series}) > 1

    @property
    def is_side_by_side(self) -> bool:
        return {series.axis for series in self.series} == {X, Y}
