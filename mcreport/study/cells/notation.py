"""How numbers are written in cells. There are no thousands separators, since 70,126 may be two limits."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal

from mcreport.study.decimal_marks import MARKS, is_ambiguous

NUMBER = r"[-+]?(?:\d+(?:[.,]\d+)?|[.,]\d+)(?:[eE][-+]?\d\d?)?"


class Mistake(ValueError):
    """A cell that cannot be read. The message follows its text, as in "is not a number.", with a remedy."""


def digits(value: float) -> str:
    """The shortest text that reads as the same number, with no exponent."""
    return format(Decimal(repr(value + 0.0)).normalize(), "f")


def shifted(value: float, places: int) -> float:
    """The value with its decimal point moved to the right by `places`, without binary noise."""
    return float(Decimal(repr(value)).scaleb(places))


@dataclass(frozen=True)
class Notation:
    """Reads and writes the numbers of one cell, whose text is `cell`, in the row for `analyte`.

    `separator` is that of its file, empty for a workbook, and None on the page. `marks` are the decimal marks
    that are certain in that file. A `stored` cell is a workbook's number. `in_percent` is said by the
    heading.
    """

    analyte: str = ""
    cell: str = ""
    separator: str | None = None
    marks: frozenset[str] = frozenset()
    stored: bool = False
    in_percent: bool = False
    is_list: bool = False

    def certain_marks(self) -> set[str]:
        """The marks in this cell that can only be decimal marks."""
        found = [] if self.stored else re.findall(NUMBER, self.cell)
        return {mark for text in found for mark in MARKS if mark in text and not self._doubtful(text)}

    def _doubtful(self, text: str) -> bool:
        if "," in text and self.is_list and self.separator != ";" and ";" not in self.cell:
            return not text.startswith("0,")
        if not is_ambiguous(text) or f"{text}%" in self.cell:
            return False
        if "," in text:
            return True
        # The page writes decimal points itself, but never a last zero as in 1.200.
        return text.endswith("0") if self.separator is None else self.separator != ","

    def read(self, text: str) -> float:
        """The number in `text`. Raises `Mistake` if there is none, or it can be read in two ways."""
        if not re.fullmatch(NUMBER, text := text.strip()):
            several = ", and put ; between several" * self.is_list
            raise Mistake(f"is not a number. Write it without a unit{several}.")
        if not self.stored and (mark := next((mark for mark in MARKS if mark in text), None)):
            if mark == "," and len(self.marks) > 1:
                raise Mistake("has a comma where other cells have a decimal point. Use one decimal mark.")
            if self.marks != {mark} and self._doubtful(text):
                raise Mistake(f"can be read in more than one way. Write {self._readings(text, mark)}.")
        if not math.isfinite(value := float(text.replace(",", "."))):
            raise Mistake("is too large a number. Check it.")
        return value

    def _readings(self, text: str, mark: str) -> str:
        readings = [f"{self.write(float(text.replace(',', '.')))} for a decimal"]
        if is_ambiguous(text):
            readings.append(f"{text.replace(mark, '')} for a whole number")
        if self.is_list and mark == ",":
            readings.append(f"{text.replace(',', '; ')} for two limits")
        return ", or ".join(readings)

    def write(self, value: float) -> str:
        """A number as text that reads back the same: in a file 1.125 could be thousands, so it is 1.1250."""
        text = digits(value)
        return text + "0" * (self.separator is not None and is_ambiguous(text))
