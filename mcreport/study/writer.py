"""Merging settings into a study, and writing them as lines of a study file."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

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
    return merged_tables(settings, named_as_in(settings, changes))


def merged_tables(settings: Settings, changes: Settings) -> dict[str, Any]:
    result = dict(settings)
    for key, value in changes.items():
        both_tables = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged_tables(result[key], value) if both_tables else value
    return result


def named_as_in(settings: Settings, changes: Settings) -> Settings:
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
    # Python spells numbers and dates as TOML does.
    return str(value).lower() if isinstance(value, bool) else str(value)


def _dotted(keys: Keys) -> str:
    return ".".join(key if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key) else literal(key) for key in keys)


def heading(section: Keys) -> str:
    """A section's heading, such as `[analytes.Sodium]`."""
    return f"[{_dotted(section)}]"


def leaves(settings: Settings, whole_columns: bool, above: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    for key, value in settings.items():
        column = above[-1:] == ("columns",) and isinstance(value, Mapping) and "role" in value
        if isinstance(value, Mapping) and not (column and whole_columns):
            yield from leaves(value, whole_columns, (*above, key))
        elif value is not None:
            yield (*above, key), value


def lines(settings: Settings) -> list[Line]:
    """Each setting with dotted keys, so that further lines can join it under the same heading."""
    # A column's role and its details read best together.
    return [in_own_section(keys, value) for keys, value in leaves(settings, whole_columns=True)]


def section_depth(keys: Keys) -> int:
    """How many of these keys name the section, as in `[data]` or `[analytes.Sodium]`."""
    return 2 if keys[0] == "analytes" else 1


def in_own_section(keys: Keys, value: Any) -> Line:
    depth = min(section_depth(keys), len(keys) - 1)
    return Line(keys[:depth], keys[depth:], value)
