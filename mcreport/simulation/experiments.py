"""The scenarios of the other kinds of experiment, as the simulator runs them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mcreport.kinds.scenario import KindScenario
from mcreport.kinds.study import analyse_entries
from mcreport.registry import part
from mcreport.simulation.scenario import Analysis
from mcreport.simulation.trial import Trial, verdict_events
from mcreport.stats.fits import Estimate


@dataclass(frozen=True)
class ExperimentScenario:
    """Adapts a kind's scenario to the runner."""

    scenario: KindScenario
    analyses = (Analysis(),)

    @property
    def name(self) -> str:
        return self.scenario.name

    def truths(self) -> Iterator[tuple[str, float]]:
        """The label and true value of each requirement whose accuracy is measured."""
        yield from self.scenario.true.items()

    def trials(self, replicate: int, rng: np.random.Generator) -> list[Trial]:
        """Simulate and analyse one study."""
        section = analyse_entries(self.scenario.kind, self.scenario.draw(rng), self.scenario.context)
        found = {each.label: each.found for each in section.requirements}
        events = {f"accepted: {each.label}": each.verdict == "accepted" for each in section.requirements}
        estimates = [found.get(label, Estimate(np.nan)) for label in self.scenario.true]
        return [Trial(estimates, verdict_events(section.verdict) | events)]


def scenarios_of(kind: str) -> list[ExperimentScenario]:
    """The scenarios that a kind of experiment defines."""
    return list(map(ExperimentScenario, part(kind, "scenarios").scenarios()))
