"""Changing keys in the text of a study file, while its comments and layout stay."""

import copy
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from mcreport.errors import InputError
from mcreport.study.placement import is_open
from mcreport.study.statements import STRING_OR_COMMENT, Location, statements
from mcreport.study.writer import Keys, Line, Settings, heading, literal, section_depth

# Each key's new value, or None to remove it.
Changes = Mapping[Keys, Any]


def as_changes(settings: Settings, above: Keys = ()) -> dict[Keys, Any]:
    """The changes that merge `settings` into a study, table by table."""
    changes: dict[Keys, Any] = {}
    for key, value in settings.items():
        keys = (*above, key)
        changes |= as_changes(value, keys) if value and isinstance(value, Mapping) else {keys: value}
    return changes


def value_at(values: Any, keys: Keys) -> Any:
    """The value under these keys, or None."""
    for key in keys:
        values = values.get(key) if isinstance(values, Mapping) else None
    return values


def changed(values: Settings, changes: Changes) -> dict[str, Any]:
    """A copy of the values with the changes made. A table within a section goes once it is empty."""
    result = copy.deepcopy(dict(values))
    for keys, value in changes.items():
        *above, last = _as_spelled(result, keys)
        table = result
        if value is None and value_at(result, (*above, last)) is None:
            continue
        for key in above:
            if not isinstance(table.get(key), dict):
                table[key] = {}
            table = table[key]
        if value is None:
            del table[last]
        else:
            table[last] = tomllib.loads(f"value = {literal(value)}")["value"]
    return _without_empty_tables(result)


def _as_spelled(values: Settings, keys: Keys) -> Keys:
    """The keys, with an analyte's name in the file's own letter case, lest it get a second section."""
    if keys[0] != "analytes" or len(keys) < 2:
        return keys
    names = {name.casefold(): name for name in values.get("analytes", {})}
    return (keys[0], names.get(keys[1].casefold(), keys[1]), *keys[2:])


def _without_empty_tables(values: Settings, above: Keys = ()) -> dict[str, Any]:
    kept = {}
    for key, value in values.items():
        keys = (*above, key)
        if isinstance(value, Mapping):
            value = _without_empty_tables(value, keys)
        if value != {} or len(keys) == section_depth(keys):
            kept[key] = value
    return kept


def rewritten(text: str, values: Settings, remarks: Sequence[str] = ()) -> str:
    """The text of a study file, changed as little as will give `values`.

    `remarks` are added at the end as comments, and so are the comments of any line that had to go.
    """
    before = text.replace("\r\n", "\n")
    for rewrite in (_in_place, _line_by_line):
        with suppress(TOMLKitError, ValueError, LookupError):
            after = rewrite(before, values)
            if _without_empty_tables(tomllib.loads(after)) == values:
                break
    else:
        raise InputError(
            "study.toml is written in a form that cannot safely be changed from here, so it was left as it "
            "is. Make this change in a text editor."
        )
    lost = Counter(_comments(before)) - Counter(_comments(after))
    if ending := [*lost.elements(), *(f"# {remark}" for remark in remarks)]:
        after = "\n".join([after.rstrip("\n"), "", *ending, ""])
    return after.replace("\n", "\r\n") if "\r\n" in text else after


def _in_place(text: str, values: Settings) -> str:
    document = tomlkit.parse(text)
    _update(document, tomllib.loads(text), values, ())
    return document.as_string()


def _line_by_line(text: str, values: Settings) -> str:
    """Drops the statements that no longer hold, then adds what is missing. tomlkit misplaces dotted keys."""
    old, rows = tomllib.loads(text), [f"{row}\n" for row in text.removesuffix("\n").split("\n")]
    # For each section, the row that a new line goes before.
    ends: dict[Location, int] = {(): 0}
    for each in statements(text):
        keys = tuple(map(str, takewhile(lambda key: isinstance(key, str), each.location)))
        start, end, value = each.line - 1, each.line + each.text.count("\n"), value_at(values, keys)
        opens_table = each.is_heading and keys == each.location
        if isinstance(value, Mapping) if opens_table else repr(value) == repr(value_at(old, keys)):
            ends[each.section] = end
        else:
            rows[start:end] = [""] * (end - start)
    kept, added = tomllib.loads("".join(rows)), defaultdict[int, str](str)
    for keys, value in as_changes(values).items():
        if value_at(kept, keys) is not None:
            continue
        own = keys[: section_depth(keys)]
        if (keys != own or value == {}) and own not in ends and value_at(kept, own) is None:
            ends[own] = len(rows) + len(ends)
            added[ends[own]] = f"\n{heading(own)}\n"
        depth = max(at for at in range(len(keys) + 1) if keys[:at] in ends)
        if depth < len(keys):
            added[ends[keys[:depth]]] += Line(keys[:depth], keys[depth:], value).text + "\n"
    body = "".join(added.pop(at, "") + row for at, row in enumerate(rows))
    return body + "".join(added[at] for at in sorted(added))


def _update(table: Any, old: Settings, new: Settings, above: Keys) -> None:
    for key, value in new.items():
        keys = (*above, key)
        # By repr, since 1 equals both 1.0 and true.
        if repr(old.get(key)) == repr(value):
            continue
        if isinstance(value, Mapping) and key not in old and len(keys) <= section_depth(keys):
            section = tomlkit.table(is_super_table=len(keys) < section_depth(keys))
            _update(section, {}, value, keys)
            table[key] = section
        elif isinstance(value, Mapping) and is_open(table.get(key)):
            _update(table[key], old[key], value, keys)
        else:
            table[key] = tomlkit.value(literal(value))
    for key in old.keys() - new.keys():
        del table[key]


def _comments(text: str) -> Iterator[str]:
    return (found.rstrip() for found in STRING_OR_COMMENT.findall(text) if found.startswith("#"))
