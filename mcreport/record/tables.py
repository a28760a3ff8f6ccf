"""Writing `summary.csv` and `data.csv`."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from mcreport.ingest.dataset import CALLS, AnalyteData, MethodResults
from mcreport.kinds.comparison.qualitative.results import ClaimResult
from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.decisions import Decided
from mcreport.kinds.results import Results
from mcreport.kinds.section import Requirement, Section
from mcreport.record.cells import number_cell, result_cells, text_cell
from mcreport.record.experiments import KIND, entry_columns
from mcreport.stats.fits import Estimate

SUBGROUP = "subgroup: "

_SUMMARY_COLUMNS = (
    "analyte unit n verdict primary slope slope_low slope_high intercept intercept_low intercept_high "
    "level allowable bias bias_low bias_high "
    "bias_percent bias_percent_low bias_percent_high outcome limit_verdict "
    "regression_bias regression_bias_low regression_bias_high"
)
_CLAIM_COLUMNS = "claim claim_unit found found_low found_high claim_lowest claim_highest claim_verdict"
_DECISION_COLUMNS = "decision decision_reason decision_effective"


def _estimate(estimate: Estimate) -> list[str]:
    return [number_cell(estimate.estimate), number_cell(estimate.low), number_cell(estimate.high)]


def as_csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    """A table as a CSV file that Excel can open."""
    text = io.StringIO(newline="")
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows(rows)
    # Excel reads UTF-8 only when the file begins with a byte-order mark.
    return text.getvalue().encode("utf-8-sig")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Write a table to a CSV file that Excel can open."""
    path.write_bytes(as_csv(header, rows))


def _summary_rows(analyte: AnalyteResult) -> list[list[str]]:
    fit = analyte.fits.get(analyte.primary or "")
    line = [*_estimate(fit.slope), *_estimate(fit.intercept)] if fit else [""] * 6
    start = [text_cell(analyte.name), text_cell(analyte.unit), str(analyte.n), analyte.verdict]
    start += [analyte.primary or "", *line]
    return [
        [
            *start,
            number_cell(limit.level),
            number_cell(limit.allowable),
            *_estimate(limit.bias),
            *_estimate(limit.bias_percent),
            limit.outcome or "",
            limit.verdict,
            *(_estimate(fit.limits[position].bias) if fit else [""] * 3),
        ]
        for position, limit in enumerate(analyte.limits)
    ] or [start + [""] * 13]


def _results_column(readings: MethodResults) -> list[str]:
    if readings.calls:
        return [CALLS.get(value, "") for value in readings.value.tolist()]
    return result_cells(readings.value, readings.side)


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
    """The columns of `data.csv` that only some analytes have: SDs, replicates, times and subgroups."""
    columns = {}
    for axis, readings in (("x", data.x), ("y", data.y)):
        if readings.sd is not None:
            columns[f"{axis}_sd"] = list(map(number_cell, readings.sd.tolist()))
        if readings.replicates is not None:
            for number, column in enumerate(readings.replicates.T.tolist(), 1):
                columns[f"{axis}_replicate_{number}"] = list(map(number_cell, column))
    if data.time is not None:
        columns["time"] = list(map(number_cell, data.time.tolist()))
    for factor, labels in data.groups.items():
        columns[SUBGROUP + factor] = list(map(text_cell, labels))
    return columns


def _claim_cells(name: str, claim: ClaimResult | Requirement) -> list[str]:
    bounds = number_cell(claim.lowest), number_cell(claim.highest)
    return [text_cell(name), text_cell(claim.unit), *_estimate(claim.found), *bounds, claim.verdict]


def _section_rows(section: Section) -> list[list[str]]:
    start = [text_cell(section.analyte), text_cell(section.unit), str(section.n), section.verdict]
    start += [""] * (len(_SUMMARY_COLUMNS.split()) - len(start))
    claims = [_claim_cells(each.label, each) for each in section.requirements]
    return [[*start, *cells, section.kind] for cells in claims or [[""] * len(_CLAIM_COLUMNS.split())]]


def _decision_cells(decided: Decided) -> list[str]:
    return [decided.outcome or "", decided.reason and text_cell(decided.reason), decided.effective or ""]


def summary_csv(results: Results) -> bytes:
    """`summary.csv`: a row for each decision limit, claim or requirement.

    The last columns are there only where needed.
    """
    more = (
        _CLAIM_COLUMNS.split()
        if results.experiments or any(each.qualitative for each in results.analytes)
        else []
    )
    header = _SUMMARY_COLUMNS.split() + more + [KIND] * bool(results.experiments)
    rows = []
    for analyte in results.analytes:
        claims = (
            [_claim_cells(each.key, each) for each in analyte.qualitative.claims]
            if analyte.qualitative
            else []
        )
        rows += [row + cells for row in _summary_rows(analyte) for cells in claims or [[]]]
    rows += [row for section in results.experiments for row in _section_rows(section)]
    rows = [row + [""] * (len(header) - len(row)) for row in rows]
    if any(each.outcome for each in results.decisions):
        header += _DECISION_COLUMNS.split()
        cells = {text_cell(each.analyte).casefold(): _decision_cells(each) for each in results.decisions}
        rows = [row + cells[row[0].casefold()] for row in rows]
    return as_csv(header, rows)


def data_csv(results: Results) -> bytes:
    """`data.csv`: a row for each sample of the comparison, then for each result of the other experiments."""
    tables = [_data_columns(analyte) for analyte in results.analytes]
    tables += [
        entry_columns(each.kind, entries) for each in results.experiment_files for entries in each.analytes
    ]
    header = list(dict.fromkeys(name for table in tables for name in table))
    blocks = ([table.get(name) or [""] * len(table["analyte"]) for name in header] for table in tables)
    return as_csv(header, (row for block in blocks for row in zip(*block, strict=True)))
