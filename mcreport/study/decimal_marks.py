"""The two decimal marks, and the numbers that do not show which of them is meant.

Results (`ingest.detect.decimals`) and settings (`study.cells.notation`) share this test. They settle such a
number by different evidence: a column has its other results, and a setting only its cell and its file.
"""

import re

MARKS = ".,"

_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def other_mark(mark: str) -> str:
    """The comma for the point, and the point for the comma."""
    return MARKS.replace(mark, "")


def is_ambiguous(number: str) -> bool:
    """Whether the number's mark could be decimal or separate thousands, as in 1,234 but not 0,234."""
    return _AMBIGUOUS.fullmatch(number) is not None
