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
    count = min(_CANDIDATES, len(anchors))
    nearby = np.argpartition(_extended(centers) @ _targets(anchors).T, -count)[:, -count:]
    points, targets = _extended(points), _targets(anchors)
    parts = np.array_split(points, len(points) // 1024 + 1)  # that stay in the processor's cache
    by_center = _targets(centers).T
    tile_of = np.concatenate([(part @ by_center).argmax(axis=1) for part in parts]).astype(np.uint8)
    by_tile = np.split(np.argsort(tile_of, kind="stable"), np.bincount(tile_of).cumsum()[:-1])
    hosts, offsets = np.empty(len(points), np.intp), np.empty(len(points), np.complex64)
    reach, sums = _REACH * places.std(), _extended(np.c_[places.real, places.imag])
    for rows, candidates in zip(by_tile, nearby, strict=False):
        checkpoint()
        near, block = places[candidates], points[rows]
        weights = block @ targets[candidates].T
        host = weights.argmax(axis=1)
        best = weights[np.arange(len(rows)), host]
        lead = np.maximum(best - block @ targets[candidates].mean(axis=0), 1e-6 * abs(best) + 1e-12)
        weights -= best[:, None]
        weights *= (_SHARPNESS / lead)[:, None]
        np.exp(weights, out=weights)
        weights *= (1 / (1 + np.square(abs(near - near[:, None]) / reach) ** 2))[host]
        x, y, total = (weights @ sums[candidates]).T
        hosts[rows], offsets[rows] = candidates[host], (x + 1j * y) / total - near[host]
    scatter = np.random.default_rng(0).standard_normal(2 * len(points), np.float32)
    return hosts, offsets + _SCATTER * scatter.view(np.complex64)


def _extended(points: Floats) -> Floats:
    return np.hstack([points, np.ones((len(points), 1), points.dtype)])


def _targets(anchors: Floats) -> Floats:
    """Their product with `_extended` points is minus half the squared distance, and a constant."""
    return np.hstack([anchors, -(anchors**2).sum(axis=1, keepdims=True) / 2])
