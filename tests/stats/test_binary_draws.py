"""The envelope's random numbers are the same under any NumPy."""

import numpy as np
import pytest
from scipy import stats

from mcreport.stats.binary import Counts, Model, fit_curve, residual_envelope
from mcreport.stats.binary.draws import simulated_positives, uniforms


def drawn(total, p, sets):
    return np.array(list(simulated_positives(np.random.PCG64(1), np.array(total, float), np.array(p), sets)))


@pytest.mark.parametrize("total", [2, 20, 1000, 10**6])
@pytest.mark.parametrize("p", [0.0, 1e-4, 0.3, 0.999, 1.0])
def test_counts_are_the_binomial_quantiles(total, p):
    expected = stats.binom.ppf(uniforms(np.random.PCG64(1), (500,)), total, p)
    assert np.array_equal(drawn([total], [p], 500)[:, 0], expected)


def test_single_results_have_their_probabilities():
    assert drawn([1, 1, 4, 1], [0, 0.2, 0.5, 1], 4000).mean(0) == pytest.approx([0, 0.2, 2, 1], abs=0.04)


def test_the_counts_are_pinned():
    assert drawn([1, 20, 1000, 1000], [0.5, 0.3, 0.4, 0.97], 3).tolist() == [
        [0, 6, 425, 975],
        [1, 9, 392, 969],
        [0, 4, 397, 971],
    ]


def test_the_envelope_is_pinned_and_needs_no_generator(monkeypatch):
    counts = Counts(np.array([0.5, 1, 2, 4]), np.array([160.0, 420, 760, 930]), np.full(4, 1000.0))
    curve = fit_curve(counts, Model())
    monkeypatch.delattr(np.random, "default_rng")
    monkeypatch.delattr(np.random, "Generator")
    envelope = residual_envelope(counts, curve, 1)
    assert envelope.high == pytest.approx([-0.0969, 0.2708, 1.0543, 1.821], abs=1e-3)
