"""One series of the measurements, with an entry for each source row."""

import numpy as np

from mcreport.ingest.dataset import INVALID
from mcreport.ingest.labels import Mask
from mcreport.ingest.mapping import Mapping, axis_of
from mcreport.ingest.measurements import Measurements, Series, Status


class Part:
    """One series, with an entry for each source row.

    `values` and `sides` have a column for each replicate.
    """

    def __init__(self, measurements: Measurements, series: Series, mapping: Mapping) -> None:
        self.series, self.table = series, mapping.tables[series.table]
        self.axis = axis_of(series.method)
        self.notes = list(series.notes)
        rows = slice(series.span.start, series.span.stop, series.width)
        self.row, self.line, self.run = (
            measurements.row[rows],
            measurements.line[rows],
            measurements.run[rows],
        )
        self.sample = measurements.sample[rows]
        self.groups = {name: labels[rows] for name, labels in measurements.groups.items()}
        self.sd = None if np.isnan(measurements.sd[rows]).all() else measurements.sd[rows]
        self.values = measurements.value[series.span].reshape(-1, series.width)
        self.sides = measurements.side[series.span].reshape(-1, series.width)
        self.remarks = measurements.remark[series.span]
        status = measurements.status[rows]
        self.unrequested, self.identical = status == Status.UNREQUESTED, status == Status.IDENTICAL
        self.control = status == Status.CONTROL
        if self.unrequested.any():
            self.control |= np.isin(self.row, list(self.table.controls))

    def __len__(self) -> int:
        return len(self.row)

    @property
    def empty(self) -> Mask:
        """The rows with no result in any replicate."""
        return np.asarray(
            (np.isnan(self.values) | (self.series.calls & (self.values == INVALID))).all(axis=1)
        )
