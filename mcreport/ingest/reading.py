"""From a file or a data frame to paired measurements."""

import csv
import hashlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mcreport.errors import InputError
from mcreport.ingest.cells import read_values
from mcreport.ingest.dataset import AnalyteData, Dataset, RowStatus, Source
from mcreport.study.settings import Study

if TYPE_CHECKING:
    import pandas


def read_files(paths: Sequence[Path], study: Study) -> Dataset:
    if len(paths) != 1:
        raise InputError("Give one data file, with each sample's two results on one row.")
    data = paths[0].read_bytes()
    header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    columns = dict(zip(header, map(list, zip(*rows, strict=True)), strict=True))
    source = Source(paths[0].name, hashlib.sha256(data).hexdigest())
    return _dataset(columns, study, paths[0].stem.capitalize(), (source,))


def read_frame(frame: "pandas.DataFrame", study: Study) -> Dataset:
    return _dataset({str(name): list(map(str, frame[name])) for name in frame}, study, "Analyte", ())


def _dataset(columns: dict[str, list[str]], study: Study, name: str, sources: tuple[Source, ...]) -> Dataset:
    labels = study.data.x or "x", study.data.y or "y"
    if not set(labels) <= set(columns):
        raise InputError("Name the two columns of results with --x and --y.")
    x, y = (read_values(columns[label], label) for label in labels)
    status: list[RowStatus] = ["no-result" if gap else "paired" for gap in np.isnan(x.value + y.value)]
    sample = columns.get(study.data.sample or "sample") or [str(row + 1) for row in range(len(status))]
    name = next(iter(study.analytes)) if len(study.analytes) == 1 else name
    return Dataset([AnalyteData(name, "", sample, x, y, status, [""] * len(status))], *labels, sources)
