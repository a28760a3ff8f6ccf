"""The allowable bias: `5%`, `0.2`, `5% or 0.2` for the greater of the two, or one derived from a source."""

import math
import re
from dataclasses import dataclass
from typing import Self

from pydantic import model_validator

from mcreport.display import as_given, significant, with_unit
from mcreport.errors import InputError
from mcreport.study.allowance_text import allowance_parts
from mcreport.study.clia import CliaLimit, find_clia, nearest_clia
from mcreport.study.model import Positive, SettingsModel

_NUMBER = re.compile(r"\d+(?:\.\d*)?|\.\d+|0,\d+|\d+,\d{1,2}")


class Derivation(SettingsModel):
    """An allowance derived from a CLIA limit or from biological variation.

    Give `clia` and a `fraction` of that limit, or the within- and between-subject CVs in percent.
    """

    clia: str | None = None
    fraction: Positive | None = None
    cvi: Positive | None = None
    cvg: Positive | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.clia is None) == (self.cvi is None and self.cvg is None) or (
            self.fraction and not self.clia
        ):
            raise ValueError("give either clia and fraction, or cvi and cvg")
        if self.clia is None:
            if self.cvi is None or self.cvg is None:
                raise ValueError("give both cvi and cvg, the within- and between-subject CVs in percent")
        elif self.clia_limit is None:
            raise ValueError(
                f"no CLIA limit is known as {self.clia!r}. {nearest_clia(self.clia)}"
                "Name the entry, or state the allowance yourself"
            )
        elif self.fraction is None or self.fraction > 1:
            raise ValueError(
                "state the fraction of the CLIA limit that you allow, at most 1, such as fraction = 0.5. "
                "The limit itself is for the total error of one result"
            )
        return self

    @property
    def clia_limit(self) -> CliaLimit | None:
        return find_clia(self.clia) if self.clia else None

    def allowance(self) -> "Allowance":
        """The derived allowance, with a sentence on its source.

        From biological variation it is 0.25·√(CVi² + CVg²): Fraser et al. 1997, Ann Clin Biochem 34:8.
        """
        if (limit := self.clia_limit) and self.fraction:
            source = (
                f"{as_given(self.fraction)} × the CLIA proficiency-testing limit for {limit.name}, "
                f"{describe_clia(limit)} (42 CFR {limit.section})."
            )
            return Allowance(self.fraction * limit.percent, self.fraction * limit.absolute, source)
        cvi, cvg = self.cvi or 0.0, self.cvg or 0.0
        source = (
            "Biological variation, 0.25 × √(CVi² + CVg²), with the laboratory's values "
            f"CVi = {as_given(cvi)}% and CVg = {as_given(cvg)}%."
        )
        return Allowance(0.25 * math.hypot(cvi, cvg), source=source, shown_rounded=True)


@dataclass(frozen=True)
class Allowance:
    """An allowable difference: a percentage of the level, an amount, or the greater of the two.

    `source` is a sentence on where a derived allowance comes from. `unit` was written after the amount.
    """

    percent: float = 0.0
    absolute: float = 0.0
    source: str | None = None
    shown_rounded: bool = False
    unit: str = ""

    @classmethod
    def parse(cls, spec: str | float | Derivation) -> "Allowance":
        """Read an allowance from a setting, or raise `InputError`."""
        if isinstance(spec, Derivation):
            return spec.allowance()
        text = spec if isinstance(spec, str) else as_given(spec)
        parts = allowance_parts(text)
        # For results in %, the report prints "5% or 0.3 %": the amount is the one with a space.
        percent = "%" if {part.suffix for part in parts} == {"%", " %"} else None
        kinds = [part.suffix == percent if percent else part.unit == "%" for part in parts]
        sizes = {
            is_percent: float(part.number.replace(",", "."))
            for is_percent, part in zip(kinds, parts, strict=True)
            if _NUMBER.fullmatch(part.number)
        }
        if not parts or len(sizes) != len(parts) or min(sizes.values()) <= 0:
            raise InputError(
                f"'{text}' is not an allowance. Write a percentage (5%), an amount in the unit of "
                "the results (0.2 mg/dL, or just 0.2), or both for the greater of the two (5% or 0.2); "
                "each above zero."
            )
        unit = parts[kinds.index(False)].unit if False in kinds else ""
        return cls(sizes.get(True, 0.0), sizes.get(False, 0.0), unit=unit)

    def at(self, level: float) -> float:
        """The amount allowed at this level."""
        return max(self.absolute, self.percent * abs(level) / 100)

    def describe(self, unit: str = "") -> str:
        """The allowance in words, such as "5% or 0.2 mg/dL"."""
        shown = significant(self.percent) if self.shown_rounded else as_given(self.percent)
        percent = [f"{shown}%"] if self.percent else []
        absolute = [with_unit(as_given(self.absolute), unit)] if self.absolute else []
        return " or ".join(percent + absolute)


def describe_clia(limit: CliaLimit) -> str:
    """A CLIA limit in words, in the regulation's own unit."""
    return Allowance(limit.percent, limit.absolute).describe(limit.units[0] if limit.units else "")
