"""Both engines on one study full of text that a markup language would like to interpret."""

import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pypdf
import pytest

from mcreport.figures.fonts import font_folders
from mcreport.report import quarto
from tests.report.documents import (
    ENGINES,
    JUDGED,
    Page,
    analyte,
    needs_quarto,
    pdf_pages,
    rendered,
    results_of,
    squeezed,
    text_of,
)
from tests.studies import ROOT

HOSTILE = [
    "{{< env HOME >}}", "{{< include _quarto.yml >}}", "<script>alert(1)</script>", '#read("x")', "a|b",
    "a\\|b", "$x$", "$body$", "=1+1", "钠", "\U00013000", "@ref", "@fig-1", "\"it's\"", "a--b---c...", ":::",
    "- item", "1. item", "(a) item", "+ item", "# head", "/ term: x", "&amp; &#65;", "*a* _b_ `c`", "[a](b)",
    "![a](b)", "[^1]", "x^2^ H~2~O", "end\\", "a // b /* c", "-1", "a-?b", "{{ 7*7 }} {% x %}",
    "{#id .mc-bad}", "<!-- a -->", "http://a.example/b", "`r 1+1`", "]#[", "\\u{41}",
]  # fmt: skip
MIXED = "{{< env HOME >}} <script> #read(\"x\") a|b $x$ =1+1 钠 @ref 'q' -- ::: &amp; \\"
FIELDS = {
    field: f"- {field} {MIXED}"
    for field in ("title", "laboratory", "analyte", "reason", "person", "method", "note", "file")
}
UNIT = "{{< env HOME >}}|<b>$x$"
FORMATS = {"builtin": ("pdf", "html"), "quarto": ("pdf", "html", "docx")}


@pytest.fixture(scope="module")
def results():
    exclusions = [{"sample": HOSTILE[0], "reason": FIELDS["reason"]}]
    return results_of(
        analyte(FIELDS["analyte"], n=50, samples=[*HOSTILE, "two\r\nlines\x00\u202e", "L" * 300]),
        analyte("fig-second", b=1.3),
        title=FIELDS["title"],
        laboratory=FIELDS["laboratory"],
        people={"approved_by": FIELDS["person"]},
        candidate={"name": FIELDS["method"]},
        settings={
            FIELDS["analyte"]: {**JUDGED, "unit": UNIT, "exclusions": exclusions},
            "fig-second": JUDGED,
        },
        notes=(FIELDS["note"],),
        file=FIELDS["file"],
    )


@pytest.fixture(scope="module")
def built(results, tmp_path_factory):
    """The folder that an engine wrote, built on first use."""
    folders = {}

    def folder(engine):
        if engine not in folders:
            folders[engine] = rendered(results, tmp_path_factory.mktemp(engine), engine, FORMATS[engine])
        return folders[engine]

    return folder


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.mark.parametrize("engine", ENGINES)
def test_users_text_appears_verbatim(built, engine):
    expected = [*FIELDS.values(), f"Deciding bias ({UNIT})", "two lines\ufffd\ufffd", "L" * 300]
    for extension in FORMATS[engine]:
        text = squeezed(text_of(built(engine) / f"report.{extension}"))
        assert [item for item in expected if squeezed(item) not in text] == [], extension
        # In the listing, each ID is followed by its first result.
        listing = text[text.rindex("Datalisting") :]
        lost = [item for item in HOSTILE if not re.search(re.escape(squeezed(item)) + r"\d+\.\d\d", listing)]
        assert lost == [], extension
    page = Page(built(engine) / "report.html")
    assert not {"script", "b", "code", "ol", "sup", "sub", "link"} & set(page.tags)
    assert page.parts[page.parts.index(FIELDS["title"]) + 1 :].count(FIELDS["title"]) == 1
    assert pypdf.PdfReader(built(engine) / "report.pdf").metadata.title == FIELDS["title"]


@needs_quarto
def test_no_shortcode_is_expanded_in_the_word_file_s_properties(built):
    with zipfile.ZipFile(built("quarto") / "report.docx") as archive:
        properties = archive.read("docProps/core.xml") + archive.read("docProps/custom.xml")
    assert os.fsencode(Path.home()) not in properties


@needs_quarto
@pytest.mark.parametrize("extension", ["pdf", "html"])
def test_the_engines_give_the_same_text(built, extension):
    def text(engine):
        found = squeezed(text_of(built(engine) / f"report.{extension}"))
        return re.sub(r"Engine(Quarto|built-in).*?Software", "", found)

    assert text("builtin") == text("quarto")


@needs_quarto
def test_the_engines_describe_the_figures_alike(built):
    ours, theirs = (Page(built(engine) / "report.html").alts for engine in FORMATS)
    assert ours == theirs
    assert any(UNIT in alt for alt in ours)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_pdf_is_archival_tagged_bookmarked_and_numbered(built, engine):
    path = built(engine) / "report.pdf"
    reader = pypdf.PdfReader(path)
    assert (reader.xmp_metadata.pdfaid_part, reader.xmp_metadata.pdfaid_conformance) == ("3", "B")
    assert "/StructTreeRoot" in reader.root_object
    chapters = [entry.title for entry in reader.outline[1] if not isinstance(entry, list)]
    assert chapters == [
        "How the data were read",
        "Every analyte, worst first",
        "Needs attention",
        "Sign-off",
        "fig-second",
        FIELDS["analyte"],
        "Appendix: checks and regressions",
        "Samples",
        "Guide to the chapters",
        "Methods",
        "Provenance",
    ]
    pages = pdf_pages(path)
    assert all(f"Page{n}of{len(pages)}" in squeezed(page) for n, page in enumerate(pages, 1))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_second_build_is_byte_identical(built, results, engine, tmp_path, monkeypatch):
    first = files_in(built(engine))
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    second = files_in(rendered(results, tmp_path / "else where", engine, FORMATS[engine]))
    assert [name for name in first | second if first.get(name) != second.get(name)] == []


@pytest.mark.parametrize("engine", ENGINES)
def test_no_cache_or_path_of_this_machine_is_left(built, engine):
    files = files_in(built(engine))
    assert {name.split("/")[1] for name in files if "/" in name} == {
        "_quarto.yml",
        "report.qmd",
        "style",
        "figures",
    }
    for place in (built(engine), ROOT, *font_folders(), "mcreport-"):
        assert [name for name, content in files.items() if os.fsencode(place) in content] == []


@needs_quarto
def test_source_renders_as_it_is(built, tmp_path):
    source = shutil.copytree(built("builtin") / "source", tmp_path / "source")
    subprocess.run([quarto.find(), "render"], cwd=source, check=True, capture_output=True)
    assert text_of(source / "report.html") == text_of(built("builtin") / "report.html")
    assert squeezed(FIELDS["reason"]) in squeezed(text_of(source / "report.pdf"))


@pytest.mark.skipif(shutil.which("pdftotext") is None, reason="Poppler is not installed")
def test_a_machine_without_the_script_s_font_still_gets_its_pdf(tmp_path, monkeypatch):
    monkeypatch.setattr("mcreport.report.builtin.pdf.needs_other_fonts", lambda text: False)
    folder = rendered(
        results_of(analyte(n=5, samples=["钠1", "钾2"]), title="血清钠"), tmp_path, formats=["pdf"]
    )
    # One stand-in glyph serves a whole script. Unlike pypdf, Poppler reads the text that lies behind it.
    text = subprocess.check_output(["pdftotext", "-enc", "UTF-8", folder / "report.pdf", "-"]).decode()
    assert [word for word in ("血清钠", "钠1", "钾2") if word not in text] == []
