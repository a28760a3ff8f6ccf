"""Findings, which need attention, and guards, which prevent an acceptance.

Programs go by their codes, never by their words.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

# The gravest first: peculiar to this study, a check that fails or warns, and what most studies have.
Severity = Literal["particular", "failed", "warned", "routine"]


@dataclass(frozen=True)
class Finding:
    """A sentence for page one, with the numbers that it states. A check's finding has its key as `code`."""

    code: str
    severity: Severity
    text: str
    values: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Guard:
    """A condition that turns accepted into inconclusive.

    `reason` is a clause, and `remedy` says what to do about it.
    """

    code: str
    reason: str
    remedy: str = ""

    @property
    def sentence(self) -> str:
        return f"{self.reason[0].upper()}{self.reason[1:]}."
