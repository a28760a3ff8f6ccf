"""Advice on an inconclusive verdict: how many more samples would settle it, or what else to do.

Nothing here says that more samples would be useless, because a guard or a check may ask for some.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from mcreport.display import hint, listed, significant, with_unit
from mcreport.kinds.comparison.forecast import Forecast, is_fixed, stretch
from mcreport.kinds.comparison.guards import guard
from mcreport.kinds.comparison.results import LimitResult
from mcreport.kinds.comparison.rule import inside
from mcreport.kinds.comparison.verdict import Judgement

# The chances that are called "even" and "probably". A judgement.
EVEN, PROBABLY = 0.5, 0.8
# Near each limit, and over all of them. More is no advice that a laboratory can act on.
ROUND_SIZES, MOST_IN_ALL = (5, 10, 15, 20, 30, 40), 60
# A bias between these shares of its allowance is said to sit at it.
AT_THE_ALLOWANCE = (0.7, 1.3)


@dataclass(frozen=True)
class MoreSamples:
    """How many more samples to measure near each of the `limits`.

    `even` gives an even chance, and `probably` a probable one (None if that is impractical).

    The chance is of a verdict on the `whole` study, or else of one at each of these limits.
    """

    limits: tuple[LimitResult, ...]
    even: int
    probably: int | None
    whole: bool


def undecided(judgement: Judgement) -> list[LimitResult]:
    """The limits that are inconclusive only because their interval is too wide."""
    return [limit for limit in judgement.limits if limit.guards == ("too-wide",)]


def _sizes(limits: Sequence[LimitResult]) -> list[int]:
    most = max(1, MOST_IN_ALL // len(limits))
    return [size for size in ROUND_SIZES if size <= most] or [most]


def _fewest(
    limits: Sequence[LimitResult], chance: Callable[[int], float], *, whole: bool
) -> MoreSamples | None:
    sizes = _sizes(limits)
    if (best := chance(sizes[-1])) < EVEN:
        return None
    even = bisect_left(sizes, EVEN, hi=len(sizes) - 1, key=chance)
    if best < PROBABLY:
        return MoreSamples(tuple(limits), sizes[even], None, whole)
    probably = bisect_left(sizes, PROBABLY, even, len(sizes) - 1, key=chance)
    return MoreSamples(tuple(limits), sizes[even], sizes[probably], whole)


def more_samples(judgement: Judgement) -> MoreSamples | None:
    """The fewest further samples that would be likely to settle the verdict.

    None where no interval is too wide, or no practical number has an even chance at any limit.
    """
    curve, limits = judgement.estimates.curve, undecided(judgement)
    if curve is None or not limits:
        return None
    forecast = Forecast(judgement, curve, limits)
    alone = len(limits) == sum(limit.verdict == "inconclusive" for limit in judgement.limits)
    if alone and (needed := _fewest(limits, forecast.of_a_verdict, whole=True)):
        return needed
    chances = forecast.at_each_limit(_sizes(limits)[-1])
    hopeful = [limit for limit, chance in zip(limits, chances, strict=True) if chance >= EVEN]
    if not hopeful:
        return None
    if len(hopeful) < len(limits):
        forecast = Forecast(judgement, curve, hopeful)
    return _fewest(hopeful, lambda more: float(forecast.at_each_limit(more).min()), whole=False)


def _named(judgement: Judgement, limits: Sequence[LimitResult]) -> str:
    return listed([judgement.evidence.with_unit(limit.level) for limit in limits])


def _share(limit: LimitResult) -> float:
    return abs(limit.bias.estimate) / (limit.allowable or 1e-300)


def _cause(judgement: Judgement, limit: LimitResult) -> str:
    """What keeps the interval across the allowance."""
    bias, allowable, curve = limit.bias, limit.allowable or 0, limit.cross_checks.get("curve")
    if is_fixed(judgement) and curve:
        line = limit.cross_checks["line"].bias
        if inside(curve.bias.low, curve.bias.high, allowable) and not inside(line.low, line.high, allowable):
            return "model"
    # An estimate that is mostly noise is no reason to recalibrate.
    known = bias.high - bias.low <= 2 * allowable or bias.low * bias.high > 0
    return "bias" if known and _share(limit) >= AT_THE_ALLOWANCE[0] else "scatter"


def _at_the_allowance(judgement: Judgement, limits: Sequence[LimitResult], lead: str) -> str:
    beyond = max(map(_share, limits)) > AT_THE_ALLOWANCE[1]
    moved = listed([judgement.evidence.amount(each.level + each.bias.estimate) for each in limits])
    return (
        f"At {_named(judgement, limits)}, the bias sits at {'or beyond' if beyond else 'about'} the "
        f"allowance. "
        f"{lead}, apply a factor to the candidate's results, or move the decision "
        f"{'limits' if len(limits) > 1 else 'limit'} to {moved} on the candidate."
    )


def _choices(judgement: Judgement, stuck: Sequence[LimitResult]) -> Iterator[str]:
    """For the limits that no practical number of samples would settle."""
    if stuck and judgement.estimates.typical:
        yield guard("outliers").remedy
    biased, scattered, modelled = (
        [limit for limit in stuck if _cause(judgement, limit) == cause]
        for cause in ("bias", "scatter", "model")
    )
    if biased:
        yield _at_the_allowance(judgement, biased, "Recalibrate")
    if scattered:
        yield (
            f"At {_named(judgement, scattered)}, the scatter is too large for the allowance. "
            "Measure the samples in replicate, or find the cause of the scatter."
        )
    if modelled:
        yield (
            f"At {_named(judgement, modelled)}, it is the interval of the model fixed in "
            + hint("the study file", "advance")
            + " that crosses the allowance. Check that the model suits these data. If you change it, "
            "record why."
        )


def _where(judgement: Judgement, limit: LimitResult) -> str:
    low, high = stretch(judgement.evidence.quantified_x, limit.level)
    digits = next((d for d in range(3, 12) if significant(low, d) != significant(high, d)), 3)
    return (
        f"from {significant(low, digits)} to "
        f"{with_unit(significant(high, digits), judgement.evidence.settings.unit)}"
    )


def _samples(judgement: Judgement, needed: MoreSamples) -> Iterator[str]:
    limits, several = needed.limits, len(needed.limits) > 1
    aim = "it" if needed.whole else "each of those limits" if several else "that limit"
    if needed.probably == needed.even:
        odds = f"would probably settle {aim}"
    else:
        odds = f"would give an even chance of settling {aim}"
        odds += f", and {needed.probably} would probably do so" if needed.probably else ""
    yield (
        f"About {needed.even} more samples near {'each of ' if several else ''}{_named(judgement, limits)} "
        f"{odds}. Take them {listed([_where(judgement, limit) for limit in limits])}."
    )
    if biased := [limit for limit in limits if _cause(judgement, limit) == "bias"]:
        yield _at_the_allowance(judgement, biased, "If it stays there, recalibrate")


def to_settle(judgement: Judgement) -> tuple[str, ...]:
    """Sentences on what would settle an inconclusive verdict; none for any other verdict."""
    if judgement.verdict != "inconclusive":
        return ()
    remedies = [each.remedy for guards in judgement.guards for each in guards if each.remedy]
    needed = more_samples(judgement)
    helped = {limit.level for limit in needed.limits} if needed else set()
    remedies += _choices(judgement, [limit for limit in undecided(judgement) if limit.level not in helped])
    if needed:
        remedies += _samples(judgement, needed)
    return tuple(dict.fromkeys(remedies))
