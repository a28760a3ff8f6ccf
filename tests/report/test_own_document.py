"""The laboratory's logo, document control, written assessment and template blocks."""

import pytest
from PIL import Image

import mcreport
from tests.report.documents import ENGINES, Page, squeezed, text_of
from tests.studies import simulated, write_study

TOP = """
[document]
number = "QF-<12>"
revision = 3
logo = "logo.png"
templates = "blocks.md.j2"
assessment = '''Fit for use.

Second paragraph.'''
"""
ANALYTE = 'limits = [10]\nallowable = "5%"\nsample_notes = [{ sample = "S4", note = "Lipaemic *sample*" }]'
BLOCKS = """
{% block verdict %}Before {{ a.name }}. {{ super() }} **After** it.{% endblock %}
{% block figures %}
## Our section

- {% raw %}{{< env HOME >}}{% endraw %} <script>x</script> `#read("x")`{=typst}

---
filters: [evil.lua]
---

::: {.mc-table widths="1 1"}
| Limit | Outcome |
|:--|:--|
| {{ as_given(a.limits[0].level) }} | {{ a.limits[0].outcome }} |
:::
{% endblock %}
"""


def build(folder, blocks, engine="builtin", formats="html"):
    Image.new("RGB", (120, 40), "navy").save(folder / "logo.png")
    (folder / "blocks.md.j2").write_text(blocks)
    write_study(folder, *simulated(sd=0.1), ANALYTE, TOP)
    return mcreport.build(folder, folder / "report", engine=engine, formats=formats)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_laboratorys_own_parts_appear_and_the_record_verifies(tmp_path, engine):
    report = build(tmp_path, BLOCKS, engine, "pdf,html")
    wanted = [
        "Document QF-<12> · Revision 3",
        "Before Test. ✓ Accepted",
        "After it.",
        "Fit for use. Second paragraph.",
        "S4: Lipaemic *sample*",
        "addresses accuracy",
        '{{< env HOME >}} <script>x</script> `#read("x")`{=typst}',
        "filters: [evil.lua]",
        "Limit Outcome 10 A",
    ]
    for document in report.documents:
        text = squeezed(text_of(document))
        assert [words for words in wanted if squeezed(words) not in text] == []
        assert "Mountainplot" not in text
    page = Page(report.folder / "report.html")
    assert "Logo" in page.alts and "script" not in page.tags
    assert mcreport.verify(report.folder).status == "identical"


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ("{% block verdict %}Accepted{% endblock %}", "must hold {{ super"),
        ("{% block chekcs %}{% endblock %}", "Did you mean 'checks'"),
        ("stray text", "outside a block"),
        ("\n{% block checks %}{% if %}{% endblock %}", "line 2"),
        ("\n\n{% block checks %}{{ nothing }}{% endblock %}", "line 3: 'nothing' is undefined"),
        ("{% block checks %}:::\n{% endblock %}", "do not pair up"),
        ("{% block checks %}{{ a.__class__ }}{% endblock %}", "unsafe"),
        ("{% block checks %}{{ a.samples.level.tofile('written') }}{% endblock %}", "unsafe"),
        ("{% block checks %}{{ study.parse_file('study.toml') }}{% endblock %}", "unsafe"),
        ("{% block checks %}{% include '../pyproject.toml' %}{% endblock %}", "pyproject"),
    ],
)
def test_a_faulty_or_overreaching_template_is_refused(tmp_path, blocks, message):
    with pytest.raises(mcreport.InputError, match=message):
        build(tmp_path, blocks)
