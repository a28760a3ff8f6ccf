"""Checking settings against their model, with each fault put in the terms of the file that was written."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from mcreport.errors import InputError, did_you_mean

Model = TypeVar("Model", bound=BaseModel)

_REMEDIES = {
    "missing": "it is required",
    "tuple_type": "write a list in square brackets, such as [1.2, 3]",
    "float_type": "write a number with a decimal point and no quotes, such as 1.2",
    "string_too_short": "it must not be empty",
    "model_type": "it must be a section with keys of its own",
    "dict_type": "write a section for each, such as [analytes.Glucose]",
}


def _sections(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections(argument)


def _keys_by_section(model: type[BaseModel], path: str = "") -> dict[str, type[BaseModel]]:
    found = {path: model}
    for name, field in model.model_fields.items():
        for section in _sections(field.annotation):
            inner = f"{path}.{name}".lstrip(".") + (".NAME" if name == "analytes" else "")
            found |= _keys_by_section(section, inner)
    return found


def _unknown_key(model: type[BaseModel], location: Sequence[str | int]) -> str:
    *parents, key = (part for part in location if isinstance(part, str))
    if parents[:1] == ["analytes"]:
        parents[1] = "NAME"
    sections = _keys_by_section(model)
    known = sections[".".join(parents)].model_fields
    if "ratio" in key.lower() or key.lower() == "lambda":
        return "give each method's own sd or cv_percent, since error ratios are defined both ways up"
    if homes := [
        f"[{path}]" if path else "the top of the file"
        for path, s in sections.items()
        if key in s.model_fields
    ]:
        return f"this key belongs under {' or '.join(homes)}"
    near = get_close_matches(key.lower(), known, 1) or [
        name for name in known if name.startswith(key.lower())
    ]
    return "unknown key. " + (did_you_mean(near[:1]) or f"The keys here are {', '.join(known)}")


def _as_written(location: Sequence[str | int], values: Any, missing: bool) -> tuple[str | int, ...]:
    """Pydantic also names each alternative of a union that it tried, which is no key of the user's."""
    kept = []
    for at, part in enumerate(location, 1):
        if isinstance(values, Mapping) and part in values:
            values = values[part]
        elif isinstance(values, list | tuple) and isinstance(part, int):
            values = values[part] if part < len(values) else None
        elif not (missing and at == len(location)):
            continue
        kept.append(part)
    return tuple(kept)


def validated(model: type[Model], values: Mapping[str, Any], place: str) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        found = [(_as_written(e["loc"], values, e["type"] == "missing"), e) for e in error.errors()]
        # Of a union's complaints, the useful one is from the alternative with the shape that was written.
        outer = {location[:length] for location, _ in found for length in range(len(location))}
        closest = {location for location, problem in found if not problem["type"].endswith("_type")}
        problems: dict[str, str] = {}
        for location, problem in found:
            kind = problem["type"]
            if location in outer or (kind.endswith("_type") and location in closest):
                continue
            key = ".".join(str(part + 1) if isinstance(part, int) else part for part in location)
            if kind == "extra_forbidden":
                problems[key] = f"{key}: {_unknown_key(model, location)}"
                continue
            remedy = _REMEDIES.get(kind, problem["msg"].removeprefix("Value error, "))
            value = "" if isinstance(problem["input"], dict) else f" = {problem['input']!r}"
            problems.setdefault(key, f"{key}{value}: {remedy}" if key else remedy)
        lines = [f"{place}: {text}" + "." * (text[-1] not in ".?") for text in problems.values()]
        raise InputError("\n".join(lines[:10])) from None
