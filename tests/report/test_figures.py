"""The figures, read back from their SVG files. All data here are simulated."""

import csv
import pickle
import re
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pypdf
import pytest
import typst

import mcreport
from mcreport.figures import lettering
from mcreport.figures.fonts import FAMILIES, font_folders
from mcreport.report.figure_files import draw_figures
from mcreport.stats.fits import Estimate

SVG = "{http://www.w3.org/2000/svg}"
ALL = [
    "plots",
    "limits",
    "scatter",
    "differences",
    "residuals",
    "bias",
    "models",
    "mountain",
    "ratios",
    "ranked",
]
AWKWARD = ["{{< env HOME >}}", "<script>", '#read("x")', "a|b", "$x$", "=1+1", "钠 1", "\\frac{&"]


def simulated(n=40):
    generator = np.random.default_rng(7)
    level = generator.uniform(1, 10, n)
    return level + generator.normal(0, 0.1, n), 1.02 * level + generator.normal(0, 0.1, n)


def analysed(folder, x, y, limits=(2, 8), allowable="10%"):
    with (folder / "pairs.csv").open("w", newline="") as file:
        rows = [(f"S{row}", *pair) for row, pair in enumerate(zip(x, y, strict=True))]
        csv.writer(file).writerows([("sample", "x", "y"), *rows])
    return mcreport.analyse(folder / "pairs.csv", limits=list(limits), allowable=allowable)


def changed(results, **changes):
    return replace(results, analytes=(replace(results.analytes[0], **changes),))


def with_data(results, **changes):
    samples = results.analytes[0].samples
    return changed(results, samples=replace(samples, data=replace(samples.data, **changes)))


def texts(path):
    return ["".join(element.itertext()) for element in ElementTree.parse(path).iter(SVG + "text")]


def text_boxes(path):
    """Each text with its left, top, right and bottom."""
    for element in ElementTree.parse(path).iter(SVG + "text"):
        text, style = "".join(element.itertext()), element.get("style")
        x, y, width = float(element.get("x")), float(element.get("y")), lettering.width(text)
        before = width / 2 if "anchor: middle" in style else width if "anchor: end" in style else 0
        if "rotate(-90" in element.get("transform", ""):
            yield text, x - 5.7, y + before - width, x + 1.5, y + before
        else:
            yield text, x - before, y - 5.7, x - before + width, y + 1.5


def assert_legible(figure, folder):
    """No text is cut off or overprinted."""
    assert figure.caption and figure.alt
    assert not re.search(r"\b(nan|inf)\b", (folder / figure.path).read_text("utf-8") + figure.alt)
    boxes = list(text_boxes(folder / figure.path))
    for text, left, top, right, bottom in boxes:
        assert left >= 0 and right <= figure.width * 72 + 0.1, (figure.path, text)
        assert top >= 0 and bottom <= figure.height * 72, (figure.path, text)
    for a, b in combinations(boxes, 2):
        assert a[3] <= b[1] or b[3] <= a[1] or a[4] <= b[2] or b[4] <= a[2], (figure.path, a[0], b[0])


def drawn(results, folder):
    """The first analyte's figures, once it is clear that they are legible."""
    figures = draw_figures(results, folder)[0]
    for figure in figures.values():
        assert_legible(figure, folder)
    return {name: folder / figure.path for name, figure in figures.items()}


def markers(path):
    """Each marker's outline, with the places where it is drawn inside the scatter plot."""
    tree = ElementTree.parse(path)
    shapes = {shape.get("id"): shape.get("d") for shape in tree.iter(SVG + "path")}
    found = {}
    for use in tree.iter(SVG + "use"):
        if float(use.get("x")) < 290:
            shape = shapes[use.get("{http://www.w3.org/1999/xlink}href")[1:]]
            found.setdefault(shape, []).append((float(use.get("x")), float(use.get("y"))))
    return found


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    x, y = simulated()
    y[0] += 3
    return analysed(tmp_path_factory.mktemp("study"), x, y)


