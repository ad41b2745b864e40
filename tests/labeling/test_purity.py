import numpy as np
import pytest

from iserca import neighbor_purity

LINE = [[0], [1], [3], [10]]


def test_purity_is_the_mean_share_of_agreeing_neighbors():
    assert neighbor_purity(LINE, list("aabb"), 1) == 3 / 4
    assert neighbor_purity(LINE, list("aabb"), 2) == 3 / 8


def test_a_duplicate_is_a_neighbor_but_the_row_itself_is_not():
    assert neighbor_purity([[0], [0], [5], [5]], [0, 1, 0, 1], 1) == 0


@pytest.mark.parametrize(
    ("space", "y", "n", "message"),
    [
        (LINE, [0, 1], 1, "shapes"),
        (LINE, [0, 0, 1, 1], 4, "from 1 to 3"),
        ([[0], [np.nan]], [0, 1], 1, "missing"),
    ],
)
def test_bad_input_is_explained(space, y, n, message):
    with pytest.raises(ValueError, match=message):
        neighbor_purity(space, y, n)


def test_a_missing_class_is_refused_and_huge_units_change_nothing():
    with pytest.raises(ValueError, match="missing class"):
        neighbor_purity(LINE, [0, 0, 1, np.nan], 1)
    assert neighbor_purity(np.multiply(LINE, 1e30), list("aabb"), 1) == 3 / 4
