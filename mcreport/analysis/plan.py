"""What defaults decided for one analyte. A record keeps it, so that later defaults cannot disturb it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from mcreport.analysis.evidence import Evidence
from mcreport.analysis.primary import Choice, choose_primary
from mcreport.stats.methods import valid_interval
from mcreport.stats.pairs import Options


@dataclass(frozen=True)
class Plan:
    """`choices` has the primary model for each set of samples that is judged; `intervals` is by method."""

    seed: int = Options.seed
    resamples: int = Options.resamples
    choices: Mapping[str, Choice] = field(default_factory=dict)
    intervals: Mapping[str, str] = field(default_factory=dict)


def _spelt_out(choice: Choice) -> Choice:
    stand_in = choice.stand_in and _spelt_out(choice.stand_in)
    return replace(choice, interval=valid_interval(choice.method, choice.interval), stand_in=stand_in)


class Planner:
    """Follows a plan where it has an answer, and the rule elsewhere. `departures` is where they disagree."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.choices: dict[str, Choice] = {}
        self.departures: list[tuple[Choice, Choice]] = []

    def choose(self, samples: str, evidence: Evidence) -> Choice:
        usual = _spelt_out(choose_primary(evidence))
        choice = self.choices[samples] = self.plan.choices.get(samples, usual)
        if choice != usual:
            self.departures.append((choice, usual))
        return choice
