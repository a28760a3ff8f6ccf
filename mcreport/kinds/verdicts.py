"""The words that results of every kind share."""

from typing import Literal

Status = Literal["pass", "warn", "fail", "not-assessed"]
Verdict = Literal["accepted", "inconclusive", "not-accepted", "not-assessed"]

# Marks a field that the pages and data.csv need, but results.json leaves out.
NOT_IN_JSON = {"json": False}
