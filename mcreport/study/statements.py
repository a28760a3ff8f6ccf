"""The statements of a TOML file, each with its line and its place, whether or not the file is valid."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Location = tuple[str | int, ...]

STRING = r'''"""(?:\\[\s\S]|[^\\])*?"{3,5}|\'\'\'[\s\S]*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*\''''
STRING_OR_COMMENT = re.compile(rf"{STRING}|#.*")
_TOKEN = re.compile(rf"{STRING}|#.*|[\[\]{{}}\n]")
_NEXT = re.compile(r"""\n[ \t]*(?:\[+[^\W\d]|(?:[\w.-]|"[^"\n]*")+[ \t]*[=:])""")
_START = re.compile(r"^[ \t]*+[^#\n]", re.MULTILINE)
_KEY = re.compile(r"""(?:"(?:\\.|[^"\\\n])*"|'[^'\n]*'|[^=:"'\n])+(?=[=:])""")
_LONGEST_SHOWN = 300


@dataclass(frozen=True)
class Statement:
    """A heading, or a key with its value. The `location` of one that does not parse is its section's."""

    line: int
    text: str
    section: Location
    location: Location
    valid: bool

    @property
    def is_heading(self) -> bool:
        return self.text.startswith("[")

    def shown(self, corrections: list[str]) -> str:
        """The statement as written and each correction, to go under a message."""
        written = self.text[:_LONGEST_SHOWN] + "…" * (len(self.text) > _LONGEST_SHOWN)
        rows = [("Written:", written)]
        rows += [("or:" if at else "Correct:", text) for at, text in enumerate(corrections)]
        return "".join(f"\n  {label:>8}  " + text.replace("\n", "\n" + " " * 12) for label, text in rows)


def parsed(text: str) -> dict[str, Any] | None:
    """The values in TOML text, or None if it is not valid."""
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return None


def key_and_value(text: str) -> tuple[str, str] | None:
    """The key and the value on either side of the first `=` or `:`, or None."""
    key = _KEY.match(text)
    return (key[0].strip(), text[key.end() :].lstrip("=:").strip()) if key else None


def key_parts(key: str) -> tuple[str, ...]:
    """The names in a dotted key, or none if it is not a valid key."""
    parts, inner = [], parsed(f"{key} = 0")
    while isinstance(inner, dict) and inner:
        parts.append(next(iter(inner)))
        inner = inner[parts[-1]]
    return tuple(parts)


def statements(text: str) -> Iterator[Statement]:
    """Split TOML text, which must have plain line feeds, into its statements."""
    section: Location = ()
    entries: dict[Location, int] = {}
    end, counted, line = 0, 0, 1
    while found := _START.search(text, end):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        written = text[start : _end(text, start)]
        if not (valid := parsed(written) is not None):
            # An unclosed bracket or quote must not swallow the statements after it.
            closed = written.count('"""') == 2
            if not closed and (following := _NEXT.search(written)):
                written = written[: following.start()]
            rows = written.split("\n")
            while len(rows) > 1 and rows[-1].strip()[:1] in ("", "#"):
                rows.pop()
            written = "\n".join(rows)
        end, written = start + len(written), written.strip(" \t")
        location = section
        if written.startswith("["):
            location = section = _section(written, entries) if valid else ("", line)
        elif valid and (pair := key_and_value(written)):
            location += key_parts(pair[0])
        yield Statement(line, written, section, location, valid)


def _end(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if token[0] == "\n" and (depth <= 0 or text[start] == "["):
            return token.start()
    return len(text)


def _section(heading: str, entries: dict[Location, int]) -> Location:
    """A heading's location. `entries` holds the position of the latest entry of each `[[list]]`."""
    location: Location = ()
    inner: Any = parsed(heading)
    while isinstance(inner, dict) and inner:
        [(name, inner)] = inner.items()
        location += (name,)
        if isinstance(inner, list):
            entries[location] = entries.get(location, -1) + 1
        if location in entries:
            location += (entries[location],)
    return location
