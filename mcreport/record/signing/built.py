"""Where the PDF as built ends. A signature is appended, and leaves those bytes as they were."""

import re

_ENDING = re.compile(rb"\nstartxref\n(\d{1,10})\n%%EOF\n?")
_TABLE = re.compile(rb"xref\n0 \d+\n(?:\d{10} \d{5} [fn]\s\s)++trailer\n")


def unsigned_length(pdf: bytes) -> int:
    """The length of the first revision; all of `pdf` if it is not laid out as a build leaves it."""
    for ending in _ENDING.finditer(pdf):
        # A title or an attachment may hold the same words, but they will not point at the table.
        if _TABLE.match(pdf, int(ending[1]), ending.start()):
            return ending.end()
    return len(pdf)
