"""The keys that a study of detection limits adds to `[analytes.NAME]`."""

from typing import Self

from pydantic import Field, model_validator

from mcreport.study.allowance_fields import TotalError
from mcreport.study.section import Number, Positive, Section


class Keys(Section):
    claimed_lob: Number | None = Field(None, description="The claimed limit of blank.", examples=[0.07])
    claimed_lod: Positive | None = Field(None, description="The claimed limit of detection.", examples=[0.3])
    claimed_loq: Positive | None = Field(
        None, description="The claimed limit of quantitation.", examples=[0.5]
    )
    loq_cv: Positive | None = Field(
        None, description="The CV in percent that defines the limit of quantitation.", examples=[20]
    )
    loq_total_error: TotalError = Field(
        None, description="The total error that defines the limit of quantitation.", examples=["30%"]
    )
    blank_samples: tuple[str, ...] | None = Field(
        None, description="The blanks, if their names do not say so.", examples=[["Diluent", "Pool 0"]]
    )

    @model_validator(mode="after")
    def _claims_rise(self) -> Self:
        lob, lod, loq = self.claimed_lob, self.claimed_lod, self.claimed_loq
        if lob is not None and any(claim is not None and claim <= lob for claim in (lod, loq)):
            raise ValueError("claimed_lod and claimed_loq must be above claimed_lob")
        if lod is not None and loq is not None and loq < lod:
            raise ValueError("claimed_loq cannot be below claimed_lod")
        if self.loq_cv is not None and not 1 <= self.loq_cv <= 50:
            raise ValueError("loq_cv is a percentage from 1 to 50: write 20 for a CV of 20%")
        return self
