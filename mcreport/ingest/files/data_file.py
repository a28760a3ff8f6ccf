"""From a file or a data frame to its grids."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.files.grid import Content, DataFile, Grid
from mcreport.ingest.files.rows import LazyRows
from mcreport.ingest.files.text import text_grid
from mcreport.ingest.files.workbook import WORKBOOK_SIGNATURES, workbook_grids
from mcreport.ingest.values.cells import cell_text

if TYPE_CHECKING:
    import pandas


def open_file(path: Path, encoding: str | None = None, separator: str | None = None) -> DataFile:
    """Open a text file as one grid, or a workbook as its sheets. `encoding` and `separator` are for text."""
    try:
        limits.enforce_size(path.stat().st_size, path.name)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the name, and close the file in other programs."
        ) from None
    return open_bytes(data, path.name, encoding, separator)


def open_bytes(data: bytes, name: str, encoding: str | None = None, separator: str | None = None) -> DataFile:
    """As `open_file`, for a file that has been read."""
    # Exports named .xls are often text, so the first bytes decide and the extension does not.
    if data.startswith(WORKBOOK_SIGNATURES):
        grids = workbook_grids(data, name)
    else:
        grids = (text_grid(data, name, encoding, separator),)
    return DataFile(name, hashlib.sha256(data).hexdigest(), grids)


def open_frame(frame: "pandas.DataFrame") -> DataFile:
    """Open a data frame as if it were a file: its headings are row 1, and a named index is a column."""
    place = "The data frame"
    limits.enforce(len(frame), limits.MAX_ROWS, "rows", place)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns = [[name, *_texts(cells)] for name, (_, cells) in zip(names, frame.items(), strict=True)]
    content = Content(LazyRows(lambda: map(list, zip(*columns, strict=True))))
    return DataFile(place, "", (Grid("", place, lambda: content, separator=","),))


def _texts(cells: "pandas.Series") -> list[str]:
    return [
        "" if gap else cell_text(value) for value, gap in zip(cells.to_numpy(), cells.isna(), strict=True)
    ]
