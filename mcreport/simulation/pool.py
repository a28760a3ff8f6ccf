"""Several scenarios summed up as one, to measure a rate on average over a family of truths."""

from collections.abc import Iterator
from dataclasses import astuple

import numpy as np

from mcreport.display import as_given
from mcreport.simulation.scenario import Analysis, Scenario
from mcreport.simulation.trial import Trial, run_trial
from mcreport.stats.fits import Estimate
from mcreport.study.model import SettingsModel


class Pool(SettingsModel):
    """Scenarios from which studies are drawn in turn. Each has one limit, and a true bias other than zero."""

    name: str
    members: tuple[Scenario, ...]
    analyses: tuple[Analysis, ...] = (Analysis(),)

    def truths(self) -> Iterator[tuple[str, float]]:
        """The name and true value of the one quantity that a trial estimates."""
        yield "bias at the limit ÷ true bias", 1.0

    def trials(self, replicate: int, rng: np.random.Generator) -> list[Trial]:
        """Simulate one study from the next member, and put it through each analysis."""
        member = self.members[replicate % len(self.members)]
        pairs, settings = member.draw(rng), member.settings()
        return [_comparable(run_trial(pairs, settings, analysis), member) for analysis in self.analyses]


def _comparable(trial: Trial, member: Scenario) -> Trial:
    """The trial with its limit unnamed and its bias divided by the true one, as members differ in both."""
    (limit,), (truth,) = member.limits, member.true_biases()
    own = f" at {as_given(limit)}"
    events = {name.replace(own, " at the limit"): happened for name, happened in trial.events.items()}
    if not trial.estimates:
        return Trial([], events)
    value, *ends = (figure / truth for figure in astuple(trial.estimates[2]))
    return Trial([Estimate(value, *sorted(ends))], events)
