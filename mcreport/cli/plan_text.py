"""Prints a plan as sentences and a table."""

from mcreport.cli.terminal import say, show_table
from mcreport.display import MISSING, as_given, fixed
from mcreport.kinds.comparison.checks.design import ENOUGH_PAIRS, FEWEST_TO_ACCEPT
from mcreport.simulation.plan_request import Plan
from mcreport.simulation.sample_size import AcceptancePlan, DetectionPlan
from mcreport.stats.fits import TAIL
from mcreport.stats.pairs import Precision

# A judgement: above this many samples, say how to need fewer.
_MANY = 100


def _chance(power: float | None) -> str:
    return MISSING if power is None else "over 99%" if power > 0.995 else f"{fixed(100 * power, 0)}%"


def _imprecision(precision: Precision) -> str:
    parts = [f"SD {as_given(precision.sd)}"] if precision.sd else []
    return " plus ".join(parts + ([f"CV {as_given(100 * precision.cv)}%"] if precision.cv else []))


def _answer(plan: Plan, aim: str, found: DetectionPlan | AcceptancePlan) -> None:
    if found.samples is None:
        say(f"No practical number of samples is enough to {aim}.", "bold")
    elif plan.wanted_power is None:
        say(f"With {found.samples:,} samples, the power to {aim} is {_chance(found.power)}.", "bold")
    else:
        wanted = as_given(100 * plan.wanted_power)
        say(f"You need {found.samples:,} samples to {aim}, with {wanted}% power.", "bold")
    for obstacle in found.obstacles:
        say(f"  {obstacle}")


def _detection(plan: Plan, deviation: str, found: DetectionPlan) -> None:
    _answer(plan, f"detect {deviation} (alpha {as_given(plan.alpha)})", found)
    above, below = _chance(found.power_if_above), _chance(found.power_if_below)
    if above != below:
        say(f"  The power is {above} if the deviation is upwards, and {below} if downwards.")
    say()


def _acceptance(plan: Plan, found: AcceptancePlan) -> None:
    _answer(plan, 'reach the verdict "accepted"', found)
    if found.samples and found.samples < FEWEST_TO_ACCEPT:
        say(f"  Fewer than {FEWEST_TO_ACCEPT} pairs are never accepted.")
    if targeted := found.targeted:
        total = targeted.spread + targeted.near_each_limit * len(found.limits)
        say(
            f"  With {targeted.spread} samples over the range and {targeted.near_each_limit} more near each "
            f"limit, {total} in all, the power is {_chance(targeted.power)}."
        )
    if plan.wanted_power and (found.samples or 0) > _MANY:
        biased = any(limit.expected_bias for limit in found.limits)
        choices = "recalibrate, apply a factor, move the limit, or " if biased else ""
        say(f"  To need fewer, {choices}measure in replicate.")
    if plan.alpha != 2 * TAIL:
        say("  The verdict always uses 95% intervals, so --alpha does not change this.")
    rows = (
        [*map(as_given, (limit.level, limit.allowable, limit.expected_bias)), _chance(limit.power)]
        for limit in found.limits
    )
    show_table(["Limit", "Allowed", "Expected bias", "Power at this limit"], rows)
    if found.samples:
        say("State both methods' imprecision in the study file: the plan relies on it.")


def show_plan(plan: Plan) -> None:
    """Print the number of samples, or the power, for each of the plan's aims."""
    design, values = plan.design, plan.design.values
    say(
        f"Values from {as_given(values.low)} to {as_given(values.high)}, {values.distribution}. "
        f"Comparative: {_imprecision(design.comparative)}. Candidate: {_imprecision(design.candidate)}.\n"
    )
    if plan.slope:
        _detection(plan, f"a slope of 1 ± {as_given(plan.slope.deviation)}", plan.slope)
    if plan.intercept:
        _detection(plan, f"an intercept of ±{as_given(plan.intercept.deviation)}", plan.intercept)
    if plan.acceptance:
        _acceptance(plan, plan.acceptance)
    sizes = [aim.samples for aim in (plan.slope, plan.intercept, plan.acceptance) if aim and aim.samples]
    if sizes and max(sizes) < ENOUGH_PAIRS:
        say(f"{ENOUGH_PAIRS} samples are still the usual minimum, and the report warns of fewer.")
    if sizes:
        say("Patient samples often scatter more than controls do. If yours do, you will need more.")
