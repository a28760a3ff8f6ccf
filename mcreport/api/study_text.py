"""A survey of the data as the text of a study file. It holds no sample's ID and nothing about a patient."""

import json
import math
import re
from collections.abc import Iterator, Sequence

from mcreport.api.settings import unit_fits
from mcreport.api.surveying import Finding, Survey
from mcreport.display import as_given, counted, fixed, with_unit
from mcreport.ingest.layout import ROLES
from mcreport.ingest.needs import SettingNeeded
from mcreport.ingest.values.factors import unit_factor
from mcreport.study.allowance import describe_clia
from mcreport.study.clia import CliaLimit, find_clia

_OPENING = """\
# A method comparison, started by mcreport init. To use a line, remove its # and fill it in.
# To use this file again on new data: mcreport build study.toml NEW_FILES
"""
_GENERAL = """\
title = "Method comparison"
# laboratory = ""
# analytes_from = "limits.xlsx"  # a spreadsheet with a row per analyte; the keys below override it
"""
_PEOPLE = """
[people]
# performed_by = ""
# reviewed_by = ""
# approved_by = ""
"""
_METHOD = """
[{role}]  # {meaning}
# name = ""
# instrument = ""
# lot = ""
"""
_GUIDE = """
# An analyte gets a verdict once it has limits and an allowance.
#   limits      the medical decision limits, on the comparative method's scale: [70, 126]
#   allowable   the allowable bias: "5%", 0.2, or "5% or 0.2" for the greater;
#               from biological variation: { cvi = 5.0, cvg = 8.1 };
#               or a fraction, which you choose, of a CLIA limit. Those limits grade single
#               proficiency-test results, and are not themselves limits for bias.
#   cv_percent  each method's analytical CV, from your controls; sd can stand beside it or for it.
"""
_QUALITATIVE_GUIDE = """
# A test that reports positive or negative gets a verdict once it has one of these.
#   claim               against levels: the most that C95, the level found 95% of the time, may be,
#                       { c95 = 25 }; or the range for C50, { c50 = [15, 20] }.
#   minimum_agreement   against another such test, in per cent: { positive = 90, negative = 95 }
# Under words, list any of your own for its results.
"""
_QUESTIONS = {
    "repeats": "Some samples have several rows. Keep the first or the last run, average them as "
    "replicates, or treat them as separate samples?",
    "decimal": "Some numbers, such as 1,234, can be read two ways. Which is the decimal mark?",
    "date_order": "The dates can be read two ways. In which order are day, month and year?",
    "sheet": "Which sheet holds the results?",
    "sample": "Which column holds the sample IDs?",
    "analyte": "Which column names the analytes?",
    "x": "Which column holds the comparative (current) method's results?",
    "y": "Which column holds the candidate (new) method's results?",
}


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _plain(text: str) -> str:
    """Text that stays within its comment."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


def question(need: SettingNeeded) -> str:
    """The reader's own message quotes cells, so it is not repeated."""
    return _QUESTIONS.get(need.key, f"Which {need.key} applies?")


def clia_entry(finding: Finding) -> CliaLimit | None:
    if any(finding.calls):
        return None
    names = [finding.name]
    if finding.match and finding.match.strong:
        names.append(finding.match.candidate.name)
    return next(filter(None, map(find_clia, names)), None)


