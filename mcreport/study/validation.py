"""Validating settings, with each fault described in the terms of the file that was written."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from mcreport.errors import InputError
from mcreport.study.corrections import corrections
from mcreport.study.statements import Location, Statement, parsed, statements
from mcreport.study.unknown_keys import unknown_key

Model = TypeVar("Model", bound=BaseModel)

# As many as are worth reading in one message: a judgement.
MOST_MISTAKES = 10

_REMEDIES = {
    "missing": "it is required",
    "tuple_type": "write a list in square brackets, such as [1.2, 3]",
    "float_type": "write a number with a decimal point and no quotes, such as 1.2",
    "int_type": "write a whole number with no quotes",
    "string_type": "write one text, in quotes",
    "bool_parsing": "write true or false",
    "date_from_datetime_parsing": "write a date as year-month-day",
    "date_from_datetime_inexact": "write a date as year-month-day",
    "string_too_short": "it must not be empty",
    "model_type": "it must be a section with keys of its own",
    "dict_type": "it must be a section, with a key or a section for each name",
}


def _as_written(location: Sequence[str | int], values: Any, missing: bool) -> Location:
    """Pydantic's location without the names of a union's alternatives, which are no keys of the user's."""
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


def _problems(error: ValidationError, values: Any) -> dict[Location, Any]:
    """One of Pydantic's complaints for each place."""
    found = [(_as_written(e["loc"], values, e["type"] == "missing"), e) for e in error.errors()]
    # Of a union's complaints, the useful one is from the alternative with the shape that was written.
    outer = {location[:length] for location, _ in found for length in range(len(location))}
    closest = {location for location, problem in found if not problem["type"].endswith("_type")}
    problems: dict[Location, Any] = {}
    for location, problem in found:
        if location not in outer and not (problem["type"].endswith("_type") and location in closest):
            problems.setdefault(location, problem)
    return problems


def fits(model: type[BaseModel], location: Location, value: Any) -> bool:
    """Whether the value can stand at this place, whatever else the file holds."""
    location = tuple(0 if isinstance(part, int) else part for part in location)
    is_empty_section = value == {}
    for part in reversed(location):
        value = [value] if isinstance(part, int) else {part: value}
    try:
        model.model_validate(value)
    except ValidationError as error:
        return not any(
            place[: len(location)] == location or (is_empty_section and problem["type"] == "extra_forbidden")
            for place, problem in _problems(error, value).items()
            if problem["type"] != "missing" or isinstance(place[-1], int)
        )
    return True


def _statement_at(location: Location, written: Sequence[Statement]) -> Statement | None:
    """The statement that sets this place or, failing that, the nearest around it."""
    for length in range(len(location), 0, -1):
        exact = (each for each in written if each.location == location[:length])
        within = (each for each in written if each.location[:length] == location[:length])
        if found := next(exact, None) or next(within, None):
            return found
    return None


def _renamed(statement: Statement, key: str, meant: str) -> list[str]:
    after = r"[.\]]" if statement.is_heading else "[.=]"
    text = re.sub(rf"""(?<![\w-])(["']?){re.escape(key)}\1(?=\s*{after})""", meant, statement.text, count=1)
    return [text] if text != statement.text and parsed(text) is not None else []


def _corrected(model: type[BaseModel], statement: Statement) -> list[str]:
    """Only corrections that change the value, to one that the key takes."""
    return [
        line
        for line in corrections(statement, partial(fits, model))
        if (values := parsed(line))
        and repr(values) != repr(parsed(statement.text))
        and (statement.is_heading or all(fits(model, (*statement.section, k), v) for k, v in values.items()))
    ]


def _message(
    model: type[BaseModel], location: Location, problem: Any, place: str, written: Sequence[Statement]
) -> str:
    key = ".".join(str(part + 1) if isinstance(part, int) else part for part in location)
    meant = None
    if problem["type"] == "extra_forbidden":
        advice, meant = unknown_key(model, location)
        text = f"{key}: {advice}"
    else:
        remedy = _REMEDIES.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        value = "" if isinstance(problem["input"], dict) else f" = {problem['input']!r}"
        text = f"{key}{value}: {remedy}" if key else remedy
    text += "." * (text[-1] not in ".?")
    if not (statement := _statement_at(location, written)):
        return f"{place}: {text}"
    if meant and (renamed := _renamed(statement, str(location[-1]), meant)):
        lines = renamed if statement.is_heading else _corrected(model, replace(statement, text=renamed[0]))
        lines = lines or renamed
    else:
        lines = _corrected(model, statement)
    return f"{place}, line {statement.line}: {text}{statement.shown(lines)}"


def validated(model: type[Model], values: Mapping[str, Any], place: str, text: str = "") -> Model:
    """The values as a `model`, or an `InputError` that lists their faults.

    Given the TOML `text` that the values came from, each fault shows its line and any correction.
    """
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = list(_problems(error, values).items())[:MOST_MISTAKES]
    written = list(statements(text))
    raise InputError("\n".join(_message(model, *problem, place, written) for problem in problems))
