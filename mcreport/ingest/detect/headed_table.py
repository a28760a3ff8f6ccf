"""A table with parsed headings, and the roles that the study file gives its columns."""

import re
from functools import cached_property

import numpy as np

from mcreport.display import hint, listed
from mcreport.errors import Answer, InputError
from mcreport.ingest.detect.config import TableConfig
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.files.grid import Grid
from mcreport.ingest.labels import Floats, Labels
from mcreport.ingest.read.table import Table
from mcreport.ingest.values.cells import tidy
from mcreport.study.data_settings import ColumnSettings, Role

_POSITION = re.compile("#([0-9]{1,5})")
_DIGITS = str.maketrans("012345678", "9" * 9)

_PURPOSES = {
    "x": "the current method",
    "y": "the new method",
    "sample": "the sample IDs",
    "analyte": "the analytes",
    "time": "the order of measurement",
    "subgroups": "subgroups",
    "skip": "rows to set aside",
    "controls": "the controls",
    "patients": "the patients' samples",
}


class HeadedTable:
    """A table whose columns are addressed by `Heading`.

    `number` says which of its grid's tables this is, and is 0 for the only one.
    """

    def __init__(self, cells: Table, grid: Grid, config: TableConfig, number: int = 0) -> None:
        self.cells, self.grid, self.config, self.number = cells, grid, config, number
        self.place, self.size = cells.place, len(cells.numbers)
        self.headings = list(map(Heading.parse, range(cells.width), cells.headings, cells.units))
        self.notes: list[str] = []
        self._values: dict[Heading, Floats] = {}
        self._previews: dict[tuple[int, int], list[str]] = {}

    def under(self, config: TableConfig) -> "HeadedTable":
        """The same table with other settings."""
        table = HeadedTable(self.cells, self.grid, config, self.number)
        table.notes, table._previews = self.notes, self._previews
        return table

    def preview(self, heading: Heading, most: int = 60) -> list[str]:
        """The first cells of a column that are not empty, tidied."""
        if (key := (heading.column, most)) not in self._previews:
            self._previews[key] = self.cells.preview(*key)
        return self._previews[key]

    def labels(self, heading: Heading) -> Labels:
        """A column's tidied texts."""
        return self.cells.labels(heading.column)

    def values(self, heading: Heading) -> Floats:
        """A column's exact numbers, or NaN. The decimal mark is guessed, so these are not results."""
        if heading not in self._values:
            numbers = self.cells.parsed(heading.column)
            exact = np.where(numbers.side == 0, numbers.value["," if "," in numbers.mark else "."], np.nan)
            self._values[heading] = exact[self.cells.raw(heading.column).codes]
        return self._values[heading]

    def key(self, *headings: Heading) -> str:
        """What the study file calls a column, or a set of replicates."""
        keys = [self.cells.keys[heading.column] for heading in headings]
        if len(keys) > 1 and "," in "".join(keys):
            keys = [f"#{heading.column + 1}" for heading in headings]
        return ", ".join(keys)

    def title(self, *headings: Heading) -> str:
        """What messages call these columns."""
        return listed([self.cells.title(heading.column) for heading in headings])

    def heading_list(self) -> str:
        """The headings as a list for a message."""
        return listed([repr(heading.text[:60]) for heading in self.headings if heading.text], most=40)

    def description(self) -> str:
        """The table's header row and first headings, for choosing among tables."""
        return f"Row {self.cells.region.header_row}: {self.heading_list()[:120]}"

    def fill_down_answers(self, heading: Heading) -> list[Answer]:
        """The answers to whether a column's empty cells repeat the cell above."""
        key = self.key(heading)
        return [
            self.config.answer("Yes", fill_down={key: True}),
            self.config.answer("No", fill_down={key: False}),
        ]

    @cached_property
    def _by_name(self) -> list[dict[str, list[Heading]]]:
        found: list[dict[str, list[Heading]]] = [{}, {}, {}]
        for heading in self.headings:
            for names, name in zip(
                found, (heading.text, heading.text.casefold(), heading.name.casefold()), strict=True
            ):
                names.setdefault(name, []).append(heading)
        return found

    def matching(self, name: str) -> list[Heading]:
        """The columns that a name in the study file could mean: by heading, or by position as in `#3`."""
        name = tidy(name)
        if position := _POSITION.fullmatch(name):
            return self.headings[int(position[1]) - 1 : int(position[1])]
        exact, folded, bare = self._by_name
        return exact.get(name) or folded.get(name.casefold()) or bare.get(name.casefold(), [])

    def named(self, name: str, setting: str) -> Heading:
        """The one column with this name, which was given for `setting`. None or several is an error."""
        found, setting = self.matching(name), hint(setting, _PURPOSES.get(setting, "a role"))
        if len(found) > 1:
            raise InputError(
                f"{self.place} has {len(found)} columns headed {name!r}. For {setting}, name one by its "
                f"position: {' or '.join(repr(f'#{each.column + 1}') for each in found[:9])}."
            )
        if not found:
            raise InputError(
                f"{self.place} has no column {name!r}, which was given for {setting}. "
                f"Its columns are {self.heading_list()}."
            )
        return found[0]

    @cached_property
    def stated(self) -> dict[Heading, ColumnSettings]:
        """The columns that the study file lists under `columns`, with their settings.

        An ignored column may be absent, and so may one analyte's, which is then reported as missing.
        """
        found, absent = {}, set[str]()
        given = {
            name: ColumnSettings(role=own) if isinstance(own, str) else own
            for name, own in self.config.given.columns.items()
        }
        for name, own in sorted(given.items(), key=lambda item: bool(item[1].of)):
            owners = {own.of} if isinstance(own.of, str) else set(own.of)
            optional = (
                own.role in ("ignore", "time", "subgroup") or own.analyte or (owners and owners <= absent)
            )
            if optional and not self.matching(name):
                absent.add(name)
            else:
                found[self.named(name, "columns")] = own
        return found

    def with_role(self, *roles: Role) -> list[Heading]:
        """The columns that have one of these roles under `columns`."""
        return [
            heading
            for heading in self.headings
            if heading in self.stated and self.stated[heading].role in roles
        ]

    def column_for(self, role: Role) -> Heading | None:
        """The column that the study file gives this role, by the key of that name or under `columns`."""
        name = getattr(self.config.given, role, None)
        if name is not None:
            return self.named(name if isinstance(name, str) else name[0], role) if name else None
        found = self.with_role(role)
        if len(found) > 1:
            raise InputError(
                f"{self.place}: columns {self.title(*found)} each have the role {role}. Keep one."
            )
        return found[0] if found else None

    @property
    def unstated(self) -> list[Heading]:
        """The columns that are not listed under `columns`."""
        return [heading for heading in self.headings if heading not in self.stated]


def shapes(labels: Labels) -> Labels:
    """The labels with every digit as 9. Thousands of IDs have only a few shapes, so are quick to examine."""
    return labels.renamed("\0".join(labels.texts).translate(_DIGITS).split("\0") if labels.texts else [])
