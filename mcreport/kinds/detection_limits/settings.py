"""The keys that a study of detection limits adds to `[analytes.NAME]`."""

from typing import Self

from pydantic import Field, model_validator

from mcreport.study.allowance_fields import TotalError
from mcreport.study.cells.allowances import TOTAL_ERROR
from mcreport.study.cells.columns import NUMERIC, Criteria, Criterion, Rule
from mcreport.study.cells.forms import PERCENT, POSITIVE, SIGNED
from mcreport.study.model import Number, Positive, SettingsModel


class Keys(SettingsModel):
    """The claimed limits, what defines the LoQ, and which samples are blanks."""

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


def _order_problem(loq: float | None, lod: float | None, lob: float | None) -> str:
    if lob is not None and any(claim is not None and claim <= lob for claim in (lod, loq)):
        return "The LoD and the LoQ must be above the LoB. Check whether the claims are swapped."
    if lod is not None and loq is not None and loq < lod:
        return "The LoQ cannot be below the LoD. Check whether the claims are swapped."
    return ""


def _cv_problem(cv: float | None) -> str:
    return (
        "" if cv is None or 1 <= cv <= 50 else "Write a percentage from 1 to 50, such as 20 for a CV of 20%."
    )


CRITERIA = Criteria(
    own=(
        Criterion("claimed_lob", "Claimed LoB", "The claimed limit of blank, such as 0.07.", SIGNED),
        Criterion("claimed_lod", "Claimed LoD", "The claimed limit of detection, such as 0.3.", POSITIVE),
        Criterion("claimed_loq", "Claimed LoQ", "The claimed limit of quantitation, such as 0.5.", POSITIVE),
        Criterion("loq_cv", "CV at the LoQ (%)", "The CV that defines the LoQ, such as 20.", PERCENT),
        Criterion(
            "loq_total_error",
            "Total error at the LoQ",
            "The total error that defines the LoQ, such as 30%.",
            TOTAL_ERROR,
        ),
    ),
    shared=(*NUMERIC, "limits", "total_allowable_error", "allowable_source"),
    main=("unit", "claimed_lob", "claimed_lod", "claimed_loq", "loq_cv"),
    enough=(
        ("claimed_lob",),
        ("claimed_lod",),
        *(("claimed_loq", goal) for goal in ("loq_cv", "loq_total_error", "total_allowable_error")),
    ),
    rules=(
        Rule(("claimed_loq", "claimed_lod", "claimed_lob"), _order_problem),
        Rule(("loq_cv",), _cv_problem),
    ),
)
