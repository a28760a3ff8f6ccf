"""Numbers as people read them. All rounding for the terminal, sentences and pages happens here."""

import math
from decimal import Decimal

MINUS = "−"
MISSING = "–"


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
    return fixed(value, decimals_for(value, digits), signed=signed)


def as_given(value: float) -> str:
    """A result or a setting as it was typed: no padding, no exponent and no binary noise."""
    if not math.isfinite(value):
        return fixed(value, 0)
    return format(Decimal(f"{value + 0.0:.12g}"), "f").replace("-", MINUS)


def with_unit(number: str, unit: str) -> str:
    if unit[:2] == "10":
        unit = f"× {unit}"
    return f"{number} {unit}" if unit else number


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {fixed(p, 3)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(items: list[str], most: int = 8) -> str:
    """`a, b and c`, cut short where the list is long."""
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}" if items else ""
