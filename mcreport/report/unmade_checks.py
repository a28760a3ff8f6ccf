"""The checks that could not be made, for page one."""

from collections.abc import Sequence

from mcreport.analysis.results import AnalyteResult
from mcreport.display import listed


def unmade_checks(analytes: Sequence[AnalyteResult], named: bool) -> list[str]:
    """Each check's title and, if `named`, the analytes that lack it."""
    lacking: dict[str, list[str]] = {}
    for analyte in analytes:
        for check in analyte.checks.values():
            if check.status == "not-assessed" and not analyte.unusable:
                lacking.setdefault(check.title, []).append(analyte.name)
    if not named:
        return list(lacking)
    return [
        f"{title} ({'every analyte' if len(names) == len(analytes) > 1 else listed(names)})"
        for title, names in lacking.items()
    ]
