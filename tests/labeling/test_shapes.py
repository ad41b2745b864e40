import numpy as np

from iserca.labeling.shapes import reranked


def test_a_close_call_goes_to_the_wide_group_and_keeps_its_confidence():
    rng = np.random.default_rng(0)
    tight, wide = rng.normal(0, 0.2, (200, 2)), rng.normal([6, 0], 2, (200, 2))
    points = np.vstack([tight, wide, [[2.5, 0], [2.5, 0]]])  # nearer to the tight group's center
    chances = np.vstack(
        [np.repeat([[0.9, 0.1], [0.1, 0.9]], 200, axis=0), [[0.55, 0.4], [0.95, 0.02]]]
    )
    result = reranked(chances, points)
    np.testing.assert_array_equal(result[-2:], [[0.4, 0.55], [0.95, 0.02]])
    np.testing.assert_array_equal(result[:-2], chances[:-2])
