"""A kind's keys for an analyte, as commented lines of a study file."""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from mcreport.api.questions import single_line
from mcreport.study.allowance import Derivation
from mcreport.study.writing import literal

# For a key with no example of its own, the first of these that it accepts.
_TRIALS: tuple[Any, ...] = (True, 2.5, [10, 20], "Text", [], {})


def example_lines(keys: type[BaseModel]) -> dict[str, str]:
    """By key. Each is valid once its # is removed, unless it shows no value."""
    lines = {}
    for name, field in keys.model_fields.items():
        example = next((each for each in _candidates(field) if _accepts(keys, name, each)), None)
        choices = " or ".join(map(literal, _choices(field)))
        note = single_line(field.description or choices)
        value = "" if example is None else f" {literal(example)}"
        lines[name] = f"# {name} ={value}" + f"  # {note}" * bool(note)
    return lines


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)


def _choices(field: FieldInfo) -> list[Any]:
    literals = (each for each in _parts(field.annotation) if get_origin(each) is Literal)
    return [choice for each in literals for choice in get_args(each)]


def _candidates(field: FieldInfo) -> list[Any]:
    extra: Any = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
    parts = list(_parts(field.annotation))
    found = [*(field.examples or ()), *extra.get("examples", ()), *_choices(field)]
    if Derivation in parts or (str in get_args(field.annotation) and float in parts):
        found.append("5%")
    # A number would be taken as text.
    return found + [each for each in _TRIALS if float in parts or str not in parts or each != 2.5]


def _accepts(keys: type[BaseModel], name: str, value: Any) -> bool:
    try:
        keys.model_validate({name: value})
    except ValueError:
        return False
    return True
