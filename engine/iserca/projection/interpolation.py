"""Places any number of rows among the few thousand that were laid out."""

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.cancel import checkpoint
from iserca.projection.forces import Places

_TILES = 12  # along each side of the map
_CANDIDATES = 112  # anchors that a tile's rows are compared with: four tiles' worth
_SHARPNESS = 8  # an average candidate weighs exp(-8) of the nearest, so a handful count
_REACH = 0.08  # in radii of the map. Mixing in farther anchors would put a row between clusters
_SCATTER = 0.1  # a seventh of the room that an anchor keeps, so that equal rows can be told apart


def interpolate(points: Floats, anchors: Floats, places: Places) -> tuple[Ints, Places]:
    """For each of `points`, its nearest of `anchors`, and its own place relative to that one's.

    The search is approximate: a point goes to the map's tile whose anchors' mean is nearest.
    """
    strips = np.array_split(np.argsort(places.real), _TILES)
    tiles = [t for s in strips for t in np.array_split(s[np.argsort(places.imag[s])], _TILES)]
    centers = np.array([anchors[tile].mean(axis=0) for tile in tiles if len(tile)])
    nearby = np.argsort(-_closeness(centers, anchors), axis=1)[:, :_CANDIDATES]
    tile_of = _closeness(points, centers).argmax(axis=1).astype(np.uint8)
    by_tile = np.split(np.argsort(tile_of, kind="stable"), np.bincount(tile_of).cumsum()[:-1])
    hosts, offsets = np.empty(len(points), np.intp), np.empty(len(points), np.complex64)
    reach = _REACH * places.std()
    for rows, candidates in zip(by_tile, nearby, strict=False):
        checkpoint()
        near = places[candidates]
        weights = _closeness(points[rows], anchors[candidates])
        host = weights.argmax(axis=1)
        weights -= weights[np.arange(len(rows)), host, None]
        weights *= _SHARPNESS / (1e-12 - weights.mean(axis=1, keepdims=True))
        np.exp(weights, out=weights)
        weights *= (1 / (1 + np.square(abs(near - near[:, None]) / reach) ** 2))[host]
        x, y, total = (weights @ np.c_[near.real, near.imag, np.ones_like(near.real)]).T
        hosts[rows], offsets[rows] = candidates[host], (x + 1j * y) / total - near[host]
    scatter = np.random.default_rng(0).standard_normal(2 * len(points), np.float32)
    return hosts, offsets + _SCATTER * scatter.view(np.complex64)


def _closeness(points: Floats, others: Floats) -> Floats:
    """Minus half the squared distance, but for a constant in each row."""
    products: Floats = points @ others.T
    products -= (others**2).sum(axis=1) / 2
    return products
