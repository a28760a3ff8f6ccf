"""The examples in the docs run."""

import re
import shlex
import shutil
import tomllib

import pytest

from mcreport.study.settings import Study
from tests.commands import run
from tests.studies import EXAMPLES, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OTHER_PAGES = [ROOT / "CHANGELOG.md", *sorted((ROOT / "benchmarks").rglob("*.md"))]


def blocks(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
        )
    ]


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", blocks("sh"))
def test_commands_run(code, in_a_clone):
    for line in code.splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert (program, run(*arguments).status) == ("mcreport", 0)


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(code, in_a_clone, capsys):
    exec(code, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("code", blocks("toml"))
def test_study_file_examples_are_valid(code):
    assert Study.model_validate(tomllib.loads(code)).model_fields_set


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, *OTHER_PAGES], ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
