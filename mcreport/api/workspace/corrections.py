"""A user's corrections to how a table is read, as changes to the study file."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from mcreport.api.workspace.readings import SectionReading
from mcreport.api.workspace.sections import key_for
from mcreport.api.workspace.subjects import NAMING_A_COLUMN, NAMING_ROWS
from mcreport.api.workspace.tables import OPTIONS, role_names, sample_id
from mcreport.errors import InputError
from mcreport.ingest.detect.accounts import TableAccount
from mcreport.ingest.mapping import AXES, ROLES
from mcreport.registry import COMPARISON
from mcreport.study.editor import value_at
from mcreport.study.writer import Keys, Settings


@dataclass(frozen=True)
class Corrections:
    """What the user changed: `roles` by column from 0, and whether rows are `used`, by their number."""

    roles: Mapping[int, str]
    used: Mapping[int, bool]
    header_row: int | None
    options: Mapping[str, str]
    sheet: str | None


def correction_changes(
    reading: SectionReading, position: int, values: Settings, wanted: Corrections
) -> dict[Keys, Any]:
    """The changes that make these corrections to the table at `position`. `values` are the study file's."""
    if not 0 <= position < len(reading.tables):
        raise InputError("That table is no longer read. Reload the page.")
    account = reading.tables[position]
    top = (key_for(reading.kind),)
    section = (*top, *account.table.config.section)
    export = section[: section.index("sheets")] if "sheets" in section else section
    changes: dict[Keys, Any] = {}
    for key, value in wanted.options.items():
        if value not in ("", *OPTIONS.get(key, ())):
            raise InputError("Choose among the options that are offered.")
        whole_file = key == "encoding" or (key == "date_order" and reading.kind != COMPARISON)
        changes[*(export if whole_file else section), key] = value or None
        if not value and not isinstance(value_at(values, (*top, key)), list):
            changes[*top, key] = None
    if wanted.header_row is not None or wanted.sheet is not None:
        # The columns will have other headings, so nothing that was said of them holds.
        stale = ("columns", "table", "upper_row", "units_row", *NAMING_A_COLUMN)
        changes |= {(*section, key): None for key in stale}
        if wanted.sheet is None:
            return changes | {(*section, "header_row"): wanted.header_row}
        return (
            changes
            | {(*export, key): None for key in ("sheets", *NAMING_ROWS)}
            | {(*export, "sheet"): wanted.sheet or None}
        )
    changes |= _row_changes(account, section, wanted.used)
    if wanted.roles:
        changes |= dict.fromkeys(
            _rival_keys(account, top, section, {**account.roles, **wanted.roles}.values())
        )
        changes[*section, "columns"] = _columns(
            reading, account, value_at(values, (*section, "columns")), wanted.roles
        )
    return changes


def _row_changes(account: TableAccount, section: Keys, used: Mapping[int, bool]) -> dict[Keys, Any]:
    if not used:
        return {}
    given, numbers = account.table.config.given, account.table.cells.numbers.tolist()
    if not set(used) <= set(numbers):
        raise InputError("One of those rows is no longer in the table. Reload the page.")
    back = {number for number, use in used.items() if use}
    away = used.keys() - back
    kept = {*given.keep_rows, *(back - account.controls - {*given.skip_rows})} - away
    changes: dict[Keys, Any] = {
        (*section, "skip_rows"): sorted({*given.skip_rows, *away} - back) or None,
        (*section, "keep_rows"): sorted(kept) or None,
    }
    for key, sample in filter(
        None, (sample_id(account, numbers.index(each)) for each in sorted(back & account.controls))
    ):
        keys = (*section, "patients", key)
        changes[keys] = [*changes.get(keys, given.patients.get(key, ())), sample]
        if others := [each for each in given.controls.get(key, ()) if each != sample]:
            changes[*section, "controls", key] = others
        else:
            changes[*section, "controls", key] = None
    return changes


def _rival_keys(account: TableAccount, top: Keys, section: Keys, roles: Collection[str]) -> Iterator[Keys]:
    """Earlier answers that name a column, and would overrule its role."""
    yield from ((*section, key) for key in NAMING_A_COLUMN)
    # With a column that says which method it is, x and y name its entries.
    if "method" not in roles:
        own = account.table.config.section[:1]
        axes = [AXES[ROLES.index(own[0])]] if own and own[0] in ROLES else AXES
        yield from ((*each, axis) for each in (top, section) for axis in axes)


def _columns(
    reading: SectionReading, account: TableAccount, stated: Any, roles: Mapping[int, str]
) -> Settings:
    """Every column's role as it is shown, so that changing one cannot move another."""
    keys, names = account.table.cells.keys, role_names(reading.kind, account)
    if not (roles.keys() <= set(range(len(keys))) and set(roles.values()) <= names.keys()):
        raise InputError("Choose among the roles that are offered.")
    found = {
        **(stated or {}),
        **(value_at(reading.mapping, (*account.table.config.section, "columns")) or {}),
    }
    columns = {keys[at]: found.get(keys[at], role) for at, role in account.roles.items()} | found
    single = {"sample", "analyte", "method", "time"} & set(roles.values())
    columns |= {keys[at]: "ignore" for at, role in account.roles.items() if role in single}
    for at, role in roles.items():
        details = columns.get(keys[at])
        keeps_details = isinstance(details, Mapping) and {details["role"], role} <= {*AXES, "result"}
        columns[keys[at]] = {**details, "role": role} if details and keeps_details else role
    return columns
