"""Axes and shortened text, for any input."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mcreport.figures import lettering
from mcreport.figures.scales import Scale

RESULTS = st.lists(st.floats(-1e3, 1e6).map(lambda value: round(value, 3)), min_size=1)


@given(RESULTS, st.sampled_from([1e-9, 1, 1e9]), st.booleans())
def test_an_axis_holds_every_value_and_its_labels_are_true(values, factor, upright):
    values = np.array(values) * factor
    scale = Scale.of_results(values)
    assert scale.holds(values).all()
    ticks = scale.ticks(200, upright=upright)
    assert ticks and len(set(ticks.values())) == len(ticks)
    read = [float(label.replace("−", "-")) for label in ticks.values()]
    np.testing.assert_allclose(scale.share(read), scale.share(list(ticks)), atol=1e-3)


def test_only_a_wide_and_crowded_range_is_logarithmic():
    assert Scale.of_results(np.geomspace(1, 1000, 50)).kind == "log"
    assert Scale.of_results(np.geomspace(1, 1000, 50), 0).kind == "log-with-zero"
    assert Scale.of_results(np.linspace(1, 1000, 50)).kind == "linear"
    assert Scale.of_results(np.geomspace(1, 10, 50)).kind == "linear"


@given(st.text(), st.floats(10, 200))
def test_shortened_text_fits_its_room(text, room):
    assert lettering.width(lettering.shortened(text, room)) <= room + 1e-9
