"""Hints and refusals for data that were given as the wrong kind of study."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcreport import display
from mcreport.api.likely_kind import (
    Data,
    compares_methods,
    has_method_column,
    kind_of_tables,
    likely_kind,
    tables_in,
)
from mcreport.errors import InputError
from mcreport.registry import COMPARISON, key_of

_CHANGE_KIND = "Change the kind of study."


def hint(data: Data, given: str | None) -> str:
    """Advice for data that plainly are not of the kind `given` (None for a comparison), if any."""
    return _hint_for(likely_kind(data), given)


def _hint_for(kind: str | None, given: str | None) -> str:
    if kind in (None, given or COMPARISON) or (kind == COMPARISON and compares_methods(given)):
        return ""
    if kind == COMPARISON:
        return "This looks like a method comparison. " + display.hint("Leave out --kind.", _CHANGE_KIND)
    return f"This looks like a {kind} study. " + display.hint(f"Give --kind {kind}.", _CHANGE_KIND)


@contextmanager
def with_kind_hint(data: Data, given: str | None) -> Iterator[None]:
    """Add that advice to any `InputError` that the block raises."""
    try:
        yield
    except InputError as error:
        if not (sentences := hint(data, given)) or sentences.partition(". ")[2] in error.marked:
            raise
        raise InputError(f"{error.marked}\n\n{sentences}", error.questions) from None


def refuse_other_kind(data: Data, given: str | None) -> None:
    """Refuse to compare methods on data that plainly are another kind of experiment.

    Any columns of like numbers can be compared, so replicates would pass for methods that agree.
    """
    if given and not compares_methods(given):
        return
    tables = tables_in(data)
    kind = kind_of_tables(tables)
    if kind in (None, COMPARISON) or compares_methods(kind):
        return
    if given and has_method_column(tables, given):
        return
    naming = display.hint(
        f"state its columns under [{key_of(given)}]" if given else "name its columns with --x and --y",
        "say which columns hold the results",
    )
    raise InputError(f"{_hint_for(kind, given)} If it does compare methods, {naming}.")
