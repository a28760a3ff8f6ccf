"""Cancer deaths by dose among atomic-bomb survivors (Sposto et al. 1992).

Expected values are from a separate implementation of the same formulas, written before this one.
"""

import numpy as np
import pytest

from mcreport.stats.binary import Counts, Model, fit_curve
from tests.studies import PUBLIC_REFERENCE


def fitted(**settings):
    dose, cancer, other = np.loadtxt(
        PUBLIC_REFERENCE / "public/abomb_dose_groups.csv", delimiter=",", skiprows=1
    ).T
    return fit_curve(Counts(dose, cancer, cancer + other), Model(log=False, **settings))


@pytest.mark.parametrize(
    ("misclassified", "cv", "expected"),
    [(False, None, -16619.024), (False, 0.5, -16618.656), (True, None, -16606.219), (True, 0.5, -16606.608)],
)
def test_log_likelihoods(misclassified, cv, expected):
    assert round(fitted(misclassified=misclassified, berkson_cv=cv).log_likelihood, 3) == expected


def test_estimates():
    plain, berkson = fitted().parameters.values(), fitted(berkson_cv=0.5).parameters.values()
    assert [round(p.value.estimate, 5) for p in plain] == [-0.77267, 0.20117]
    assert [round(p.se, 5) for p in plain] == [0.00834, 0.02083]
    assert [round(p.value.estimate, 5) for p in berkson] == [-0.77324, 0.20451]


@pytest.mark.parametrize("cv", [None, 0.5])
def test_free_degrees_of_freedom_go_to_the_probit(cv):
    df = fitted(link="t", df=None, berkson_cv=cv).parameters["df"]
    assert df.value.estimate == np.inf
    assert np.isnan(df.se)
