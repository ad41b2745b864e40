import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iserca.projection.layout import alignment, frame


@settings(derandomize=True, max_examples=25)
@given(st.floats(0, 6.3), st.sampled_from([1, -1]))
def test_aligning_undoes_any_turn_or_mirror(angle, mirror):
    previous = np.random.default_rng(0).normal(size=(40, 2))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * [1, mirror]
    np.testing.assert_allclose(alignment(previous @ turn, previous), turn, atol=1e-9)


def test_the_frame_holds_every_row_but_a_far_outlier():
    layout = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    center, half = frame(layout)
    assert abs(layout - center).max(axis=0) == pytest.approx(half)
    layout[0] = 1e6
    assert frame(layout)[1].max() < 3
