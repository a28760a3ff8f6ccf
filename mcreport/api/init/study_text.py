"""A survey of the data as the text of a study file. It holds no sample's ID and nothing about a patient."""

import math
from collections.abc import Iterator, Sequence

from mcreport.api.init.choices import Choices
from mcreport.api.questions import single_line
from mcreport.api.settings import unit_fits
from mcreport.api.survey import AnalyteSummary, Survey
from mcreport.display import as_given, counted, fixed, with_unit
from mcreport.ingest.mapping import ROLES
from mcreport.ingest.values.factors import unit_factor
from mcreport.study.allowance import describe_clia
from mcreport.study.clia import CliaLimit, find_clia
from mcreport.study.writer import Keys, Line, literal

_OPENING = """\
# A method comparison, started by mcreport init. To use a line, remove its # and fill it in.
# To use this file again on new data: mcreport build study.toml NEW_FILES
"""
CHOOSE_FIRST = """
# CHOOSE FIRST. The data cannot be read until you answer {questions}, marked CHOOSE below.
# For each, remove the # before one answer.
"""
_GENERAL = """\
title = "Method comparison"
# laboratory = ""
"""
TESTING = """\
# specimen = ""  # such as serum; an analyte can have its own
# tested = { first_day = 2000-01-01, last_day = 2000-01-31 }  # your own days, as year-month-day
"""
PEOPLE = """
[people]
# performed_by = ""
# reviewed_by = ""
# approved_by = ""
"""
_METHOD = """
[{role}]  # {meaning}
# name = ""
# instrument = ""
# serial_number = ""
# lot = ""  # of the reagent
# calibrator_lot = ""
"""
_GUIDE = """
# An analyte gets a verdict once it has limits and an allowance.
#   limits      the medical decision limits, on the comparative method's scale: [70, 126]
#   allowable   the allowable bias: "5%", 0.2, or "5% or 0.2" for the greater;
#               from biological variation: { cvi = 5.0, cvg = 8.1 };
#               or a fraction, which you choose, of a CLIA limit. Those limits grade single
#               proficiency-test results, and are not themselves limits for bias.
#   cv_percent  each method's analytical CV, from your controls; sd can stand beside it or for it.
# Once you have read the report, an analyte can also have the director's decision:
#   decision    { outcome = "approved", reason = "...", effective = 2000-02-01 };
#               or "approved-with-conditions", or "rejected".
"""
_QUALITATIVE_GUIDE = """
# A test that reports positive or negative gets a verdict once it has one of these.
#   claim               against levels: the most that C95, the level found 95% of the time, may be,
#                       { c95 = 25 }; or the range for C50, { c50 = [15, 20] }.
#   minimum_agreement   against another such test, in per cent: { positive = 90, negative = 95 }
# Under words, list any of your own for its results.
"""
_DATA = """
# How the data are read. Correct anything that is wrong; a line that you delete is worked out afresh.
# A column is named by its heading, or by its position, as in "#3".
[data]
"""
_NO_ANALYTES = """
# [analytes."NAME"]
# unit = ""
# limits = []
# allowable = ""
"""


def clia_entry(summary: AnalyteSummary) -> CliaLimit | None:
    """The CLIA limit for a surveyed analyte with numeric results, by either of its names."""
    if any(summary.calls):
        return None
    names = [summary.name]
    if summary.match and summary.match.strong:
        names.append(summary.match.candidate.name)
    return named_clia_entry(names, summary.unit)


def named_clia_entry(names: Sequence[str], unit: str) -> CliaLimit | None:
    """The entry for the first of an analyte's names that has one."""
    limit = next(filter(None, map(find_clia, names)), None)
    # In a unit that the analyte never has, the name stands for some other test.
    return limit if limit and (limit.units or unit_fits(limit, unit)) else None


def sheet_line(sheet: str) -> str:
    """The study-file line that names the spreadsheet of criteria."""
    return (
        f"analytes_from = {literal(sheet)}  # a spreadsheet with a row per analyte; the keys below "
        f"override it\n"
    )


def study_text(survey: Survey, files: Sequence[str], clia_fraction: float | None, sheet: str = "") -> str:
    """The text of a new study file, with what people must fill in first, and the mapping last.

    If a `sheet` is named, that holds the units and criteria.
    """
    choices = Choices(survey.questions, survey.settings)
    text = _OPENING
    if survey.questions:
        text += CHOOSE_FIRST.format(questions=counted(len(survey.questions), "question"))
    text += (
        "\n"
        + _GENERAL
        + (sheet_line(sheet) if sheet else "# " + sheet_line("limits.xlsx"))
        + TESTING
        + PEOPLE
    )
    meanings = "the current method, x", "the new method, y"
    for role, meaning, label in zip(ROLES, meanings, survey.labels or ("", ""), strict=True):
        text += _METHOD.format(role=role, meaning=f"{meaning}: {single_line(label)}" if label else meaning)
    qualitative = [any(summary.calls) for summary in survey.analytes]
    if not sheet:
        text += _GUIDE * (not qualitative or not all(qualitative)) + _QUALITATIVE_GUIDE * any(qualitative)
    if survey.questions and survey.analytes:
        text += "# The analytes, counts and ranges are provisional until you have answered the questions.\n"
    if not survey.analytes:
        text += _NO_ANALYTES
    sections = [_section(summary, choices, clia_fraction, bool(sheet)) for summary in survey.analytes]
    found = {summary.name.casefold() for summary in survey.analytes}
    sections += [_bare_section(name, choices) for name in choices.analytes() if name.casefold() not in found]
    text += "".join("\n" + "\n".join(section) + "\n" for section in sections)
    return text + _DATA + "\n".join(_data(files, choices)) + "\n"


