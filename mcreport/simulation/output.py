"""Writes a simulation's results as tables, as CSV and as a plot."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import groupby
from pathlib import Path

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from mcreport.display import MISSING, decimals_for, fixed
from mcreport.figures import lettering
from mcreport.figures.sheet import BLUE, GREY, INK, ORANGE, PALE_GREY
from mcreport.record.cells import text_cell
from mcreport.record.tables import write_csv
from mcreport.simulation.runner import Performance

ESTIMATE_COLUMNS = ("Scenario", "Analysis", "Quantity", "Truth", "Bias", "SD", "RMSE", "Coverage, %")
RATE_COLUMNS = ("Scenario", "Analysis", "Event", "Rate, %")
# A judgement: the plot is already about three metres tall with this many rows.
MOST_PLOTTED = 400
_STYLE = {"font.size": lettering.SIZE, "text.color": INK, "text.parse_math": False}
_MARKS = (("o", BLUE), ("s", ORANGE), ("^", INK), ("D", GREY), ("v", BLUE), ("P", ORANGE), ("X", INK))
_PLOTTED_EVENTS = (
    "accepted",
    "not-accepted",
    "outliers alarm",
    "linearity alarm",
    "scatter alarm",
    "drift alarm",
    "separated",
)


def _with_error(figure: Performance) -> str:
    if figure.measure in ("coverage", "rate"):
        return f"{fixed(100 * figure.value, 1)} ± {fixed(100 * figure.mc_error, 1)}"
    if figure.measure == "truth":
        return f"{figure.value:.6g}"
    decimals = decimals_for(figure.mc_error, 1)
    return f"{fixed(figure.value, decimals)} ± {fixed(figure.mc_error, decimals)}"


def table_rows(figures: Sequence[Performance], *, rates: bool) -> Iterator[list[str]]:
    """Rows of rates or of estimates, each ± its Monte Carlo standard error. Repeated names are blank."""
    chosen, above = (figure for figure in figures if (figure.measure == "rate") == rates), ("", "")
    for (*names, quantity), group in groupby(chosen, lambda f: (f.scenario, f.analysis, f.quantity)):
        row = [*(("", "") if tuple(names) == above else names), quantity, *map(_with_error, group)]
        yield row if rates else row + [MISSING] * (len(ESTIMATE_COLUMNS) - len(row))
        above = (names[0], names[1])


def write_figures(figures: Sequence[Performance], path: Path) -> None:
    """Write every performance measure to a CSV file, at full precision."""
    rows = (
        [
            *map(text_cell, (f.scenario, f.analysis, f.quantity, f.measure)),
            *map(repr, (f.value, f.mc_error, f.replicates)),
        ]
        for f in figures
    )
    write_csv(path, [field.name for field in fields(Performance)], rows)


def _dots(axes: Axes, title: str, series: dict[str, list[tuple[int, float, float]]]) -> None:
    for position, (label, points) in enumerate(series.items()):
        rows, values, errors = zip(*points, strict=True)
        marker, colour = _MARKS[position % len(_MARKS)]
        offset = 0.7 * ((position + 0.5) / len(series) - 0.5)
        style = {"fmt": marker, "color": colour, "markersize": 3, "elinewidth": 0.7, "label": label}
        axes.errorbar(values, [row + offset for row in rows], xerr=[2 * e for e in errors], **style)  # type: ignore[arg-type]
    axes.set_xlabel(title)
    axes.grid(axis="x", color=PALE_GREY)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)


def plot_figures(figures: Sequence[Performance], path: Path) -> None:
    """Plot a row for each scenario and analysis, with bars of two Monte Carlo standard errors."""
    names = list(dict.fromkeys((f.scenario, f.analysis) for f in figures))[:MOST_PLOTTED]
    rows = {name: row for row, name in enumerate(names)}
    sds = {(f.scenario, f.analysis, f.quantity): f.value for f in figures if f.measure == "sd"}
    panels: dict[str, dict[str, list[tuple[int, float, float]]]] = {}
    for f in figures:
        sd = sds.get((f.scenario, f.analysis, f.quantity))
        if f.measure == "bias" and sd:
            title, scale = "Bias, in SDs of the estimate", 1 / sd
        elif f.measure == "coverage" or (f.measure == "rate" and f.quantity in _PLOTTED_EVENTS):
            title, scale = f"{f.measure.capitalize()}, %", 100
        else:
            continue
        if (row := rows.get((f.scenario, f.analysis))) is not None:
            label = "bias at a limit" if f.quantity.startswith("bias at") else f.quantity
            panels.setdefault(title, {}).setdefault(label, []).append(
                (row, scale * f.value, scale * f.mc_error)
            )
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # A scenario may be named in any script.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        canvas = Canvas((4 + 3 * len(panels), 1.4 + 0.28 * len(names)), layout="constrained")
        all_axes = canvas.subplots(1, max(len(panels), 1), sharey=True, squeeze=False)[0]
        for axes, (title, series) in zip(all_axes, panels.items(), strict=False):
            _dots(axes, title, series)
            if not title.startswith("Rate"):
                axes.axvline(95 if title.startswith("Coverage") else 0, color=GREY, linewidth=0.8)
        all_axes[0].set_yticks(
            range(len(names)), [f"{scenario[:60]}: {analysis}" for scenario, analysis in names]
        )
        all_axes[0].set_ylim(len(names) - 0.5, -0.5)
        canvas.savefig(path, dpi=130, metadata={"Software": None})
