"""Recorded values against recomputed ones."""

import math
from collections.abc import Iterator
from typing import Any

from mcreport.record.tables import read_csv

# Iterative fits stop at slightly different points on different processors.
RELATIVE, ABSOLUTE = 1e-6, 1e-10

# Fields that hold sentences, which another release may word differently.
_PROSE_FIELDS = (
    "statement to_settle findings primary_reason error_ratio_source title figure threshold source advice "
    "label interval_label notes not_fitted reasons allowable_rule allowable_source rule unusable "
)
_PROSE = frozenset(_PROSE_FIELDS.split())
# A later release may add fields, but no record lacks these.
_ESSENTIAL_FIELDS = (
    "analytes name n verdict primary fits limits level allowable bias outcome estimate low high "
    "claims found lowest highest "
)
_ESSENTIAL = frozenset(_ESSENTIAL_FIELDS.split())


def _brief(value: Any) -> str:
    return (
        "nothing"
        if value is None
        else f"a list of {len(value)}"
        if isinstance(value, list)
        else repr(value)[:160]
    )


def differing(recorded: Any, found: Any, place: str, *, exact: bool, key: str = "") -> Iterator[str]:
    """Without `exact`, sentences and fields that the record's release did not have are passed over."""
    if key in _PROSE and not exact:
        return
    if isinstance(recorded, dict) and isinstance(found, dict):
        for name in {**found, **recorded}:
            if name in recorded and name in found:
                yield from differing(recorded[name], found[name], f"{place} > {name}", exact=exact, key=name)
            elif name in recorded and (exact or name not in _PROSE):
                yield f"{place} has {name!r}, which recomputing does not give."
            elif exact or name in _ESSENTIAL:
                yield f"{place} lacks {name!r}."
    elif isinstance(recorded, list) and isinstance(found, list) and len(recorded) == len(found):
        for number, (one, other) in enumerate(zip(recorded, found, strict=True), 1):
            label = other.get("name", number) if isinstance(other, dict) else number
            yield from differing(one, other, f"{place} > {label}", exact=exact)
    elif recorded != found and not (
        isinstance(recorded, float | int)
        and isinstance(found, float)
        and math.isclose(recorded, found, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
    ):
        yield f"{place} is {_brief(recorded)}, but recomputing gives {_brief(found)}."


def _cell(text: str) -> str | float:
    try:
        return float(text) if math.isfinite(float(text)) else text
    except ValueError:
        return text


def differing_rows(recorded: bytes, found: bytes, name: str, *, exact: bool) -> Iterator[str]:
    if recorded != found:
        tables = (
            [{key: _cell(text) for key, text in row.items()} for row in read_csv(each)]
            for each in (recorded, found)
        )
        yield from differing(next(tables), next(tables), f"{name}, rows", exact=exact)
