"""From one file, two files or a data frame to paired measurements."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mcreport.errors import InputError
from mcreport.ingest import columns, limits
from mcreport.ingest.counts import expanded
from mcreport.ingest.dataset import Dataset, Source
from mcreport.ingest.headings import Heading, name_role, shared_name
from mcreport.ingest.layout import Hints, X, Y
from mcreport.ingest.layouts import both_methods_layout, one_method_layout
from mcreport.ingest.methods import order_methods
from mcreport.ingest.panel import read_panel
from mcreport.ingest.parts import Export
from mcreport.ingest.rows import refuse_oversize
from mcreport.ingest.sheets import Placed, method_sheets, placed_sheets, sheet_tables
from mcreport.ingest.table import Table, find_table
from mcreport.ingest.text_files import text_rows
from mcreport.ingest.values.cells import cell_text, tidy
from mcreport.ingest.withholding import withheld
from mcreport.ingest.workbooks import Workbook
from mcreport.study.settings import Study

if TYPE_CHECKING:
    import pandas

# Exports named .xls are often text, so the first bytes decide and the extension does not.
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Tables = dict[str, Table]


def read_files(paths: Sequence[Path], study: Study) -> Dataset:
    """Read one CSV, TSV, xlsx, xls or ods file, or the comparative method's and then the candidate's."""
    return withheld(read_unscreened(paths, study))


def read_unscreened(paths: Sequence[Path], study: Study) -> Dataset:
    """As `read_files`, with the numbers of doubtful analytes: for matching test codes, never for output."""
    if len(paths) not in (1, 2):
        raise InputError(
            f"{len(paths)} data files were given. Give one with both methods' results, or two: the "
            "comparative method's, then the candidate's."
        )
    return _one_file(paths[0], study) if len(paths) == 1 else _two_files(paths, study)


def _one_file(path: Path, study: Study) -> Dataset:
    hints, notes = Hints.of(study, X), tuple[str, ...]()
    tables, digest = _load(path, hints)
    if isinstance(study.data.sheet, tuple):
        tables |= _load(path, Hints.of(study, Y))[0]
        labels = study.data.sheet
        sheets = list(tables) if len(tables) == 2 else []
    elif sheets := method_sheets(tables, hints):
        labels, notes = order_methods(sheets, hints, path.name)
        sheets = list(labels)
    if sheets:
        if len(tables) > 2:
            notes += (f"Only sheets {sheets[X]!r} and {sheets[Y]!r} were read.",)
        # Here x and y may have named the sheets, and then they name no column.
        spent = {
            key: None
            for key in "xy"
            if (getattr(study.data, key) or "").casefold() in map(str.casefold, sheets)
        }
        study = study.model_copy(update={"data": study.data.model_copy(update=spent)})
        x, y = _exports_by_method([{name: tables[name]} for name in sheets], [path.name] * 2, study)
        exports = x + y
    else:
        placed = placed_sheets(tables, path.name, hints, partial(both_methods_layout, hints=hints))
        exports = _exports(placed, hints)
        labels = _labels(placed)
    source = Source(path.name, digest, _rows(exports))
    dataset = read_panel(exports, labels, study, _stem(path), (source,))
    return replace(dataset, notes=notes + dataset.notes)


def _two_files(paths: Sequence[Path], study: Study) -> Dataset:
    tables, digests = zip(
        *(_load(path, Hints.of(study, axis)) for axis, path in enumerate(paths)), strict=True
    )
    names = [path.name for path in paths]
    if digests[X] == digests[Y] and tables[X].keys() == tables[Y].keys():
        raise InputError(f"{names[X]} and {names[Y]} are the same file. Give each method's own export.")
    x, y = _exports_by_method(tables, names, study)
    sources = tuple(map(Source, names, digests, (_rows(x), _rows(y))))
    stems = _stem(paths[X]), _stem(paths[Y])
    labels = stems if stems[X].casefold() != stems[Y].casefold() else ("x", "y")
    dataset = read_panel(x + y, labels, study, shared_name(*stems) or "Analyte", sources)
    if name_role(stems[X]) > 1 or name_role(stems[Y]) < -1:
        note = (
            f"{names[X]} was taken as the comparative method (x) and {names[Y]} as the candidate (y). "
            "If that is wrong, give them in the other order."
        )
        return replace(dataset, notes=(note, *dataset.notes))
    return dataset


def read_frame(frame: "pandas.DataFrame", study: Study) -> Dataset:
    """Read a frame laid out as a file would be. Messages count its rows from 0, as `iloc` does."""
    place = "The data frame"
    limits.enforce(len(frame), limits.MAX_ROWS, "rows", place)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    texts = [
        ("" if gap else cell_text(value) for value, gap in zip(cells.to_numpy(), cells.isna(), strict=True))
        for _, cells in frame.items()
    ]
    rows = ((number, list(row)) for number, row in enumerate(zip(*texts, strict=True)))
    table = Table(place, [Heading.parse(column, tidy(name)) for column, name in enumerate(names)], rows, ",")
    hints = Hints.of(study, X)
    table = expanded(table, hints)
    placed = [Placed(table, both_methods_layout(table, hints))]
    return withheld(read_panel(_exports(placed, hints), _labels(placed), study, "Analyte", ()))


def _stem(path: Path) -> str:
    return path.stem.replace("_", " ")


def _rows(exports: list[Export]) -> int:
    return sum(len(set(export.table.numbers[export.samples.rows].tolist())) for export in exports)


def _labels(placed: list[Placed]) -> tuple[str, str]:
    labels = {each.layout.labels for each in placed}
    return labels.pop() if len(labels) == 1 else ("x", "y")


def _file_bytes(path: Path) -> bytes:
    try:
        limits.enforce_size(path.stat().st_size, path.name)
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the name, and close the file in other programs."
        ) from None


def _load(path: Path, hints: Hints) -> tuple[Tables, str]:
    """The file's tables by the names of their sheets, and its SHA-256."""
    data = _file_bytes(path)
    digest = hashlib.sha256(data).hexdigest()
    if data.startswith(_WORKBOOK_SIGNATURES):
        tables = sheet_tables(Workbook(data, path.name), path.name, hints)
    else:
        rows, separator = text_rows(data, path.name)
        tables = {"": find_table(rows, path.name, hints.named, separator)}
    return {name: expanded(table, hints) for name, table in tables.items()}, digest


