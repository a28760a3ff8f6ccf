"""A long report is typeset in parts, and must read as one."""

import shutil
import subprocess

import pypdf
import pytest

from mcreport.report.builtin import pdf, typesetter
from tests.record.signers import needs
from tests.report.documents import JUDGED, analyte, pdf_pages, rendered, results_of

# What stands for a reference or a stream elsewhere in a PDF is only text in a name.
NAMES = ["Sodium", "Urea 12 0 R", "Iron (stream", "/StructParent 3"]


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """The report as a whole, and divided at each page break."""
    results = results_of(*map(analyte, NAMES), settings=dict.fromkeys(NAMES, JUDGED))
    whole = rendered(results, tmp_path_factory.mktemp("whole"), formats=["pdf"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typesetter, "PART_LENGTH", 0)
        patch.setattr(pdf, "_PAGE_STARTS", ("mc-new-page",))
        parts = rendered(results, tmp_path_factory.mktemp("parts"), formats=["pdf"])
    return whole / "report.pdf", parts / "report.pdf"


def bookmarks(reader, items):
    return [
        bookmarks(reader, item)
        if isinstance(item, list)
        else (item.title, reader.get_destination_page_number(item), round(item.top))
        for item in items
    ]


def links(reader):
    targets = {name: reader.get_destination_page_number(to) for name, to in reader.named_destinations.items()}
    annotations = [
        (page.page_number, each.get_object()) for page in reader.pages for each in page.annotations or ()
    ]
    return [(page, each["/Rect"], each.get("/T") or targets[each["/Dest"]]) for page, each in annotations]


def tags(reader):
    """Each tag in reading order, once it is clear that what it marks leads back to it."""
    root = reader.root_object["/StructTreeRoot"]
    numbers, names = root["/ParentTree"]["/Nums"], root["/IDTree"]["/Names"]
    assert numbers[::2] == sorted(set(numbers[::2])) and names[::2] == sorted(set(names[::2]))
    parents, cells = (dict(zip(each[::2], each[1::2], strict=True)) for each in (numbers, names))

    def walk(reference):
        tag = reference.get_object()
        assert "/ID" not in tag or cells[tag["/ID"]] == reference
        headers = [cells[name]["/K"] for each in tag.get("/A", ()) for name in each.get("/Headers", ())]
        page = reader.get_page_number(pypdf.PageObject(reader, tag.raw_get("/Pg"))) if "/Pg" in tag else None
        yield tag["/S"], tag.get("/Alt"), tag.get("/T"), page, list(map(len, headers))
        for child in tag["/K"] if isinstance(tag["/K"], list) else [tag["/K"]]:
            if isinstance(child, int):
                assert parents[tag["/Pg"]["/StructParents"]].get_object()[child] == reference
            elif "/Obj" in child.get_object():
                assert parents[child["/Obj"]["/StructParent"]] == reference
            elif "/S" in child.get_object():
                assert child.get_object().raw_get("/P") == reference
                yield from walk(child)

    return list(walk(root["/K"][0]))


def test_the_parts_have_the_pages_of_the_whole(reports):
    whole, parts = reports
    assert whole.read_bytes() != parts.read_bytes()
    assert pdf_pages(parts) == pdf_pages(whole)
    assert sorted(path.name for path in (parts.parent / "source").glob("*.*")) == [
        "_quarto.yml",
        "report.qmd",
    ]


@pytest.mark.parametrize("listed", [links, tags, lambda reader: bookmarks(reader, reader.outline)])
def test_links_tags_and_bookmarks_span_the_parts(reports, listed):
    whole, parts = (listed(pypdf.PdfReader(path)) for path in reports)
    assert whole and parts == whole


@needs("verapdf")
def test_verapdf_passes_the_joined_parts(reports):
    command = [shutil.which("verapdf"), "--flavour", "3b", "--format", "text", reports[1]]
    assert subprocess.run(command, capture_output=True, check=False).stdout.startswith(b"PASS")