@pytest.mark.parametrize("example", ["clean", "censored", "failing"])
def test_examples_have_every_figure(example, tmp_path):
    assert list(drawn(mcreport.analyse(Path(__file__).parents[2] / "data" / example), tmp_path)) == ALL


X, Y = simulated()
UNUSUAL = {
    "no limits": (X, Y, (), None),
    "no allowance": (X, Y, (2, 8), None),
    "twelve limits": (X, Y, np.linspace(2, 9.7, 12).round(1).tolist(), "10% or 0.3"),
    "limits outside the data": (X, Y, (0, 5, 5000), "10% or 0.01"),
    "three pairs": (X[:3], Y[:3], (7,), "10%"),
    "all x equal": ([5.0] * 40, Y, (5,), "10%"),
    "all results equal": ([5.0] * 40, [5.0] * 40, (5,), "10%"),
    "all zero": ([0.0] * 40, [0.0] * 40, (0,), "0.1"),
    "identical methods": (X, X, (2, 8), "10%"),
    "negative": (X - 20, Y - 20, (-15,), "1"),
    "either side of zero": (X - 5, Y - 5, (-2, 0, 2), "1"),
    "tiny": (X * 1e-9, Y * 1e-9, (2e-9, 8e-9), "10%"),
    "huge": (X * 1e9, Y * 1e9, (2e9, 8e9), "10%"),
    "far from zero": (X + 1e9, Y + 1e9, (1e9 + 5,), "1"),
    "all censored": (X, ["<20"] * 40, (2,), "10%"),
}


@pytest.mark.parametrize("case", UNUSUAL)
def test_unusual_studies_are_drawn_legibly(case, tmp_path):
    assert {"scatter", "differences"} <= set(drawn(analysed(tmp_path, *UNUSUAL[case]), tmp_path))


@pytest.mark.parametrize("n", [0, 1, 2])
def test_too_few_pairs_for_a_fit(study, n, tmp_path):
    samples = study.analytes[0].samples
    samples = replace(samples, analysed=np.arange(40) < n, residual=np.full(40, np.nan))
    limits = tuple(replace(limit, bias=Estimate(np.nan), outcome=None) for limit in study.analytes[0].limits)
    results = changed(study, samples=samples, fits={}, primary=None, band=None, differences={}, limits=limits)
    assert list(drawn(results, tmp_path)) == (["plots", "scatter", "differences"] if n else [])


@pytest.mark.parametrize(("end", "runs_off"), [(np.inf, True), (1e6, True), (np.nan, False)])
def test_open_and_missing_intervals(study, end, runs_off, tmp_path):
    analyte = study.analytes[0]
    limits = tuple(replace(limit, bias=Estimate(0.1, -end, end), outcome=None) for limit in analyte.limits)
    ends = np.full(len(analyte.band.level), end)
    results = changed(study, limits=limits, band=replace(analyte.band, low=-ends, high=ends))
    assert list(drawn(results, tmp_path)) == ALL
    assert ("runs off the scale" in draw_figures(results, tmp_path)[0]["limits"].caption) == runs_off


@pytest.mark.parametrize(("outcome", "label"), [("C", "C: inconclusive"), (None, "inconclusive")])
def test_page_one_shows_the_verdict_with_or_without_a_letter(study, outcome, label, tmp_path):
    limit = replace(study.analytes[0].limits[0], outcome=outcome, verdict="inconclusive")
    assert label in texts(drawn(changed(study, limits=(limit,)), tmp_path)["limits"])


