"""Finding and reading the study file, and laying command-line options over it."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

from charset_normalizer import from_bytes
from pydantic import BaseModel, ValidationError

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.study.settings import Analyte, Study

STUDY_FILE = "study.toml"
MOST_BYTES = 5_000_000
DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")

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


def validated(model: type[Model], values: Mapping[str, Any], place: str) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems: dict[str, str] = {}
        for problem in error.errors():
            kind, location = problem["type"], problem["loc"]
            key = ".".join(str(part + 1) if isinstance(part, int) else part for part in location)
            if kind == "extra_forbidden":
                problems[key] = f"{key}: {_unknown_key(model, location)}"
                continue
            remedy = _REMEDIES.get(kind, problem["msg"].removeprefix("Value error, "))
            value = "" if isinstance(problem["input"], dict) else f" = {problem['input']!r}"
            problems[key] = f"{key}{value}: {remedy}" if key else remedy
        lines = [f"{place}: {text}" + "." * (text[-1] not in ".?") for text in problems.values()]
        raise InputError("\n".join(lines[:10])) from None


def read_toml(path: Path, model: type[Model]) -> Model:
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is over {MOST_BYTES // 10**6} MB, too large for a settings file.")
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    try:
        return validated(model, tomllib.loads(str(text)), str(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put text in quotes and write numbers with a decimal point."
        ) from None


def locate(inputs: Sequence[Path]) -> tuple[Study, list[Path]]:
    """The study and the data files that the inputs name."""
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the name and the folder.")
    studies = [path for path in inputs if path.is_dir() or path.suffix.lower() == ".toml"]
    files = [path for path in inputs if path not in studies]
    if len(studies) > 1 or not inputs:
        raise InputError("Give one study file or folder, or the data file.")
    if not studies:
        return Study(), files
    path = studies[0] / STUDY_FILE if studies[0].is_dir() else studies[0]
    if not path.is_file():
        raise InputError(f"There is no {STUDY_FILE} in {studies[0].resolve()}. Name the data file instead.")
    study = read_toml(path, Study)
    files = files or [path.parent / name for name in study.data.files]
    for file in files:
        if not file.is_file():
            raise InputError(f"{path}: data.files names {file}, which does not exist. Correct the name.")
    if not files:
        files = sorted(file for file in path.parent.iterdir() if file.suffix.lower() in DATA_SUFFIXES)
        if len(files) != 1:
            found = (
                f"Beside it are {listed([file.name for file in files])}."
                if files
                else "There is none beside it."
            )
            raise InputError(
                f'{path} does not name its data file. {found} Add files = ["NAME"] under [data].'
            )
    return study, files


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
        values = analyte.model_dump(exclude_unset=True)
        if self.allowable is not None:
            values["allowable"] = self.allowable
        if self.limits is not None:
            values["limits"] = self.limits
            if self.allowable is None and isinstance(analyte.allowable, tuple):
                # Each allowance belongs to its limit, not to a position in the list.
                by_limit = dict(zip(analyte.limits, analyte.allowable, strict=True))
                if strangers := [f"{limit:g}" for limit in self.limits if limit not in by_limit]:
                    raise InputError(
                        f"The study file has no allowance for the limit {listed(strangers)}. Add --allowable."
                    )
                values["allowable"] = [by_limit[limit] for limit in self.limits]
        return validated(Analyte, values, "Options")
