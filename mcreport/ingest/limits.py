"""The sizes past which input is refused."""

from mcreport.errors import InputError

# These bound time and memory. Each is a judgement, but for the columns, which are as many as Excel has.
MAX_BYTES = 200_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 16_384
MAX_ANALYTES = 500
MAX_PAIRS = 200_000
# More rows for one ID suggest a control, or a column that holds no IDs.
MAX_REPEATS = 100
# A sheet is held as a full rectangle, at 32 bytes a cell, however few of its cells are filled.
MAX_SHEET_CELLS = 20_000_000


def enforce(
    count: int, limit: int, what: str, place: str, remedy: str = "Split it into smaller files."
) -> None:
    """Refuse the input at `place` if its `count` of `what` is over the limit."""
    if count > limit:
        raise InputError(f"{place} is over the limit of {limit:,} {what}. {remedy}")


def enforce_size(size: int, place: str) -> None:
    """Refuse a file of more than `MAX_BYTES`."""
    enforce(-(-size // 1_000_000), MAX_BYTES // 1_000_000, "MB", place)
