"""An allowance in a cell: `5% or 0.2`, `50% of CLIA`, `50% of CLIA Glucose` or `CVi 5, CVg 8`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mcreport.display import as_given
from mcreport.errors import InputError
from mcreport.study.allowance import Allowance, Derivation
from mcreport.study.allowance_text import allowance_parts
from mcreport.study.cells.forms import PERCENT, Form
from mcreport.study.cells.notation import NUMBER, Mistake, Notation, digits, shifted
from mcreport.study.clia import find_clia, nearest_clia

_CLIA = re.compile(rf"({NUMBER}) ?% (?:of )?(?:the )?CLIA\b(?: limit\b)?(?: for\b)? ?(.*)", re.IGNORECASE)
_BIOLOGICAL = re.compile(rf"CVi ?=? ?({NUMBER}) ?%?(?:[,;]| and)? ?CVg ?=? ?({NUMBER}) ?%?", re.IGNORECASE)
_BETWEEN = re.compile(r" ?;(?! ?CVg) ?|, (?!which|or |CVg)", re.IGNORECASE)


@dataclass(frozen=True)
class Allowed(Form):
    """The form of a cell that holds an allowance.

    The fields say whether it may come from CLIA or biological variation, and be one for each limit.
    """

    clia: bool = False
    biological: bool = False
    several: bool = False
    has_numbers = True
    takes_percent = True

    def read(self, text: str, notation: Notation) -> Any:
        # The name of a CLIA entry may hold a comma.
        items = re.split(" ?;(?! ?(?i:CVg)) ?", text) if "clia" in text.casefold() else _BETWEEN.split(text)
        specs = [self._one(item, notation) for item in [item for item in items if item] or [""]]
        if len(specs) > 1 and not self.several:
            raise Mistake("has several allowances. Give one for the whole range, such as 10% or 0.3.")
        return specs[0] if len(specs) == 1 else specs

    def _one(self, text: str, notation: Notation) -> Any:
        if re.search(r"\bCLIA\b", text, re.IGNORECASE):
            if not self.clia:
                raise Mistake("cannot be used here, as CLIA has no limit for this. Write 5% or an amount.")
            return _from_clia(text, notation)
        if re.search(r"\bCV[ig]", text, re.IGNORECASE):
            if not self.biological:
                raise Mistake("gives an allowance for bias only. Write a percentage or an amount here.")
            if not (match := _BIOLOGICAL.fullmatch(text)):
                raise Mistake("needs both biological CVs, in percent. Write them as in CVi 5, CVg 8.")
            return {"cvi": PERCENT.read(match[1], notation), "cvg": PERCENT.read(match[2], notation)}
        parts = allowance_parts(text)
        bare = "%" if notation.in_percent and len(parts) == 1 else ""
        spec = " or ".join(digits(notation.read(number)) + (suffix or bare) for number, suffix in parts)
        try:
            Allowance.parse(spec)
        except InputError:
            raise Mistake(
                "is not an allowance. Write 5%, 0.2, or 5% or 0.2 for the greater; each above zero."
            ) from None
        return spec

    def write(self, setting: Any, notation: Notation) -> str:
        if isinstance(setting, tuple):
            return "; ".join(self.write(each, notation) for each in setting)
        if not isinstance(setting, Derivation):
            return _typed(setting, notation.write)
        if setting.clia and setting.fraction:
            entry = "" if setting.clia == notation.analyte else f" {setting.clia}"
            return f"{notation.write(shifted(setting.fraction, 2))}% of CLIA{entry}"
        return f"CVi {notation.write(setting.cvi or 0)}, CVg {notation.write(setting.cvg or 0)}"

    def plain(self, setting: Any) -> Any:
        if isinstance(setting, tuple):
            return self.plain(setting[0]) if len(setting) == 1 else list(map(self.plain, setting))
        if isinstance(setting, Derivation):
            return setting.model_dump(exclude_none=True)
        return _typed(setting, digits)

    def allowances(self, value: Any) -> list[Any]:
        return value if isinstance(value, list) else [value]


def resolved(spec: str | dict[str, Any]) -> Allowance:
    """The `Allowance` for one plain value, which is a text or the keys of a derivation."""
    return Allowance.parse(Derivation.model_validate(spec) if isinstance(spec, dict) else spec)


def _typed(spec: str | float, write: Callable[[float], str]) -> str:
    parts = allowance_parts(spec if isinstance(spec, str) else as_given(spec))
    return " or ".join(write(float(number.replace(",", "."))) + suffix for number, suffix in parts)


def _from_clia(text: str, notation: Notation) -> dict[str, Any]:
    if not (match := _CLIA.fullmatch(text)):
        raise Mistake("needs the share of the CLIA limit that you allow. Write it as in 50% of CLIA.")
    if not 0 < (share := notation.read(match[1])) <= 100:
        raise Mistake("is not a share of the CLIA limit. Write one above 0% and at most 100%.")
    if not find_clia(entry := match[2] or notation.analyte):
        raise Mistake(
            f"cannot be used, as no CLIA limit is known as {entry[:60]!r}. {nearest_clia(entry)}"
            "Name the test, as in 50% of CLIA Glucose, or write the allowance itself."
        )
    return {"clia": entry, "fraction": shifted(share, -2)}


TYPED = Allowed()
TOTAL_ERROR = Allowed(clia=True)
