"""The checks that could not be made, for page one."""

from collections.abc import Iterator, Sequence

from mcreport.display import listed
from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.section import Section
from mcreport.registry import KINDS

# The findings which mean that a check was not made, and that check.
_BY_FINDING = {
    "one-day": "within-laboratory imprecision",
    "level-not-judged": "levels with no requirement",
    "run-to-run-unknown": "run-to-run error",
    "limit-not-covered": "bias at a decision limit",
    "limit-outside-range": "a decision limit outside the range",
    "transference-unit": "carrying the interval over",
    "goal-without-claim": "total error at the LoQ",
}


def _of_section(section: Section) -> Iterator[str]:
    if section.verdict == "not-assessed":
        yield KINDS[section.kind]
        return
    checks = [each.label for each in section.requirements if each.verdict == "not-assessed"]
    checks += [_BY_FINDING[each.code] for each in section.concerns if each.code in _BY_FINDING]
    yield from (f"{KINDS[section.kind]}: {check}" for check in dict.fromkeys(checks))


def unmade_checks(analytes: Sequence[AnalyteResult], sections: Sequence[Section], named: bool) -> list[str]:
    """Each check's title and, if `named`, the analytes that lack it."""
    lacking: dict[str, list[str]] = {}
    for analyte in analytes:
        for check in analyte.checks.values():
            if check.status == "not-assessed" and not analyte.unusable:
                title = f"Method comparison: {check.title.lower()}" if sections else check.title
                lacking.setdefault(title, []).append(analyte.name)
    for section in sections:
        for title in _of_section(section):
            lacking.setdefault(title, []).append(section.analyte)
    if not named:
        return list(lacking)
    every = {each.name.casefold() for each in analytes} | {each.analyte.casefold() for each in sections}
    return [
        f"{title} ({'every analyte' if len(names) == len(every) > 1 else listed(names)})"
        for title, names in lacking.items()
    ]
