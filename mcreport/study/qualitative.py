"""The settings of a test that reports positive or negative."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from mcreport.study.model import Number, Positive, SettingsModel

Percent = Annotated[Number, Field(gt=0, lt=100)]
Rate = Annotated[Number, Field(ge=0, lt=100)]


class Words(SettingsModel):
    """The laboratory's own words for results, beside those that are always known."""

    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    equivocal: tuple[str, ...] = ()
    invalid: tuple[str, ...] = ()


class MinimumAgreement(SettingsModel):
    """The least agreement with the comparative test that is accepted, in percent."""

    positive: Percent | None = None
    negative: Percent | None = None
    overall: Percent | None = None


class Claim(SettingsModel):
    """The claimed detection levels: C95 must be at most `c95`, and C50 from `c50[0]` to `c50[1]`."""

    c95: Number | None = None
    c50: tuple[Number, Number] | None = None

    @model_validator(mode="after")
    def _range_rises(self) -> Self:
        if self.c50 and self.c50[0] >= self.c50[1]:
            raise ValueError("c50 must be [lowest, highest]")
        return self


class CurveSettings(SettingsModel):
    """How the detection curve is fitted.

    `model` gives the verdict. In the models that have them, a rate or `df` that is left out is estimated.
    Berkson error is never estimated, so its models are fitted only where it is stated.
    """

    model: Literal["penalised", "plain", "misclassified", "berkson", "both"] = "penalised"
    link: Literal["probit", "t"] = "probit"
    scale: Literal["log", "linear"] = "log"
    df: Annotated[Number, Field(ge=1)] | Literal["estimate"] = 4.0
    false_positive_percent: Rate | None = None
    false_negative_percent: Rate | None = None
    berkson_sd: Positive | None = None
    berkson_cv_percent: Positive | None = None

    @model_validator(mode="after")
    def _model_is_complete(self) -> Self:
        if self.berkson_sd and (self.berkson_cv_percent or self.scale == "log"):
            raise ValueError('berkson_sd needs scale = "linear", and no berkson_cv_percent beside it')
        if self.model in ("berkson", "both") and not (self.berkson_sd or self.berkson_cv_percent):
            raise ValueError(f"the model '{self.model}' needs berkson_sd or berkson_cv_percent")
        if self.model == "penalised" and self.link != "probit":
            raise ValueError('the penalised model has a probit link; for the t link, add model = "plain"')
        if (self.false_positive_percent or 0) + (self.false_negative_percent or 0) >= 100:
            raise ValueError("the two misclassification rates must add up to less than 100")
        return self
