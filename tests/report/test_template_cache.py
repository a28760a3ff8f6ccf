"""Compiled templates are kept, and never outlive their source or their environment."""

import pytest
from jinja2 import DictLoader, Environment

from mcreport.report.template_cache import TemplateCache


@pytest.fixture
def module(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", False)
    monkeypatch.setattr("sys.pycache_prefix", None)
    (tmp_path / "setup.py").write_text("first")
    return tmp_path / "setup.py"


def rendered(module, source, **options):
    environment = Environment(
        loader=DictLoader({"a": source}), bytecode_cache=TemplateCache(module), **options
    )
    return environment.get_template("a").render(text="<b>")


def test_a_change_to_the_template_or_its_setup_is_seen(module):
    (module.parent / "__pycache__").mkdir()
    assert rendered(module, "{{ text }}") == "<b>"
    # With the same setup file, the kept code is used.
    assert rendered(module, "{{ text }}", autoescape=True) == "<b>"
    assert rendered(module, "{{ text }}!") == "<b>!"
    module.write_text("second")
    assert rendered(module, "{{ text }}!", autoescape=True) == "&lt;b&gt;!"


def test_it_does_without_a_folder_to_write_in(module):
    assert rendered(module, "{{ text }}") == "<b>"
    assert list(module.parent.iterdir()) == [module]
