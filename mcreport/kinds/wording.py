"""Phrases that several kinds of study use in their sentences and tables."""

from collections.abc import Iterable

from mcreport.display import as_measured, listed
from mcreport.stats.pairs import ABOVE, BELOW

SIGNS = {BELOW: "<", ABOVE: ">"}


def row_numbers(numbers: Iterable[int], most: int = 8) -> str:
    """Names the rows of a file, each once, and at `most` so many.

    >>> row_numbers([3, 3, 7])
    'rows 3 and 7'
    """
    distinct = list(dict.fromkeys(numbers))
    return f"row{'s' * (len(distinct) > 1)} {listed(list(map(str, distinct)), most)}"


def as_reported(value: float, side: int) -> str:
    """A result, with its < or > if it is censored.

    >>> as_reported(0.5, BELOW)
    '<0.5'
    """
    return SIGNS.get(side, "") + as_measured(value)
