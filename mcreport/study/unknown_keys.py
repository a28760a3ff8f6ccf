"""Advice on a key that the settings do not have."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from mcreport.errors import did_you_mean
from mcreport.study.statements import Location

_ANY_NAME = "NAME"
_MOST_HOMES = 4

_Path = tuple[str, ...]


def _sections(annotation: Any, path: _Path = ()) -> Iterator[tuple[_Path, type[BaseModel]]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield path, annotation
        for name, field in annotation.model_fields.items():
            yield from _sections(field.annotation, (*path, name))
    elif get_origin(annotation) is dict:
        yield from _sections(get_args(annotation)[1], (*path, _ANY_NAME))
    else:
        for argument in get_args(annotation):
            yield from _sections(argument, path)


def unknown_key(model: type[BaseModel], location: Location) -> tuple[str, str | None]:
    """Advice on the unknown key at `location`, and the key that was probably meant."""
    *parents, key = [part for part in location if isinstance(part, str)] or [""]
    sections = list(_sections(model))
    known = {
        name: None
        for path, section in sections
        if len(path) == len(parents) and all(a in (_ANY_NAME, b) for a, b in zip(path, parents, strict=True))
        for name in section.model_fields
    }
    if key.lower() == "lambda" or re.search(r"ratio(?!n)", key.lower()):
        return "give each method's own sd or cv_percent, since error ratios are defined both ways up", None
    if f"{key}s" in known:
        return f"unknown key. {did_you_mean([f'{key}s'])}", f"{key}s"
    if paths := sorted({path for path, section in sections if key in section.model_fields}, key=_depth):
        homes = [f"[{'.'.join(path)}]" if path else "the top of the file" for path in paths[:_MOST_HOMES]]
        return f"this key belongs under {' or '.join(homes)}", None
    near = get_close_matches(key.lower(), known, 1) or [
        name for name in known if name.startswith(key.lower())
    ]
    if near:
        return f"unknown key. {did_you_mean(near[:1])}", near[0]
    return "unknown key" + (f". The keys here are {', '.join(known)}" if known else ""), None


def _depth(path: _Path) -> tuple[int, _Path]:
    return len(path), path