def test_the_models_are_compared_with_the_deciding_interval(study, tmp_path):
    limit = replace(study.analytes[0].limits[0], bias=Estimate(0.5, 0.4, 0.6))
    path = drawn(changed(study, limits=(limit,)), tmp_path)["models"]
    boxes = {text: (left + right) / 2 for text, left, _, right, _ in text_boxes(path)}
    top = min(ElementTree.parse(path).iter(SVG + "use"), key=lambda use: float(use.get("y")))
    assert float(top.get("x")) == pytest.approx((boxes["0.4"] + boxes["0.6"]) / 2, abs=0.01)
    assert {"Deciding interval", "Primary regression"} <= set(boxes)


def test_an_interval_is_drawn_in_proportion_to_its_allowance(study, tmp_path):
    limit = replace(study.analytes[0].limits[0], bias=Estimate(0.1, -0.05, 0.3), allowable=0.2)
    path = drawn(changed(study, limits=(limit,)), tmp_path)["limits"]
    ticks = {text: (left + right) / 2 for text, left, _, right, _ in text_boxes(path)}
    square = min(ElementTree.parse(path).iter(SVG + "use"), key=lambda use: float(use.get("y")))
    assert float(square.get("x")) == pytest.approx((ticks["0"] + ticks["1.0"]) / 2, abs=0.01)


def test_an_allowance_for_each_limit_is_not_drawn_as_a_zone(study, tmp_path):
    settings = study.analytes[0].settings.model_copy(update={"allowable": ("10%", "0.8")})
    assert "Short bars" in draw_figures(changed(study, settings=settings), tmp_path)[0]["bias"].caption


@pytest.mark.parametrize(
    ("old", "new", "way"),
    [("<1", 3, (-1, 0)), (">10", 7, (1, 0)), (3, "<1", (0, 1)), (">10", ">10", (1, -1))],
)
def test_arrows_point_towards_the_true_value(old, new, way, tmp_path):
    path = drawn(analysed(tmp_path, [old, *X], [new, *Y]), tmp_path)["scatter"]
    (arrow,) = [shape.split() for shape in markers(path) if shape.split()[:3] == ["M", "0", "0"]]
    # In an SVG, y runs down the page.
    assert tuple(np.sign([float(arrow[4]), float(arrow[5])])) == way


def test_zeros_and_negatives_stay_on_a_log_axis(tmp_path):
    wide = np.geomspace(0.1, 1000, 38)
    path = drawn(analysed(tmp_path, [0, -0.2, *wide], [0.1, 0, *wide * Y[:38] / X[:38]]), tmp_path)["scatter"]
    assert {"0", "10", "100", "1000"} <= set(texts(path))
    assert len({place for places in markers(path).values() for place in places}) == 40


def test_an_excluded_typing_error_is_shown_without_squeezing_the_rest(study, tmp_path):
    samples = study.analytes[0].samples
    y = replace(samples.data.y, value=np.r_[samples.data.y.value[:-1], 1e6])
    samples = replace(samples, status=[*samples.status[:-1], "excluded"], analysed=np.arange(40) < 39)
    labels = texts(drawn(with_data(changed(study, samples=samples), y=y), tmp_path)["scatter"])
    assert {"Excluded", "S39", "S0", "4", "8"} <= set(labels)


def test_labels_of_many_outliers_do_not_pile_up(study, tmp_path):
    samples = replace(study.analytes[0].samples, status=["outlier"] * 40)
    labels = texts(drawn(changed(study, samples=samples), tmp_path)["residuals"])
    assert "S0" in labels and 8 <= sum(bool(re.fullmatch(r"S\d+", label)) for label in labels) <= 12


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_text(study, text, tmp_path):
    results = replace(with_data(changed(study, unit=text), sample=[text] * 40), candidate=text)
    assert {text, f"{text} ({text})"} <= set(texts(drawn(results, tmp_path)["scatter"]))


def test_long_names_and_control_characters(study, tmp_path):
    text = "a\x00b\nc\u202e\ud800" + "W" * 500 + "end"
    results = replace(
        with_data(changed(study, unit=text), sample=[text] * 40), candidate=text, comparative=text
    )
    assert any(re.fullmatch("a b c W+…W+end", label) for label in texts(drawn(results, tmp_path)["scatter"]))


