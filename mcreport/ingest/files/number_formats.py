"""What a number format adds to a stored number: a percent sign, a limit sign, or words in its place."""

import operator
import re
from dataclasses import dataclass, replace
from decimal import Decimal

from mcreport.ingest.values.cells import STORED_NUMBER

_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
    "!=": operator.ne,
}
_CONDITION = re.compile(r"(<=|>=|<>|!=|<|>|=) *([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")
_LIMIT_SIGN = re.compile(
    r"[<>≤≥≦≧⩽⩾＜＞]|\b(?:less than|below|greater than|more than|above)\b", re.IGNORECASE
)
_TOKEN = re.compile(r'"[^"]*"?|\[[^\]]*\]|[\\_*].|general|e[-+]|.', re.IGNORECASE | re.DOTALL)

Condition = tuple[str, float]


@dataclass(frozen=True)
class FormatSection:
    """One of a number format's alternatives, which Excel separates with semicolons.

    `before` and `after` are printed round the number. Without `digits`, `before` stands alone.
    """

    before: str = ""
    after: str = ""
    digits: bool = True
    scaled: bool = False
    condition: Condition | None = None

    @property
    def matters(self) -> bool:
        """Whether it changes what a number means, by a percent sign, a limit sign or words."""
        if not self.digits:
            # A dash or a gap is how accountants print zero, and stays a number.
            return bool(_LIMIT_SIGN.search(self.before)) or any(map(str.isalpha, self.before))
        return "%" in self.before + self.after or bool(_LIMIT_SIGN.search(self.before))

    def text(self, number: str) -> str:
        """The cell's text for a stored number, which is not rounded."""
        before = self.before.strip()
        if not self.digits:
            # Whether a typed comma is a decimal mark is decided as for any other text.
            return STORED_NUMBER + before if _LIMIT_SIGN.search(before) and "," not in before else before
        if self.scaled:
            number = str(float(Decimal(number).scaleb(2))).removesuffix(".0")
        sign = before.replace("%", "") if _LIMIT_SIGN.search(before) else ""
        if sign and self.condition in (("<", 0), ("<=", 0)):
            # A section for negative numbers prints no minus of its own, so -4 can stand for <4.
            number = number.removeprefix("-")
        if any(map(str.isdigit, sign)):
            # Joined to the number, these digits would make another.
            sign += " | "
        return STORED_NUMBER + sign + number + "%" * ("%" in before + self.after)


@dataclass(frozen=True)
class NumberFormat:
    """A cell's number format. The first section whose condition holds is the one that prints."""

    sections: tuple[FormatSection, ...]

    @property
    def matters(self) -> bool:
        """Whether any section changes what a number means."""
        return any(section.matters for section in self.sections)

    def shown(self, text: str) -> str:
        """A cell's text under this format. The number is never rounded, and other cells are left alone."""
        if text.startswith(STORED_NUMBER):
            for section in self.sections:
                test = section.condition
                if test is None or _COMPARISONS[test[0]](float(text[1:]), test[1]):
                    return section.text(text[1:]) if section.matters else text
        return text


PERCENTAGE = NumberFormat((FormatSection(after="%", scaled=True),))


def condition(text: str) -> Condition | None:
    """The comparison in a text such as `<4`."""
    match = _CONDITION.fullmatch(text.strip())
    return (match[1], float(match[2])) if match else None


def excel_format(code: str) -> NumberFormat:
    """The format that a code such as `[<4]"<4";0.0` describes."""
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    sections = [_section(tokens) for tokens in parts[:3] if "@" not in tokens]
    implied: list[Condition] = {2: [(">=", 0.0)], 3: [(">", 0.0), ("<", 0.0)]}.get(len(sections), [])
    if len(sections) == 2 and sections[0].condition in (None, (">=", 0)):
        implied.append(("<", 0))
    for index, test in enumerate(implied):
        sections[index] = replace(sections[index], condition=sections[index].condition or test)
    return NumberFormat(tuple(sections))


def _section(tokens: list[str]) -> FormatSection:
    test = next(filter(None, (condition(token[1:-1]) for token in tokens if token[0] == "[")), None)
    tokens = [token for token in tokens if token[0] not in "[_*"]
    if any(token.lower() in ("y", "m", "d", "h", "s") for token in tokens):
        return FormatSection(condition=test)
    texts = [token.strip('"') if token[0] == '"' else token.removeprefix("\\") for token in tokens]
    places = [index for index, token in enumerate(tokens) if token.lower() in ("0", "#", "?", "general")]
    # In \<0.5 the zero is part of the limit, and no place for a digit.
    typed_limit = _LIMIT_SIGN.search("".join(texts)) and any(token in "123456789" for token in tokens)
    if not places or typed_limit:
        return FormatSection("".join(texts), digits=False, condition=test)
    before, after = "".join(texts[: places[0]]).rstrip(".,"), "".join(texts[places[0] + 1 :])
    # A quoted or escaped sign is only printed: it does not multiply by 100.
    return FormatSection(before, after, scaled="%" in tokens, condition=test)
