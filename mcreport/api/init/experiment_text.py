"""An experiment's survey as text for a study file. It holds no sample's ID."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import wrap

from mcreport.api.init.choices import Choices
from mcreport.api.init.key_examples import example_lines
from mcreport.api.init.study_text import CHOOSE_FIRST, PEOPLE, TESTING
from mcreport.api.questions import single_line
from mcreport.api.survey import AnalyteSummary, Survey
from mcreport.display import as_given, counted, with_unit
from mcreport.registry import KINDS, key_of, part
from mcreport.study.settings import Study
from mcreport.study.writer import Line, literal

_OPENING = """\
# Started by mcreport init. To use a line, remove its # and fill it in.
# The values in such lines are only examples: replace them with your own.

title = {title}
# laboratory = ""
"""
_SHARED_KEYS = {
    "unit": '# unit = ""',
    "limits": "# limits = []  # The medical decision limits, if the experiment uses them.",
    "allowable": '# allowable = "5%"  # The allowable bias, if the experiment judges one.',
}


@dataclass(frozen=True)
class ExperimentText:
    """The text for one experiment: a new file's `opening`, each analyte's lines, and its `section`."""

    opening: str
    analytes: dict[str, list[str]]
    section: str

    def lines(self, without: Sequence[str] = ()) -> str:
        """The text without the opening, and without the analytes named."""
        sections = [
            "\n".join([f"[analytes.{literal(name)}]", *own])
            for name, own in self.analytes.items()
            if name not in without
        ]
        return "\n\n".join([*sections, self.section]) + "\n"


def experiment_text(kind: str, survey: Survey, files: Sequence[str], study: Study) -> ExperimentText:
    """The study-file text for a surveyed experiment, without the keys that `study` has already."""
    choices = Choices(survey.questions, survey.settings)
    examples = _SHARED_KEYS | example_lines(part(kind, "settings").Keys)
    found = {each.name.casefold(): each for each in survey.analytes}
    for name in choices.analytes():
        found.setdefault(name.casefold(), AnalyteSummary(name, "", 0, None))
    analytes = {each.name: list(_analyte(kind, each, examples, choices, study)) for each in found.values()}
    section = []
    if not analytes:
        section += ["# For each analyte, under its name in the data:", '# [analytes."NAME"]']
        section += [*examples.values(), ""]
    if survey.questions:
        section += CHOOSE_FIRST.format(questions=counted(len(survey.questions), "question")).splitlines()[1:]
    key = key_of(kind)
    section += [f"# {row}" for row in wrap(part(kind, "layout").LAYOUT.hint, 100)]
    section += [f"[{key}]", f"files = {literal(files)}", *(line.text for line in choices.settled((key,)))]
    # A question with no lines to offer is filed under "data".
    section += [*choices.comments((key,)), *choices.comments(("data",))]
    opening = _OPENING.format(title=literal(KINDS[kind])) + TESTING + PEOPLE
    return ExperimentText(opening, analytes, "\n".join(section))


def _analyte(
    kind: str, summary: AnalyteSummary, examples: dict[str, str], choices: Choices, study: Study
) -> Iterator[str]:
    place = ("analytes", summary.name)
    if summary.span:
        span = f"{as_given(summary.span[0])} to {with_unit(as_given(summary.span[1]), summary.unit)}"
        yield single_line(f"# {KINDS[kind]}: {counted(summary.n, 'result')}, from {span}")
    stated = study.analyte(summary.name).model_fields_set
    for key, line in examples.items():
        if key in stated or choices.takes(Line(place, (key,), None)):
            continue
        # A unit added to an analyte of another experiment would relabel that one's results.
        is_new = summary.name.casefold() not in map(str.casefold, study.analytes)
        yield f"unit = {literal(summary.unit)}" if key == "unit" and summary.unit and is_new else line
    yield from (line.text for line in choices.settled(place))
    yield from choices.comments(place)
