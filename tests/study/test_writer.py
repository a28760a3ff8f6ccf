"""Settings as lines of a study file."""

import json
import pickle
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcreport.errors import Answer, InputError, Question
from mcreport.study.placement import StudyText
from mcreport.study.settings import Study
from mcreport.study.writer import heading, lines, merged, with_settings

ANSWER = {
    "data": {"y": "New", "columns": {"Previous result": "ignore", "F": {"role": "flag", "of": ["New"]}}},
    "analytes": {"glucose": {"cells": {"999": "missing"}}},
}


def pasted(text, line):
    """Does as the message says."""
    rows, title = text.splitlines(), heading(line.section)
    if line.replaces:
        start = line.text.partition(" = ")[0] + " = "
        return "\n".join(line.text if row.startswith(start) else row for row in rows)
    if title not in rows:
        rows.append(title)
    rows.insert(rows.index(title) + 1, line.text)
    return "\n".join(rows)


@pytest.mark.parametrize(
    "text",
    [
        "",
        '[data]\nfiles = ["a.csv"]\n[analytes.Glucose]\nlimits = [\n[70],\n]',
        '[data]\ny = "Old"\ncolumns.ID = "sample"\nx = "A"\ncolumns.B = "time"',
        '[data]\ncolumns = { ID = "sample" }\n[analytes.Glucose]\ncells = { 0 = "result" }',
        '[data]\nx = "A"\n[analytes.Glucose.cells]\n0 = "result"\n[data.columns]\nID = "sample"',
        '[data.columns]\nF = "ignore"',
        '[data.columns.F]\nrole = "unit"',
        '[analytes]\nGlucose = { unit = "mg/dL" }',
        '[analytes]\nGlucose.unit = "mg/dL"',
    ],
)
def test_pasted_lines_give_the_merged_study(text):
    wanted = merged(tomllib.loads(text), ANSWER)
    for line in StudyText(text).lines_for(ANSWER):
        text = pasted(text, line)
    assert tomllib.loads(text) == wanted and len(wanted["analytes"]) == 1


@given(st.text(), st.text())
def test_any_text_is_written_on_one_line_and_read_back(key, value):
    settings = {"data": {"skip": {key: [value]}}}
    (line,) = lines(settings)
    assert len(line.text.splitlines()) == 1 and "\x1b" not in line.text
    assert tomllib.loads(f"{heading(line.section)}\n{line.text}") == settings


def test_merging_keeps_the_rest_of_a_study():
    analyte = {"limits": [70, 126], "allowable": ["5%", {"clia": True, "fraction": 0.5}]}
    values = {"date": "2027-01-02", "data": {"columns": {"ID": "sample"}}, "analytes": {"Glucose": analyte}}
    study = with_settings(Study.model_validate(values), ANSWER, "settings")
    assert study == Study.model_validate(merged(values, ANSWER))
    assert list(study.data.columns) == ["ID", "Previous result", "F"]
    assert study.analytes["Glucose"].limits == (70, 126) and study.analytes["Glucose"].cells


def test_questions_serve_as_objects_and_as_json():
    question = Question("Which?", (Answer("New", {"data": {"skip_rows": (2,)}}),))
    plain = {"text": "Which?", "answers": [{"text": "New", "settings": {"data": {"skip_rows": [2]}}}]}
    assert question == plain == json.loads(json.dumps(question))
    error = pickle.loads(pickle.dumps(InputError("Which?", [question])))
    assert error.questions == (question,)
    assert error.questions[0].answers[0].settings == question["answers"][0]["settings"]
