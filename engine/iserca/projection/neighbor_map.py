"""A t-SNE layout of the learned space that follows each edit from where it stands."""

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.cancel import checkpoint
from iserca.links import Links, components
from iserca.metric.linear_map import LinearMap
from iserca.metric.neighbors import nearest
from iserca.projection import forces
from iserca.projection.interpolation import interpolate
from iserca.projection.layout import on_map, survey
from iserca.projection.ties import Ties, tie

_MOST_ANCHORS = 4000  # rows that feel forces: so many settle within a second
_MOST_TIES = 1000  # of each kind, the newest. Their rows become anchors too
_NEIGHBORS = 15
_MOST_LOST = 0.25  # of a row's neighbors since it last moved. Until then it stays put
_FIRST_STEPS, _LATER_STEPS = 300, 60
_GATHERING_STEPS, _EXAGGERATION = 50, 8.0  # at first, a stronger pull lets the clusters form
_FORMING_STEPS = 100  # by then the clusters have their places, and the map only spreads
_STEP_SIZE, _MOMENTUM = 0.7, 0.85
_MOST_CARRIED = 1.0  # of the last step, or a row that leaps to its neighbors would fly past them
_PLACING_AXES = 64
_CELLS_AT_ONCE = 1 << 22  # of the rows to place; reading them cannot be canceled


