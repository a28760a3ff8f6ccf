"""The keys that a study of detection limits adds to `[analytes.NAME]`."""

from pydantic import Field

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
