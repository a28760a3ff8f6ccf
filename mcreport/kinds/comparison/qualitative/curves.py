"""The binary regressions of one report: the one that decides, and the others beside it."""

import math
from collections.abc import Mapping, Sequence

from mcreport.kinds.comparison.qualitative.claims import StatedClaim
from mcreport.kinds.comparison.qualitative.results import CurveResult, Parameter
from mcreport.kinds.verdicts import overall
from mcreport.stats.binary import Curve, Model
from mcreport.stats.fits import Estimate
from mcreport.study.qualitative import CurveSettings

LEVELS = {"c5": 0.05, "c50": 0.5, "c95": 0.95}

_KINDS = {
    "penalised": "Penalised {}",
    "plain": "Plain {}",
    "misclassified": "{} with misclassification",
    "berkson": "{} with Berkson error",
    "both": "{} with misclassification and Berkson error",
}
_PARAMETERS = {
    "intercept": "Intercept",
    "slope": "Slope",
    "false_positive": "False-positive rate",
    "false_negative": "False-negative rate",
    "df": "Degrees of freedom",
}


def model_key(kind: str, link: str) -> str:
    """A model's key in the results, such as `penalised-probit`."""
    return f"{kind}-{link}"


def model_label(key: str) -> str:
    """A model's name in the report."""
    kind, link = key.split("-")
    label = _KINDS[kind].format("probit" if link == "probit" else "Student t")
    return label[0].upper() + label[1:]


def _fraction(percent: float | None) -> float | None:
    return None if percent is None else percent / 100


def stated_rates(settings: CurveSettings) -> tuple[float | None, float | None]:
    """The false-positive and false-negative rates as fractions, None where unknown."""
    return _fraction(settings.false_positive_percent), _fraction(settings.false_negative_percent)


def models_for(settings: CurveSettings) -> dict[str, Model]:
    """Every model to be fitted, by key."""
    log = settings.scale == "log"
    models = {model_key("penalised", "probit"): Model(log=log, penalised=True)}
    stated = settings.berkson_sd or settings.berkson_cv_percent
    for kind in ("plain", "misclassified", *(("berkson", "both") if stated else ())):
        misclassified, berkson = kind in ("misclassified", "both"), kind in ("berkson", "both")
        for link in ("probit", "t"):
            models[model_key(kind, link)] = Model(
                link=link,
                log=log,
                df=None if settings.df == "estimate" else settings.df,
                misclassified=misclassified,
                false_positive=_fraction(settings.false_positive_percent) if misclassified else None,
                false_negative=_fraction(settings.false_negative_percent) if misclassified else None,
                berkson_sd=settings.berkson_sd if berkson else None,
                berkson_cv=_fraction(settings.berkson_cv_percent) if berkson else None,
            )
    return models


def described(key: str, curve: Curve, requirements: Sequence[StatedClaim]) -> CurveResult:
    """A fitted curve's result: its parameters, its C5, C50 and C95, and the verdict that it would give."""

    def found(*, corrected: bool) -> dict[str, Estimate]:
        """On a curve that falls, they would not mean what a claim takes them to."""
        withheld = Estimate(math.nan)
        return {
            name: curve.level_at(q, corrected=corrected) if curve.rising else withheld
            for name, q in LEVELS.items()
        }

    levels = found(corrected=False)
    corrects = not key.startswith(("penalised", "plain"))
    parameters: Mapping[str, Parameter] = {
        name: Parameter(_PARAMETERS[name], each.value, each.se, each.given)
        for name, each in curve.parameters.items()
    }
    return CurveResult(
        label=model_label(key),
        parameters=parameters,
        log_likelihood=curve.log_likelihood,
        aic=curve.aic,
        bic=curve.bic,
        levels=levels,
        corrected=found(corrected=True) if corrects else {},
        verdict=overall(requirement.verdict(levels[requirement.key]) for requirement in requirements),
        notes=tuple(curve.notes),
    )
