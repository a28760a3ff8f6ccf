"""The allowable bias: `5%`, `0.2`, or `5% or 0.2` for the greater of the two."""

import re
from dataclasses import dataclass

from mcreport.display import as_given, with_unit
from mcreport.errors import InputError

_PART = re.compile(r"(?:±|\+/?-)?\s*(\d+(?:\.\d*)?|\.\d+|(?:0,\d+|\d+,\d{1,2}))\s*(%?)")


@dataclass(frozen=True)
class Allowance:
    percent: float = 0.0
    absolute: float = 0.0

    @classmethod
    def parse(cls, spec: str | float) -> "Allowance":
        text = spec if isinstance(spec, str) else as_given(spec)
        parts = [_PART.fullmatch(part.strip()) for part in text.lower().split(" or ")]
        amounts = {part[2]: float(part[1].replace(",", ".")) for part in parts if part}
        if len(amounts) != len(parts) or min(amounts.values()) <= 0:
            raise InputError(
                f"'{text}' is not an allowance. Write a percentage (5%), an amount in the unit of "
                "the results (0.2), or both for the greater of the two (5% or 0.2); each above zero."
            )
        return cls(amounts.get("%", 0.0), amounts.get("", 0.0))

    def at(self, level: float) -> float:
        return max(self.absolute, self.percent * abs(level) / 100)

    def describe(self, unit: str = "") -> str:
        percent = [f"{as_given(self.percent)}%"] if self.percent else []
        absolute = [with_unit(as_given(self.absolute), unit)] if self.absolute else []
        return " or ".join(percent + absolute)
