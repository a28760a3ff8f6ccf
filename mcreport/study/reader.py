"""Reading the study file, and laying command-line options over it."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.study.allowance import Allowance
from mcreport.study.settings import Analyte, Study
from mcreport.study.statements import statements
from mcreport.study.syntax import syntax_mistakes
from mcreport.study.text_encoding import decoded
from mcreport.study.validation import MOST_MISTAKES, Model, fits, validated

# A judgement: far more than any study file, so a larger one was given by mistake.
MOST_BYTES = 5_000_000


def read_text(path: Path) -> str:
    """The text of a settings file, in whichever encoding it was saved."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is over {MOST_BYTES // 10**6} MB, too large for a settings file.")
    if (text := decoded(path.read_bytes())) is None:
        raise InputError(f"{path} is not a text file. Save it as text, in UTF-8.")
    return str(text)


def read_toml(path: Path, model: type[Model]) -> Model:
    """Read and validate a settings file. `InputError` shows each mistake with its line."""
    text, place = read_text(path).replace("\r\n", "\n"), str(path)
    if mistakes := list(islice(syntax_mistakes(text, place, partial(fits, model)), MOST_MISTAKES)):
        raise InputError("\n".join(mistakes))
    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(_conflict(text, place, error)) from None
    return validated(model, values, place, text)


def _conflict(text: str, place: str, error: Exception) -> str:
    """The message for a file whose statements parse one by one, but not together."""
    at = re.search(r"at line (\d+)", str(error))
    before = [each for each in statements(text) if not at or each.line <= int(at[1])]
    if not before or not re.match("Cannot|Duplicate", str(error)):
        return f"{place} is not valid TOML: {error}."
    return (
        f"{place}, line {before[-1].line}: This is already set further up. Give its keys in one place."
        + before[-1].shown([])
    )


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
    """The keys that were stated, with their values, leaving out defaults."""
    return {key: value for key, value in section if key in section.model_fields_set}


@dataclass(frozen=True)
class Overrides:
    """Options from the command line or the Python API."""

    x: str | None = None
    y: str | None = None
    limits: Sequence[float] | None = None
    allowable: str | float | Sequence[str | float] | None = None

    def on_study(self, study: Study, sections: Iterable[str] = ("data",)) -> Study:
        """The study with `x` and `y` set in these sections."""
        columns = {key: str(value) for key, value in (("x", self.x), ("y", self.y)) if value is not None}
        return study.model_copy(
            update={key: getattr(study, key).model_copy(update=columns) for key in sections}
        )

    def on_analyte(self, analyte: Analyte) -> Analyte:
        """The analyte with its limits and allowance replaced, where they are given."""
        options = {"limits": self.limits, "allowable": self.allowable}
        return overlaid(
            analyte, {key: value for key, value in options.items() if value is not None}, "Options"
        )

    def refuse_for_panel(self, names: Sequence[str]) -> None:
        """Refuse a limit or an amount for several analytes: only a percentage suits all their scales."""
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
