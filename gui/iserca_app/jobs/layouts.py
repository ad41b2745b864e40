"""Lays out each space for the window, and keeps the neighbor map from one edit to the next."""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from iserca.annotations.fold import REMOVED
from iserca.arrays import Floats, Ints
from iserca.cancel import checkpoint
from iserca.features.matrix import Features
from iserca.labeling.labeler import Labeler
from iserca.metric import baselines
from iserca.metric.linear_map import LinearMap
from iserca.projection.default import axes_suffice
from iserca.projection.layout import is_flat, on_map, survey
from iserca.projection.neighbor_map import NeighborMap
from iserca.session.result import Axis, Layout
from iserca.spaces import Space

_FLAT_NOTE = "The rows vary in one direction only; they are spread upward to be seen"
_NEIGHBORS_NOTE = "Near means alike; long distances mean little"
_FRAME_SECONDS, _SECONDS_A_ROW = 0.04, 2e-7  # the window eases from one frame to the next
_OPENING_SECONDS = 0.5  # for a new map to form, so that the groups get colors that suit it
_SEARCHED_AT_ONCE = 1 << 14


class Layouts:
    def __init__(self, labeler: Labeler, features: Features) -> None:
        self._labeler, self._features, self._X = labeler, features, features.X
        self._neighbor_map: NeighborMap | None = None

    def default(self) -> Space:
        labeler = self._labeler
        suffice = axes_suffice(self._X, labeler.linear_map(), labeler.labels)
        return Space.ISERCA if suffice else Space.NEIGHBORS

    def linear_map(self, space: Space) -> LinearMap:
        match space.measured:
            case Space.ISERCA:
                return self._labeler.linear_map()
            case Space.RCA:
                return baselines.plain_rca(self._labeler.sample, self._labeler.links())
            case _:  # the original columns have the same neighbors as their principal axes
                return baselines.principal(self._labeler.sample)

    def first(self, space: Space, columns: Sequence[str]) -> Iterator[Layout]:
        """What shows an edit at once. `columns` names those to show of the original space."""
        match space:
            case Space.NEIGHBORS if self._neighbor_map is None:
                yield from self.settle(_OPENING_SECONDS)
            case Space.NEIGHBORS:
                if self._neighbor_map and self._tie(self._neighbor_map):
                    self._neighbor_map.advance()
                    yield self._frame(self._neighbor_map)
            case Space.ISERCA:
                for step in self._labeler.iterate():
                    yield linear(space, self._X, step.map, step.iteration, step.settled)
            case Space.ORIGINAL:
                yield self._original(columns)
            case _:
                yield linear(space, self._X, self.linear_map(space))

    def settle(self, seconds: float = np.inf) -> Iterator[Layout]:
        """The neighbor map's way to rest. If it is cut short, the next call goes on from there."""
        learned = self._labeler.linear_map()
        if self._neighbor_map is None:
            self._neighbor_map = NeighborMap(self._X, learned, self._labeler.settings.seed)
        neighbor_map = self._neighbor_map
        self._tie(neighbor_map)
        neighbor_map.follow(learned)
        due, end = 0.0, time.monotonic() + seconds
        while neighbor_map.moving and (now := time.monotonic()) < end:
            if now > due:
                yield self._frame(neighbor_map)
                due = time.monotonic() + _FRAME_SECONDS + _SECONDS_A_ROW * len(self._X)
            neighbor_map.advance()
        yield self._frame(neighbor_map)

    def neighbors(self, row: int, space: Space, count: int) -> Ints:
        """The nearest other rows in the whole space, nearest first."""
        axes = self.linear_map(space).components.T.astype(self._X.dtype)
        gaps = np.empty(len(self._X))
        for start in range(0, len(gaps), _SEARCHED_AT_ONCE):
            checkpoint()
            away = (self._X[start : start + _SEARCHED_AT_ONCE] - self._X[row]) @ axes
            gaps[start : start + len(away)] = np.einsum("ij,ij->i", away, away)
        gaps[row] = gaps[self._labeler.annotations.group_of == REMOVED] = np.inf
        count = min(count, int(np.isfinite(gaps).sum()))
        closest = np.argpartition(gaps, count)[:count]
        return closest[np.argsort(gaps[closest])]

    def _tie(self, neighbor_map: NeighborMap) -> bool:
        links = self._labeler.annotations.links()
        return neighbor_map.tie(links.ends, links.same)

    def _frame(self, neighbor_map: NeighborMap) -> Layout:
        points, settled = neighbor_map.points(), not neighbor_map.moving
        return Layout(Space.NEIGHBORS, points, _NEIGHBORS_NOTE, settled=settled)

    def _original(self, columns: Sequence[str]) -> Layout:
        """Without a choice, the first two that vary, or the widest two on a common scale."""
        sample, names = self._labeler.sample, self._features.names
        spreads: Floats = (sample.gain > 0) * 1.0
        if self._features.scale == "common":
            spreads = self._X[survey(len(self._X), 1000)].std(axis=0) * sample.gain
        chosen = [names.index(name) for name in columns if name in names]
        shown = chosen if len(chosen) == 2 else np.argsort(-spreads, kind="stable")[:2].tolist()
        gain = np.where(sample.gain[shown] > 0, sample.gain[shown], 1)
        points = (self._X[:, shown] - sample.mean[shown]) * gain
        axes = map(Axis, [names[at] for at in shown], sample.mean[shown], 1 / gain)
        note = _FLAT_NOTE if is_flat(points) else ""
        return Layout(Space.ORIGINAL, on_map(points), note, axes=tuple(axes), columns=names)


def linear(
    space: Space, X: Floats, linear_map: LinearMap, iteration: int = 0, settled: bool = True
) -> Layout:
    axes = linear_map.apply(X, 2)
    note = _FLAT_NOTE if is_flat(axes) else ""
    return Layout(space, on_map(axes), note, linear_map, iteration, settled)
