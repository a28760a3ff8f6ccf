"""The director's decision on one analyte, as the study file gives it."""

import datetime
from typing import Literal

from mcreport.study.section import Section

Approval = Literal["approved", "approved-with-conditions", "rejected"]


class Decision(Section):
    """It changes no verdict. `reason` also holds any conditions."""

    outcome: Approval
    reason: str = ""
    effective: datetime.date | None = None
