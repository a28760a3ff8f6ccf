"""Running a case, and comparing what it gives with what is expected."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from mcreport.record.qualification.reference import Case

Runner: TypeAlias = Callable[[Mapping[str, Any]], Mapping[str, Any]]

ABSENT = "(absent)"
# A folder can hold a user's name, and spaces too, so all from the start of a path is left out.
_FROM_A_PATH = re.compile(r"(?<![\w.])(?:[A-Za-z]:[\\/]|\\\\|/(?=\S)).*", re.DOTALL)
# The case's title names the model, so the report need not repeat the way to it in every row.
_TO_A_MODEL = re.compile(r"^qualitative\.detection\.models\.[\w-]+\.")


@dataclass(frozen=True)
class Comparison:
    """One quantity of a case: what was expected, what was obtained, and whether they agree."""

    quantity: str
    expected: Any
    obtained: Any
    relative_tolerance: float
    absolute_tolerance: float
    passed: bool


@dataclass(frozen=True)
class CaseResult:
    """The outcome of one case. `error` says what stopped it, if anything did."""

    section: str
    title: str
    source: str
    passed: bool
    error: str | None
    comparisons: tuple[Comparison, ...]


def _look_up(answer: Any, path: str) -> Any:
    """The value at a dotted path. A mapping gives its values, such as an estimate and its interval."""
    try:
        for step in path.split("."):
            answer = answer[int(step) if isinstance(answer, list) else step]
    except (LookupError, TypeError):
        return ABSENT
    return list(answer.values()) if isinstance(answer, Mapping) else answer


def is_number(value: Any) -> bool:
    """Whether it is an int or a float, and not a bool."""
    return isinstance(value, int | float) and not isinstance(value, bool)


def _agrees(expected: Any, obtained: Any, relative: float, absolute: float) -> bool:
    if isinstance(expected, list) and isinstance(obtained, list) and len(expected) == len(obtained):
        return all(_agrees(*pair, relative, absolute) for pair in zip(expected, obtained, strict=True))
    if is_number(expected) and is_number(obtained):
        return bool(abs(obtained - expected) <= absolute + relative * abs(expected))
    return type(expected) is type(obtained) and expected == obtained


def _compare(case: Case, path: str, obtained: Any) -> Comparison:
    expected = case.expected[path]
    items = expected if isinstance(expected, list) else [expected]
    measured = any(isinstance(item, float) for item in items)
    absolute = case.margins.get(path, 0.0)
    relative = case.tolerance if measured and not absolute else 0.0
    passed = _agrees(expected, obtained, relative, absolute)
    return Comparison(_TO_A_MODEL.sub("", path), expected, obtained, relative, absolute, passed)


def run_case(case: Case, runners: Mapping[str, Runner]) -> CaseResult:
    """Run a case and compare each expected value. An exception fails the case, and is not raised."""
    answer: Mapping[str, Any] = {}
    error = None
    try:
        answer = runners[case.runner](case.inputs)
    except Exception as problem:  # Whatever goes wrong is a finding, and the other cases must still run.
        error = _FROM_A_PATH.sub("…", f"{type(problem).__name__}: {problem}")[:300]
    comparisons = tuple(_compare(case, path, _look_up(answer, path)) for path in case.expected)
    passed = error is None and bool(comparisons) and all(each.passed for each in comparisons)
    return CaseResult(case.section, case.title, case.source, passed, error, comparisons)
