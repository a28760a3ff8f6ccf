"""The CLIA table against a separate transcription of the regulation."""

import csv
import re

from mcreport.api.settings import unit_fits
from mcreport.study.clia import CLIA_LIMITS, find_clia
from tests.studies import PUBLIC_REFERENCE


def test_every_limit_agrees():
    with (PUBLIC_REFERENCE / "clia_limits.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    matched = set()
    for row in rows:
        limit = find_clia(row["analyte"]) or find_clia(re.sub(r"\(.*\)", "", row["analyte"]))
        expected = float(row["percent"] or 0), float(row["absolute"] or 0), row["cfr_section"]
        assert (limit.percent, limit.absolute, limit.section) == expected, row
        assert unit_fits(limit, row["unit"]) and bool(limit.units) == bool(row["unit"]), row
        matched.add(limit)
    assert len(rows) == len(matched)
    untranscribed = {"Carcinoembryonic antigen", "Tobramycin", "Valproic acid", "Vancomycin"}
    assert {limit.name for limit in set(CLIA_LIMITS) - matched} == untranscribed
