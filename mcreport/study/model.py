"""The base model and the number types of all settings."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, field_validator

from mcreport.display import with_hints

Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Positive = Annotated[Number, Field(gt=0)]


class SettingsModel(BaseModel):
    """A table of settings, which is immutable and refuses unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True, defer_build=True
    )

    @field_validator("*")
    @classmethod
    def _never_a_hint(cls, value: object) -> object:
        # Between the marks of a hint, a user's words would be left out of the report.
        return with_hints(value) if isinstance(value, str) else value
