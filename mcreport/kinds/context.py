"""The settings and earlier results that an experiment's analysis is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar, cast

from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.section import Measured
from mcreport.study.experiment_settings import ExperimentData
from mcreport.study.settings import Analyte

Keys = TypeVar("Keys")


@dataclass(frozen=True)
class Context:
    """The inputs of an analysis, other than the experiment's own data.

    `data` is the kind's section of the study file, and `measured` the imprecision that earlier kinds found.

    `comparison()` gives this analyte's method comparison, if it has one. That uses all that has been
    measured, so a kind that measures imprecision must not call it.
    """

    settings: Analyte
    data: ExperimentData = field(default_factory=ExperimentData)
    measured: Mapping[str, Measured] = field(default_factory=dict)
    comparison: Callable[[], AnalyteResult | None] = lambda: None

    def keys(self, own: type[Keys]) -> Keys:
        """The settings as the kind's own `Keys`, which `Analyte` inherits."""
        return cast(Keys, self.settings)
