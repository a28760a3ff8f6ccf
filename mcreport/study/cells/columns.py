"""The types with which each kind of test declares its columns of criteria, and the rules between them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

from mcreport.study.cells.forms import Form


@dataclass(frozen=True)
class Criterion:
    """One column of criteria. `at` is its dotted place in an analyte's settings, if not `key`."""

    key: str
    label: str
    help: str
    form: Form
    group: str = ""
    at: str = ""

    @property
    def path(self) -> tuple[str, ...]:
        return tuple((self.at or self.key).split("."))

    def setting(self, analyte: object) -> Any:
        """The analyte's setting for this column, or None where it is not given."""
        setting = reduce(getattr, self.path, analyte)
        return None if setting in ("", ()) else setting

    def value(self, analyte: object) -> Any:
        """The setting as a plain value."""
        return None if (setting := self.setting(analyte)) is None else self.form.plain(setting)


@dataclass(frozen=True)
class Rule:
    """A condition that several cells of one row must meet together.

    `problem` is given the plain values of `keys`, and returns a sentence with the remedy, or nothing.

    Of the cells that were changed, the first in `keys` is taken to be the wrong one.
    """

    keys: tuple[str, ...]
    problem: Callable[..., str]

    def broken_by(self, values: Mapping[str, Any]) -> str:
        """The problem with these values, or an empty string."""
        return self.problem(*map(values.get, self.keys))


@dataclass(frozen=True)
class Criteria:
    """The columns and rules of one kind of test.

    It has its `own` columns, and uses the `shared` ones with these keys. `main` has the keys of those that
    are shown first. Any one set of keys in `enough` gives a verdict.
    """

    main: tuple[str, ...]
    enough: tuple[tuple[str, ...], ...]
    own: tuple[Criterion, ...] = ()
    shared: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()

    @property
    def keys(self) -> set[str]:
        return {*self.shared, *(each.key for each in self.own)}


def method_keys(role: str, *names: str) -> tuple[str, ...]:
    """The keys of one method's columns, such as `candidate_lot`."""
    return tuple(f"{role}_{name}" for name in names)


# Shared columns that go together.
BIAS = ("limits", "allowable", "allowable_source", "allowable_reason")
LOTS = ("lot", "calibrator_lot", "serial_number")
NUMERIC = ("unit", "specimen", *method_keys("candidate", *LOTS))
