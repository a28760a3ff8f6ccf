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
    """Dilution series of several slopes and sizes, each fitted by the default and the plain model."""
    for slope, replicates in _DESIGNS:
        yield DetectionScenario(
            name=f"slope {slope}, {replicates} replicates",
            n=replicates * len(_DILUTIONS),
            levels=_DILUTIONS,
            slope=slope,
            analyses=(CurveAnalysis(), CurveAnalysis(model="plain")),
        )


def _series(
    name: str, replicates: int, levels: tuple[float, ...] = _DILUTIONS, **truth: float
) -> DetectionScenario:
    return DetectionScenario.model_validate(
        {"name": name, "n": replicates * len(levels), "levels": levels, "slope": 5, **truth}
    )


def _claimed(design: DetectionScenario, truth: str, c95: float) -> DetectionScenario:
    return design.model_copy(
        update={"name": f"{design.name}; {truth}", "claim": Claim(c95=c95), "analyses": (CurveAnalysis(),)}
    )


def detection_verdicts() -> Iterator[DetectionScenario]:
    """Dilution series with a claimed C95 that is just met, easily met, or never met."""
    larger = _series("slope 3, 60 replicates", 60, slope=3), _series("slope 5, 40 replicates", 40)
    for design in (*dilution_designs(), *larger):
        yield _claimed(design, "at the claim", design.true_level(0.95))
        yield _claimed(design, "half the claim", 2 * design.true_level(0.95))
    # A probit is wrong for the rest, which level off more slowly, or short of 0% or 100%.
    for design in (
        _series("heavy tails", 20, df=4),
        _series("heavy tails, 60 replicates", 60, df=3),
        _series("4% false negatives", 20, false_negative_percent=4),
        _series("2% false negatives, 40 replicates", 40, slope=4, false_negative_percent=2),
        _series("3% false positives, 30 replicates", 30, false_positive_percent=3),
        _series("3% of both, 50 replicates", 50, false_positive_percent=3, false_negative_percent=3),
    ):
        yield _claimed(design, "at the claim", design.true_level(0.95))
    # The last is the hardest: 60 results on the plateau are all positive in 4.6% of studies.
    for design, claim in (
        (_series("5% false negatives", 20, false_negative_percent=5), 4),
        (_series("8% false negatives, 30 replicates", 30, slope=6, false_negative_percent=8), 8),
        (
            _series(
                "5% false negatives, two high levels", 30, (0.5, 0.8, 1.25, 8, 16), false_negative_percent=5
            ),
            16,
        ),
    ):
        yield _claimed(design, "never reached", claim)


def agreement_verdicts() -> Iterator[AgreementScenario]:
    """Studies whose positive agreement is at its minimum, or well above it.

    Only that one is judged: a second requirement could only make acceptance rarer.
    """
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
