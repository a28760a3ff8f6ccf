"""Against published and peer values for public data sets. Each record names its own source."""

import json
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest

import mcreport
from mcreport.stats.cusum import cusum
from mcreport.stats.differences import agreement, percent_differences
from mcreport.stats.outliers import generalised_esd
from mcreport.stats.pairs import Pairs
from mcreport.stats.replicates import averaged_out
from tests.studies import PUBLIC_REFERENCE

RANK_METHODS = ("passing-bablok", "passing-bablok-equivariant", "theil-sen")


def followed(record):
    """We refuse the jackknife of a median, average slopes and not angles, and use true rank intervals."""
    if record["method"] not in RANK_METHODS:
        return True
    other_interval = record["interval"] == "analytical" and record["method"] != "passing-bablok"
    return not (
        record["interval"] == "jackknife" or record["options"]["slope_measure"] == "radian" or other_interval
    )


RECORDS = {
    f"{path.stem}-{number}-{record['method']}": (path.stem, record)
    for path in sorted((PUBLIC_REFERENCE / "expected").glob("*.json"))
    for number, record in enumerate(json.loads(path.read_text()))
    if record["confirmed"] and followed(record)
}


def load(name, options):
    table = pd.read_csv(PUBLIC_REFERENCE / "public" / f"{name}.csv")
    if options.get("censored") == "drop":
        table = table[table.x_censored + table.y_censored == 0]
    for axis in "xy" if "x1" in table else "":
        replicates = table.filter(regex=rf"^{axis}\d$")
        table[axis] = replicates.iloc[:, 0] if options["replicates"] == "first" else replicates.mean(axis=1)
    return table.dropna(subset=["x", "y"]) if "x" in table else table


def esd_values(table, options):
    values = table.value if "value" in table else percent_differences(table.x, table.y)
    test = generalised_esd(np.asarray(values), options["max_outliers"], options["alpha"])
    return {"statistic": test.statistics, "critical": test.critical, "outlier_rows": test.outliers + 1}


def cusum_values(table, options):
    line = mcreport.fit(table.x, table.y, "passing-bablok", interval="none").line
    found = cusum(Pairs.quantified(table.x, table.y), line.a, line.b)
    return {"n_above": found.above, "n_below": found.below, "max_cusum": found.maximum}


def bland_altman_values(table, options):
    differences = table.x - table.y if options["difference"] == "x-y" else np.log(table.y / table.x)
    lost = [0.0, 0.0]
    if options.get("replicates") == "all":
        lost = [averaged_out(table.filter(regex=rf"^{axis}\d$").to_numpy(float)) for axis in "xy"]
    found = agreement(differences.to_numpy(float), sum(lost))
    return {
        "mean": found.mean.estimate,
        "sd": found.sd,
        "limits": [found.lower_limit.estimate, found.upper_limit.estimate],
        # The one set with this record has three replicates, so a mean loses 2/3 of the variance.
        "within_variance_x": lost[0] * 1.5,
        "within_variance_y": lost[1] * 1.5,
    }


def regression_values(table, record, check):
    method = record["method"]
    sds = {"x_sd": table.x_sd, "y_sd": table.y_sd} if method == "general-deming" else {}
    interval = "analytical" if record["interval"] == "none" and record["values"] else record["interval"]
    ratio = record["options"].get("error_ratio", 1)
    fit = mcreport.fit(table.x, table.y, method, interval=interval, error_ratio=ratio, **sds)
    wanted = [
        (fit.slope, record["slope"], record["slope_ci"]),
        (fit.intercept, record["intercept"], record["intercept_ci"]),
    ]
    for got, estimate, ends in wanted + [
        (fit.bias_at(b["at"]), b["estimate"], b["ci"]) for b in record["bias"]
    ]:
        if estimate is not None:
            check(got.estimate, estimate)
        for end, expected, unbounded in zip(astuple(got)[1:], ends or [], (-np.inf, np.inf), strict=False):
            check(end, unbounded if expected is None else expected)
    if not record["values"]:
        return {}
    wald = fit.line.uncertainty
    r_squared = mcreport.fit(table.y, table.x, "ols").slope.estimate * fit.slope.estimate
    errors = {"slope_se": wald.slope_se, "intercept_se": wald.height_se_at(np.zeros(1))[0]}
    return {**errors, **fit.line.details, "r_squared": r_squared}


@pytest.mark.parametrize(("name", "record"), RECORDS.values(), ids=RECORDS)
def test_confirmed_record(name, record):
    def check(got, expected):
        np.testing.assert_allclose(got, expected, rtol=record["rtol"], atol=record["atol"])

    table = load(name, record["options"])
    others = {"generalized-esd": esd_values, "cusum": cusum_values, "bland-altman": bland_altman_values}
    if record["method"] in others:
        values = others[record["method"]](table, record["options"])
    else:
        values = regression_values(table, record, check)
    for key, expected in record["values"].items():
        check(values[key], expected)
