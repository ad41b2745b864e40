"""The default map: the two leading axes where they keep the neighbors, else the neighbor map."""

from collections.abc import Callable

import numpy as np

from iserca.annotations.answers import LinkTable
from iserca.arrays import Floats, Ints
from iserca.metric.linear_map import LinearMap
from iserca.metric.neighbors import nearest
from iserca.projection.layout import on_map, survey
from iserca.projection.neighbor_map import NeighborMap

_SURVEYED, _PROBES = 2000, 300
_SHOWN, _NEAR = 7, 50  # a row's neighbors on the map, and how many count as near it in the space
_LEAST_NEAR = 0.8  # of those shown: wine and iris have more, and digits has a third
_LEAST_PURITY = 0.97  # of the space's, by the groups found


def axes_suffice(X: Floats, linear_map: LinearMap, labels: Callable[[], Ints]) -> bool:
    """Whether neighbors on the leading axes are near in the space, and as often of one group."""
    rows = survey(len(X), _SURVEYED)
    space, probes = linear_map.apply(X[rows]), survey(len(rows), _PROBES)
    if space.shape[1] <= 2 or len(rows) <= _SHOWN:
        return True
    shown, near = nearest(space[:, :2], probes, _SHOWN), nearest(space, probes, _NEAR)
    if (shown[:, :, None] == near[:, None]).any(axis=2).mean() < _LEAST_NEAR:
        return False
    groups = labels()[rows]
    is_alike = groups[np.array([shown, near[:, :_SHOWN]])] == groups[probes, None]
    return bool(is_alike[0].mean() >= _LEAST_PURITY * is_alike[1].mean())


def default_map(
    X: Floats, linear_map: LinearMap, labels: Callable[[], Ints], links: LinkTable, seed: int
) -> Floats:
    """Laid out afresh, shape (rows, 2)."""
    if axes_suffice(X, linear_map, labels):
        return on_map(linear_map.apply(X, 2))
    neighbor_map = NeighborMap(X, linear_map, seed)
    neighbor_map.tie(links.ends, links.same)
    while neighbor_map.moving:
        neighbor_map.advance()
    return neighbor_map.points()
