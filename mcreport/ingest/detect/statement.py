"""Writing a mapping as keys of the study file, and as a list of every column's role."""

from collections.abc import Iterator, Sequence
from typing import Any

from mcreport.errors import Question
from mcreport.ingest.dataset import ColumnUse
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.exports import Exports
from mcreport.ingest.files.grid import DataFile
from mcreport.ingest.mapping import ROLES
from mcreport.study.data_settings import SEPARATORS
from mcreport.study.writer import merged

_SEPARATOR_NAMES = {mark: name for name, mark in SEPARATORS.items()}
# An answer with one of these could be silenced by a role that is written for its column.
_OF_COLUMNS = {"x", "y", "columns", "sample", "analyte", "first_file", "transposed"}


def _roles(draft: Draft, read: set[int]) -> dict[int, str]:
    """The role of each column in the file. `read` are the positions of the sets of results that are read."""
    mapping = draft.mapping
    roles: dict[int, str] = dict(mapping.roles())
    for at, results in enumerate(mapping.results):
        if at not in read:
            roles = {
                column: role
                for column, role in roles.items()
                if column not in [each.column for each in results.columns]
            }
    if not (counts := mapping.counts):
        return roles
    carried = {column: roles[at] for at, column in enumerate(counts.carried, 3) if at in roles}
    return carried | {counts.level: "level"} | {column: kind for kind, column in counts.kinds}


def _columns(draft: Draft, read: set[int]) -> dict[str, Any]:
    keys, mapping = draft.source.cells.keys, draft.mapping
    roles: dict[int, Any] = _roles(draft, read)
    owners: dict[int, list[str]] = {}
    everything = (
        [keys[each.column] for results in mapping.results for each in results.columns]
        if not mapping.counts
        else []
    )
    for at, results in enumerate(mapping.results) if not mapping.counts else ():
        for each in results.columns if at in read else ():
            if results.analyte or len(results.columns) > 1:
                roles[each.column] = {"role": roles[each.column], "analyte": results.analyte}
            companions = [*(flags.column for flags in each.flags), *results.unit_columns]
            for column in companions + ([results.sd.column] if results.sd else []):
                owners.setdefault(column, []).append(keys[each.column])
    for column, of in owners.items():
        if of != everything or isinstance(draft.table.config.given.sample, tuple):
            roles[column] = {"role": roles[column], "of": of if len(of) > 1 else of[0]}
    orphans = {
        column
        for column, role in roles.items()
        if role in ("flag", "unit", "sd") and column not in owners and not mapping.counts
    }
    return {keys[column]: role for column, role in sorted(roles.items()) if column not in orphans}


def _table_keys(draft: Draft, labels: tuple[str, str]) -> dict[str, Any]:
    region, source = draft.mapping.region, draft.source
    # A later table starts in another row each time.
    keys: dict[str, Any] = {"table": source.number} if source.number else {"header_row": region.header_row}
    keys |= {
        key: row for key in ("upper_row", "units_row") if (row := getattr(region, key)) and not source.number
    }
    if draft.layout.method:
        keys |= {"x": labels[0], "y": labels[1]}
    return keys | draft.found


def _mentions(settings: Any) -> set[str]:
    return (
        {key for name, value in settings.items() for key in (name, *_mentions(value))}
        if isinstance(settings, dict)
        else set()
    )


def statement(
    files: Sequence[DataFile],
    exports: Exports,
    drafts: list[Draft],
    read: list[set[int]],
    questions: Sequence[Question],
) -> dict[str, Any]:
    """The keys of `[data]` that give this mapping, without those that the questions leave open.

    Summary rows, and controls known by their IDs, are found afresh, so that the keys serve later exports.
    """
    open_keys = {
        key for question in questions for answer in question.answers for key in _mentions(answer.settings)
    }
    data: dict[str, Any] = {"sheet": list(exports.sheets)} if exports.sheets else {}
    for draft, own in zip(drafts, read, strict=True):
        table, grid = draft.source, draft.source.grid
        keys = {
            key: value
            for key, value in _table_keys(draft, draft.layout.labels).items()
            if key not in open_keys - {"flags"}
        }
        if open_keys.isdisjoint(_OF_COLUMNS):
            used = _columns(draft, own)
            twins = [each for each in drafts if each.source is table]
            if len(twins) > 1:
                keys["sample"] = [table.key(each.layout.sample) for each in twins if each.layout.sample]
                used = {key: role for key, role in used.items() if role != "sample"}
            others = {
                table.cells.keys[column]
                for each in twins
                for column in _roles(each, own if each is draft else set(range(len(each.mapping.results))))
            }
            unused = [table.key(each) for each in table.headings if each.text or table.preview(each, 1)]
            # An unusable column of dates has no role, and must be looked at again to give its note.
            dated = [
                table.key(each) for each in table.headings if each.time_scale and draft.mapping.time_note
            ]
            keys["columns"] = used | {key: "ignore" for key in unused if key not in (*others, *dated)}
        data = merged(data, table.config.placed(keys))
        export = (
            {"encoding": grid.encoding, "separator": _SEPARATOR_NAMES.get(grid.separator, grid.separator)}
            if grid.encoding
            else {}
        )
        if (
            len(files[draft.mapping.file].grids) > 1
            and "sheets" not in table.config.section
            and not exports.sheets
        ):
            export["sheet"] = grid.name
        if export:
            role = [name for name in table.config.section[:1] if name in ROLES]
            data = merged(data, {role[0]: export} if role else export)
    return data


def column_uses(drafts: list[Draft], read: list[set[int]], subgroups: set[str]) -> Iterator[ColumnUse]:
    """The role of every column of every table.

    `subgroups` are the keys of the columns that did divide some analyte's samples.
    """
    for table in dict.fromkeys(draft.source for draft in drafts):
        roles: dict[int, str] = {}
        names: dict[int, str] = {}
        for draft, own in zip(drafts, read, strict=True):
            if draft.source is table:
                roles |= _roles(draft, own)
                names |= {
                    each.column: results.analyte
                    for results in draft.mapping.results
                    for each in results.columns
                }
        for heading in table.headings:
            role = roles.get(heading.column, "ignore")
            if role == "subgroup" and not any(name.startswith(table.key(heading)) for name in subgroups):
                role = "ignore"
            if heading.text or role != "ignore" or table.preview(heading, 1):
                analyte = names.get(heading.column, "") if role in ("x", "y", "result") else ""
                yield ColumnUse(table.place, heading.column + 1, heading.text[:200], role, analyte)
