"""Several views of the rows. No one of them suits every grouping, so the answers weigh them."""

from dataclasses import dataclass, replace

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.edits import Settings
from iserca.labeling import relevance
from iserca.labeling.clusters import consensus
from iserca.labeling.evidence import find
from iserca.labeling.graph import neighbor_graph
from iserca.labeling.kernels import Kernel, softmax, squared_distances
from iserca.links import Links
from iserca.metric.chunklets import find_chunklets
from iserca.metric.frame import leading_axes
from iserca.metric.linear_map import LinearMap
from iserca.metric.loop import iterate
from iserca.metric.sample import Sample

N_AXES = 50
WIDEST = 12  # deviations that a column may span; beyond, its rare values would swamp the rest
MAX_WEIGHED_ROWS, MAX_WEIGHED_COLUMNS = 250, 2048  # keep a refit within the wait for a question
N_SKETCH = 3
N_PLACING = 3  # landmarks whose mean stands for a row that is not in the graph


@dataclass(frozen=True, eq=False)
class Space:
    """A linear map, and where it puts the landmarks."""

    map: LinearMap
    points: Floats

    def scaled(self, factors: Floats | float) -> "Space":
        components = self.map.components * np.reshape(factors, (-1, 1))
        points = (self.points * factors).astype(np.float32)
        return Space(LinearMap(self.map.mean, components), points)

    def unit(self) -> "Space":
        """Scaled so that the landmarks lie about 1 from their mean."""
        return self.scaled(1 / (float(np.sqrt(self.points.var(axis=0).sum())) or 1))

    def place(self, X: Floats) -> Floats:
        return self.map.apply(X).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Views:
    """The spaces that labels spread in. Only `weighted` depends on the links."""

    X: Floats
    landmarks: Ints  # ascending
    gain: Floats  # (d,) scales centered rows to a length of about 1
    ranged: Space  # each column scaled by its range, which favors those that fall into clumps
    standard: Space
    whitened: Space
    weighted: Space
    far: Floats  # the landmarks along the graph of `ranged`, with a long reach
    near: Floats  # and with a short one
    clusters: Ints  # of the landmarks, before any link
    sketch: Floats | None = None  # the landmarks' chances of the clusters that drawn links suggest

    def kernels(self, others: Ints) -> list[Kernel]:
        """Each view's kernel on the landmarks, followed by the rows `others`."""
        X = self.X[others]
        ranged, standard, whitened, weighted = (
            np.vstack([space.points, space.place(X)])
            for space in (self.ranged, self.standard, self.whitened, self.weighted)
        )
        beside = self._beside(self.ranged, others)
        sketch = [] if self.sketch is None else [Kernel(self.sketch_at(others))] * N_SKETCH
        return [
            Kernel(np.vstack([self.far, self.far[beside].mean(axis=1)])),
            Kernel(np.vstack([self.near, self.near[beside].mean(axis=1)])),
            Kernel(ranged, 1.0),
            Kernel(standard, 2.0),
            Kernel(standard),
            Kernel(whitened, 3.0),
            Kernel(weighted, relevance.WIDTH),
            Kernel(weighted / (float(np.sqrt(self.weighted.points.var(axis=0).sum())) or 1)),
            *sketch,
        ]

    def blend(self, weights: Floats) -> Space:
        """One space that stands for the kernels, given the weight of each."""
        spaces = (self.ranged, self.standard, self.whitened, self.weighted.unit())
        shares = np.sqrt(np.add.reduceat(weights, [0, 3, 5, 6]) / weights.sum())
        parts = [space.scaled(share) for space, share in zip(spaces, shares, strict=True)]
        points = np.hstack([part.points for part in parts])
        variances, axes = np.linalg.eigh(points.T @ points)
        axes = axes[:, ::-1][:, : min(N_AXES, max(1, (variances > 1e-4 * variances[-1]).sum()))]
        components = axes.T @ np.vstack([part.map.components for part in parts])
        return Space(LinearMap(self.standard.map.mean, components), points @ axes)

    def cluster_of(self, rows: Ints) -> Ints:
        """The starting cluster of any rows."""
        gaps = squared_distances(self.ranged.place(self.X[rows]), self.ranged.points)
        return self.clusters[gaps.argmin(axis=1)]

    def closeness(self, pairs: Ints) -> Floats:
        """For each pair of rows, the share of all pairs that lie further apart."""
        points = self.standard.points
        usual = np.sort(squared_distances(points[::20], points[1::7]), axis=None)
        a, b = (self.standard.place(self.X[rows]) for rows in pairs.T)
        return 1 - np.searchsorted(usual, ((a - b) ** 2).sum(axis=1)) / (len(usual) + 1)

    def taught(self, rows: Ints, groups: Floats, rng: np.random.Generator) -> "Views":
        """With the columns weighted to tell apart the `groups` (chances) of these rows."""
        kept = rng.permutation(len(rows))[:MAX_WEIGHED_ROWS]
        mean, groups = self.standard.map.mean, groups[kept]
        points = ((self.X[rows[kept]] - mean) * self.gain).astype(np.float32)
        contrast = np.linalg.norm((groups - groups.mean(axis=0)).T @ points, axis=0)
        columns = np.sort(np.argsort(-contrast)[:MAX_WEIGHED_COLUMNS])
        points = points[:, columns] * (points.shape[1] / len(columns)) ** 0.5
        weights = relevance.column_weights(points, groups)
        axes = np.eye(len(columns))
        if len(columns) > 2 * N_AXES:
            axes = np.linalg.svd((points - points.mean(axis=0)) * weights, full_matrices=False)[2]
        components = np.zeros((min(len(axes), 2 * N_AXES), len(mean)))
        gain = weights * self.gain[columns] * (len(mean) / len(columns)) ** 0.5
        components[:, columns] = axes[: len(components)] * gain
        linear_map = LinearMap(mean, components)
        points = linear_map.apply(self.X[self.landmarks]).astype(np.float32)
        return replace(self, weighted=Space(linear_map, points))

    def sketched(self, sample: Sample, links: Links, settings: Settings) -> "Views":
        """With ISERCA's space for `weighted`, and the clusters that the links suggest."""
        rng = np.random.default_rng([settings.seed, 18])
        *_, last = iterate(sample, links, settings)
        learned = Space(last.map, last.map.apply(self.X[self.landmarks])).unit()
        chunklets = find_chunklets(links, rng)
        unlinked = np.setdiff1d(self.landmarks, chunklets.rows)
        rows = np.append(chunklets.rows, unlinked)
        points = learned.place(self.X[rows])
        far = self.far[self._beside(self.ranged, rows)].mean(axis=1)
        position = find(self.landmarks, rows)
        far[position >= 0] = self.far[position[position >= 0]]
        spaces = [points, far, neighbor_graph(points, rng).embedding(0.05)]
        sketch = np.empty((len(self.landmarks), 0))
        chances = consensus(spaces, chunklets, settings.n_groups, rng)
        sketch = chances[position >= 0][np.argsort(position[position >= 0])]
        return replace(self, weighted=learned, sketch=sketch)

    def sketch_at(self, others: Ints) -> Floats:
        """The chance of each cluster for the landmarks, followed by the rows `others`."""
        if self.sketch is not None:
            return np.vstack(
                [self.sketch, self.sketch[self._beside(self.weighted, others)].mean(1)]
            )
        member = (self.clusters[:, None] == np.arange(self.clusters.max() + 1)).astype(np.float32)
        centers = member.T @ self.near
        centers /= np.linalg.norm(centers, axis=1, keepdims=True) + 1e-9
        near = np.vstack([self.near, self.near[self._beside(self.ranged, others)].mean(axis=1)])
        return softmax(8 * near @ centers.T)

    def _beside(self, space: Space, rows: Ints) -> Ints:
        gaps = squared_distances(space.place(self.X[rows]), space.points)
        count = min(N_PLACING, len(self.landmarks))
        return np.argpartition(gaps, count - 1, axis=1)[:, :count]


