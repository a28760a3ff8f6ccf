"""Whatever the page can show has a plain text, which names no option, key or section."""

import ast
import json
import pickle
import re
from pathlib import Path

import pytest

import mcreport
from mcreport.display import hint, leaves_out, with_hints, without_hints
from mcreport.errors import Answer, InputError, McreportError, NotApplicable, Question
from tests.commands import run
from tests.report.documents import text_of

ROOT = Path(__file__).parents[1]
SCHEMA = (ROOT / "docs/schemas/study.schema.json").read_text("utf-8")
KEYS = sorted(set(re.findall(r'"([a-z]+(?:_[a-z0-9]+)+)": \{', SCHEMA)))
TECHNICAL = re.compile(
    r"(?<![\w-])--[a-z]|\[(data|analytes|comparability)\b|under \[|[Ss]tudy.file"
    rf"|mcreport (init|check|build|sign|verify)\b|\b({'|'.join(KEYS)})\b"
)
PACKAGES = ("ingest", "kinds", "api", "record", "report")
# These write or check a study file, or speak only to the terminal or to a Python caller.
EXEMPT = re.compile(
    r"ingest/settings_sheet|kinds/\w+/settings|record/(qualification|manifest|tables)"
    r"|api/(init/|settings|fit|qualify|questions"
    r"|criteria|workspace)"
)
FOR_PYTHON = ("Give the path of a data file", "Give settings as a dictionary", "settings cannot name files")
SENTENCE = "Check the data, or " + hint("use --x", "say which column holds 5% of µ") + hint(" (x_sd)") + "."
TOLD, PLAIN = "Check the data, or use --x (x_sd).", "Check the data, or say which column holds 5% of µ."


def unfenced(node):
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("hint", "display.hint"):
        children = node.args[1:]
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
        yield node
    for child in children:
        yield from unfenced(child)


def test_no_sentence_names_a_setting_outside_a_hint():
    source = ROOT / "mcreport"
    found = [
        f"{name}:{node.lineno}: {node.value}"
        for package in PACKAGES
        for path in sorted((source / package).rglob("*.py"))
        if not EXEMPT.match(name := path.relative_to(source).as_posix())
        for node in unfenced(ast.parse(path.read_text("utf-8")))
        if TECHNICAL.search(node.value) and not node.value.startswith(FOR_PYTHON)
    ]
    assert found == []


def test_a_hint_may_have_plain_words_in_its_place():
    assert (with_hints(SENTENCE), without_hints(SENTENCE)) == (TOLD, PLAIN)
    assert "".join(filter(str.isprintable, SENTENCE)) == TOLD
    assert leaves_out(SENTENCE) and not leaves_out(hint("--x", "the column"))
    assert without_hints(hint(SENTENCE, SENTENCE)) == PLAIN


@pytest.mark.parametrize("kind", [McreportError, InputError, NotApplicable])
def test_an_error_keeps_both_texts_when_pickled_or_wrapped(kind):
    error = pickle.loads(pickle.dumps(kind(SENTENCE)))
    assert (str(error), error.plain, InputError(error.marked).plain) == (TOLD, PLAIN, PLAIN)


def test_a_question_is_still_what_json_prints():
    error = pickle.loads(pickle.dumps(InputError("", [Question(SENTENCE, [Answer(SENTENCE, {})])])))
    (question,) = error.questions
    assert json.loads(json.dumps(question)) == {"text": TOLD, "answers": [{"text": TOLD, "settings": {}}]}
    assert question.plain == question.answers[0].plain == PLAIN


def rows(header, row):
    return "\n".join([header, *(row(n) for n in range(1, 13))])


THREE = rows("Sample,A,B,C", lambda n: f"S{n},{n}.1,{n}.3,{n}.2")
CONTROLS = rows("Sample,Old,New", lambda n: f"QC{n},{n}.1,{n}.3")
DAYS = rows("Day,Replicate,Result", lambda n: f"{(n + 2) // 3},{n % 3 + 1},5.{n % 7}")


@pytest.mark.parametrize(
    ("content", "kind", "told", "plain"),
    [
        (THREE, None, "(--x)", "- Current method: 'A'; new method: 'B'\n"),
        (CONTROLS, None, "keep_controls = true", "look like controls, bring them back."),
        (DAYS, None, "--kind precision", "precision study. Change the kind of study."),
        ("Nothing here", None, "header_row under [data]", "If it has one, say which row has the headings."),
        (
            "Nothing here",
            "precision",
            "header_row under [precision]",
            "say which row has them.",
        ),
    ],
    ids=["three columns", "controls", "another kind", "no table", "no experiment"],
)
def test_real_refusals_have_a_plain_text(tmp_path, monkeypatch, content, kind, told, plain):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(content, "utf-8")
    with pytest.raises(InputError) as caught:
        mcreport.analyse("data.csv", kind=kind)
    error = caught.value
    assert told in str(error) and plain in error.plain
    for each in (error, *error.questions, *(a for question in error.questions for a in question.answers)):
        assert not TECHNICAL.search(each.plain) and each.plain.replace("\n", "").isprintable()


def test_a_report_with_fenced_problems_and_notes_verifies(tmp_path):
    header = "Sample,Na old (mmol/L),Na new (mmol/L),K old (mmol/L),K new (mmol/L),Ca old (g/L),Ca new (U/L)"
    data = rows(header, lambda n: f"S{n},13{n}.1,13{n}.{n % 4},{n}.1,{n if n > 1 else 'oops'},{n}.2,{n}.4")
    (tmp_path / "data.csv").write_text(data, "utf-8")
    study = '[data]\nfiles = ["data.csv"]\nskip_rows = [3]\n[analytes.Na]\n[analytes.Iron]\n'
    (tmp_path / "study.toml").write_text(study, "utf-8")
    out = tmp_path / "report"
    ran = run("build", tmp_path, "--engine", "builtin", "--format", "html", "--out", out)
    assert ran.status == 0, ran.err
    assert "Left out, as the study file says" in ran.out
    assert "Left out, as stated" in text_of(out / "report.html")
    assert mcreport.verify(out).status == "identical"
