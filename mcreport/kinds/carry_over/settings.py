"""The carry-over that the laboratory allows."""

from pydantic import Field, field_validator

from mcreport.study.allowance_fields import OneAllowance
from mcreport.study.cells.allowances import TYPED
from mcreport.study.cells.columns import NUMERIC, Criteria, Criterion
from mcreport.study.model import SettingsModel


class Keys(SettingsModel):
    """The keys that carry-over adds to an analyte's settings."""

    allowable_carry_over: OneAllowance = Field(
        None, description="An amount, or a percentage of the high sample.", examples=["0.5%"]
    )

    @field_validator("allowable_carry_over", mode="before")
    @classmethod
    def _stated_outright(cls, spec: object) -> object:
        # Derived allowances are percentages of the result, where this one is of the high sample.
        if not (spec is None or isinstance(spec, str | int | float)):
            raise ValueError(
                'write an amount, such as 0.2, or a percentage of the high sample, such as "0.5%"'
            )
        return spec


CRITERIA = Criteria(
    own=(
        Criterion(
            "allowable_carry_over",
            "Allowable carry-over",
            "An amount, or a percentage of the high sample, such as 0.5%.",
            TYPED,
        ),
    ),
    shared=(*NUMERIC, "allowable_source"),
    main=("unit", "allowable_carry_over"),
    enough=(("allowable_carry_over",),),
)
