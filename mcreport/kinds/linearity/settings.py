"""What linearity adds to an analyte's settings."""

from typing import Literal

from pydantic import Field

from mcreport.study.allowance_fields import OneAllowance
from mcreport.study.cells.allowances import Allowed
from mcreport.study.cells.columns import BIAS, NUMERIC, Criteria, Criterion
from mcreport.study.model import SettingsModel


class Keys(SettingsModel):
    """The keys that linearity adds to an analyte's settings.

    `allowable_nonlinearity` takes the place of `allowable`.

    `linearity_levels` says what the numbers of the levels are, where the file leaves that open.
    """

    allowable_nonlinearity: OneAllowance = Field(
        None, description="Takes the place of allowable.", examples=["5%"]
    )
    linearity_levels: Literal["assigned", "equally-spaced", "proportional", "dilution-factors"] | None = (
        Field(
            None,
            description="What the levels' numbers are, if the file leaves that open.",
            examples=["equally-spaced"],
        )
    )


CRITERIA = Criteria(
    own=(
        Criterion(
            "allowable_nonlinearity",
            "Allowable nonlinearity",
            "How far a level may lie from the line, such as 5% or 0.2; if empty, the allowable bias.",
            Allowed(clia=True, biological=True),
        ),
    ),
    shared=(*NUMERIC, *BIAS, "candidate_measuring_interval"),
    main=("unit", "allowable_nonlinearity", "candidate_measuring_interval"),
    enough=(("allowable_nonlinearity",), ("allowable",)),
)
