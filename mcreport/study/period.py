"""When the testing was done."""

import datetime
from typing import Self

from pydantic import model_validator

from mcreport.study.model import SettingsModel


class Period(SettingsModel):
    """The days of testing. They are never taken from the data, where a date may identify a patient."""

    first_day: datetime.date | None = None
    last_day: datetime.date | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.first_day and self.last_day and self.last_day < self.first_day:
            raise ValueError("last_day is before first_day. Write each as year-month-day")
        return self
