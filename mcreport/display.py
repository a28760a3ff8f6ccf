"""Numbers and lists as people read them, and hints within sentences. All rounding for display is here."""

import math
import re
from decimal import Decimal
from urllib.parse import quote, unquote

MINUS = "−"
MISSING = "–"
# Relative to the scale: well above the rounding of binary arithmetic, and below any measured digit.
_NOISE = 1e-10
# The fences are invisible, and so are the tag characters that spell a hint's plain words,
# so a sentence that a script prints as it stands still reads well.
_OPEN, _CLOSE = "\N{INVISIBLE SEPARATOR}", "\N{INVISIBLE PLUS}"
_TO_TAGS = {code: 0xE0000 + code for code in range(0x20, 0x7F)}
_FROM_TAGS = {tag: code for code, tag in _TO_TAGS.items()}
_TAG = "\N{TAG SPACE}-\N{TAG TILDE}"
_HINT = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}{_TAG}]*)([{_TAG}]*){_CLOSE}")


def hint(text: str, plain: str = "") -> str:
    """Mark the part of a sentence that names a setting or an option.

    A signed report and the page show `plain` in its place, so that must not speak of a screen.
    """
    unseen = quote(without_hints(plain), safe=" ,.:;'", errors="replace").translate(_TO_TAGS)
    return f"{_OPEN}{with_hints(text)}{unseen}{_CLOSE}"


def with_hints(text: str) -> str:
    """The text with its hints shown, for the terminal, error messages and data files."""
    return _HINT.sub(r"\1", text) if _OPEN in text else text


def without_hints(text: str) -> str:
    """The text with plain words in place of its hints, for the report and the page."""
    return _HINT.sub(lambda found: unquote(found[2].translate(_FROM_TAGS)), text) if _OPEN in text else text


def leaves_out(text: str) -> bool:
    """Whether the text has a hint for which the report has no words."""
    return any(not found[2] for found in _HINT.finditer(text))


def fixed(value: float, decimals: int, *, signed: bool = False) -> str:
    """A number to so many decimals, with a true minus sign and never a signed zero."""
    if math.isnan(value):
        return MISSING
    digits = "∞" if math.isinf(value) else f"{abs(value):.{decimals}f}"
    if not digits.strip("0."):
        return digits
    return (MINUS if value < 0 else "+" if signed else "") + digits


def decimals_for(scale: float, digits: int = 3) -> int:
    """The decimals that show `scale` to so many significant digits."""
    if scale == 0 or not math.isfinite(scale):
        return digits - 1
    return max(0, digits - 1 - math.floor(math.log10(abs(scale))))


def significant(value: float, digits: int = 3, *, signed: bool = False) -> str:
    """A number to so many significant digits, without rounding its whole part."""
    return fixed(value, decimals_for(value, digits), signed=signed)


def beyond_noise(value: float, scale: float) -> float:
    """The value, or zero if it is only the noise of binary arithmetic on numbers of this scale."""
    return 0.0 if abs(value) < _NOISE * abs(scale) else value


def as_given(value: float) -> str:
    """A result or a setting as it was typed: no padding, no exponent and no binary noise."""
    if not math.isfinite(value):
        return fixed(value, 0)
    return format(Decimal(f"{value + 0.0:.12g}"), "f").replace("-", MINUS)


def as_measured(value: float) -> str:
    """A result that may be a mean or a conversion: as typed up to six digits, and otherwise to four."""
    typed = float(f"{value:.12g}")
    return as_given(typed) if typed == float(f"{value:.6g}") else significant(value, 4)


def with_unit(number: str, unit: str) -> str:
    """A number followed by its unit, with × before a unit such as 10^9/L."""
    if unit[:2] == "10":
        unit = f"× {unit}"
    return f"{number} {unit}" if unit else number


def p_value(p: float) -> str:
    """A p-value to three decimals, but never rounded up to a threshold that it is below."""
    if p < 0.001:
        return "p < 0.001"
    threshold = round(p, 3)
    return f"p < {threshold}" if threshold in (0.01, 0.05) and p < threshold else f"p = {fixed(p, 3)}"


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 pair" or "1,200 pairs"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(items: list[str], most: int = 8) -> str:
    """`a, b and c`, cut short where the list is long."""
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}" if items else ""
