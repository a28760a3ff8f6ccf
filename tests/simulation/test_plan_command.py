"""`mcreport plan` as it is typed."""

import json

import pytest

from tests.commands import run

USUAL = "--range 2 20 --cv 3"


def plan(line):
    return run("plan", *line.split())


def as_json(line):
    return json.loads(plan(f"{line} --json").out)


def test_sentences_and_json_agree():
    line = f"{USUAL} --limit 4 --limit 11 --allowable 4% --bias 1% --slope-deviation 3%"
    found, text = as_json(line), plan(line).out
    assert f"{found['acceptance']['samples']} samples to reach" in text
    assert f"{found['slope']['samples']} samples to detect a slope of 1 ± 0.03" in text
    assert [limit["expected_bias"] for limit in found["acceptance"]["limits"]] == pytest.approx([0.04, 0.11])
    assert "usual minimum" not in text


def test_spellings_agree():
    other = "--range 2 20 --comparative-cv 3% --candidate-cv 3 --slope-deviation 0.05 --power 0.9 --alpha 5%"
    assert as_json(other) == as_json(f"{USUAL} --slope-deviation 5% --power 90")


@pytest.mark.parametrize(
    ("aim", "said"),
    [
        ("--limit 7 --allowable 30%", "You need 20 samples"),
        ("--limit 7 --allowable 30%", "40 samples are still the usual minimum"),
        ("--limit 7 --allowable 30% --n 19", "Fewer than 20 pairs are never accepted"),
        ("--limit 7 --allowable 5% --bias -5%", "is not inside the allowance"),
        ("--limit 7 --allowable 5% --bias 4.999%", "Even 100,000"),
        ("--limit 25 --allowable 5%", "The limit 25 is not inside the range"),
        ("--limit 7 --allowable 5% --bias 6%", "Recalibrate, apply a factor, or move the limit."),
        ("--limit 7 --allowable 2%", "10 more near each limit, 50 in all"),
        ("--intercept-deviation 0.00001", "No practical number of samples"),
        ("--limit 7 --allowable 5% --alpha 0.01", "always uses 95%"),
    ],
)
def test_plain_answers(aim, said):
    ran = plan(f"{USUAL} {aim}")
    assert ran.status == 0
    assert said in ran.out


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        (USUAL, "--slope-deviation"),
        (f"{USUAL} --limit 7", "--allowable"),
        (f"{USUAL} --limit nan --allowable 5%", "each a number"),
        (f"{USUAL} --slope-deviation 1.05", "write 5%"),
        (f"{USUAL} --intercept-deviation 5%", "not a percentage"),
        (f"{USUAL} --slope-deviation 5% --power 100", "50% to 99%"),
        (f"{USUAL} --slope-deviation 5% --n 0", "--n must be"),
        (f"{USUAL} --slope-deviation 5% --candidate-cv 2", "not both"),
        ("--range 20 2 --cv 3 --slope-deviation 5%", "lowest value"),
        ("--range 0 20 --cv 3 --slope-deviation 5%", "--sd"),
        ("--range 0 20 --sd 1 --distribution log-normal --slope-deviation 5%", "above zero"),
        ("--range 2 20 --cv 0.03 --slope-deviation 5%", "percent sign"),
        ("--range 2 20 --sd abc --slope-deviation 5%", "not a usable number"),
        ("--range 2 20 --candidate-sd 1 --slope-deviation 5%", "--comparative-sd"),
    ],
)
def test_bad_input_gets_a_remedy(line, remedy):
    ran = plan(line)
    assert ran.status == 2
    assert remedy in ran.err