def starting_views(sample: Sample, scale: str, n_groups: int | None, seed: int) -> Views:
    """The views before any link is known."""
    rng = np.random.default_rng([seed, 10])
    landmarks = np.sort(sample.landmarks)
    scaled = sample.scaled(landmarks).astype(np.float32)
    spans = np.ptp(scaled, axis=0) if scale == "columns" else np.ones(scaled.shape[1])
    spans = np.where(spans > 0, spans, np.inf)

    def principal(factors: Floats) -> Space:
        points = scaled * factors.astype(np.float32)
        axes = leading_axes(points, rng)[0][:, :N_AXES]
        live = (points @ axes).var(axis=0)
        axes = axes[:, live >= 1e-6 * live.max()]
        return Space(LinearMap(sample.mean, axes.T * factors * sample.gain), points @ axes).unit()

    tamed = np.minimum(1, WIDEST / spans)
    standard = principal(tamed)
    ranged = principal(1 / spans) if scale == "columns" else standard
    variances = standard.points.var(axis=0)
    whitened = standard.scaled((variances + 0.1 * np.median(variances) + 1e-12) ** -0.5).unit()
    gain = sample.gain * tamed / (np.sqrt(scaled.var(axis=0) @ tamed**2) or 1)
    graph = neighbor_graph(ranged.points, rng)
    far, near, clusters = graph.embedding(0.02), graph.embedding(0.1), graph.clusters(n_groups, rng)
    return Views(
        sample.X, landmarks, gain, ranged, standard, whitened, standard, far, near, clusters
    )
