"""The director's decision on one analyte, as the study file gives it."""

import datetime
from typing import Literal

from pydantic import Field, model_validator

from mcreport.study.model import SettingsModel

Approval = Literal["approved", "approved-with-conditions", "rejected"]


class Decision(SettingsModel):
    """The director's decision, which changes no verdict. `reason` also holds any conditions."""

    outcome: Approval
    reason: str = ""
    effective: datetime.date | None = None
    # The browser page's fingerprints of the files and criteria that were decided on. Records leave it out.
    made_on: str = Field(default="", exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _in_braces(cls, given: object) -> object:
        if isinstance(given, str):
            raise ValueError(f'write it in braces, as decision = {{ outcome = "{given}", reason = "..." }}')
        return given
