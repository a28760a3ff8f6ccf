"""The forms that a cell can have. Each reads text as a plain value, and writes a setting back as text."""

import re
from dataclasses import dataclass
from typing import Any

from mcreport.study.cells.notation import NUMBER, Mistake, Notation

# In "-5 -2" the dash could be a sign.
_RANGE = re.compile(rf"({NUMBER})(?: ?to ?|- ?| - )({NUMBER})", re.IGNORECASE)


class Form:
    """The base form, for plain text. One that `is_prose` keeps dashes and apostrophes as they were typed."""

    has_numbers = False
    takes_percent = False
    is_list = False
    is_prose = False

    def read(self, text: str, notation: Notation) -> Any:
        """The plain value of a cell's text. Raises `Mistake`."""
        return text

    def write(self, setting: Any, notation: Notation) -> str:
        """A setting as a cell's text."""
        return str(setting)

    def plain(self, setting: Any) -> Any:
        """The setting as `read` gives it: texts, numbers, lists and dictionaries."""
        return list(setting) if isinstance(setting, tuple) else setting

    def allowances(self, value: Any) -> list[Any]:
        """The allowances in a plain value."""
        return []


class Prose(Form):
    """Free text, kept as it was typed."""

    is_prose = True


class Texts(Form):
    """A list of words, with semicolons between them."""

    def read(self, text: str, notation: Notation) -> list[str]:
        if not (items := [item.strip() for item in re.split("[;]|, ", text) if item.strip()]):
            raise Mistake("has no words. Write them with ; between, or clear the cell.")
        return items

    def write(self, setting: Any, notation: Notation) -> str:
        return "; ".join(setting)


@dataclass(frozen=True)
class Amount(Form):
    """One number, greater than `above` and less than `below`."""

    above: float | None = 0
    below: float | None = None
    takes_percent: bool = False
    has_numbers = True

    def read(self, text: str, notation: Notation) -> float:
        value = notation.read(text.removesuffix("%") if self.takes_percent else text)
        if self.above is not None and value <= self.above:
            raise Mistake(f"is too small. Write a number greater than {self.above:g}, or clear the cell.")
        if self.below is not None and value >= self.below:
            raise Mistake(f"is too large. Write a number less than {self.below:g}.")
        return value

    def write(self, setting: Any, notation: Notation) -> str:
        return notation.write(setting)


class Amounts(Form):
    """A list of numbers, with semicolons between them."""

    has_numbers = True
    is_list = True

    def read(self, text: str, notation: Notation) -> list[float]:
        return [notation.read(item) for item in [item for item in re.split(" ?; ?|, ", text) if item] or [""]]

    def write(self, setting: Any, notation: Notation) -> str:
        return "; ".join(map(notation.write, setting))


@dataclass(frozen=True)
class Range(Form):
    """Two numbers that rise, as in `15 to 20`."""

    example: str
    has_numbers = True

    def read(self, text: str, notation: Notation) -> Any:
        if not (match := _RANGE.fullmatch(text)):
            raise Mistake(f"is not a range. Write it without a unit, as in {self.example}.")
        low, high = map(notation.read, match.groups())
        if low >= high:
            raise Mistake("does not rise. Write the lower end first.")
        return [low, high]

    def write(self, setting: Any, notation: Notation) -> str:
        return " to ".join(map(notation.write, setting))


@dataclass(frozen=True)
class ByName(Form):
    """One value of the form `each` for all, or one for each named level or group."""

    each: Form
    example: str
    has_numbers = True

    @property
    def takes_percent(self) -> bool:  # type: ignore[override]
        return self.each.takes_percent

    def read(self, text: str, notation: Notation) -> Any:
        if not re.search("[:;]", text):
            return self.each.read(text, notation)
        items = [[part.strip() for part in item.split(":")] for item in text.split(";") if item.strip()]
        if not items or not all(len(item) == 2 and all(item) for item in items):
            raise Mistake(f"needs a name for each value, and ; between them, as in {self.example}.")
        if len({name.casefold() for name, _ in items}) < len(items):
            raise Mistake("has a name twice. Give each name one value.")
        return {name: self.each.read(value, notation) for name, value in items}

    def write(self, setting: Any, notation: Notation) -> str:
        if not isinstance(setting, dict):
            return self.each.write(setting, notation)
        return "; ".join(f"{name}: {self.each.write(each, notation)}" for name, each in setting.items())

    def plain(self, setting: Any) -> Any:
        if not isinstance(setting, dict):
            return self.each.plain(setting)
        return {name: self.each.plain(each) for name, each in setting.items()}

    def allowances(self, value: Any) -> list[Any]:
        values = value.values() if isinstance(value, dict) else [value]
        return [spec for each in values for spec in self.each.allowances(each)]


TEXT, PROSE, TEXTS = Form(), Prose(), Texts()
SIGNED, POSITIVE, PERCENT = Amount(above=None), Amount(), Amount(takes_percent=True)