class NeighborMap:
    """Tell it what changed with `follow` and `tie`, then call `advance` while it is `moving`.

    Any call may be canceled at a checkpoint, and made again later.
    """

    def __init__(self, X: Floats, linear_map: LinearMap, seed: int = 0) -> None:
        self._X, self._map = X, linear_map
        self._anchors = survey(len(X), _MOST_ANCHORS)
        self._find_neighbors(linear_map)
        n = len(self._anchors)
        self._settled_among = self._neighbors.copy()
        start = np.random.default_rng(seed).normal(0, 0.01, (n, 2))  # lets equal rows part
        start[:, : self._space.shape[1]] += self._space[:, :2] / (self._space[:, 0].std() or 1)
        self._places = (start @ [1, 1j]).astype(np.complex64)
        self._velocity = np.zeros_like(self._places)
        self._steps_left, self._age = np.full(n, _FIRST_STEPS), 0
        # Every row lies at an offset from its host. An anchor is its own host.
        self._n_hosts = n if n < len(X) else 0
        self._hosts = np.full(len(X), -1)
        self._hosts[self._anchors] = np.arange(n)
        self._offsets = np.zeros(len(X), np.complex64)
        self._unplaced: Mask = self._hosts < 0
        self._axes = on_map(linear_map.apply(X, 2)) if self._n_hosts else None
        self._links = Links(*np.empty((2, 0, 2), np.intp))  # between anchors, by position
        self._ties: Ties | None = None  # chosen once the clusters have formed

    @property
    def moving(self) -> bool:
        return bool(self._steps_left.any() or self._unplaced.any())

    def points(self) -> Floats:
        """Shape (rows, 2). Until every row has had a place, those on the two leading axes."""
        if self._axes is not None:
            return self._axes
        places = self._places.take(self._hosts)
        places += self._offsets
        return places.view(np.float32).reshape(-1, 2)

    def follow(self, linear_map: LinearMap) -> None:
        """Wake the rows that have other neighbors in this space."""
        if not np.array_equal(linear_map.components, self._map.components):
            self._find_neighbors(linear_map)
            stayed = (self._neighbors[:, :, None] == self._settled_among[:, None]).any(axis=2)
            has_changed = stayed.mean(axis=1) < 1 - _MOST_LOST
            if stayed.mean() < 0.5:  # rows could not find their kind one by one: gather anew
                has_changed[:], self._steps_left[:], self._age = True, _FIRST_STEPS, 0
                self._ties = None
            self._wake(np.flatnonzero(has_changed))
            self._unplaced |= has_changed[self._hosts]
            self._unplaced[self._anchors] = False

    def tie(self, ends: Ints, same: Mask) -> bool:
        """Take all links, oldest first. Wake the rows that gain or lose one, and tell if any do."""
        must, cannot = ends[same][-_MOST_TIES:], ends[~same][-_MOST_TIES:]
        # A linked row gets an anchor of its own, so that it takes no guests along.
        self._add_anchors(np.setdiff1d(np.r_[must, cannot], self._anchors[self._n_hosts :]))
        old, self._links = self._links, Links(self._hosts[must], self._hosts[cannot])
        changed = _pairs(old) ^ _pairs(self._links)
        if changed:
            self._ties = None
            rows = np.array(list(changed))[:, :2]
            chunklet = components(self._links.must, len(self._places))
            self._wake(np.flatnonzero(np.isin(chunklet, chunklet[rows])))
        return bool(changed)

    def advance(self) -> None:
        """Move the anchors a step, or place a block of the other rows."""
        checkpoint()
        block = slice(_CELLS_AT_ONCE // max(self._X.shape[1], _PLACING_AXES) + 1)
        if self._axes is not None and self._age >= _FORMING_STEPS:
            # A first placing lets the map be seen. The rows are placed again once it rests.
            self._place(np.flatnonzero(self._hosts < 0)[block])
            self._axes = self._axes if self._hosts.min() < 0 else None
        elif self._steps_left.any():
            self._step()
        else:
            rows = np.flatnonzero(self._unplaced)[block]
            self._place(rows)
            self._unplaced[rows] = False

    def _step(self) -> None:
        places, awake = self._places, np.flatnonzero(self._steps_left)
        weights = self._weights if len(awake) == len(places) else self._weights[awake]
        pull, stiffness = forces.attraction(places, awake, weights)
        exaggeration = max(1.0, _EXAGGERATION ** (2 - self._age / _GATHERING_STEPS * 2))
        # Dividing by the stiffness takes a row to its neighbors in few steps, however far they are.
        step = (pull + forces.repulsion(places)[awake] / exaggeration) / stiffness
        cooling = np.minimum(self._steps_left[awake] / 10, 1)
        carried = self._velocity[awake]
        carried *= _MOMENTUM / np.maximum(abs(carried) / _MOST_CARRIED, 1)
        self._velocity[awake] = cooling * (carried + _STEP_SIZE * step)
        places[awake] += self._velocity[awake]
        if self._age >= _FORMING_STEPS:
            self._ties = self._ties or tie(places, self._weights, self._links)
            places[awake] += self._ties.corrections(places)[awake]
        self._steps_left[awake] -= 1
        self._age += 1

    def _wake(self, anchors: Ints) -> None:
        self._steps_left[anchors] = np.maximum(self._steps_left[anchors], _LATER_STEPS)
        self._settled_among[anchors] = self._neighbors[anchors]

    def _find_neighbors(self, linear_map: LinearMap) -> None:
        space = linear_map.apply(self._X[self._anchors]).astype(np.float32)
        self._neighbors = nearest(space, np.arange(len(space)), _NEIGHBORS)
        self._map, self._space = linear_map, space
        self._weights = forces.affinities(self._neighbors)

    def _place(self, rows: Ints) -> None:
        points = self._map.apply(self._X[rows], _PLACING_AXES).astype(np.float32, copy=False)
        hosts = self._space[: self._n_hosts, :_PLACING_AXES], self._places[: self._n_hosts]
        self._hosts[rows], self._offsets[rows] = interpolate(points, *hosts)

    def _add_anchors(self, rows: Ints) -> None:
        """Let these rows feel forces too, from where they lie."""
        if not len(rows):
            return
        n, anchors = len(self._anchors), np.r_[self._anchors, rows]
        space = np.r_[self._space, self._map.apply(self._X[rows]).astype(np.float32)]
        neighbors = nearest(space, np.arange(n, len(space)), _NEIGHBORS)
        hosts = np.where(self._hosts[rows] < 0, neighbors.min(axis=1) % n, self._hosts[rows])
        self._anchors, self._space = anchors, space
        self._places = np.r_[self._places, self._places[hosts] + self._offsets[rows]]
        self._neighbors = np.r_[self._neighbors, neighbors]
        self._settled_among = np.r_[self._settled_among, neighbors]
        self._weights = forces.affinities(self._neighbors)
        self._velocity = np.pad(self._velocity, (0, len(rows)))
        self._steps_left = np.pad(self._steps_left, (0, len(rows)), "maximum")
        self._hosts[rows] = np.arange(n, len(anchors))
        self._offsets[rows], self._unplaced[rows] = 0, False


def _pairs(links: Links) -> set[tuple[int, int, bool]]:
    kinds = ((links.must, True), (links.cannot, False))
    return {(a, b, same) for ends, same in kinds for a, b in ends.tolist()}
