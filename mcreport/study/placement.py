"""Where new lines must go in an existing study file."""

import re
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from mcreport.study.writer import Keys, Line, Settings, in_own_section, leaves, merged_tables, named_as_in


class StudyText:
    """An existing study file, which says where new lines must go: TOML opens a table only once."""

    def __init__(self, text: str = "") -> None:
        self._document = tomlkit.parse(text)
        self._values = self._document.unwrap()
        self._headed = {
            keys
            for found in re.findall(r"^[ \t]*(\[[^\[\n].*)$", text, re.MULTILINE)
            if (keys := _section_of(found.strip()))
        }

    def lines_for(self, settings: Settings) -> list[Line]:
        """The lines that add `settings` to this file."""
        settings = named_as_in(self._values, settings)
        after = merged_tables(self._values, settings)
        found = (self._line(keys, after) for keys, _ in leaves(settings, whole_columns=False))
        return list({(line.section, line.keys): line for line in found}.values())

    def _line(self, keys: Keys, after: Any) -> Line:
        present: Any = self._document
        known = 0
        while known < len(keys) and is_open(present) and keys[known] in present:
            present, known = present[keys[known]], known + 1
        replaces = known == len(keys) or not is_open(present)
        if replaces:
            keys = keys[:known]
        for key in keys:
            after = after[key]
        usual = in_own_section(keys, after)
        depth = max((at for at in range(len(keys)) if keys[:at] in self._headed), default=0)
        if known < len(usual.section):
            return usual
        return Line(keys[:depth], keys[depth:], after, replaces) if depth or replaces else usual


def is_open(value: object) -> bool:
    """Whether it is a table that another line can add to."""
    return isinstance(value, Mapping) and not isinstance(value, InlineTable)


def _section_of(line: str) -> Keys:
    """The keys in a heading, or none if the line only looks like one."""
    try:
        table: Any = tomlkit.parse(line).unwrap()
    except ValueError:
        return ()
    keys: Keys = ()
    while table:
        ((key, table),) = table.items()
        keys += (key,)
    return keys
