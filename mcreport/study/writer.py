"""Merging settings into a study, and writing them as lines of a study file."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import tomlkit
from tomlkit.items import InlineTable

from mcreport.study.settings import Study
from mcreport.study.validation import validated

Settings = Mapping[str, Any]
Keys = tuple[str, ...]

# What JSON leaves as it is, but TOML forbids or an editor would not show.
_UNSEEN = re.compile(r"[\x7f-\xa0\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff]")


class Line(NamedTuple):
    """A key and its value, to stand under the heading of `section`. It `replaces` a line that is there."""

    section: Keys
    keys: Keys
    value: Any
    replaces: bool = False

    @property
    def text(self) -> str:
        return f"{_dotted(self.keys)} = {literal(self.value)}"

    @property
    def settings(self) -> Settings:
        """This one setting as nested dictionaries."""
        nested = self.value
        for key in reversed(self.section + self.keys):
            nested = {key: nested}
        return nested


def merged(settings: Settings, changes: Settings) -> dict[str, Any]:
    """`settings` with `changes` merged in, table by table. Any other value, even a list, is replaced."""
    return _merged(settings, _named_as_in(settings, changes))


def _merged(settings: Settings, changes: Settings) -> dict[str, Any]:
    result = dict(settings)
    for key, value in changes.items():
        both_tables = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = _merged(result[key], value) if both_tables else value
    return result


def _named_as_in(settings: Settings, changes: Settings) -> Settings:
    """`changes`, with analytes in the letter case of `settings`, lest one get a second section."""
    if not isinstance(analytes := changes.get("analytes"), Mapping):
        return changes
    names = {name.casefold(): name for name in settings.get("analytes", {})}
    renamed = {names.get(str(name).casefold(), name): own for name, own in analytes.items()}
    return {**changes, "analytes": renamed}


def with_settings(study: Study, changes: Settings, place: str) -> Study:
    """The study with `changes` merged in. `place` names them in a message about a mistake."""
    # Pydantic writes a list of allowances correctly, but warns that it is not a tuple.
    return validated(Study, merged(study.model_dump(exclude_unset=True, warnings=False), changes), place)


def literal(value: Any) -> str:
    """A value as TOML, on one line."""
    if isinstance(value, str):
        # Not tomlkit, which may use escapes of TOML 1.1 that the standard library refuses.
        return _UNSEEN.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
    if isinstance(value, Mapping):
        entries = ", ".join(f"{_dotted((key,))} = {literal(item)}" for key, item in value.items())
        return f"{{ {entries} }}" if entries else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    return tomlkit.item(value).as_string()


def _dotted(keys: Keys) -> str:
    return ".".join(key if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key) else literal(key) for key in keys)


def heading(section: Keys) -> str:
    """A section's heading, such as `[analytes.Sodium]`."""
    return f"[{_dotted(section)}]"


def _leaves(settings: Settings, whole_columns: bool, above: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    for key, value in settings.items():
        column = above[-1:] == ("columns",) and isinstance(value, Mapping) and "role" in value
        if isinstance(value, Mapping) and not (column and whole_columns):
            yield from _leaves(value, whole_columns, (*above, key))
        elif value is not None:
            yield (*above, key), value


def lines(settings: Settings) -> list[Line]:
    """Each setting with dotted keys, so that further lines can join it under the same heading."""
    # A column's role and its details read best together.
    return [_in_own_section(keys, value) for keys, value in _leaves(settings, whole_columns=True)]


def section_depth(keys: Keys) -> int:
    """How many of these keys name the section, as in `[data]` or `[analytes.Sodium]`."""
    return 2 if keys[0] == "analytes" else 1


def _in_own_section(keys: Keys, value: Any) -> Line:
    depth = min(section_depth(keys), len(keys) - 1)
    return Line(keys[:depth], keys[depth:], value)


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
        settings = _named_as_in(self._values, settings)
        after = _merged(self._values, settings)
        found = (self._line(keys, after) for keys, _ in _leaves(settings, whole_columns=False))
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
        usual = _in_own_section(keys, after)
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
