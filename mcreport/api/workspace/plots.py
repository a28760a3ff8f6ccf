"""The report's figures and lists of samples for the page, with a tooltip for each point."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mcreport.api.workspace.review import Review
from mcreport.display import MISSING, as_measured, with_unit, without_hints
from mcreport.figures.sheet import WIDTH, Chart
from mcreport.ingest.dataset import CALLS, ColumnUse, MethodResults
from mcreport.kinds.comparison.figures import compact, detection, ratios
from mcreport.kinds.comparison.figures.subject import Subject
from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.results import Results
from mcreport.kinds.section import Section
from mcreport.registry import part
from mcreport.report import overview

# Beyond these numbers the page would be slow. The samples that stand out come first.
MOST_SPOTS, MOST_LISTED = 1500, 500
_STANDING_OUT = ("outlier", "excluded")


@dataclass(frozen=True)
class Spot:
    """A point's position in a plot, and the text of its tooltip."""

    x: float
    y: float
    sample: str
    values: str


@dataclass(frozen=True)
class Plot:
    """A figure for the page. `width` and `height` are in the units of its `spots`."""

    svg: bytes
    caption: str
    alt: str
    width: int
    height: int
    spots: list[Spot]


@dataclass(frozen=True)
class ListedSample:
    """One row of the list of samples, as text."""

    sample: str
    current: str
    new: str
    status: str
    remark: str


def _plot(chart: Chart, spots: list[Spot] | None = None) -> Plot:
    return Plot(
        chart.sheet.svg(), without_hints(chart.caption), chart.alt, WIDTH, chart.sheet.height, spots or []
    )


def overview_plots(review: Review) -> list[Plot]:
    """The panel's chart of biases, for the analytes that have criteria."""
    chapters = [each.chapter for each in review.analytes if each.chapter and each.comparison_is_judged]
    return list(map(_plot, overview.charts(chapters)))


def experiment_plot(section: Section) -> Plot | None:
    """An experiment's figure, if it has one."""
    chart = section.detail and part(section.kind, "figure").draw(section)
    if not chart:
        return None
    spots = [
        Spot(round(x, 1), round(y, 1), name, with_unit(as_measured(value), section.unit))
        for x, y, name, value in chart.sheet.named_spots[:MOST_SPOTS]
        if math.isfinite(x + y + value)
    ]
    return _plot(chart, spots)


def _columns_read(results: Results, section: Section) -> list[ColumnUse]:
    uses = (use for each in results.experiment_files if each.kind == section.kind for use in each.columns)
    return [use for use in uses if use.role == "result"]


def result_columns(results: Results, section: Section) -> list[str]:
    """The columns that may hold this analyte's results, as the study file names them."""
    uses = _columns_read(results, section)
    own = [use for use in uses if use.analyte.casefold() == section.analyte.casefold()] or uses
    return list(dict.fromkeys(use.heading or f"#{use.position}" for use in own))


def has_several_tables(results: Results, section: Section) -> bool:
    """Whether the experiment's results came from more than one table."""
    return len({use.table for use in _columns_read(results, section)}) > 1


def comparison_plots(analyte: AnalyteResult, results: Results) -> list[Plot]:
    """The figures of one analyte's comparison."""
    subject = Subject(analyte, results.comparative, results.candidate)
    if analyte.unusable:
        return []
    if analyte.qualitative:
        return [_plot(chart) for chart in [detection.curve(subject)] if chart]
    charts = filter(None, (compact.two_plots(subject), ratios.strip(subject)))
    return [_plot(chart, list(_spots(chart, subject, _real_ids(results)))) for chart in charts]


def _real_ids(results: Results) -> dict[str, str]:
    """The sample IDs by their codes. The codes are for the report; whoever checks a sample needs its ID."""
    return {code: sample for sample, code in results.sample_codes.items()}


def result_text(value: float, side: int) -> str:
    """A result as text, with < or > if it is censored."""
    return MISSING if math.isnan(value) else ("", ">", "<")[side] + as_measured(value)


def _spots(chart: Chart, subject: Subject, real: dict[str, str]) -> Iterator[Spot]:
    points, unit = subject.points, subject.analyte.unit
    for rows, across, down in (map(np.asarray, each) for each in chart.sheet.spots):
        # Drawn last, the samples that stand out lie on top.
        order = np.argsort((points.outlier | points.excluded)[rows], kind="stable")[-MOST_SPOTS:]
        for row, x, y in zip(rows[order].tolist(), across[order].tolist(), down[order].tolist(), strict=True):
            current, new = (
                result_text(points.x[row], points.x_side[row]),
                result_text(points.y[row], points.y_side[row]),
            )
            sample = real.get(points.sample[row], points.sample[row])
            yield Spot(
                round(x, 1),
                round(y, 1),
                sample,
                f"Current {with_unit(current, unit)}, new {with_unit(new, unit)}",
            )


def listed_samples(analyte: AnalyteResult, results: Results) -> list[ListedSample]:
    """An analyte's samples, with outliers and exclusions first, up to `MOST_LISTED`."""
    samples, real = analyte.samples, _real_ids(results)

    def text(readings: MethodResults, at: int) -> str:
        value = float(readings.value[at])
        return CALLS.get(value, MISSING) if readings.calls else result_text(value, readings.side[at])

    order = sorted(range(len(samples.status)), key=lambda at: samples.status[at] not in _STANDING_OUT)
    return [
        ListedSample(
            real.get(sample, sample),
            text(samples.data.x, at),
            text(samples.data.y, at),
            samples.status[at],
            samples.remark[at],
        )
        for at in order[:MOST_LISTED]
        for sample in [samples.data.sample[at]]
    ]
