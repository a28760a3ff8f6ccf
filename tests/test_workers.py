"""Work that is shared with other processes gives what it gives in one."""

import math

import pytest

import mcreport
from mcreport.kinds.comparison import panel
from mcreport.workers import shared_out, start_ahead
from tests.studies import ROOT


@pytest.mark.parametrize("per_worker", [1, 100])
def test_results_come_in_order(per_worker):
    assert list(shared_out(pow, [(base, 2) for base in range(9)], per_worker)) == [n * n for n in range(9)]


def test_workers_that_were_started_ahead_serve_once():
    start_ahead("math", jobs=2, per_worker=1)
    for _ in range(2):
        assert list(shared_out(math.sqrt, [(4,), (9,)], 1)) == [2, 3]


@pytest.mark.parametrize("values", [(-1, 4, 9), (9, 4, -1)])
def test_an_error_reaches_the_caller_from_any_process(values):
    with pytest.raises(ValueError, match=r"domain|nonnegative"):
        list(shared_out(math.sqrt, [(value,) for value in values], 1))


@pytest.mark.parametrize("example", ["changeover", "qualitative", "verification"])
def test_workers_change_no_result(example, monkeypatch):
    found = []
    for per_worker in (1, 1000):
        monkeypatch.setattr(panel, "ANALYSES_PER_WORKER", per_worker)
        found.append(mcreport.analyse(ROOT / "data" / example).to_dict())
    assert found[0] == found[1]
