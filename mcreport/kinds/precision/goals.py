"""Reads each material's claims, allowances and target from the settings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mcreport.display import hint, listed
from mcreport.errors import InputError
from mcreport.kinds.context import Context
from mcreport.kinds.precision.materials import Material
from mcreport.kinds.precision.settings import COMPONENTS, Keys, Target, level_key
from mcreport.study.allowance import Allowance
from mcreport.study.settings import Analyte


@dataclass(frozen=True)
class Claimed:
    """A claimed imprecision: a CV in percent, or an SD."""

    size: float
    is_cv: bool

    def sd(self, mean: float) -> float:
        return self.size if not self.is_cv else self.size * mean / 100 if mean > 0 else math.nan


@dataclass(frozen=True)
class Goals:
    """The requirements for one material.

    A target from the data file is judged only against an allowable `bias`.
    """

    claims: dict[str, Claimed]
    imprecision: Allowance | None = None
    target: Target | None = None
    target_stated: bool = False
    bias: Allowance | None = None


def _spelled(unit: str) -> str:
    return "".join(unit.casefold().replace("μ", "u").split())


def _named(spec: dict[str, Any], level: str) -> list[str]:
    return [level] if level in spec else [name for name in spec if level_key(name) == level_key(level)]


def _for_level(spec: Any, level: str) -> Any:
    return next((spec[name] for name in _named(spec, level)), None) if isinstance(spec, dict) else spec


def check_names(keys: Keys, levels: Sequence[str], analyte: str) -> None:
    """Raises an InputError if a setting names a level that is not in the data."""
    for key in Keys.model_fields:
        if isinstance(spec := getattr(keys, key), dict):
            matched = {name for level in levels for name in _named(spec, level)[:1]}
            for name in (name for name in spec if name not in matched):
                known = listed([f"'{level}'" for level in dict.fromkeys(levels)])
                raise InputError(
                    hint(key, "A claim or a goal")
                    + f" of {analyte} names the level '{name}', which is not in the data or is named "
                    f"twice. The levels are {known or 'none'}."
                )


def _claim(keys: Keys, component: str, level: str, place: str) -> Claimed | None:
    """A claim for this level by name comes before one for all levels."""
    specs = {
        is_cv: getattr(keys, f"claimed_{component}_{'cv' if is_cv else 'sd'}") for is_cv in (True, False)
    }
    for by_name in (True, False):
        found = [
            Claimed(size, is_cv)
            for is_cv, spec in specs.items()
            if isinstance(spec, dict) == by_name and (size := _for_level(spec, level))
        ]
        if len(found) > 1:
            raise InputError(
                f"{place} has both "
                + hint(
                    f"claimed_{component}_cv and claimed_{component}_sd", "a CV and an SD for the same claim"
                )
                + ". Keep one."
            )
        if found:
            return found[0]
    return None


def _allowable_bias(settings: Analyte, target: float) -> Allowance | None:
    """Of several, that of the nearest decision limit."""
    spec = settings.allowable
    if isinstance(spec, tuple):
        pairs = zip(settings.limits, spec, strict=True)
        spec = min(pairs, key=lambda pair: abs(pair[0] - target), default=(0, None))[1]
    return None if spec is None else Allowance.parse(spec)


def goals_of(material: Material, context: Context, analyte: str, unit: str) -> Goals:
    """The requirements for one material. Raises an InputError if they contradict each other."""
    keys, name, place = context.keys(Keys), material.name, f"{analyte}, {material.label},"
    claims = {each: claim for each in COMPONENTS if (claim := _claim(keys, each, name, place))}
    sds = [claim.sd(material.whole.summary.mean) for claim in claims.values()]
    if len(sds) == 2 and sds[1] < sds[0] * (1 - 1e-12):
        raise InputError(
            f"{place} has a claimed within-laboratory imprecision below its claimed repeatability, which "
            "is a part of it. Check whether the two are swapped, or one is the between-day component."
        )
    spec = _for_level(keys.allowable_imprecision, name)
    imprecision = None if spec is None else Allowance.parse(spec)
    if imprecision and imprecision.unit and unit and _spelled(imprecision.unit) != _spelled(unit):
        raise InputError(
            hint("allowable_imprecision", "The allowable imprecision")
            + f" of {analyte} is in {imprecision.unit}, but the results are in {unit}. Write it in the "
            f"unit of the results."
        )
    stated = _for_level(keys.trueness_target, name)
    target = stated or (None if material.assigned is None else Target(value=material.assigned))
    bias = _allowable_bias(context.settings, target.value) if target else None
    return Goals(claims, imprecision, target, stated is not None, bias)
