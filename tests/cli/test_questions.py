"""Open questions, as the commands, the Python API and `init` put them."""

import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mcreport
from mcreport.api.init.choices import Choices
from mcreport.cli import dialogue
from mcreport.errors import Answer, Question
from mcreport.study.writer import heading, merged
from tests.commands import run

QUICK = ("--engine", "builtin", "--format", "html")


def write_results(path, n=30, rerun=True):
    old = np.random.default_rng(n).uniform(50, 300, n)
    rows = [f"S{7100 + at},{x:.1f},{x * 1.02 + at % 3:.1f},Secretname\n" for at, x in enumerate(old)]
    again = f"S7100,{old[0] + 1:.1f},{old[0] + 3:.1f},Secretname\n"
    Path(path).write_text("Sample,Old,New,Patient name\n" + "".join(rows) + again * rerun)


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_rerun(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_results("my data.csv")


def answer_with(question, repeats):
    return next(each for each in question["answers"] if each["settings"] == {"data": {"repeats": repeats}})


@pytest.mark.parametrize("command", ["check", "build"])
def test_json_has_the_questions_that_python_has(command):
    ran = run(command, "my data.csv", "--json")
    with pytest.raises(mcreport.InputError) as raised:
        mcreport.analyse("my data.csv")
    assert (ran.status, json.loads(ran.out)) == (2, {"questions": list(raised.value.questions)})
    assert str(raised.value) in ran.err and not Path("report").exists()


def test_other_errors_print_no_json():
    assert run("check", "gone.csv", "--json")[:2] == (2, "")


def test_build_prints_results_json():
    write_results("plain.csv", rerun=False)
    assert run("build", "plain.csv", "--json", *QUICK).out == Path("report/results.json").read_text("utf-8")


def test_the_lines_in_the_message_settle_it():
    message = run("check", "my data.csv").err
    assert 'mcreport init "my data.csv"' in message
    (line,) = re.findall(r'.*repeats = "last".*', message)
    Path("study.toml").write_text(message[message.rindex("[data]") :])
    assert "into study.toml" in run("check").err
    Path("study.toml").write_text(message[message.rindex("[data]") :] + line)
    assert mcreport.analyse("my data.csv").analytes[0].n == 30


@pytest.mark.parametrize("opened", [str, pd.read_csv], ids=["file", "frame"])
def test_an_answer_serves_as_settings(opened):
    with pytest.raises(mcreport.InputError, match='repeats = "separate"') as raised:
        mcreport.analyse(opened("my data.csv"))
    settings = answer_with(raised.value.questions[0], "separate").settings
    report = mcreport.build(opened("my data.csv"), settings=settings, engine="builtin", formats="html")
    assert report.results.analytes[0].n == 31 and mcreport.verify("report").status == "identical"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"data": {"repeat": "last"}}, "repeats"),
        ({"data": {"files": ["a"]}}, "name files"),
        ("y", "dictionary"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(mcreport.InputError, match=message):
        mcreport.analyse("my data.csv", settings=settings)


def test_the_terminal_and_the_record_name_the_columns():
    write_results("plain.csv", rerun=False)
    ran = run("build", "plain.csv", *QUICK)
    assert "Columns: x from “Old”; y from “New”. Not used: “Patient name”." in ran.out
    results, settings = (
        json.loads(Path(f"report/{name}.json").read_bytes()) for name in ("results", "settings")
    )
    assert [each["role"] for each in results["columns"]] == ["sample", "x", "y", "ignore"]
    assert settings["columns"] == results["columns"] and settings["mapping"]["columns"]


def test_ids_in_the_mapping_are_coded_too():
    settings = {"data": {"repeats": "last", "controls": {"Sample": ["S7105"]}}}
    mcreport.build("my data.csv", settings=settings, code_samples=True, engine="builtin", formats="html")
    assert not any(b"S7105" in path.read_bytes() for path in Path("report").glob("*.*"))


def typing(monkeypatch, *replies):
    typed = iter(replies)
    monkeypatch.setattr(dialogue, "is_possible", lambda: True)
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))


def test_init_asks_in_a_terminal_and_serves_the_next_file(monkeypatch):
    (question,) = json.loads(run("check", "my data.csv", "--json").out)["questions"]
    typing(monkeypatch, "99", "last", str(question["answers"].index(answer_with(question, "last")) + 1))
    assert run("init", "my data.csv").out.count("not one of the numbers") == 2
    text = Path("study.toml").read_text("utf-8")
    assert "CHOOSE" not in text and "S71" not in text and "Secretname" not in text
    assert text.index("# limits") < text.index("[data]") < text.index('columns."Patient name" = "ignore"')
    assert mcreport.analyse().analytes[0].n == 30
    write_results("later.csv", 45)
    assert mcreport.analyse(["study.toml", "later.csv"]).analytes[0].n == 45


def test_a_question_can_be_left_open(monkeypatch):
    typing(monkeypatch, "")
    assert run("init", "my data.csv").status == 0
    assert "CHOOSE ONE" in Path("study.toml").read_text("utf-8") and run("check").status == 2


def test_any_one_answer_can_be_uncommented():
    settled = {"data": {"skip_rows": [3], "columns": {"F": {"role": "flag", "of": "A"}}, "x": "A"}}
    answers = [
        Answer("More\nrows", {"data": {"skip_rows": [3, 4]}}),
        Answer("Another column", {"data": {"columns": {"F": {"of": "B"}}}}),
        Answer("Two places", {"data": {"y": "B"}, "analytes": {"Na": {"cells": {"0": "missing"}}}}),
    ]
    choices = Choices([Question("Which?", answers)], settled)
    for answer in answers:
        rows = []
        for section in (("analytes", "Na"), ("data",)):
            rows += [heading(section), *(line.text for line in choices.settled(section))]
            chosen = False
            for row in choices.comments(section):
                chosen = answer.text.split()[0] in row if "# " in row[2:] else chosen
                rows.append(row.removeprefix("# ") if chosen else row)
        assert tomllib.loads("\n".join(rows)) == merged({"analytes": {"Na": {}}} | settled, answer.settings)
