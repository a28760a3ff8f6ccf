"""From a file or a data frame to paired measurements."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.cells import cell_text, tidy
from mcreport.ingest.columns import Layout, choose_columns
from mcreport.ingest.dataset import Dataset, Source
from mcreport.ingest.headings import Heading
from mcreport.ingest.pairs import read_pairs
from mcreport.ingest.table import NoTable, Table, find_table
from mcreport.ingest.text_files import text_rows
from mcreport.ingest.workbooks import Workbook
from mcreport.study.data_settings import DataSettings
from mcreport.study.settings import Study

if TYPE_CHECKING:
    import pandas

# Exports named .xls are often text, so the first bytes decide and the extension does not.
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_files(paths: Sequence[Path], study: Study) -> Dataset:
    """Read a CSV, TSV, xlsx, xls or ods file that has each sample's two results on one row."""
    if len(paths) != 1:
        raise InputError(
            f"{len(paths)} data files were given. Put the pairs in one file, with each sample's two results "
            "on one row."
        )
    (path,) = paths
    data = _file_bytes(path)
    source = Source(path.name, hashlib.sha256(data).hexdigest())
    if data.startswith(_WORKBOOK_SIGNATURES):
        table, layout = _workbook_table(Workbook(data, path.name), path.name, study.data)
    else:
        rows, separator = text_rows(data, path.name)
        table = find_table(rows, path.name, study.data, separator)
        layout = choose_columns(table, study.data)
    del data
    return read_pairs(table, layout, study, path.stem.replace("_", " "), (source,))


def read_frame(frame: "pandas.DataFrame", study: Study) -> Dataset:
    """Read a frame laid out as a file would be. Messages count its rows from 0, as `iloc` does."""
    place = "The data frame"
    limits.enforce(len(frame), limits.MAX_ROWS, "rows", place)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns = [
        ("" if gap else cell_text(value) for value, gap in zip(cells.to_numpy(), cells.isna(), strict=True))
        for _, cells in frame.items()
    ]
    rows = ((number, list(row)) for number, row in enumerate(zip(*columns, strict=True)))
    table = Table(place, [Heading.parse(column, tidy(name)) for column, name in enumerate(names)], rows, ",")
    return read_pairs(table, choose_columns(table, study.data), study, "Analyte", ())


def _file_bytes(path: Path) -> bytes:
    try:
        limits.enforce_size(path.stat().st_size, path.name)
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the name, and close the file in other programs."
        ) from None


def _workbook_table(book: Workbook, place: str, settings: DataSettings) -> tuple[Table, Layout]:
    """The sheet that the settings name, or the only visible one that holds results."""
    names = book.visible_sheets
    if settings.sheet:
        names = [name for name in book.sheets if tidy(name).casefold() == tidy(settings.sheet).casefold()]
        if not names:
            sheets = listed(list(map(repr, book.sheets)), most=40)
            raise InputError(f"{place} has no sheet {settings.sheet!r}. Its sheets are {sheets}.")
    tables: dict[str, Table] = {}
    for name in names:
        try:
            tables[name] = find_table(book.rows(name), f"{place}, sheet {name!r}", settings)
        except NoTable:
            if len(names) == 1:
                raise
    if len(tables) == 1:
        (table,) = tables.values()
        return table, choose_columns(table, settings)
    layouts = {}
    for name, table in tables.items():
        with suppress(InputError):
            layouts[name] = choose_columns(table, settings)
    # Summary figures can pass for pairs, so only headings that name the methods outrank another table.
    if len(layouts) != 1 or any(layout.notes for layout in layouts.values()):
        found = (
            "more than one sheet with a table" if tables else "no sheet with results under a row of headings"
        )
        raise InputError(
            f"{place} has {found}. Its sheets are {listed(list(map(repr, names)), most=40)}. "
            'Name the one to read in the study file, as sheet = "..." under [data].'
        )
    ((name, layout),) = layouts.items()
    tables[name].notes.append(f"Only sheet {name!r} was read.")
    return tables[name], layout
