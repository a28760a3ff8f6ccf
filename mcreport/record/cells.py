"""The cells of a record's CSV files."""

import math
from collections.abc import Sequence

import numpy as np

from mcreport.display import with_hints
from mcreport.stats.pairs import Floats, Sides


def text_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. Dropping one leading apostrophe undoes it."""
    text = with_hints(text)
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@'") or text[:1] in tuple("\t\r\n") else text


def number_cell(value: float | None) -> str:
    """A number with every digit, or an empty cell if it is missing or infinite."""
    return repr(float(value)).removesuffix(".0") if value is not None and math.isfinite(value) else ""


def result_cells(values: Floats, sides: Sides) -> list[str]:
    """Results as cells, with < or > before those that are censored."""
    signs = np.array(["<", "", ">"])[sides + 1].tolist()
    return [sign + number_cell(value) for sign, value in zip(signs, values.tolist(), strict=True)]


def numbers_in(cells: Sequence[str]) -> Floats:
    """The numbers in cells that `number_cell` wrote, with NaN for an empty one."""
    values = np.array([float(cell or "nan") for cell in cells])
    if np.isinf(values).any():
        raise ValueError("it holds an infinite number")
    return values


def results_in(cells: Sequence[str]) -> tuple[Floats, Sides]:
    """The values and sides of censoring in cells that `result_cells` wrote."""
    sides = np.array([cell.startswith(">") - cell.startswith("<") for cell in cells], dtype=np.int8)
    return numbers_in([cell.lstrip("<>") for cell in cells]), sides
