"""The settings of a comparability study: the biases that earlier studies found."""

import datetime
from typing import Any, Literal

from pydantic import Field, field_validator

from mcreport.study.cells.columns import BIAS, Criteria
from mcreport.study.model import Number, Positive, SettingsModel


class EarlierBias(SettingsModel):
    """The mean difference of `instrument` from `against`, and half of its 95% interval, in percent."""

    instrument: str
    against: str
    percent: Number | None = None
    margin: Positive | None = None
    date: str = ""
    report: str = ""

    @field_validator("date", mode="before")
    @classmethod
    def _as_text(cls, date: object) -> object:
        return date.isoformat() if isinstance(date, datetime.date) else date

    @field_validator("percent")
    @classmethod
    def _possible(cls, percent: float | None) -> float | None:
        if percent is not None and percent <= -100:
            raise ValueError("a bias must be above -100%")
        return percent


class Keys(SettingsModel):
    """The keys that comparability adds to an analyte's settings.

    `earlier_series` says what a pair of names that recurs means: `successive` lots, or the `same` two.
    """

    earlier_biases: tuple[EarlierBias, ...] = Field(
        (),
        description="From studies with no report to name.",
        examples=[[{"instrument": "Lot B", "against": "Lot A", "percent": 2.1}]],
    )
    earlier_series: Literal["successive", "same"] | None = Field(
        None,
        description="Whether earlier studies are of successive lots, or of the same instruments.",
        examples=["successive"],
    )


def with_earlier(keys: Keys, sections: list[tuple[str, str, dict[str, Any]]]) -> dict[str, Any]:
    """The `earlier_biases` setting, with those of earlier reports added after those written by hand.

    `sections` has each report's ID, date and entry of `results.json`, oldest first.
    """
    biases = list(keys.earlier_biases)
    known = {bias.report for bias in biases}
    for report, date, section in sections:
        if report in known:
            continue
        known.add(report)
        biases += [
            EarlierBias(
                instrument=each["name"],
                against=section["reference"],
                percent=found["estimate"] if (found := each.get("percent")) else None,
                margin=(found["high"] - found["estimate"] or None) if found else None,
                date=date,
                report=report,
            )
            for each in section.get("instruments", ())
        ]
    return {"earlier_biases": tuple(bias.model_dump(exclude_none=True) for bias in biases)}


CRITERIA = Criteria(
    shared=("unit", "specimen", *BIAS, "total_allowable_error"),
    main=("unit", "limits", "allowable", "total_allowable_error"),
    enough=(("allowable",), ("total_allowable_error",)),
)
