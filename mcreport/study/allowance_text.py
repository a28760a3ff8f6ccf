"""The parts of a written allowance, such as `±3 mg/dL or 4%, whichever is greater`."""

import re
from typing import NamedTuple

_GREATER = re.compile(
    r"^(?:the )?greater of |,? \(?(?:whichever is (?:the )?)?(?:greater|larger)\)?\.?$", re.IGNORECASE
)
_PART = re.compile(
    r"(?:±|\+/?[-−])? ?(?P<number>[\d.,]*\d\.?)"
    r"(?P<unit> ?%| ?(?:[×*/°‰]|[^\W\d_])[^%±;]*| 10(?:[\^*eE⁰¹²³⁴⁵⁶⁷⁸⁹]|\d\d?/)[^%±;]*)?"
)
# These change what the number means, so they must not pass for a unit.
_NO_UNIT = re.compile(r"\b(?:and|or|of|at|to|plus|whichever|sds?|cv|percent)\b|^e[-+]?\d|, ", re.IGNORECASE)


class Part(NamedTuple):
    """The percentage or the amount in a written allowance.

    `number` is as written. `suffix` is the percent sign or the unit, with any space before it.
    """

    number: str
    suffix: str

    @property
    def unit(self) -> str:
        return self.suffix.strip()


def allowance_parts(text: str) -> list[Part]:
    """The percentage and the amount in the order written, or nothing if the text has another form."""
    plain = _GREATER.sub("", " ".join(text.split()))
    found = [_PART.fullmatch(part) for part in re.split(",? or ", plain, flags=re.IGNORECASE)]
    parts = [Part(match["number"], match["unit"] or "") for match in found if match]
    return [] if len(parts) < len(found) or any(_NO_UNIT.search(part.unit) for part in parts) else parts
