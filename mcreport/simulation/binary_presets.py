"""The presets for tests that report positive or negative."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from mcreport.simulation.binary_scenario import AgreementScenario, CurveAnalysis, DetectionScenario
from mcreport.simulation.scenario import Values
from mcreport.study.qualitative import Claim, MinimumAgreement

_BERKSON_SCALE = 0.5
_DILUTIONS = (0.25, 0.5, 1, 2, 4, 8)
# The slope per log₁₀, and the replicates at each level.
_DESIGNS = ((3, 20), (3, 5), (5, 20), (8, 20))


def four_models() -> Iterator[DetectionScenario]:
    """Each model and link as the truth, fitted by the plain probit and by itself with the rates estimated."""
    for (link, df), model in product(
        (("probit", None), ("t", 4)), ("plain", "misclassified", "berkson", "both")
    ):
        rate = 5 if model in ("misclassified", "both") else 0
        sd = round(_BERKSON_SCALE * (df / (df - 2) if df else 1) ** 0.5, 4)
        berkson: dict[str, Any] = {"berkson_sd": sd} if model in ("berkson", "both") else {}
        own = CurveAnalysis.model_validate({"model": model, "link": link, "scale": "linear", **berkson})
        yield DetectionScenario(
            name=f"{model} {link}",
            n=10_000,
            values=Values(low=-4, high=4),
            scale="linear",
            df=df,
            false_positive_percent=rate,
            false_negative_percent=rate,
            analyses=tuple(dict.fromkeys([CurveAnalysis(model="plain", scale="linear"), own])),
            **berkson,
        )


def dilution_designs() -> Iterator[DetectionScenario]:
    for slope, replicates in _DESIGNS:
        yield DetectionScenario(
            name=f"slope {slope}, {replicates} replicates",
            n=replicates * len(_DILUTIONS),
            levels=_DILUTIONS,
            slope=slope,
            analyses=(CurveAnalysis(), CurveAnalysis(model="plain")),
        )


def detection_verdicts() -> Iterator[DetectionScenario]:
    for design, (truth, times) in product(dilution_designs(), (("at the claim", 1), ("half the claim", 2))):
        claim = Claim(c95=times * design.true_level(0.95))
        yield design.model_copy(
            update={"name": f"{design.name}; {truth}", "claim": claim, "analyses": (CurveAnalysis(),)}
        )
    # The default curve is wrong for the rest, which level off more slowly than a probit, or below 100%.
    for name, fault in (("heavy tails", {"df": 4}), ("4% false negatives", {"false_negative_percent": 4})):
        design = DetectionScenario.model_validate(
            {"name": f"{name}; at the claim", "n": 120, "levels": _DILUTIONS, "slope": 5, **fault}
        )
        yield design.model_copy(update={"claim": Claim(c95=design.true_level(0.95))})
    yield DetectionScenario(
        name="5% false negatives; never reached",
        n=120,
        levels=_DILUTIONS,
        slope=5,
        false_negative_percent=5,
        claim=Claim(c95=4),
        analyses=(CurveAnalysis(),),
    )


def agreement_verdicts() -> Iterator[AgreementScenario]:
    """Only the positive agreement is judged: a second requirement could only make acceptance rarer."""
    for minimum, n in product((80, 90, 95), (20, 50, 100, 200)):
        for truth, percent in (("at the minimum", minimum), ("well above", 100 - (100 - minimum) / 5)):
            yield AgreementScenario(
                name=f"minimum {minimum}%; n = {n}; {truth}",
                positives=n,
                negatives=n,
                positive_percent=percent,
                negative_percent=percent,
                minimum_agreement=MinimumAgreement(positive=minimum),
            )
