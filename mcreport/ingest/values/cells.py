"""One result as an analyser or a person writes it: a number, a limit, or a code for no result."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from mcreport.errors import InputError
from mcreport.ingest.dataset import MethodResults
from mcreport.ingest.values.units import is_unit
from mcreport.study.decimal_marks import other_mark

# Analysers and statistics packages write 9.99E+99, 9.9E+37 and the like for a failed measurement.
FAILURE_CODE = 9e37
# Leads the text of a cell that its workbook or frame holds as a number, so has no decimal mark to decide.
STORED_NUMBER = "\x1f"
# How Python, NumPy and pandas print a missing value, casefolded.
PYTHON_MISSING = ("none", "nan", "<na>")

_BELOW = r"<=|=<|<|≤|≦|⩽|less than|below|lt"
_ABOVE = r">=|=>|>|≥|≧|⩾|greater than|more than|above|gt"
_SIGN = rf"(?:(?P<below>{_BELOW})|(?P<above>{_ABOVE}))"
_FLAG = r"hh?|ll?|hi|lo|high|low|n|a|crit|critical|[*!↑↓]{1,2}"
_RESULT = re.compile(
    rf"=? ?{_SIGN}? ?(?P<number>[-+]? ?[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?(?:e[-+]?[0-9]{{1,3}})?)"
    rf" ?(?P<unit>.*?) ?(?:(?<![a-zμµ/])[(\[]?(?:{_FLAG})[)\]]?\*?)?",
    re.IGNORECASE,
)
_NUMBER = {
    mark: re.compile(
        rf"[-+]? ?(?:[0-9]*|[1-9][0-9]{{0,2}}(?P<gap>[{gap}' ])(?:[0-9]{{3}}(?P=gap)|[0-9]{{2}}(?P=gap))*"
        rf"[0-9]{{3}})(?:[{mark}][0-9]*)?(?:[eE][-+]?[0-9]+)?"
    )
    for mark, gap in (".,", ",.")
}
_LIMIT_NAME = (
    r"(?:[lu]?lo[qdb]|[lmr]?dl|[lu]l|amr|test|range|limit|(?:tit(?:er|re) )?(?:min|max)|linearity"
    r"|measuring range)"
)
_UNSTATED_LIMIT = re.compile(
    rf"{_SIGN} ?{_LIMIT_NAME}?|(?P<absent>n\.? ?d\.?|not detected|non-?detect(?:ed)?|undetect(?:ed|able)"
    r"|target not detected|bl[qd]|bloq|blod|bdl|bql|tnd)|(?P<over>al[qd]|aloq)",
    re.IGNORECASE,
)
_FAILURE = (
    r"qns|tnp|dnr|ins|insuff\.?|insufficient(?: sample| volume)?|quantity not sufficient|short(?: sample)?"
    r"|no (?:result|sample|value|data)|not (?:done|run|tested|measured|available|performed)|missing|pending"
    r"|error|fail(?:ed)?|invalid|cancell?ed|rejected|clot(?:ted)?|ha?emoly[sz](?:ed|is)|lipa?emic|icteric"
    r"|see (?:comments?|notes?|below|report)|hemo|cnc|h[aä]e?molytisch|lip[aä]e?misch|geronnen|storniert"
    r"|verworfen|zu wenig mat(?:erial|\.)?|z\. ?w\. ?mat\.?|h[eé]molys[eé]|coagul[eé]|annul[eé]"
)
FAILURE = re.compile(_FAILURE, re.IGNORECASE)
_NO_RESULT = re.compile(
    r"[-+*?#.,_/ ]+|\? ?[0-9.,]+|xx+|\*+[0-9.]+|#[a-z/0_]+[!?]?|err ?:? ?[0-9]*|n[./]? ?[arstv]\.?|nan|nat"
    rf"|<na>|null|none|\\n|{_FAILURE}",
    re.IGNORECASE,
)
_SIMPLE = re.compile(r"[0-9]{1,15}(?:[.,][0-9]{1,20})?")
FRACTION = re.compile(r"([0-9]{1,9}) ?(?:/|of) ?([0-9]{1,9})(?: ?\([0-9., ]+%\))?")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_TYPOGRAPHY = str.maketrans("−–—‐‑’", "-----'", "\u200b\u200e\u200f\u2060\u2063\u2064\ufeff") | _FULL_WIDTH


class ParsedCell(NamedTuple):
    """What one cell says: a value, a side of −1 (below it) or +1 (above it), and a unit.

    `value` is NaN for no result, and for a limit that is not stated, such as `<LoQ`.
    """

    value: float
    side: int = 0
    unit: str = ""


NO_RESULT = ParsedCell(math.nan)


def tidy(text: str) -> str:
    """Text without stray spaces, typographic dashes, or the marks that keep a spreadsheet cell as text."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_TYPOGRAPHY))
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    return " ".join(text.split()).removeprefix("'")


