"""Drawing the report's figures and writing them to files, in worker processes where that pays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mcreport.figures.sheet import Chart
from mcreport.kinds.comparison.figures import agreement, biases, compact, detection, ratios, regression
from mcreport.kinds.comparison.figures.subject import Subject
from mcreport.kinds.results import Results
from mcreport.registry import part
from mcreport.report import overview
from mcreport.report.ranking import worst_first
from mcreport.workers import shared_out

# Starting a worker takes about as long as drawing this many analytes.
ANALYTES_PER_WORKER = 100


@dataclass(frozen=True)
class Figure:
    """A figure that was written to a file.

    `path` is the SVG's, relative to the report's folder. `width` and `height` are in inches.
    """

    path: str
    caption: str
    alt: str
    width: float
    height: float


def draw_figures(results: Results, folder: Path, *, png: bool = False) -> list[dict[str, Figure]]:
    """Write each analyte's figures, and return them by name. In a panel they are few and small.

    One that cannot be drawn is left out. With `png`, a PNG copy of the same name lies beside each SVG.
    """
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    if results.customisation.logo:
        (folder / "figures" / results.customisation.logo_name).write_bytes(results.customisation.logo)
    jobs = [
        (
            Subject(analyte, results.comparative, results.candidate),
            number,
            folder.resolve(),
            png,
            results.is_panel,
        )
        for number, analyte in enumerate(results.analytes, start=1)
    ]
    return list(shared_out(_draw_analyte, jobs, ANALYTES_PER_WORKER))


def draw_overview(results: Results, folder: Path, *, png: bool = False) -> list[Figure]:
    """Write the chart that opens a panel report, in as many parts as it needs."""
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    charts = enumerate(overview.charts(worst_first(results.analytes)), start=1)
    return [_write(chart, folder, f"overview-{at}", png) for at, chart in charts]


def draw_experiments(results: Results, folder: Path, *, png: bool = False) -> list[Figure | None]:
    """Write each experiment's figure. The list has None for one that has no figure."""
    charts = (each.detail and part(each.kind, "figure").draw(each) for each in results.experiments)
    return [
        _write(chart, folder, f"experiment-{at:03d}", png) if chart else None
        for at, chart in enumerate(charts, 1)
    ]


def _draw_analyte(
    subject: Subject, number: int, folder: Path, png: bool, in_panel: bool
) -> dict[str, Figure]:
    charts: dict[str, Callable[[Subject], Chart | None]] = {
        "plots": partial(compact.two_plots, height=140 if subject.analyte.subgroups else 150),
        "limits": biases.at_limits,
        "scatter": regression.scatter,
        "differences": agreement.differences,
        "residuals": regression.residuals,
        "drift": regression.residuals_over_time,
        "bias": biases.across_range,
        "models": biases.by_model,
        "mountain": agreement.mountain,
        "ratios": ratios.ratios,
        "ranked": ratios.ranked_differences,
    }
    if subject.analyte.unusable:
        return {}
    if subject.analyte.qualitative:
        charts = {"curve": detection.curve, "residuals": detection.residuals}
    elif in_panel:
        charts = {"plots": compact.two_plots}
        statuses = {check.status for check in subject.analyte.checks.values()}
        if subject.analyte.verdict != "accepted" or statuses & {"warn", "fail"}:
            charts["strip"] = ratios.strip
        if (linearity := subject.analyte.checks.get("linearity")) and linearity.status == "fail":
            charts["bias"] = biases.across_range
        if (drift := subject.analyte.checks.get("drift")) and drift.status in ("warn", "fail"):
            charts["drift"] = regression.residuals_over_time
    return {
        name: _write(chart, folder, f"{number:03d}-{name}", png)
        for name, draw in charts.items()
        if (chart := draw(subject))
    }


def _write(chart: Chart, folder: Path, name: str, png: bool) -> Figure:
    path, svg = f"figures/{name}.svg", chart.sheet.svg()
    (folder / path).write_bytes(svg)
    if png:
        # Imported here, since only DOCX needs it.
        from mcreport.figures.png import as_png

        (folder / path).with_suffix(".png").write_bytes(as_png(svg))
    return Figure(path, chart.caption, chart.alt, *chart.sheet.inches)
