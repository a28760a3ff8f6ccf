"""Checks the options of `mcreport plan`, and makes the plan."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcreport.errors import InputError
from mcreport.simulation.power import PlannedStudy
from mcreport.simulation.sample_size import (
    FEWEST,
    MOST,
    AcceptancePlan,
    DetectionPlan,
    plan_acceptance,
    plan_detection,
)
from mcreport.simulation.scenario import Values
from mcreport.stats.pairs import Precision
from mcreport.study.allowance import Allowance

# The simulated studies have room for further samples near this many limits.
_MOST_LIMITS = 10
# A judgement: beyond any laboratory's figures, and safe to square.
_SMALLEST, _LARGEST = 1e-15, 1e15


@dataclass(frozen=True)
class Plan:
    """The answer for each aim that was given. `wanted_power` is None where the size was given."""

    design: PlannedStudy
    alpha: float
    wanted_power: float | None
    slope: DetectionPlan | None
    intercept: DetectionPlan | None
    acceptance: AcceptancePlan | None


def _require(holds: object, remedy: str) -> None:
    if not holds:
        raise InputError(remedy)


def _ordinary(number: float) -> bool:
    return number == 0 or _SMALLEST < abs(number) < _LARGEST


def _number(option: str, text: str, example: str) -> float:
    """The number in `text`, which may end in a percent sign."""
    try:
        number = float(text.strip().removesuffix("%").replace("−", "-"))
    except ValueError:
        number = math.nan
    _require(_ordinary(number), f"{option} {text} is not a usable number. Write it as in {option} {example}.")
    return number


def _is_percent(text: str) -> bool:
    return text.strip().endswith("%")


def _fraction(option: str, text: str, example: str) -> float:
    return _number(option, text, example) / (100 if _is_percent(text) else 1)


def _amount(option: str, text: str, remedy: str) -> float:
    _require(not _is_percent(text), f"{option} is in the unit of the results, not a percentage. {remedy}")
    return _number(option, text, "0.2")


def precision_of(
    method: str, *, sd: tuple[str | None, str | None], cv: tuple[str | None, str | None]
) -> Precision:
    """One method's imprecision. `sd` and `cv` each hold the shared option and this method's own."""
    found = {"sd": 0.0, "cv": 0.0}
    for kind, (shared, own) in (("sd", sd), ("cv", cv)):
        _require(
            shared is None or own is None, f"Give --{kind} for both methods or --{method}-{kind}, not both."
        )
        option, text = (f"--{kind}", shared) if own is None else (f"--{method}-{kind}", own)
        if text is not None:
            number = (
                _amount(option, text, "Use --cv for that.") if kind == "sd" else _number(option, text, "3%")
            )
            _require(number >= 0, f"{option} {text} is negative. Give the imprecision without a sign.")
            _require(
                kind == "sd" or _is_percent(text) or not 0 < number < 0.5,
                f"{option} {text} could be a fraction or a percentage. Add a percent sign, as in 3%.",
            )
            _require(kind == "sd" or number <= 50, f"{option} {text} is over 50%. Check it, or use an SD.")
            found[kind] = number
    _require(
        any(found.values()),
        f"The {method} method's imprecision is missing. Give --sd or --cv for both methods, or "
        f"--{method}-sd or --{method}-cv, above zero.",
    )
    return Precision(found["sd"], found["cv"] / 100)


def design_of(
    ends: tuple[float, float], distribution: str, comparative: Precision, candidate: Precision
) -> PlannedStudy:
    """The planned study, from the range, the distribution and both methods' imprecision."""
    low, high = ends
    _require(
        _ordinary(low) and _ordinary(high) and high - low > 1e-6 * abs(high),
        "--range needs the lowest value and then the highest, as in --range 2 20.",
    )
    _require(low > 0 or "log" not in distribution, f"A {distribution} --range must start above zero.")
    values = Values.model_validate({"distribution": distribution, "low": low, "high": high})
    _require(
        comparative.sd or candidate.sd or (low > 0 and values.quantile(np.array([1e-4]))[0] > 0),
        "These values reach zero, where a CV alone would mean no error at all. Add the --sd near zero, "
        "start the --range higher, or use another --distribution.",
    )
    return PlannedStudy(values, comparative, candidate)


def _with_bias(design: PlannedStudy, bias: str) -> PlannedStudy:
    number = _fraction("--bias", bias, "2% or --bias -0.1")
    _require(not _is_percent(bias) or number > -1, "--bias must be above -100%. Check the figure.")
    return replace(design, slope=1 + number) if _is_percent(bias) else replace(design, intercept=number)


def make_plan(
    design: PlannedStudy,
    *,
    slope_deviation: str | None,
    intercept_deviation: str | None,
    limits: Sequence[float],
    allowable: str | None,
    bias: str | None,
    alpha: str,
    power: str,
    n: int | None,
) -> Plan:
    """Plan for each aim in the options: to detect a slope or an intercept, or to be accepted."""
    level, wanted = _fraction("--alpha", alpha, "0.05"), _number("--power", power, "90%")
    wanted /= 100 if _is_percent(power) or wanted > 1 else 1
    _require(1e-6 <= level <= 0.2, "--alpha must be from 0.000001 to 0.2, as in --alpha 0.05.")
    _require(0.5 <= wanted <= 0.99, "--power must be from 50% to 99%, as in --power 90%.")
    _require(n is None or FEWEST <= n <= MOST, f"--n must be from {FEWEST} to {MOST:,} samples.")
    _require(
        (limits and allowable is not None) or (not limits and allowable is None and bias is None),
        "To plan for an acceptance give both --limit and --allowable, as in --limit 7 --allowable 5%.",
    )
    _require(
        len(limits) <= _MOST_LIMITS and all(map(_ordinary, limits)),
        f"Give at most {_MOST_LIMITS} limits, each a number in the unit of the results.",
    )
    slope = intercept = acceptance = None
    if slope_deviation is not None:
        size = abs(_fraction("--slope-deviation", slope_deviation, "5%"))
        _require(0 < size <= 0.5, "--slope-deviation is the distance from 1, up to 50%: for 1.05 write 5%.")
        slope = plan_detection(design, size, of_slope=True, alpha=level, power=wanted, n=n)
    if intercept_deviation is not None:
        size = abs(_amount("--intercept-deviation", intercept_deviation, "Use --slope-deviation for that."))
        _require(size, "--intercept-deviation is the distance from 0 to detect. Give one above zero.")
        intercept = plan_detection(design, size, of_slope=False, alpha=level, power=wanted, n=n)
    if allowable is not None:
        biased, allowance = _with_bias(design, "0" if bias is None else bias), Allowance.parse(allowable)
        acceptance = plan_acceptance(biased, sorted(set(limits)), allowance, power=wanted, n=n)
    _require(
        slope or intercept or acceptance,
        "Give the study's aim: --limit with --allowable, --slope-deviation or --intercept-deviation.",
    )
    return Plan(design, level, None if n else wanted, slope, intercept, acceptance)
