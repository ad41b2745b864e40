import numpy as np

from iserca.session.palette import NO_COLOR, PALETTE, fill_in


def test_groups_that_adjoin_on_the_map_never_share_a_color():
    points = np.random.default_rng(0).permutation(np.indices((12, 12)).reshape(2, -1).T)
    keys = np.arange(len(points))
    colors = np.array([*fill_in(dict.fromkeys(keys.tolist(), NO_COLOR), keys, points).values()])
    adjoin = abs(points[:, None] - points).max(axis=2) == 1
    assert not (adjoin & (colors[:, None] == colors)).any()
    assert set(colors) == set(range(len(PALETTE)))


def test_a_color_that_a_group_has_stays_and_is_not_given_again():
    colors = fill_in({4: 0, 7: NO_COLOR, 9: 1}, np.array([4, 7, 9]), None)
    assert colors == {4: 0, 7: 2, 9: 1}


def test_listed_names_get_colors_of_their_own_among_many_guessed_groups():
    guessed, named = {key: key % 20 for key in range(70)}, range(70, 90)
    colors = fill_in(guessed | dict.fromkeys(named, NO_COLOR), np.arange(70), None, named)
    assert len({colors[key] for key in named}) == 20
