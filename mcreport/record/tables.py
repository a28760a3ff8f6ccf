"""`results.json`, `summary.csv` and `data.csv`."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from mcreport.analysis.qualitative_results import ClaimResult
from mcreport.analysis.results import AnalyteResult, Results
from mcreport.ingest.dataset import CALLS, AnalyteData, Readings
from mcreport.stats.fits import Estimate

SUBGROUP = "subgroup: "

_SUMMARY_COLUMNS = (
    "analyte unit n verdict primary slope slope_low slope_high intercept intercept_low intercept_high "
    "level allowable bias bias_low bias_high "
    "bias_percent bias_percent_low bias_percent_high outcome limit_verdict "
    "regression_bias regression_bias_low regression_bias_high"
)
_CLAIM_COLUMNS = "claim claim_unit found found_low found_high claim_lowest claim_highest claim_verdict"


def text_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. Dropping one leading apostrophe undoes it."""
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@'") or text[:1] in tuple("\t\r\n") else text


def _number(value: float | None) -> str:
    return repr(float(value)).removesuffix(".0") if value is not None and math.isfinite(value) else ""


def _estimate(estimate: Estimate) -> list[str]:
    return [_number(estimate.estimate), _number(estimate.low), _number(estimate.high)]


def as_csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO(newline="")
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows(rows)
    # Excel reads UTF-8 only when the file begins with a byte-order mark.
    return text.getvalue().encode("utf-8-sig")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    path.write_bytes(as_csv(header, rows))


def _summary_rows(analyte: AnalyteResult) -> list[list[str]]:
    fit = analyte.fits.get(analyte.primary or "")
    line = [*_estimate(fit.slope), *_estimate(fit.intercept)] if fit else [""] * 6
    start = [text_cell(analyte.name), text_cell(analyte.unit), str(analyte.n), analyte.verdict]
    start += [analyte.primary or "", *line]
    return [
        [
            *start,
            _number(limit.level),
            _number(limit.allowable),
            *_estimate(limit.bias),
            *_estimate(limit.bias_percent),
            limit.outcome or "",
            limit.verdict,
            *(_estimate(fit.limits[position].bias) if fit else [""] * 3),
        ]
        for position, limit in enumerate(analyte.limits)
    ] or [start + [""] * 13]


def _results_column(readings: Readings) -> list[str]:
    if readings.calls:
        return [CALLS.get(value, "") for value in readings.value.tolist()]
    signs = np.array(["<", "", ">"])[readings.side + 1].tolist()
    return [sign + _number(value) for sign, value in zip(signs, readings.value.tolist(), strict=True)]


def _data_columns(analyte: AnalyteResult) -> dict[str, list[str]]:
    samples, data = analyte.samples, analyte.samples.data
    return {
        "analyte": [text_cell(analyte.name)] * len(data.sample),
        "sample": [text_cell(sample) for sample in data.sample],
        "x": _results_column(data.x),
        "y": _results_column(data.y),
        "status": list(map(str, samples.status)),
        "remark": [remark and text_cell(remark) for remark in samples.remark],
        "status_as_read": list(map(str, data.status)),
        **optional_columns(data),
    }


def optional_columns(data: AnalyteData) -> dict[str, list[str]]:
    columns = {}
    for axis, readings in (("x", data.x), ("y", data.y)):
        if readings.sd is not None:
            columns[f"{axis}_sd"] = list(map(_number, readings.sd.tolist()))
        if readings.replicates is not None:
            for number, column in enumerate(readings.replicates.T.tolist(), 1):
                columns[f"{axis}_replicate_{number}"] = list(map(_number, column))
    if data.time is not None:
        columns["time"] = list(map(_number, data.time.tolist()))
    for factor, labels in data.groups.items():
        columns[SUBGROUP + factor] = list(map(text_cell, labels))
    return columns


def _claim_cells(claim: ClaimResult) -> list[str]:
    bounds = _number(claim.lowest), _number(claim.highest)
    return [claim.key, text_cell(claim.unit), *_estimate(claim.found), *bounds, claim.verdict]


def summary_csv(results: Results) -> bytes:
    """A row for each decision limit or claim. The claims' columns are there only with a qualitative test."""
    claim_columns = _CLAIM_COLUMNS.split() if any(each.qualitative for each in results.analytes) else []
    rows = []
    for analyte in results.analytes:
        claims = [_claim_cells(claim) for claim in analyte.qualitative.claims] if analyte.qualitative else []
        for row in _summary_rows(analyte):
            rows += [row + cells for cells in claims or [[""] * len(claim_columns)]]
    return as_csv(_SUMMARY_COLUMNS.split() + claim_columns, rows)


def data_csv(results: Results) -> bytes:
    tables = [_data_columns(analyte) for analyte in results.analytes]
    header = list(dict.fromkeys(name for table in tables for name in table))
    blocks = ([table.get(name) or [""] * len(table["x"]) for name in header] for table in tables)
    return as_csv(header, (row for block in blocks for row in zip(*block, strict=True)))
