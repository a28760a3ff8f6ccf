"""Units of measurement: recognising one in a heading or a cell, and telling whether two are the same."""

import re

_PREFIX = r"(?:mc|[kdcmuµμnpf])?"
_AMOUNT = (
    rf"{_PREFIX}(?:mol|g|eq|osm(?:ol)?|kat|[iae]?u|ie|ui|l)|cells|copies|cps?|mm|[kmt]|mio|thou|giga|tera"
)
_AMOUNT += r"|[kmr]?[aer]?ua?|[gm]pl(?:-?u)?|bau|cfu|geq|log(?:10)? ?\(?(?:iu|copies|cps?)\)?"
_POWER = r"[x×*]? ?10 ?(?:[\^*e] ?[0-9]{1,2}|[0-9]{1,2}|[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2})?"
_PER = rf"{_PREFIX}(?:l|g|mol)|lpf|100 ?ml|mm[3³]|cumm|min|hr?|s|d|day|24 ?h|hpf|1[.,]73 ?m[2²]"
_UNIT = (
    rf"(?:(?:{_AMOUNT}|{_POWER})(?: (?:feu|ddu))? ?)?(?:/ ?(?:{_PER})){{1,2}}(?: (?:feu|ddu|hb|creat\w*))?"
    r"|%|‰|percent|fl|pg|s|secs?|seconds|mm ?hg|kpa|ppm|ppb|[muµμnp]mol|s/co|coi|10\^\(-\d\) ?(?:%|fl"
    r"|pg)|mm|vol ?%|% ?vol|°c"
)
_IS_UNIT = re.compile(_UNIT, re.IGNORECASE)
_BRACKETED = re.compile(r"[(\[]((?:[^()\[\]]|(?<=\^)\(-\d\)){1,30})[)\]]")
_TRAILING = re.compile(rf"(?:,? in |[ ,_]+| / )(?!s$)({_UNIT})$", re.IGNORECASE)
_SNAKE_CASE = re.compile(rf"_({_PREFIX}(?:mol|g|eq|i?u))_?(?:per_)?([dmu]?)l$", re.IGNORECASE)
_CONCENTRATION = re.compile(r"([kmunpf]?)(mol|g|eq|kat|u)/([dmu]?)l")
_COUNT = re.compile(r"(?:10([0-9]{1,2})|(k|thou|m|mio|cells|))/(?:([mun]?)l|mm3|cumm)")
_EXPONENT = {"k": 3, "": 0, "d": -1, "m": -3, "u": -6, "n": -9, "p": -12, "f": -15}
_SPELLING = str.maketrans("μ⁰¹²³⁴⁵⁶⁷⁸⁹", "u0123456789", " ^*×x")


def is_unit(text: str) -> bool:
    """Whether the whole text is a unit of measurement."""
    return _IS_UNIT.fullmatch(text) is not None


def split_unit(heading: str) -> tuple[str, str]:
    """A heading's name and unit: `Old` and `mg/dL` from `Old (mg/dL)`. `Old (serum)` stays whole."""
    for match in _BRACKETED.finditer(heading):
        if is_unit(match[1].strip()):
            return " ".join((heading[: match.start()] + heading[match.end() :]).split()), match[1].strip()
    if trailing := _TRAILING.search(heading):
        return heading[: trailing.start()], trailing[1]
    if snake := _SNAKE_CASE.search(heading):
        return heading[: snake.start()], f"{snake[1]}/{snake[2]}L"
    return heading, heading if "/" in heading[1:] and is_unit(heading) else ""


def unit_key(unit: str) -> str:
    """A key that is equal for spellings of one unit, and for units of one size, such as ng/mL and µg/L.

    >>> unit_key("ng/mL") == unit_key("µg/L")
    True
    """
    key = unit.casefold().translate(_SPELLING).replace("mc", "u").replace("iu", "u").replace("10e", "10")
    key = re.sub(r"cps?(?=/)", "copies", key).replace("giga", "109").replace("tera", "1012")
    if match := _CONCENTRATION.fullmatch(key):
        return f"{match[2]}/l {_EXPONENT[match[1]] - _EXPONENT[match[3]]}"
    if match := _COUNT.fullmatch(key):
        power = int(match[1]) if match[1] else {"k": 3, "thou": 3, "m": 6, "mio": 6}.get(match[2], 0)
        return f"cells/l {power - _EXPONENT.get(match[3], -6)}"
    return {"sec": "s", "secs": "s", "seconds": "s", "percent": "%"}.get(key, key)
