"""Which of two named things is the comparative method: columns, sheets, or entries in a method column."""

from collections.abc import Sequence

from mcreport.display import hint, listed
from mcreport.errors import Cells
from mcreport.ingest.detect.config import TableConfig, unsettled
from mcreport.ingest.detect.headings import name_cue
from mcreport.ingest.mapping import ROLES, X, Y
from mcreport.ingest.values.names import name_key

# Every pair of them is offered as an answer.
_MOST_METHODS = 8


def stated_methods(names: Sequence[str], config: TableConfig) -> tuple[str, str] | None:
    """The comparative method and the candidate among the names, if anything says which they are.

    The settings come first, then words such as old and new, then the study's names for its methods.
    """
    methods = [getattr(config.study, role) for role in ROLES]
    by_setting = [_called(names, name) for name in config.named]
    by_study = [_called(names, method.name) or _called(names, method.instrument) for method in methods]
    by_cue = [[name for name in names if name_cue(name).axis == axis] for axis in (X, Y)]
    for x, y in (by_setting, by_cue, by_study):
        if len(names) == 2:
            x, y = (
                x or [name for name in names if name not in y],
                y or [name for name in names if name not in x],
            )
        if len(x) == len(y) == 1 and x != y:
            return x[0], y[0]
    return None


def _called(names: Sequence[str], wanted: str | None) -> list[str]:
    return [name for name in names if wanted and name_key(name) == name_key(wanted)]


def order_methods(
    names: Sequence[str], config: TableConfig, place: str, cells: Cells | None = None
) -> tuple[tuple[str, str], tuple[str, ...]]:
    """The comparative method and the candidate, with a note if only their order says so."""
    if stated := stated_methods(names, config):
        return stated, ()
    if len(names) != 2:
        x, y = (_called(names, name) or names for name in config.named)
        pairs = [(one, other) for one in x[:_MOST_METHODS] for other in y[:_MOST_METHODS] if one != other]
        raise unsettled(
            f"{place} has results by {listed(list(map(repr, names)))}. Which two are compared?"
            + hint(" The comparative method is x, or --x, and the candidate y, or --y."),
            (
                config.answer(
                    f"{one} ("
                    + hint("x", "current method")
                    + f") and {other} ("
                    + hint("y", "new method")
                    + ")",
                    x=one,
                    y=other,
                )
                for one, other in pairs
            ),
            cells,
        )
    return (names[0], names[1]), (order_note(*names),)


def order_note(x: str, y: str) -> str:
    """The note that the methods were told apart only by their order."""
    taken = f"{x!r} was taken as the comparative method (x) and {y!r} as the candidate (y)."
    return taken + hint(" If that is wrong, name them with --x and --y.")
