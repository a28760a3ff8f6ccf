"""From an experiment's files to its entries, or to the questions in the way."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mcreport.ingest.entries import Experiment
from mcreport.ingest.experiments.layout import Layout
from mcreport.study.settings import Study

if TYPE_CHECKING:
    import pandas


def read_experiment(
    data: "Sequence[Path] | pandas.DataFrame", kind: str, layout: Layout, study: Study
) -> Experiment:
    raise NotImplementedError