def _data(files: Sequence[str], choices: Choices) -> Iterator[str]:
    yield f"files = {literal(files)}"
    yield from (questions := list(choices.comments(("data",))))
    paragraph: Keys | None = None if questions else ()
    settled = choices.settled(("data",))
    order = list(dict.fromkeys([(), *map(_paragraph, settled)]))
    for line in sorted(settled, key=lambda line: (order.index(_paragraph(line)), "columns" in line.keys)):
        if paragraph != (paragraph := _paragraph(line)):
            yield ""
        yield line.text


def _paragraph(line: Line) -> Keys:
    """The keys that group a line into a paragraph: its export and its sheet."""
    export = line.keys[:1] if line.keys[0] in ROLES else ()
    rest = line.keys[len(export) :]
    return export + (rest[:2] if rest[0] == "sheets" else ())


def _bare_section(name: str, choices: Choices) -> Iterator[str]:
    yield f"[analytes.{literal(name)}]"
    yield from _answers(name, choices)


def _answers(name: str, choices: Choices) -> Iterator[str]:
    yield from (line.text for line in choices.settled(("analytes", name)))
    yield from choices.comments(("analytes", name))


def _section(
    summary: AnalyteSummary, choices: Choices, clia_fraction: float | None, in_sheet: bool
) -> Iterator[str]:
    def free(*keys: str) -> bool:
        return not choices.takes(Line(("analytes", summary.name), keys, None))

    found = counted(summary.n, "result" if summary.only_by else "pair")
    if summary.only_by:
        found += f" by the {summary.only_by} method only"
    if summary.span:
        found += f", from {as_given(summary.span[0])} to {with_unit(as_given(summary.span[1]), summary.unit)}"
    if summary.problem:
        found = "cannot be compared as it stands; mcreport check says why"
    yield f"[analytes.{literal(summary.name)}]  # {single_line(found)}"
    if not summary.calls[0] and free("unit") and not in_sheet:
        yield f"unit = {literal(summary.unit)}" if summary.unit else '# unit = ""'
    if free("candidate", "code"):
        yield from _code(summary)
    if not any(summary.calls) and free("candidate", "factor"):
        yield from _factor(summary)
    if any(summary.calls) and not in_sheet:
        yield from _qualitative(summary)
    elif not in_sheet:
        yield "# limits = []"
        yield from _allowance(summary, clia_fraction)
        yield '# allowable_source = ""'
        yield "# comparative.cv_percent ="
        yield "# candidate.cv_percent ="
    yield from _answers(summary.name, choices)


def _qualitative(summary: AnalyteSummary) -> Iterator[str]:
    if not summary.calls[0]:
        yield "# claim.c95 ="
        yield "# claim.c50 = []"
    if summary.calls[0] or summary.only_by:
        yield "# minimum_agreement.positive ="
        yield "# minimum_agreement.negative ="
    yield "# words = { positive = [], negative = [], equivocal = [], invalid = [] }"


def _code(summary: AnalyteSummary) -> Iterator[str]:
    if not (match := summary.match):
        if summary.only_by:
            other = "candidate" if summary.only_by == "comparative" else "comparative"
            yield f'# {other}.code = ""  # its name in that method\'s export'
        return
    evidence = (
        f"rank correlation {fixed(match.correlation, 2)} over {counted(match.shared, 'sample')}"
        if not math.isnan(match.correlation)
        else "too few shared results to tell"
    )
    line = f"candidate.code = {literal(match.candidate.name)}"
    yield f"{line}  # CHECK: like names, {evidence}" if match.strong else f"# {line}  # PERHAPS: {evidence}"


def _factor(summary: AnalyteSummary) -> Iterator[str]:
    if summary.candidate_unit:
        limit = clia_entry(summary)
        factor = unit_factor(limit.name if limit else summary.name, summary.candidate_unit, summary.unit)
        units = single_line(f"from {summary.candidate_unit} to {summary.unit}")
        yield f"# candidate.factor = {as_given(factor) if factor else ''}  # NEEDED: multiplies, {units}"


def _allowance(summary: AnalyteSummary, fraction: float | None) -> Iterator[str]:
    limit = clia_entry(summary)
    if limit is None:
        yield '# allowable = ""'
        return
    stated = f"CLIA: {describe_clia(limit)}"
    line = f"allowable = {{ clia = {literal(limit.name)}, fraction = {as_given(fraction or 0.5)} }}"
    if not unit_fits(limit, summary.unit):
        yield f'# allowable = ""  # {stated}, which needs the unit {limit.units[0]}'
    else:
        yield f"{line}  # {stated}" if fraction else f"# {line}  # {stated}"