def study_text(survey: Survey, files: Sequence[str], clia_fraction: float | None) -> str:
    lines = [_OPENING]
    if survey.needs:
        keys = ", ".join(need.key for need in survey.needs)
        lines.append(f"# CHOOSE FIRST, under [data] below: {keys}. The data cannot be read until you do.\n")
    lines += [_GENERAL, "[data]", f"files = [{', '.join(map(_quoted, files))}]"]
    lines += [
        f"{key} = {_quoted(value)}"
        for key in ("x", "y", "repeats")
        if (value := getattr(survey.settings, key))
    ]
    for need in survey.needs:
        lines.append(f"# CHOOSE ONE. {question(need)}")
        lines += [f"# {need.key} = {_quoted(choice)}" for choice in need.choices or [""]]
    text = "\n".join(lines) + "\n" + _PEOPLE
    meanings = "the current method, x", "the new method, y"
    for role, meaning, label in zip(ROLES, meanings, survey.labels or ("", ""), strict=True):
        text += _METHOD.format(role=role, meaning=f"{meaning}: {_plain(label)}" if label else meaning)
    qualitative = [any(finding.calls) for finding in survey.findings]
    text += _GUIDE * (not qualitative or not all(qualitative)) + _QUALITATIVE_GUIDE * any(qualitative)
    if survey.needs and survey.findings:
        text += "# The counts and ranges are provisional until you have made the choice above.\n"
    if not survey.findings:
        text += '\n# [analytes."NAME"]\n# unit = ""\n# limits = []\n# allowable = ""\n'
    return text + "".join("\n" + "\n".join(_section(each, clia_fraction)) + "\n" for each in survey.findings)


def _section(finding: Finding, clia_fraction: float | None) -> Iterator[str]:
    found = counted(finding.n, "result" if finding.only_by else "pair")
    if finding.only_by:
        found += f" by the {finding.only_by} method only"
    if finding.span:
        found += f", from {as_given(finding.span[0])} to {with_unit(as_given(finding.span[1]), finding.unit)}"
    if finding.problem:
        found = "cannot be compared as it stands; mcreport check says why"
    yield f"[analytes.{_quoted(finding.name)}]  # {_plain(found)}"
    if not finding.calls[0]:
        yield f"unit = {_quoted(finding.unit)}" if finding.unit else '# unit = ""'
    yield from _code(finding)
    if any(finding.calls):
        yield from _qualitative(finding)
        return
    yield from _factor(finding)
    yield "# limits = []"
    yield from _allowance(finding, clia_fraction)
    yield "# comparative.cv_percent ="
    yield "# candidate.cv_percent ="


def _qualitative(finding: Finding) -> Iterator[str]:
    if not finding.calls[0]:
        yield "# claim.c95 ="
        yield "# claim.c50 = []"
    if finding.calls[0] or finding.only_by:
        yield "# minimum_agreement.positive ="
        yield "# minimum_agreement.negative ="
    yield "# words = { positive = [], negative = [], equivocal = [], invalid = [] }"


def _code(finding: Finding) -> Iterator[str]:
    if not (match := finding.match):
        if finding.only_by:
            other = "candidate" if finding.only_by == "comparative" else "comparative"
            yield f'# {other}.code = ""  # its name in that method\'s export'
        return
    evidence = (
        f"rank correlation {fixed(match.correlation, 2)} over {counted(match.shared, 'sample')}"
        if not math.isnan(match.correlation)
        else "too few shared results to tell"
    )
    line = f"candidate.code = {_quoted(match.candidate.name)}"
    yield f"{line}  # CHECK: like names, {evidence}" if match.strong else f"# {line}  # PERHAPS: {evidence}"


def _factor(finding: Finding) -> Iterator[str]:
    if finding.candidate_unit:
        limit = clia_entry(finding)
        factor = unit_factor(limit.name if limit else finding.name, finding.candidate_unit, finding.unit)
        units = _plain(f"from {finding.candidate_unit} to {finding.unit}")
        yield f"# candidate.factor = {as_given(factor) if factor else ''}  # NEEDED: multiplies, {units}"


def _allowance(finding: Finding, fraction: float | None) -> Iterator[str]:
    limit = clia_entry(finding)
    if limit is None:
        yield '# allowable = ""'
        return
    stated = f"CLIA: {describe_clia(limit)}"
    line = f"allowable = {{ clia = {_quoted(limit.name)}, fraction = {as_given(fraction or 0.5)} }}"
    if not unit_fits(limit, finding.unit):
        yield f'# allowable = ""  # {stated}, which needs the unit {limit.units[0]}'
    else:
        yield f"{line}  # {stated}" if fraction else f"# {line}  # {stated}"
