"""Conditions that turn an accepted linearity study into an inconclusive one."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcreport.display import as_given, counted, hint, listed
from mcreport.kinds.findings import Guard
from mcreport.kinds.linearity.deviations import Deviations
from mcreport.kinds.linearity.levels import Level, Series
from mcreport.kinds.linearity.requirement import Allowed
from mcreport.kinds.thresholds import (
    WIDEST_ALLOWANCE,
)
from mcreport.stats.pairs import Floats

# The usual least for a linearity series.
FEWEST_LEVELS = 5
# With a reporting step below this share of the top level, real replicates do not all agree.
FINE_STEP = 0.002


def named(levels: Sequence[Level]) -> str:
    """Names levels in a sentence: "levels 1 and 2"."""
    return f"level{'s' * (len(levels) > 1)} {listed([each.name for each in levels])}"


def design_guards(series: Series) -> Iterator[Guard]:
    """Guards on the number of levels and replicates, and on results that have no level."""
    usable = [each for each in series.levels if each.usable]
    if lost := [each for each in series.levels if not each.usable and not each.blank]:
        yield Guard(
            "level-lost",
            f"censored or missing results leave no mean at {named(lost)}",
            f"Measure {named(lost)} again, or use a material that reads inside the measuring interval.",
        )
    if len(usable) < FEWEST_LEVELS:
        yield Guard(
            "few-levels",
            f"the study has {counted(len(usable), 'usable level')}, and {FEWEST_LEVELS} are needed",
            f"Measure at least {FEWEST_LEVELS} levels across the range, each at least twice.",
        )
    if single := [each for each in usable if len(each.results) < 2]:
        yield Guard(
            "no-replicates",
            f"there is only one result at {named(single)}",
            "Measure every level at least twice, so that a bend can be told from imprecision.",
        )
    if series.unplaced_rows:
        yield Guard(
            "no-level",
            "some results belong to no level",
            f"Give the assigned value or fraction in row {listed(list(map(str, series.unplaced_rows)))}.",
        )


def result_guards(
    levels: Sequence[Level], steps: Floats, found: Deviations, allowed: Allowed, explained: bool
) -> Iterator[Guard]:
    """Guards on the results and the allowance. `explained` says that the allowance has a reason."""
    means = np.array([each.mean for each in levels if not each.blank])
    too_wide = not explained and (means > 0).all() and _too_wide(means, allowed)
    if too_wide:
        yield too_wide
    elif not found.rises:
        yield Guard(
            "not-rising",
            "the results do not rise by more than the allowance from the lowest level to the highest",
            "Check that the levels and their results belong together, and that they span the range.",
        )
    if (means <= 0).any() and not allowed.at(0):
        yield Guard(
            "percent-at-zero",
            "a percentage cannot judge levels that read zero or less",
            ("Add an amount to the allowance" + hint(', as in allowable_nonlinearity = "5% or 0.2"') + "."),
        )
    if all(each.sd == 0 for each in levels) and steps[-1] < FINE_STEP * np.abs(means).max():
        yield Guard(
            "copied",
            "the replicates are identical at every level, to the last of many digits",
            "Check that the replicates are separate measurements and not copies.",
        )


def _too_wide(means: Floats, allowed: Allowed) -> Guard | None:
    """A bare number may have lost its %. Any other allowance may be a floor meant for the lowest levels."""
    reason = "If it is meant as it stands, record why" + hint(" as allowance_reason in the study file") + "."
    lowest, middle = float(means.min()), float(np.median(means))
    bare = allowed.nearest(lowest)
    if not bare.percent and not bare.unit and not bare.source and bare.absolute > WIDEST_ALLOWANCE * lowest:
        size = as_given(bare.absolute)
        fix = f'The allowance {size} is an amount. If you meant a percentage, write "{size}%".'
        return Guard("wide-allowance", "the allowance is over half the lowest level", f"{fix} {reason}")
    if allowed.at(middle) > WIDEST_ALLOWANCE * middle:
        fix = "Check the allowance and its unit."
        return Guard("wide-allowance", "the allowance is over half the middle level", f"{fix} {reason}")
    return None