def _exports(placed: list[Placed], hints: Hints) -> list[Export]:
    for each in placed:
        refuse_oversize(each.table, each.layout)
    return [
        Export(table, layout, hints, name)
        for each in placed
        for table, layout, name in ([each] if each.layout.is_side_by_side else _with_ids([each], [hints]))
    ]


def _exports_by_method(tables: Sequence[Tables], places: list[str], study: Study) -> list[list[Export]]:
    hints = [_own_hints(study, axis, tables) for axis in (X, Y)]
    sides = [
        placed_sheets(tables[axis], places[axis], own, partial(one_method_layout, hints=own, axis=axis))
        for axis, own in enumerate(hints)
    ]
    for each in sides[X] + sides[Y]:
        refuse_oversize(each.table, each.layout)
    placed = iter(_with_ids(sides[X] + sides[Y], [hints[axis] for axis in (X, Y) for _ in sides[axis]]))
    return [
        [Export(table, layout, own, name) for _, (table, layout, name) in zip(side, placed, strict=False)]
        for side, own in zip(sides, hints, strict=True)
    ]


def _own_hints(study: Study, axis: int, tables: Sequence[Tables]) -> Hints:
    """A heading that is given once for two exports need only be in one of them."""
    hints = Hints.of(study, axis)

    def own(name: str | None) -> str | None:
        found = [any(columns.matching(table, name or "") for table in each.values()) for each in tables]
        return None if name and found[1 - axis] and not found[axis] else name

    return replace(hints, sample=own(hints.sample), analyte=own(hints.analyte), time=own(hints.time))


def _with_ids(placed: list[Placed], hints: list[Hints]) -> list[Placed]:
    """Pairing needs sample IDs in every table or, failing that, patients' numbers or names."""
    lacking = [
        each.table
        for each, own in zip(placed, hints, strict=True)
        if not own.sample and not columns.identifies_samples(each.table, each.layout.sample)
    ]
    if not lacking:
        return placed
    patients = [
        each.layout.sample
        if own.sample
        else columns.patient_column(each.table) or (None if each.table in lacking else each.layout.sample)
        for each, own in zip(placed, hints, strict=True)
    ]
    if not all(patients):
        raise columns.sample_needed(
            lacking[0], "Results are paired by sample ID, and no column plainly holds it."
        )
    return [
        each._replace(layout=replace(each.layout, sample=patient))
        for each, patient in zip(placed, patients, strict=True)
    ]
