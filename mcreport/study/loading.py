"""Reading the study file, and laying command-line options over it."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.study.allowance import Allowance
from mcreport.study.decoding import decoded
from mcreport.study.settings import Analyte, Study

MOST_BYTES = 5_000_000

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
    return "unknown key. " + (
        f"Did you mean '{near[0]}'?" if near else f"The keys here are {', '.join(known)}"
    )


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


def read_text(path: Path) -> str:
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is over {MOST_BYTES // 10**6} MB, too large for a settings file.")
    if (text := decoded(path.read_bytes())) is None:
        raise InputError(f"{path} is not a text file. Save it as text, in UTF-8.")
    return str(text)


def read_toml(path: Path, model: type[Model]) -> Model:
    try:
        return validated(model, tomllib.loads(read_text(path)), str(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put text in quotes and write numbers with a decimal point."
        ) from None


def overlaid(analyte: Analyte, changes: Mapping[str, Any], place: str) -> Analyte:
    """The analyte with some keys replaced, and each method's keys one by one."""
    values = given(analyte) | dict(changes)
    for role in {"comparative", "candidate"} & changes.keys():
        values[role] = given(getattr(analyte, role)) | given(changes[role])
    if "limits" in changes and "allowable" not in changes and isinstance(analyte.allowable, tuple):
        # Each allowance belongs to its limit, not to a position in the list.
        by_limit = dict(zip(analyte.limits, analyte.allowable, strict=True))
        if strangers := [f"{limit:g}" for limit in changes["limits"] if limit not in by_limit]:
            raise InputError(
                f"{place}: the study has no allowance for the limit {listed(strangers)}. "
                "Give the allowance along with the limits."
            )
        values["allowable"] = [by_limit[limit] for limit in changes["limits"]]
    return validated(Analyte, values, place)


def given(section: BaseModel) -> dict[str, Any]:
    return {key: value for key, value in section if key in section.model_fields_set}


@dataclass(frozen=True)
class Overrides:
    """Options from the command line or the Python API."""

    x: str | None = None
    y: str | None = None
    limits: Sequence[float] | None = None
    allowable: str | float | Sequence[str | float] | None = None

    def on_study(self, study: Study) -> Study:
        columns = {key: value for key, value in (("x", self.x), ("y", self.y)) if value is not None}
        return study.model_copy(update={"data": study.data.model_copy(update=columns)})

    def on_analyte(self, analyte: Analyte) -> Analyte:
        options = {"limits": self.limits, "allowable": self.allowable}
        return overlaid(
            analyte, {key: value for key, value in options.items() if value is not None}, "Options"
        )

    def refuse_for_panel(self, names: Sequence[str]) -> None:
        """A level or an amount belongs to one analyte's scale. Only a percentage can serve several."""
        if len(names) < 2:
            return
        allowable = (
            self.on_analyte(Analyte()).allowable if isinstance(self.allowable, str | float | int) else None
        )
        percentage = isinstance(allowable, str) and not Allowance.parse(allowable).absolute
        if self.limits is not None or (self.allowable is not None and not percentage):
            option = "--limit" if self.limits is not None else "an amount in --allowable"
            raise InputError(
                f"The data hold {len(names)} analytes ({listed(list(names), most=4)}), and {option} "
                "would apply to them all. Give each its own in a study file, which 'mcreport init' writes."
            )