def tidied(texts: list[str]) -> list[str]:
    """`tidy` for a column, which mostly needs nothing done."""
    joined = "\0".join(texts)
    if joined.isascii() and not re.search(r"""[\s'"]""", bare := joined.replace(STORED_NUMBER, "")):
        return texts if len(bare) == len(joined) else bare.split("\0")
    known = {text: tidy(text) for text in set(texts)}
    return list(map(known.__getitem__, texts))


def cell_text(value: Any) -> str:
    """A workbook's or a frame's cell as text. Dates come out in ISO form, which no number resembles."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | int | np.number) and not isinstance(value, bool):
        return STORED_NUMBER + str(value).removesuffix(".0") if math.isfinite(value) else str(value)
    return str(value)


def parse_number(text: str, decimal: str) -> float | None:
    """Parse a number with this decimal mark, and thousands separators only where they can stand; or None.

    >>> parse_number("1,234", "."), parse_number("1,234", ","), parse_number("1,2", ".")
    (1234.0, 1.234, None)
    """
    match = _NUMBER[decimal].fullmatch(text)
    if not match:
        return None
    try:
        return float(text.replace(match["gap"] or " ", "").replace(" ", "").replace(decimal, "."))
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def parse_cell(text: str, decimal: str) -> ParsedCell | None:
    """Parse a number, a limit or a code for no result. Any other text gives None.

    >>> parse_cell("<0,5 mg/L", ",")
    ParsedCell(value=0.5, side=-1, unit='mg/L')
    """
    text = tidy(text)
    if len(text) > 80:
        return None
    if match := _RESULT.fullmatch(text):
        value = parse_number(match["number"], decimal)
        if value is None or (match["unit"] and not is_unit(match["unit"])):
            return None
        side = -1 if match["below"] else 1 if match["above"] else 0
        return ParsedCell(value, side, match["unit"]) if abs(value) < FAILURE_CODE else NO_RESULT
    if not text or _NO_RESULT.fullmatch(text):
        return NO_RESULT
    if match := _UNSTATED_LIMIT.fullmatch(text):
        return ParsedCell(math.nan, -1 if match["below"] or match["absent"] else 1)
    return None


def parse_either_mark(text: str, first: str = ".") -> ParsedCell | None:
    """Parse a cell with the `first` decimal mark or, if that fails, with the other."""
    return parse_cell(text, first) or parse_cell(text, other_mark(first))


def rounding_tolerance(text: str) -> float:
    """How far a value can be from the number written: half its last decimal place, to six places."""
    decimals = len(re.split("[.,]", text + ".")[1])
    # A little over a half, for binary error.
    return 0.5001 * 10.0 ** -min(decimals, 6)


def same_name(first: str, second: str) -> bool:
    """Whether two names are equal but for letter case and stray spaces."""
    return tidy(first).casefold() == tidy(second).casefold()


def is_result(text: str) -> bool:
    """Whether a cell is a number or a limit under either decimal mark, as opposed to a label or a gap."""
    if _SIMPLE.fullmatch(text):
        return True
    cell = parse_either_mark(text)
    return cell is not None and (cell.side != 0 or not math.isnan(cell.value))


def rough_number(text: str) -> float:
    """A cell's number under either decimal mark, or NaN: for telling what a column is, not for results."""
    cell = parse_either_mark(text)
    return cell.value if cell and not cell.side else math.nan


def read_values(values: Any, label: str) -> MethodResults:
    """One method's results from an array, a list or a Series of numbers or strings such as "<0.5"."""
    array = np.asarray(values) if hasattr(values, "dtype") else np.array(values, dtype=object)
    if array.ndim != 1 or array.dtype.kind not in "fiuOUT":
        raise InputError(f"{label} must be a flat list, array or Series of results, one for each sample.")
    side = np.zeros(len(array), np.int8)
    if array.dtype.kind in "fiu":
        # Widening float32 0.1 would give 0.10000000149, and rank fits decide ties on the decimal values.
        value = (array.astype(str) if array.dtype == np.float32 else array).astype(np.float64)
    else:
        items = array.tolist()
        if set(map(type, items)) <= {float}:
            value = array.astype(np.float64)
        else:
            texts = list(map(str, items))
            known: dict[str, ParsedCell] = {}
            for position, text in enumerate(texts):
                if text not in known:
                    known[text] = _stated_cell(text, label, position)
            value = np.array([known[text].value for text in texts])
            side = np.array([known[text].side for text in texts], np.int8)
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):
        value[values.mask] = np.nan
    if (infinite := np.flatnonzero(np.isinf(value))).size:
        raise InputError(f"{label}[{infinite[0]}] is infinite. Correct it, or use NaN for no result.")
    return MethodResults(value, side)


def _stated_cell(text: str, label: str, position: int) -> ParsedCell:
    if tidy(text).casefold() in ("", *PYTHON_MISSING):
        return NO_RESULT
    cell = None if "," in text else parse_cell(text, ".")
    if cell is None or cell.unit or math.isnan(cell.value):
        raise InputError(
            f"{label}[{position}] is {text[:40]!r}, which is not a result. Give a number with a decimal "
            "point, a limit such as '<0.5' or '>500', or None for no result."
        )
    return cell
