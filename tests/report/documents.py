"""Simulated results, rendered, and the text of each kind of document."""

import datetime
import re
import zipfile
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest

from mcreport.ingest.dataset import AnalyteData, Dataset, MethodResults, Source
from mcreport.kinds.comparison.panel import analyse_study
from mcreport.report import quarto
from mcreport.report.engines import choose_engine, draw, render_document
from mcreport.study.reader import Overrides
from mcreport.study.settings import Study
from tests.studies import simulated

needs_quarto = pytest.mark.skipif(quarto.find() is None, reason="Quarto is not installed")
ENGINES = ["builtin", pytest.param("quarto", marks=needs_quarto)]
JUDGED = {"unit": "mg/L", "limits": [5, 15], "allowable": "10%"}


def analyte(name="Test", n=40, samples=(), pairs=None, **simulation):
    x, y = pairs or (values.round(2) for values in simulated(n, **{"sd": 0.2, **simulation}))
    x, y = np.array(x, dtype=float), np.array(y, dtype=float)
    ids = [*samples, *(f"S{i}" for i in range(len(samples) + 1, len(x) + 1))]
    status = ["paired" if known else "no-result" for known in np.isfinite(x + y)]
    sides = np.zeros(len(x), dtype=np.int8)
    return AnalyteData(name, "", ids, MethodResults(x, sides), MethodResults(y, sides), status, [""] * len(x))


def results_of(*analytes, notes=(), file="pairs.csv", **study):
    dataset = Dataset(list(analytes), "Old", "New", (Source(file, "0123abcd" * 8),), notes)
    return analyse_study(
        dataset,
        Study.model_validate({"analytes": study.pop("settings", {}), **study}),
        Overrides(),
        lambda step: None,
    )


def rendered(results, folder, engine="builtin", formats=("pdf", "html")):
    folder.mkdir(exist_ok=True)
    chosen = choose_engine(engine, formats)
    stated = {"engine": chosen, "date": datetime.date(2027, 1, 2)}
    document = draw(results, folder, png="docx" in formats, versions={"mcreport": "1.0"}, **stated)
    render_document(document, folder, formats=formats, **stated)
    return folder


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.parts, self.alts = [], [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "img":
            self.alts.append(dict(attributes)["alt"])

    def handle_data(self, data):
        if self.tags and self.tags[-1] != "style":
            self.parts.append(data)


def pdf_pages(path):
    return [page.extract_text() for page in pypdf.PdfReader(path).pages]


def squeezed(text):
    """Without white space, since a PDF's lines break anywhere."""
    return re.sub(r"\s", "", text)


def text_of(path):
    if path.suffix == ".pdf":
        return "\n".join(pdf_pages(path))
    if path.suffix == ".html":
        return " ".join("".join(Page(path).parts).split())
    with zipfile.ZipFile(path) as archive:
        return "".join(ElementTree.fromstring(archive.read("word/document.xml")).itertext())
