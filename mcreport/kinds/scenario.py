"""A known truth for one kind of experiment, for `mcreport simulate` to draw studies from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context


@dataclass(frozen=True)
class KindScenario:
    """A named way to draw simulated data, with the settings to analyse them under.

    `true` has the true value of any requirements whose accuracy and coverage are wanted, by label.
    """

    name: str
    kind: str
    draw: Callable[[np.random.Generator], Entries]
    context: Context
    true: Mapping[str, float] = field(default_factory=dict)
