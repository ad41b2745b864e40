"""What stays the same from one edit to the next: the views, their kernel and the clusters."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.cancel import checkpoint
from iserca.labeling.geometry import BLOCK, LOCAL, Geometry, Graph, Projection
from iserca.labeling.kernels import Points, take
from iserca.labeling.mixture import Mixture
from iserca.labeling.process import Kernel, Process
from iserca.labeling.seating import Odds

MAX_FRESH = 384  # training rows that may join between two milestones
N_REFERENCE = 24  # landmarks that stand for rows in general


@dataclass(frozen=True, eq=False)
class Views:
    """Places any rows in every view."""

    graph: Graph
    learned: tuple[Projection, ...]
    kernel: Kernel
    reference: Points

    def __call__(self, X: Floats, neighbors: Ints | None = None) -> list[Floats]:
        plain = self.graph.plain(X)
        neighbors = self.graph.neighbors(plain) if neighbors is None else neighbors
        points = self.graph.views(plain, neighbors)
        points += [points[LOCAL] if each is self.graph.plain else each(X) for each in self.learned]
        return [*points, self.kernel.common(points, self.reference)]


@dataclass(frozen=True, eq=False)
class Setting:
    geometry: Geometry
    views: Views
    points: Points  # the landmarks
    clusters: Mixture
    odds: Odds
    rows: Ints  # the training rows at the time
    was_known: Mask  # (n,) the rows that they were drawn from

    @classmethod
    def of(
        cls,
        geometry: Geometry,
        learned: tuple[Projection, ...],
        kernel: Kernel,
        clusters: Mixture,
        odds: Odds,
        rows: Ints,
        was_known: Mask,
    ) -> "Setting":
        views = Views(geometry.graph, learned, kernel, [])
        return cls(geometry, views, [], clusters, odds, rows, was_known).through(learned)

    def through(self, learned: tuple[Projection, ...]) -> "Setting":
        """With these learned views."""
        geometry = self.geometry
        points = geometry.points + [
            geometry.points[LOCAL] if each is geometry.graph.plain else each(geometry.cells)
            for each in learned
        ]
        reference = take(points, slice(None, None, len(points[0]) // N_REFERENCE + 1))
        views = replace(self.views, learned=learned, reference=reference)
        return replace(self, views=views, points=[*points, points[0]]).under(views.kernel)

    def under(self, kernel: Kernel) -> "Setting":
        views, points = replace(self.views, kernel=kernel), self.points[:-1]
        return replace(self, views=views, points=[*points, kernel.common(points, views.reference)])

    def place(self, rows: Ints) -> list[Floats]:
        """Any rows of the data, in every view."""
        position = self.geometry.position[rows]
        points, others = take(self.points, position), np.flatnonzero(position < 0)
        if len(others):
            for view, placed in zip(points, self.views(self.geometry.X[rows[others]]), strict=True):
                view[others] = placed
        return points

    @cached_property
    def process(self) -> Process:
        return Process(self.views.kernel, self.points, len(self.rows) + MAX_FRESH)

    @cached_property
    def all_points(self) -> list[Floats]:
        """Every row of the data, in every view."""
        if len(self.geometry.landmarks) == len(self.geometry.X):
            return list(self.points)
        X, neighbors = self.geometry.X, self.geometry.all_neighbors
        points = [np.empty((len(X), view.shape[1]), np.float32) for view in self.points]
        for start in range(0, len(X), BLOCK):
            checkpoint()
            rows = slice(start, start + BLOCK)
            for view, placed in zip(points, self.views(X[rows], neighbors[rows]), strict=True):
                view[rows] = placed
        return points

    def in_clusters(self, rows: Ints) -> Floats:
        """Their probabilities of the clusters."""
        position = self.geometry.position[rows]
        found: Floats = self._in_clusters[position]
        if (position < 0).any():
            found[position < 0] = self.clusters(self.place(rows[position < 0]))
        return found

    @cached_property
    def cluster_of_landmarks(self) -> Ints:
        return np.asarray(self._in_clusters.argmax(axis=1))

    @cached_property
    def _in_clusters(self) -> Floats:
        return self.clusters(self.points)
