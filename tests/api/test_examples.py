"""The example in each public function's docstring runs, from a folder like a fresh clone."""

import doctest
import inspect
import shutil

import pytest

import mcreport
from tests.record.signers import PASSPHRASE, make_key
from tests.studies import EXAMPLES

FUNCTIONS = [name for name in mcreport.__all__ if inspect.isfunction(getattr(mcreport, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_example_runs(name, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES / "clean", tmp_path / "data" / "clean")
    make_key(tmp_path, "Laboratory director").p12.rename(tmp_path / "director.p12")
    monkeypatch.chdir(tmp_path)
    text = getattr(mcreport, name).__doc__
    example = doctest.DocTestParser().get_doctest(text, {"passphrase": PASSPHRASE}, name, None, 0)
    outcome = doctest.DocTestRunner(verbose=False).run(example)
    assert outcome.attempted and not outcome.failed
