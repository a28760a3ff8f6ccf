"""Tables as they were read, for a user to check: each column's role, and the rows that were set aside."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from mcreport.errors import InputError
from mcreport.ingest.dataset import ColumnUse
from mcreport.ingest.detect.config import TableConfig
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.tables import find_table
from mcreport.ingest.files.grid import Grid
from mcreport.ingest.mapping import Region
from mcreport.ingest.read.table import store_of, table_in


@dataclass(frozen=True, eq=False)
class TableAccount:
    """One table with the role of each column and the rows that were set aside.

    `roles` and `analytes` are by column, from 0. Both are empty where the reading stopped before them.

    `skipped` and `controls` are row numbers.
    """

    table: HeadedTable
    roles: Mapping[int, str] = field(default_factory=dict)
    analytes: Mapping[int, str] = field(default_factory=dict)
    skipped: frozenset[int] = frozenset()
    controls: frozenset[int] = frozenset()


def account_of(draft: Draft, uses: Iterable[ColumnUse]) -> TableAccount:
    """The account of one draft's table."""
    own = [use for use in uses if use.table == draft.source.place]
    counts = draft.mapping.counts
    return TableAccount(
        draft.source,
        {use.position - 1: use.role for use in own},
        {use.position - 1: use.analyte for use in own if use.analyte},
        counts.skipped if counts else draft.mapping.skipped,
        draft.mapping.controls,
    )


def accounts_of(drafts: Sequence[Draft], uses: Sequence[ColumnUse]) -> tuple[TableAccount, ...]:
    """An account of each table, once even if two drafts share it."""
    return tuple({draft.source: account_of(draft, uses) for draft in drafts}.values())


def bare_account(grid: Grid, config: TableConfig) -> TableAccount | None:
    """An account with no roles, for a table that could not be read, or None if the grid is empty.

    If no header is found, the first row is shown as one.
    """
    try:
        return TableAccount(find_table(grid, config))
    except InputError:
        numbers = store_of(grid).numbers.tolist()
    if not numbers:
        return None
    header = next((row for row in (0, *numbers) if row == config.given.header_row), numbers[0])
    return TableAccount(HeadedTable(table_in(grid, Region(header)), grid, config))
