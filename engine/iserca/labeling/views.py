"""Several views of the rows. No one of them suits every grouping, so the answers weigh them."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.labeling.evidence import find
from iserca.labeling.graph import neighbor_graph
from iserca.labeling.kernels import Kernel, softmax, squared_distances
from iserca.metric.frame import leading_axes
from iserca.metric.linear_map import LinearMap
from iserca.metric.sample import Sample

N_AXES = 50  # further principal axes hold mostly noise
WIDEST = 12  # deviations that a column may span; beyond, its rare values would swamp the rest
N_BESIDE = 3  # landmarks whose mean stands for another row
CLUSTER_SHARPNESS = 8.0  # log odds of a row at a cluster's center, against an unrelated cluster


@dataclass(frozen=True, eq=False)
class Space:
    """A linear map, and where it puts the landmarks."""

    map: LinearMap
    points: Floats

    @property
    def radius(self) -> float:
        """How far the landmarks lie from their mean."""
        return float(np.sqrt(self.points.var(axis=0).sum())) or 1.0

    def scaled(self, factors: Floats | float) -> "Space":
        components = self.map.components * np.reshape(factors, (-1, 1))
        points = (self.points * factors).astype(np.float32)
        return Space(LinearMap(self.map.mean, components), points)

    def unit(self) -> "Space":
        return self.scaled(1 / self.radius)

    def place(self, X: Floats) -> Floats:
        return self.map.apply(X).astype(np.float32, copy=False)

    def carry(self, values: Floats, X: Floats) -> Floats:
        """The landmarks' values, carried over to other rows from the landmarks beside them."""
        gaps = squared_distances(self.place(X), self.points)
        count = min(N_BESIDE, len(self.points))
        carried: Floats = values[np.argpartition(gaps, count - 1, axis=1)[:, :count]].mean(axis=1)
        return carried


@dataclass(frozen=True, eq=False)
class View:
    """A kernel on a space's coordinates, or on an `embedding` of its landmarks."""

    space: Space
    width: float | None = None  # None for the dot product
    embedding: Floats | None = None
    share: float = 1.0  # its weight among the views, until answers say otherwise

    def points(self, others: Floats) -> Floats:
        """The landmarks' coordinates, followed by those of other rows."""
        if self.embedding is not None:
            return np.vstack([self.embedding, self.space.carry(self.embedding, others)])
        points = np.vstack([self.space.points, self.space.place(others)])
        return points if self.width else points / self.space.radius


@dataclass(frozen=True, eq=False)
class Views:
    """The views that labels spread in, and the clusters that stand in where no link reaches."""

    X: Floats
    landmarks: Ints  # ascending
    gain: Floats  # (d,) scales centered rows to a length of about 1
    standard: Space
    along: View  # the neighbor graph
    clusters: View  # the chances of the clusters before any link
    fixed: tuple[View, ...]
    learned: tuple[View, ...] = ()
    sketch: View | None = None  # the chances of the clusters that drawn links suggest

    @property
    def all(self) -> tuple[View, ...]:
        return (self.along, *self.fixed, *self.learned, *filter(None, [self.sketch]))

    def kernels(self, others: Ints) -> list[Kernel]:
        """Each view's kernel on the landmarks, followed by the rows `others`."""
        X = self.X[others]
        return [Kernel(view.points(X), view.width, view.share) for view in self.all]

    def seen(self, view: View, rows: Ints) -> Floats:
        """A view's coordinates of any rows."""
        position = find(self.landmarks, rows)
        others = position < 0
        position[others] = len(self.landmarks) + np.arange(others.sum())
        return view.points(self.X[rows[others]])[position]

    def blend(self, weights: Floats) -> Space:
        """One space that stands for the views, given the weight of each."""
        shares: dict[Space, float] = {}
        for view, share in zip(self.all, (weights / weights.sum()).tolist(), strict=True):
            shares[view.space] = shares.get(view.space, 0) + share
        parts = [space.scaled(share**0.5 / space.radius) for space, share in shares.items()]
        points = np.hstack([part.points for part in parts])
        variances, axes = np.linalg.eigh(points.T @ points)
        axes = axes[:, ::-1][:, : np.clip((variances > 1e-4 * variances[-1]).sum(), 1, N_AXES)]
        components = axes.T @ np.vstack([part.map.components for part in parts])
        return Space(LinearMap(self.standard.map.mean, components), points @ axes)

    def closeness(self, pairs: Ints) -> Floats:
        """For each pair of rows, the share of all pairs that lie further apart."""
        points = self.standard.points[:: len(self.landmarks) // 200 + 1]
        usual = np.sort(squared_distances(points, points), axis=None)
        a, b = (self.standard.place(self.X[rows]) for rows in pairs.T)
        closer: Ints = np.searchsorted(usual, ((a - b) ** 2).sum(axis=1))
        return 1 - closer / (len(usual) + 1)


def starting_views(sample: Sample, scale: str, n_groups: int | None, seed: int) -> Views:
    """The views before any link is known."""
    rng = np.random.default_rng([seed, 10])
    landmarks = np.sort(sample.landmarks)
    scaled = sample.scaled(landmarks).astype(np.float32)
    spans = np.ptp(scaled, axis=0) if scale == "columns" else np.ones(scaled.shape[1])
    spans = np.maximum(spans, 1)  # less only where the landmarks miss a column's rare values

    def principal(factors: Floats) -> Space:
        points = scaled * factors.astype(np.float32)
        axes, variances = leading_axes(points, rng)
        axes = axes[:, variances >= 1e-6 * variances[0]][:, :N_AXES]  # the rest is rounding
        return Space(LinearMap(sample.mean, axes.T * factors * sample.gain), points @ axes).unit()

    tamed = np.minimum(1, WIDEST / spans)
    gain = sample.gain * tamed / (np.sqrt(scaled.var(axis=0) @ tamed**2) or 1)
    standard = principal(tamed)
    # Scaling by range favors columns that fall into clumps over noise, whose tails are longer.
    ranged = principal(1 / spans) if scale == "columns" else standard
    variances = standard.points.var(axis=0)
    whitened = standard.scaled((variances + 0.1 * np.median(variances) + 1e-12) ** -0.5).unit()

    graph = neighbor_graph(ranged.points, rng)
    far, near = graph.embedding(damping=0.02), graph.embedding(damping=0.1)
    clusters = softmax(CLUSTER_SHARPNESS * near @ graph.cluster_centers(near, n_groups, rng).T)
    fixed = (
        View(ranged, embedding=near),
        View(ranged, width=1.0),
        View(standard, width=2.0),
        View(standard),
        View(whitened, width=3.0),
    )
    along, start = View(ranged, embedding=far), View(ranged, embedding=clusters)
    return Views(sample.X, landmarks, gain, standard, along, start, fixed)
