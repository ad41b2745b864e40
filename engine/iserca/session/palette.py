"""The groups' colors, and the choice of one that differs from those around it on the map."""

from collections.abc import Collection, Mapping

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.projection.layout import survey

NO_COLOR = -1
# None is gray, and all show on white and on black. The first eight follow Petroff's, which
# color-blind viewers can tell apart.
PALETTE = (
    "#3f90da", "#ffa90e", "#d02a14", "#9440c9", "#5cc8cf", "#a96b59", "#f26f0c", "#b9ac70",
    "#2fa84f", "#f06eb4", "#4d55e0", "#9ccb2b", "#0f8b82", "#c42a7e", "#b59af5", "#7d8414",
    "#ff9585", "#62d69a", "#e040e0", "#ddc916",
)  # fmt: skip
_SAFE = 8
_SURVEYED = 20_000
_CHANNELS = np.array([list(bytes.fromhex(color[1:])) for color in PALETTE]) * [0.8, 1, 0.7]
_LIKENESS = np.exp(-((_CHANNELS[:, None] - _CHANNELS) ** 2).sum(axis=2) / 70**2)
_ANYWHERE = 0.01  # the nearness of far groups, so that the least used color wins a tie


def fill_in(
    colors: Mapping[int, int], labels: Ints, points: Floats | None, named: Collection[int] = ()
) -> dict[int, int]:
    """By key, the same colors, and for each NO_COLOR the one least like its neighbors'."""
    chosen = np.array(list(colors.values()), int)
    if (chosen == NO_COLOR).any():
        nearness = _nearness(list(colors), labels, points)
        is_named = np.isin(list(colors), list(named))
        for at in np.flatnonzero(chosen == NO_COLOR):
            has_color = chosen != NO_COLOR
            taken = chosen[has_color] % len(PALETTE)
            clash = _LIKENESS[:, taken] @ nearness[at, has_color]
            free = np.setdiff1d(np.arange(len(PALETTE)), taken)
            if is_named[at] and not len(free):  # guessed groups come and go, and these stay
                free = np.setdiff1d(np.arange(len(PALETTE)), taken[is_named[has_color]])
            if len(free):  # while they last, no two groups share a color
                chosen[at] = free[0 if len(chosen) <= _SAFE else clash[free].argmin()]
            else:
                chosen[at] = clash.argmin()
    return dict(zip(colors, chosen.tolist(), strict=True))


def _nearness(keys: list[int], labels: Ints, points: Floats | None) -> Floats:
    """Between groups: about 1 for those that adjoin on the map, and near 0 for the far ones."""
    centers = np.full(len(keys), np.nan, complex)
    if points is not None and len(points) == len(labels):
        rows = survey(len(labels), _SURVEYED)
        places, labels = points[rows], labels[rows]
        for at in np.flatnonzero(np.isin(keys, labels)):
            centers[at] = complex(*np.median(places[labels == keys[at]], axis=0))
    gaps = abs(centers[:, None] - centers)
    ranks = gaps.argsort(axis=1).argsort(axis=1)
    adjoining = 1 / (1 + (np.minimum(ranks, ranks.T) / 5) ** 3)
    return np.where(np.isnan(gaps), 0, adjoining) + _ANYWHERE
