"""`mcreport.analyse`: from files or a data frame to results."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from mcreport.analysis.results import Results
from mcreport.analysis.study import analyse_study
from mcreport.errors import InputError
from mcreport.ingest.reading import read_files, read_frame
from mcreport.study.loading import Overrides, locate
from mcreport.study.settings import Study

if TYPE_CHECKING:
    import pandas

PathLike: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = "PathLike | Sequence[PathLike] | pandas.DataFrame"


def analyse(
    data: Input = ".",
    *,
    x: str | None = None,
    y: str | None = None,
    limits: Sequence[float] | None = None,
    allowable: str | float | Sequence[str | float] | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Results:
    """Run the checks and fits, and reach a verdict for each analyte.

    `data` is a data file, a study file, a folder that holds `study.toml`, or a data frame. The
    options override the study file. `progress` is told of each step as it begins.
    """
    overrides = Overrides(x, y, limits, allowable)
    progress("Reading the results")
    if hasattr(data, "columns"):
        study = overrides.on_study(Study())
        dataset = read_frame(data, study)  # type: ignore[arg-type]
    else:
        inputs = [data] if isinstance(data, str | os.PathLike) else data
        if not isinstance(inputs, Sequence) or not all(isinstance(i, str | os.PathLike) for i in inputs):
            raise InputError("Give the path of a data file, a study file or a folder, or a data frame.")
        study, files = locate([Path(item) for item in inputs])
        study = overrides.on_study(study)
        dataset = read_files(files, study)
    return analyse_study(dataset, study, overrides, progress)
