"""Further columns and another order change no pair in silence. Expected values are those typed in."""

from random import Random

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from mcreport.errors import InputError
from tests.ingest.panels import read
from tests.ingest.simulated import IDS, PAIRS, PAIRS_2, exports, pairs, panel, plain, table

TESTS = ["Creatinine"] * 24 + ["Urea"] * 24
GOOD = {
    "pairs": [plain()],
    "long": exports(lambda a, b: table("Sample ID|Test|Result", IDS * 2, TESTS, a + b)),
    "wide": exports(lambda a, b: table("Sample ID|Creatinine|Urea", IDS, a, b)),
}
CELLS = {
    "whole numbers": lambda random, at: random.randint(1, 400),
    "decimals": lambda random, at: round(random.uniform(1, 400), 1),
    "counter": lambda random, at: at + 1,
    "codes": lambda random, at: f"K{random.randint(10000, 99999)}",
    "labels": lambda random, at: random.choice(["North", "South", "East"]),
    "dates": lambda random, at: f"2025-03-{random.randint(1, 28):02}",
    "names": lambda random, at: "Zzyxq Qq" + "".join(random.choices("abcdefgh", k=4)),
}
TEMPTING = ["Value", "Result 2", "Site", "ID", "Name", "Date", "Mean", "Reference", "Method", "Unit", "No"]
HEADINGS = st.sampled_from(TEMPTING) | st.text("bdgkquvz", min_size=3, max_size=7).map(str.title)
EXTRA = st.dictionaries(HEADINGS, st.sampled_from(list(CELLS)), min_size=1, max_size=3)


def disturbed(rows, extra, random):
    header, *body = rows
    body = random.sample(body, len(body))
    body = [[*row, *(CELLS[kind](random, at) for kind in extra.values())] for at, row in enumerate(body)]
    header = [*header, *extra]
    order = random.sample(range(len(header)), len(header))
    return [[row[at] for at in order] for row in (header, *body)]


@pytest.mark.parametrize("layout", GOOD)
@seed(1)
@settings(max_examples=80, report_multiple_bugs=False)
@given(extra=EXTRA, where=st.sampled_from([(0, 1), (0,), (1,)]), order=st.integers(0, 1000))
def test_same_pairs_or_a_question(tmp_path_factory, layout, extra, where, order):
    random = Random(order)
    files = [
        disturbed(rows, extra if at in where or layout == "pairs" else {}, random)
        for at, rows in enumerate(GOOD[layout])
    ]
    try:
        dataset = read(tmp_path_factory.getbasetemp(), *files)
    except InputError as error:
        assert error.questions, str(error)
        return
    if layout == "pairs":
        assert pairs(dataset) == PAIRS
    else:
        found = panel(dataset)
        assert (found.get("Creatinine"), found.get("Urea")) == (PAIRS, PAIRS_2)


@pytest.mark.parametrize("layout", GOOD)
def test_another_order_alone_asks_nothing(tmp_path, layout):
    for random in map(Random, range(5)):
        dataset = read(tmp_path, *(disturbed(rows, {}, random) for rows in GOOD[layout]))
        assert sorted(panel(dataset).values()) == ([PAIRS] if layout == "pairs" else [PAIRS_2, PAIRS])
