"""Comparing a record's numbers with those that its data give: all of them, or only its named fits."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mcreport.errors import McreportError
from mcreport.kinds.comparison.all_fits import fit_named
from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.comparison.selection import Selection, evidence_from
from mcreport.kinds.results import Results, plain
from mcreport.record.files import DATA, RESULTS, SETTINGS, SUMMARY, read_csv
from mcreport.record.tables import data_csv, summary_csv
from mcreport.record.verification.differences import Change, changed_rows, changed_values
from mcreport.record.verification.reader import Record, reading

Recorded = Mapping[str, Any]

# Relative allowances for rounding in binary arithmetic, far below any edit that could matter.
_LINE_TOLERANCE, _BIAS_TOLERANCE = 1e-7, 1e-9

# What a reader most needs to know of results that differ, in order.
_WEIGHTIEST = [re.compile(rf" > {key}\b") for key in ("verdict", "primary", "outcome", "n", "bias", "limits")]


def _said(name: str, change: Change) -> str:
    return f"{name}: {change.place} is {change.one}, but recomputing gives {change.other}."


def unlike_results(record: Record, results: Results) -> list[str]:
    """A sentence for each number or text that differs. Only the release that made the record can match."""
    changes = list(changed_values(record.document(RESULTS), results.to_dict(), tolerant=True))
    changes.sort(key=lambda change: [not key.search(change.place) for key in _WEIGHTIEST])
    unlike = [_said(RESULTS, change) for change in changes]
    for name, table in () if unlike else ((DATA, data_csv), (SUMMARY, summary_csv)):
        with reading(name):
            if name in record.files:
                unlike += [
                    _said(name, each)
                    for each in changed_rows(record.files[name], table(results), tolerant=True)
                ]
    return unlike


def _figures(fit: Recorded) -> dict[str, Any]:
    return {"bias": [limit["bias"] for limit in fit["limits"]]} | {
        key: fit[key] for key in ("n", "slope", "intercept")
    }


def _refitted(
    analyte: AnalyteResult, name: str, recorded: Recorded, settings: Recorded
) -> dict[str, Any] | None:
    """One fit made again with the record's interval, error ratio and seed, not those of today's rules."""
    data = analyte.samples.data
    evidence, _ = evidence_from(data, analyte.settings, Selection.of(data, analyte.settings).used)
    stated = {
        "error_ratio": recorded["error_ratio"],
        "seed": settings["seed"],
        "resamples": settings["resamples"],
    }
    try:
        fit = fit_named(
            evidence.pairs,
            name,
            recorded["fits"][name]["interval"],
            replace(evidence.imprecision.options, **stated),
        )
    except McreportError:
        return None
    biases = [fit.bias_at(limit["level"]) for limit in recorded["fits"][name]["limits"]]
    return plain({"bias": biases, "n": fit.n, "slope": fit.slope, "intercept": fit.intercept})


def unlike_fits(record: Record, results: Results) -> Iterator[str]:
    """A sentence for each difference in the record's regressions, or in any other kind's estimates."""
    settings = record.document(SETTINGS)
    for recorded, analyte in zip(record.document(RESULTS)["analytes"], results.analytes, strict=True):
        then: Any = {name: _figures(fit) for name, fit in recorded["fits"].items()}
        now: Any = {name: _figures(plain(fit)) for name, fit in analyte.fits.items() if name in then}
        for name in then:
            if any(changed_values(then[name], now.get(name), tolerant=True)):
                now[name] = _refitted(analyte, name, recorded, settings)
        for figures, found in ((then, recorded.get("qualitative")), (now, plain(analyte.qualitative))):
            figures |= (
                {claim["key"]: claim["found"]["estimate"] for claim in found["claims"]} if found else {}
            )
        changes = changed_values(
            then, {key: now.get(key) for key in then}, tolerant=True, path=(analyte.name,)
        )
        yield from (_said(RESULTS, change) for change in changes)
    for recorded, section in zip(record.document(RESULTS)["experiments"], results.experiments, strict=True):
        then, now = (
            [each["found"]["estimate"] for each in listed]
            for listed in (recorded["requirements"], plain(section.requirements))
        )
        yield from (
            _said(RESULTS, change)
            for change in changed_values(then, now, tolerant=True, path=(section.analyte, section.kind))
        )


def impossible_results(record: Record) -> Iterator[str]:
    """A sentence for each result that no release could have written.

    That is a least-squares line that is not the data's, or an acceptance beside a bias beyond its allowance.
    """
    pairs: dict[str, list[tuple[float, float]]] = {}
    for row in read_csv(record.files[DATA]):
        if (
            row.get("status") in ("analysed", "outlier")
            and re.match(r"-?\d", row["x"])
            and re.match(r"-?\d", row["y"])
        ):
            pairs.setdefault(row["analyte"].removeprefix("'"), []).append((float(row["x"]), float(row["y"])))
    for analyte in record.document(RESULTS)["analytes"]:
        name, limits = analyte["name"], analyte["limits"]
        if fit := analyte["fits"].get("ols"):
            x, y = np.transpose(pairs[name])
            line = fit["intercept"]["estimate"] + fit["slope"]["estimate"] * x
            own = y.mean() + (x - x.mean()) * ((x - x.mean()) @ y) / np.sum((x - x.mean()) ** 2)
            if len(x) != fit["n"] or np.abs(line - own).max() > _LINE_TOLERANCE * np.abs(y).max():
                yield f"The results for {name} are not those of the samples in {DATA}."
        beyond = [
            each
            for each in limits
            if each["verdict"] == "accepted"
            and abs(each["bias"]["estimate"]) > each["allowable"] * (1 + _BIAS_TOLERANCE)
        ]
        if beyond or (
            analyte["verdict"] == "accepted" and any(each["verdict"] != "accepted" for each in limits)
        ):
            yield f"{RESULTS} accepts {name}, which its own limits do not bear out."