def test_a_script_without_a_font_reaches_a_pdf_a_and_spares_the_text_around_it(study, tmp_path):
    path = drawn(replace(study, candidate="Sodium 钠 assay"), tmp_path)["scatter"]
    source = tmp_path / "page.typ"
    source.write_text(f'#set text(font: "{FAMILIES[0]}")\n#image("figures/{path.name}", alt: "Scatter")')
    options = {"ignore_system_fonts": True, "pdf_standards": ["a-3b"], "timestamp": 0}
    typst.compile(source, tmp_path / "page.pdf", font_paths=font_folders(), **options)
    runs = []
    pypdf.PdfReader(tmp_path / "page.pdf").pages[0].extract_text(
        visitor_text=lambda text, _cm, _tm, font, _size: runs.append((text.strip(), str(font)))
    )
    assert [text for text, font in runs if text and "LastResort" in font] == ["钠"]


def test_files_repeat_whatever_the_callers_settings_and_leave_them_alone(study, tmp_path):
    draw_figures(study, tmp_path / "plain", png=True)
    theirs = {"font.size": 30, "text.usetex": True, "figure.facecolor": "red", "savefig.bbox": "tight"}
    with matplotlib.rc_context(theirs):
        before = matplotlib.rcParams.copy()
        draw_figures(study, tmp_path / "styled", png=True)
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    plain, styled = (
        {path.name: path.read_bytes() for path in (tmp_path / name / "figures").iterdir()}
        for name in ("plain", "styled")
    )
    assert plain == styled and len(plain) == 2 * len(ALL)


def test_workers_draw_the_same_files_from_a_script_without_a_main_guard(study, tmp_path):
    script = f"""
import dataclasses, pathlib, pickle
from mcreport.report import figure_files
print("started")
figure_files.ANALYTES_PER_WORKER = 1
results = pickle.loads(bytes.fromhex("{pickle.dumps(study).hex()}"))
twice = dataclasses.replace(results, analytes=results.analytes * 2)
figure_files.draw_figures(twice, pathlib.Path("workers"))
"""
    (tmp_path / "script.py").write_text(script)
    run = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("started\n", "")
    panel = replace(study, analytes=study.analytes * 2)
    paths = [figure.path for figures in draw_figures(panel, tmp_path) for figure in figures.values()]
    assert len(paths) == 4
    for path in paths:
        assert (tmp_path / "workers" / path).read_bytes() == (tmp_path / path).read_bytes()


def test_a_large_study_gives_small_files(study, tmp_path):
    n, generator, samples = 100_000, np.random.default_rng(1), study.analytes[0].samples
    x, y = generator.uniform(1, 10, (2, n))
    side = np.where(generator.random(n) < 0.1, -1, 0).astype(np.int8)
    data = replace(
        samples.data,
        sample=[f"S{row}" for row in range(n)],
        x=replace(samples.data.x, value=x, side=0 * side),
        y=replace(samples.data.y, value=y, side=side),
    )
    status = ["outlier"] * (n // 20) + ["analysed"] * (n - n // 20)
    samples = replace(samples, data=data, status=status, analysed=x > 0, level=x, residual=y - x)
    paths = drawn(changed(study, samples=samples), tmp_path).values()
    assert sum(path.stat().st_size for path in paths) < 2_000_000


def test_samples_beyond_both_limits_are_counted_and_given_no_difference(tmp_path):
    results = analysed(tmp_path, [*[">20"] * 3, *X], [*[">500"] * 3, *Y])
    figures = draw_figures(results, tmp_path)[0]
    assert "×3" in texts(tmp_path / figures["scatter"].path)
    assert "Censored result" not in texts(tmp_path / figures["differences"].path)
    assert "Not shown: 3 samples" in figures["differences"].caption
