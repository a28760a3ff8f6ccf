"""`mcreport.fit_qualitative`, on invented data."""

import numpy as np
import pandas as pd
import pytest

from mcreport import InputError, fit_qualitative
from mcreport.stats.binary import Model

LEVELS, POSITIVES = [0.25, 0.5, 1, 2, 4, 8], [1, 4, 10, 16, 19, 20]


def test_the_default_is_penalised_and_other_models_are_not():
    assert fit_qualitative(LEVELS, POSITIVES, 20).model.penalised
    assert not fit_qualitative(LEVELS, POSITIVES, 20, penalised=False).model.penalised
    curve = fit_qualitative(LEVELS, POSITIVES, 20, link="t", df=5, false_negative="estimate", berkson_cv=0.1)
    assert curve.model == Model("t", df=5, misclassified=True, false_positive=0, berkson_cv=0.1)


def test_rows_of_true_and_false_equal_counts():
    results = pd.Series((np.arange(20) < np.c_[POSITIVES]).ravel())
    curve = fit_qualitative(np.repeat(LEVELS, 20), results)
    assert curve.level_at(0.95) == fit_qualitative(LEVELS, POSITIVES, 20).level_at(0.95)


def test_blanks_and_missing_values_are_left_out_with_notes():
    curve = fit_qualitative([0, None, *LEVELS], [1, 3, *POSITIVES], 20)
    assert curve.level_at(0.95) == fit_qualitative(LEVELS, POSITIVES, 20).level_at(0.95)
    assert curve.notes == (
        "Left out for a missing value: 1 row.",
        "Left out because zero has no logarithm: 20 blank results, 1 positive.",
    )
    assert fit_qualitative([0, *LEVELS], [1, *POSITIVES], 20, log=False).n == 140


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"total": 1}, "Position 1 has 4 positives out of 1"),
        ({"positives": [0.05, 0.2, 0.5, 0.8, 0.95, 1]}, "whole numbers"),
        ({"positives": [-1, *POSITIVES[1:]]}, "Position 0"),
        ({"positives": POSITIVES[1:]}, "6, 5 and 6"),
        ({"level": ["<0.25", *LEVELS[1:]]}, "only a limit"),
        ({"level": [np.inf, *LEVELS[1:]]}, "level"),
        ({"level": [-1, *LEVELS[1:]]}, "log=False"),
        ({"level": 3}, "list, array or Series"),
        ({"link": "logit"}, "link must"),
        ({"df": 7}, "t link"),
        ({"link": "t", "df": 0}, "1 or more"),
        ({"false_positive": 5}, "fraction"),
        ({"false_positive": 0.5, "false_negative": 0.5}, "add up"),
        ({"berkson_cv": 10}, "fraction"),
        ({"berkson_sd": 0.1}, "log=False"),
    ],
)
def test_bad_input(change, words):
    with pytest.raises(InputError, match=words):
        fit_qualitative(**{"level": LEVELS, "positives": POSITIVES, "total": 20, **change})


def test_a_percentage_is_not_taken_for_a_hit_rate():
    with pytest.raises(InputError, match="between 0 and 1"):
        fit_qualitative(LEVELS, POSITIVES, 20).level_at(95)
