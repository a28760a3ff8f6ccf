"""The part of a check that does not depend on the data."""

from dataclasses import dataclass
from typing import Any

from mcreport.kinds.comparison.results import Check
from mcreport.kinds.verdicts import Status

OURS = "mcreport's own rule"
NO_ACTION = "No action is needed."


@dataclass(frozen=True)
class Rule:
    """A check's title, threshold and source, with methods that make its result."""

    title: str
    threshold: str
    source: str

    def gives(self, status: Status, summary: str, advice: str, **values: Any) -> Check:
        return Check(self.title, status, summary, self.threshold, self.source, advice, values)

    def warns_if(self, troubled: bool, summary: str, advice: str, **values: Any) -> Check:
        return self.gives(
            "warn" if troubled else "pass", summary, advice if troubled else NO_ACTION, **values
        )

    def not_assessed(self, advice: str) -> Check:
        return self.gives("not-assessed", "Not assessed", advice)
