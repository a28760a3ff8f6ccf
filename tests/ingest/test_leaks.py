"""Nothing personal reaches a report. The files are simulated, and the secrets are the nonsense typed in."""

import pypdf
import pytest

import mcreport
from tests.ingest.panels import text
from tests.ingest.simulated import IDS, NEW, NEW_2, OLD, OLD_2, table

NAMES = [f"Zzyxq{letter}" for letter in "abcdefghijklmnopqrstuvwx"]
LEAKS = {
    "name and birth date as the ID": (
        table("Specimen|Old|New", [f"{name.upper()}^QQ^1931-07-23" for name in NAMES], OLD, NEW),
        ["zzyxq", "1931-07-23"],
    ),
    "one name among codes": (table("Barcode|Old|New", [*IDS[:23], "Zzyxq2"], OLD, NEW), ["zzyxq"]),
    "names in another script": (
        table("Sample ID|Old|New", [f"ヌヌヌ{chr(0x30AB + at)}" for at in range(24)], OLD, NEW),
        ["ヌヌヌ", "\\u30cc"],
    ),
    "name in a result": (
        table(
            "Sample|Old Creatinine|New Creatinine|Old Urea|New Urea",
            IDS,
            OLD,
            NEW,
            ["ask zzyxq", *OLD_2[1:]],
            NEW_2,
        ),
        ["zzyxq"],
    ),
    "ward as the unit": (table("Sample|Old|New|Units", IDS, OLD, NEW, "Zzyxq/L"), ["zzyxq"]),
}


def written(folder):
    """Every output's name and bytes, and a PDF's text, attachments and metadata."""
    for path in filter(lambda each: each.is_file(), folder.rglob("*")):
        yield path.name, path.name + path.read_bytes().decode(errors="ignore")
        if path.suffix == ".pdf":
            pdf = pypdf.PdfReader(path)
            yield "pages", "".join(page.extract_text() for page in pdf.pages)
            yield "metadata", str(pdf.metadata)
            for name, contents in pdf.attachments.items():
                yield f"attached {name}", b"".join(contents).decode(errors="ignore")


@pytest.mark.parametrize("case", LEAKS)
def test_secret_is_in_no_output(tmp_path, case):
    rows, secrets = LEAKS[case]
    (path := tmp_path / "data.csv").write_text(text(rows), "utf-8")
    mcreport.build(path, tmp_path / "report", allowable="5%", engine="builtin")
    outputs = dict(written(tmp_path / "report"))
    assert {"report.html", "results.json"} <= set(outputs) and "24" in outputs["pages"]
    assert not [(name, each) for name, found in outputs.items() for each in secrets if each in found.lower()]
