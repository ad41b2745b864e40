"""The groups before any label is spread: the clusters that best fit the data and the links."""

from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from iserca.arrays import Floats, Ints
from iserca.cancel import checkpoint
from iserca.labeling.geometry import GRAPH, LOCAL, SMOOTH, Geometry
from iserca.labeling.kernels import Points, members, one_hot, softmax, squared_distances, unit_rows
from iserca.labeling.mixture import Mixture, round_mixture

SIZES = (2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 33, 42, 54, 70, 90, 115, 150, 190, 240)
LEAST_ROWS = 15  # landmarks a cluster, on average
PARSIMONY = 0.045  # the silhouette is discounted by the squared log of the clusters over six
FEW = 16  # clusters, up to which a graph or a few links can tell them apart
NAME_ROUNDS = 3  # of size-balanced k-means, from the encoded names
NAME_PULL = 0.6  # what the names still count for in each round
NAME_MATCH = 0.4  # this much less like any name than a name's best cluster is off the list


class Clusterings:
    """Cuts of Ward trees at many sizes."""

    def __init__(self, geometry: Geometry, n_groups: int | None) -> None:
        self._points, self._sphere = geometry.points, geometry.graph.plain.sphere
        smooth, self._is_fixed = geometry.walk @ (geometry.walk @ geometry.points[SMOOTH]), n_groups
        sizes = [size for size in SIZES if size <= max(2, len(smooth) // LEAST_ROWS)]
        self._sizes = [min(n_groups, len(smooth))] if n_groups else sizes
        distances, self._cuts = _ward(unit_rows(smooth) if self._sphere else smooth, self._sizes)
        merits = [
            _silhouette(distances, cut) * np.exp(-PARSIMONY * np.log((cut.max() + 1) / 6) ** 2)
            for cut in self._cuts
        ]
        self.best = _settled(SMOOTH, self._points, self._cuts.pop(np.argmax(merits)), self._sphere)

    @cached_property
    def others(self) -> list[Mixture]:
        """The other sizes, no clusters at all, and a few that follow the neighbor graph."""
        points, n = self._points, len(self._points[0])
        cuts = self._cuts if self._is_fixed else [*self._cuts, np.zeros(n, np.intp)]
        found = [_settled(SMOOTH, points, cut, self._sphere) for cut in cuts]
        sample = [view[:: n // 1500 + 1] for view in points]
        few = _ward(sample[GRAPH], [size for size in self._sizes if size <= FEW])[1]
        return found + [_settled(GRAPH, sample, cut, True) for cut in few]


def _ward(points: Floats, sizes: list[int]) -> tuple[Floats, list[Ints]]:
    checkpoint()
    distances = np.sqrt(squared_distances(points, points))
    if len(points) < 2:
        return distances, [np.zeros(1, np.intp) for _ in sizes]
    tree = linkage(squareform(distances, checks=False), "ward")
    return distances, [fcluster(tree, size, "maxclust") - 1 for size in sizes]


def _silhouette(distances: Floats, cluster: Ints) -> float:
    sizes, each = np.bincount(cluster), np.arange(len(cluster))
    step = len(cluster) // 800 + 1
    means = (members(cluster, len(sizes)) @ np.ascontiguousarray(distances[:, ::step])).T / sizes
    cluster, each = cluster[::step], each[: len(means)]
    own = means[each, cluster] * sizes[cluster] / np.maximum(sizes[cluster] - 1, 1)
    means[each, cluster] = np.inf if len(sizes) > 1 else 0
    other = means.min(axis=1)
    return float(np.mean((other - own) / (np.maximum(own, other) + 1e-9) * (sizes[cluster] > 1)))


def _settled(view: int, points: Points, cluster: Ints, sphere: bool) -> Mixture:
    """After two steps of k-means, with the largest cluster first."""
    for _ in range(2):
        sizes = np.bincount(cluster)
        order = np.argsort(-sizes, kind="stable")[: (sizes > 0).sum()]
        mixture = round_mixture(view, points, one_hot(cluster, len(sizes))[:, order], sphere)
        cluster = mixture.scores(points[view]).argmax(axis=1)
    return mixture


def named_clusters(points: Points, likes: Floats, clusters: Mixture, sphere: bool) -> Mixture:
    """A cluster for each of `likes` (in the plain view), then the old ones that resemble none."""
    plain = points[LOCAL]
    if sphere:  # encoded names share an offset from the rows, which several of them reveal
        likes = unit_rows(likes - likes.sum(axis=0) / (len(likes) + 0.5) * (len(likes) > 1))
    old = round_mixture(LOCAL, points, clusters(points), sphere)
    alike = unit_rows(old.centers) @ unit_rows(likes).T
    unlisted = alike.max(axis=1) < np.median(alike.max(axis=0)) - NAME_MATCH
    unlisted[np.argsort(alike.max(axis=1))[max(len(alike) - 2 * len(likes), 0) :]] = False
    free = ~unlisted[old.scores(plain).argmax(axis=1)]
    start = Mixture(LOCAL, None, sphere, likes, old.spread).scores(plain[free])
    scores = start
    for _ in range(NAME_ROUNDS):
        shares = softmax(2 * scores)
        for _ in range(2):
            shares /= shares.sum(axis=0) + 1e-6
            shares /= shares.sum(axis=1, keepdims=True)
        scores = old.centered(plain[free], shares).scores(plain[free]) + NAME_PULL * start
    shares = np.zeros((len(plain), len(likes) + unlisted.sum()), np.float32)
    shares[free, : len(likes)] = softmax(2 * scores)
    shares[~free, len(likes) :] = old(points)[~free][:, unlisted]
    return round_mixture(LOCAL, points, shares, sphere)
