"""Keeping out of the outputs any numbers that may not be results."""

from dataclasses import replace

import numpy as np

from mcreport.ingest.dataset import AnalyteData, Dataset, MethodResults
from mcreport.ingest.values.names import is_common_analyte


def is_doubtful(data: AnalyteData) -> bool:
    """Whether an analyte may be no test at all, but weights, say: unfamiliar, unitless and one-sided."""
    one_sided = bool(np.isnan(data.x.value).all() or np.isnan(data.y.value).all())
    return one_sided and bool(data.problem) and not (data.unit or is_common_analyte(data.name))


def withheld(dataset: Dataset) -> Dataset:
    """The dataset without the doubtful analytes' numbers. They keep their names and their rows."""

    def emptied(data: AnalyteData) -> AnalyteData:
        nothing = MethodResults(np.full(len(data.sample), np.nan), np.zeros(len(data.sample), np.int8))
        return replace(data, x=nothing, y=nothing)

    return replace(
        dataset, analytes=[emptied(each) if is_doubtful(each) else each for each in dataset.analytes]
    )
