"""The scenarios that `mcreport simulate` knows by name."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from mcreport.registry import KINDS
from mcreport.simulation import binary_presets
from mcreport.simulation.experiments import scenarios_of
from mcreport.simulation.grid import censored_outlier_cells, curved_cells, departure_cells, straight_cells
from mcreport.simulation.random_shapes import REPORTED_SEED, TUNING_SEED, random_cells
from mcreport.simulation.runner import AnyScenario
from mcreport.simulation.scenario import Analysis, Errors, Scenario, Values
from mcreport.simulation.shapes import shape_cells, tight_cells
from mcreport.stats.wald import Z


def _log_uniform(low: float, high: float, share: float = 1.0) -> Values:
    return Values(distribution="log-uniform", low=low, high=high, share=share)


def _normal_model() -> Iterator[Scenario]:
    """The censored-Deming paper's eight settings. The true error ratio is 4; settings 5 to 8 are told 2."""
    settings = [(10, 1.5, (25,), (50,)), (0, 1, (25,), (20,)), (0, 1, (25,), ()), (0, 1, (), (20,))]
    for number, (a, b, x_limits, y_limits) in enumerate(settings * 2, 1):
        ratio = 4 if number <= 4 else 2
        yield Scenario(
            name=f"setting {number}",
            n=300,
            values=(Values(distribution="normal", low=30 - 3 * Z, high=30 + 3 * Z),),
            intercept=a,
            slope=b,
            comparative=Errors(sd=4, lower_limits=x_limits),
            candidate=Errors(sd=2, lower_limits=y_limits),
            analyses=(
                Analysis(method="deming", censored="delete", x_to_y_variance=ratio),
                Analysis(method="censored-deming-normal", x_to_y_variance=ratio),
            ),
        )


# True values; lower limits of x and y; y's SD and CV, the error ratio; rounding step; limits; the rest.
_NEAR_THE_LOQ: dict[str, tuple[Any, ...]] = {
    "A": ([Values.log_normal(5, 1.5)], [1], [1.5], 0.2, 5, 1, 0.01, (1.5, 30), {}),
    "B": ([_log_uniform(0.1, 1000)], [1], [2], 0.2, 4, 1, 0.1, (2, 300), {"x_top": 500}),
    "C": ([Values(low=0, high=100)], [15], [10], 2.5, 4, 1, 1, (18, 80), {"a": 1, "y_top": 100}),
    "D": (
        [Values.log_normal(0.7, 0.5, 35), Values.log_normal(40, 0.8, 65)],
        [1],
        [1],
        0.2,
        6,
        1,
        0.01,
        (1.2, 80),
        {},
    ),
    "E": ([Values.log_normal(1.4, 1.2)], [1], [1], 0.2, 8, 1, 0.1, (1.2, 8), {}),
    "F": ([_log_uniform(0.3, 300)], [1, 2], [1, 3], 0.2, 5, 2, 0.01, (2, 150), {"a": -0.1, "b": 0.9}),
    "G": ([Values.log_normal(3, 1.5)], [1], [], 0, 6, 4, 0.01, (1.2, 20), {}),
    "H": (
        [Values(low=0, high=0, share=25), _log_uniform(0.5, 200, 75)],
        [1],
        [1],
        0.3,
        5,
        1,
        0.01,
        (1.2, 100),
        {},
    ),
}


def _near_the_loq() -> Iterator[Scenario]:
    for name, (values, x_limits, y_limits, sd, cv, ratio, step, limits, more) in _NEAR_THE_LOQ.items():
        slope, wider = more.get("b", 1.1), ratio**0.5
        for n in (40, 100):
            yield Scenario(
                name=f"{name}; n = {n}",
                n=n,
                values=values,
                intercept=more.get("a", 0.1),
                slope=slope,
                comparative=Errors(
                    sd=sd * wider, cv_percent=cv * wider, lower_limits=x_limits, upper_limit=more.get("x_top")
                ),
                candidate=Errors(
                    sd=sd, cv_percent=cv / slope, lower_limits=y_limits, upper_limit=more.get("y_top")
                ),
                rounding_step=step,
                limits=limits,
                analyses=(
                    Analysis(method="censored-deming", x_to_y_variance=ratio),
                    Analysis(method="weighted-deming", censored="delete", x_to_y_variance=ratio),
                    Analysis(method="weighted-deming", censored="substitute", x_to_y_variance=ratio),
                ),
            )


def _ols_against_deming() -> Iterator[Scenario]:
    yield Scenario(
        name="error in both methods",
        n=100,
        values=(Values(low=0, high=100),),
        intercept=70,
        slope=0.5,
        comparative=Errors(sd=20),
        candidate=Errors(sd=20),
        analyses=(Analysis(method="ols"), Analysis(method="deming")),
    )


def _detection_limit() -> Iterator[Scenario]:
    yield Scenario(
        name="detection limit",
        n=100,
        values=(Values(low=0, high=10),),
        intercept=1.5,
        slope=-0.1,
        candidate=Errors(sd=0.2**0.5, lower_limits=(1,)),
        analyses=(
            Analysis(method="ols", censored="substitute"),
            Analysis(method="ols", censored="delete"),
            Analysis(method="tobit"),
        ),
    )


PRESETS: dict[str, Callable[[], Iterable[AnyScenario]]] = {
    "ols-vs-deming": _ols_against_deming,
    "detection-limit": _detection_limit,
    "censored-paper": _normal_model,
    "censored-scenarios": _near_the_loq,
    "laboratory-grid": lambda: [*straight_cells(), *curved_cells()],
    "departures": departure_cells,
    "shapes": shape_cells,
    "random-shapes": lambda: random_cells(REPORTED_SEED),
    "random-shapes-tuning": lambda: random_cells(TUNING_SEED),
    "tight-allowances": tight_cells,
    "censored-outliers": censored_outlier_cells,
    "binary-models": binary_presets.four_models,
    "dilution-designs": binary_presets.dilution_designs,
    "detection-verdicts": binary_presets.detection_verdicts,
    "agreement-verdicts": binary_presets.agreement_verdicts,
    **{kind: partial(scenarios_of, kind) for kind in KINDS},
}
