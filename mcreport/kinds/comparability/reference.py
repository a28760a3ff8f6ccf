"""Chooses what each instrument is compared with: a reference, or the median of its peers."""

import re

import numpy as np

from mcreport.display import hint, listed
from mcreport.errors import Answer, InputError, Question
from mcreport.kinds.comparability.table import Table
from mcreport.stats.pairs import Floats

MEDIAN = "median"
# Negative for the reference. The weaker words yield in "Previous, Current" and "Current, New".
ROLES = {
    **dict.fromkeys(["old", "previous", "prior", "reference", "ref", "comparative", "outgoing"], -2),
    **dict.fromkeys(["alt", "alte", "alter", "altes", "referenz", "ancien", "ancienne", "référence"], -2),
    **dict.fromkeys(["current", "existing", "use", "aktuell", "aktuelle", "actuel", "actuelle"], -1),
    **dict.fromkeys(["new", "candidate", "incoming", "next", "neu", "neue", "neuer", "neues"], 1),
    **dict.fromkeys(["nouveau", "nouvel", "nouvelle"], 1),
}
# In allowances: how far from the median a peer must be to be left out, and how much further than its judge.
_OUTLYING, _FURTHER = 0.5, 0.25


def words(name: str) -> list[str]:
    """The words and numbers of a name, in lower case."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _role(name: str) -> int:
    # ALT in capitals is the enzyme, not the German for old.
    return sum(ROLES.get(word, 0) for word in words(name.replace("ALT", "")))


def choose_reference(names: tuple[str, ...], named: str | None) -> tuple[int | None, str]:
    """The reference's position, or None for the median, and a sentence that explains the choice."""
    if named:
        found = [at for at, name in enumerate(names) if name == named]
        found = found or [at for at, name in enumerate(names) if words(name) == words(named)]
        if len(found) == 1:
            return found[0], f"The reference is {names[found[0]]}, as named in the settings."
        if named.casefold() != MEDIAN or len(names) == 2:
            answers = [Answer(name, {"comparability": {"x": name}}) for name in names]
            raise InputError(
                f"The reference '{named}' is not one of the instruments or lots: {listed(list(names))}. "
                + hint("Name one of them with --x", "Choose one of them")
                + ".",
                [Question("Which instrument or lot is the reference?", answers)],
            )
    if len(names) > 2:
        return None, "Each is compared with the median of the others, as no reference is named."
    first, second = map(_role, names)
    at, why = int(second < first), "it comes first" if first == second else "of its name"
    return at, f"No reference is named, so {names[at]} is taken as the reference because {why}."


def median_of(means: Floats) -> Floats:
    """The median of each row, over the results that it has."""
    ordered, rows = np.sort(means, axis=1), np.arange(len(means))
    counts = np.isfinite(means).sum(axis=1)
    return (ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2


def offsets(table: Table, scale: Floats) -> Floats:
    """Each instrument's root-mean-square distance from the median of all, in units of `scale`."""
    usable = (scale > 0) & (np.isfinite(table.means).sum(axis=1) > 1)
    shares = (table.means - median_of(table.means)[:, None])[usable] / scale[usable, None]
    return np.sqrt(np.nansum(shares**2, axis=0) / np.maximum(np.isfinite(shares).sum(axis=0), 1))


def peers(table: Table, own: int, offset: Floats) -> list[int]:
    """The instruments whose median is the target of `own`.

    They are the others, less copies, and less a minority that is clearly further from the median than `own`.
    """
    others = [at for at in range(len(table.names)) if at != own and np.isfinite(table.means[:, at]).any()]
    others = others or [at for at in range(len(table.names)) if at != own]
    repeated = {second for first, second in table.copies if first != own}
    others = [at for at in others if at not in repeated] or others
    near = [at for at in others if offset[at] <= max(_OUTLYING, offset[own] + _FURTHER)]
    return near if 2 * len(near) >= len(others) else others
