"""How each column of the data was used, in words for the report and the terminal."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mcreport.display import listed
from mcreport.ingest.dataset import ColumnUse

# Judgements of what fits a line: the characters of a heading, and the columns named before "and 5 more".
LONGEST_HEADING = 60
MOST_NAMED = 3

_USES = {
    "x": "Comparative results (x)",
    "y": "Candidate results (y)",
    "result": "Both methods’ results",
    "level": "Level",
    "positive": "Number positive",
    "negative": "Number negative",
    "equivocal": "Number equivocal",
    "invalid": "Number invalid",
    "total": "Number tested",
    "sample": "Sample ID",
    "analyte": "Analyte",
    "method": "Method",
    "unit": "Unit",
    "flag": "Flags",
    "censored": "Censoring",
    "valid": "Validity",
    "sd": "SD",
    "replicate": "Replicate",
    "time": "Date or run",
    "subgroup": "Subgroup",
}
_RESULT_ROLES = {
    "x": ("x", "result", "level"),
    "y": ("y", "result", "positive", "negative", "equivocal", "invalid", "total"),
}


class Account(NamedTuple):
    """The headings of `tables` that are laid out alike: those `used`, by their use, and the rest."""

    tables: list[str]
    used: list[tuple[str, list[str]]]
    unused: list[str]


def _named(columns: Sequence[ColumnUse]) -> list[tuple[ColumnUse, str]]:
    """Each column with its heading, and its position where the heading does not tell it apart."""
    counts = Counter((column.table, column.heading) for column in columns)
    named = []
    for column in columns:
        text, position = column.heading, f"column {column.position}"
        quoted = f"“{text[: LONGEST_HEADING - 1]}…”" if len(text) > LONGEST_HEADING else f"“{text}”"
        if len(text) > LONGEST_HEADING or counts[column.table, text] > 1:
            quoted += f" ({position})"
        named.append((column, quoted if text else position))
    return named


def result_columns(columns: Sequence[ColumnUse], axis: str) -> str:
    """The columns that gave the results of method `x` or `y`, in brief. Empty if they are not known."""
    own = [(column.table, name) for column, name in _named(columns) if column.role in _RESULT_ROLES[axis]]
    names = list(dict.fromkeys(name for _, name in own))
    text = listed(names) if len(names) <= MOST_NAMED else f"{names[0]} and {len(names) - 1:,} more"
    tables = {table for table, _ in own}
    if len(tables) == 1 and len({column.table for column in columns}) > 1:
        text += f" in {tables.pop()}"
    return text


def unused_columns(columns: Sequence[ColumnUse]) -> list[str]:
    """The quoted headings of the columns that were not used."""
    return list(dict.fromkeys(name for column, name in _named(columns) if column.role == "ignore"))


def column_accounts(columns: Sequence[ColumnUse]) -> list[Account]:
    """An account of the columns of each table. Tables that are laid out alike share one."""
    by_table: dict[str, dict[str, list[str]]] = {}
    for column, name in _named(columns):
        by_table.setdefault(column.table, {}).setdefault(column.role, []).append(name)
    accounts: dict[str, Account] = {}
    for table, by_role in by_table.items():
        unused = by_role.pop("ignore", [])
        used = [(_USES.get(role, role), by_role[role]) for role in {**_USES, **by_role} if role in by_role]
        accounts.setdefault(repr((used, unused)), Account([], used, unused)).tables.append(table)
    return list(accounts.values())
