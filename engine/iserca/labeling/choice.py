"""Lets the links choose among clusterings: those of the data, and those that ISERCA finds."""

from dataclasses import dataclass

import numpy as np

from iserca.annotations.answers import LinkTable
from iserca.arrays import Floats, Ints, Mask
from iserca.edits import Settings
from iserca.labeling.clusters import FEW, SIZES, Clusterings
from iserca.labeling.evidence import Evidence, Facts
from iserca.labeling.geometry import ISERCA, Geometry, Projection
from iserca.labeling.kernels import Points, softmax
from iserca.labeling.mixture import Mixture, whitening
from iserca.metric.chunklets import find_chunklets
from iserca.metric.loop import iterate
from iserca.metric.mixture import fit_mixtures

MAJORITY = 2 / 3  # of the decisions must be drawn links, for those to choose the clusters
ADJACENT = 0.8  # rows that are closer than this share of all pairs look alike
LEARNED_AXES = (4, 14)  # mixtures on the leading axes alone are not misled by the others
N_JUDGED = 300  # links, and rows that give the clusters' sizes
MISFIT = 0.3  # the chance that a link says nothing of the clusters
BLUR = 0.4  # of a cluster's sharpness, so that a look-alike cluster counts as a near miss
LEAST, MOST, UNCLUSTERED = 0.03, 0.9, 0.45  # chances of "same": apart, together, with no clusters
LOYALTY = 2.0  # log odds in favor of the clusters so far
FIRST_LINKS = 20.0  # further log odds, shared among the drawn links: one must not recolor the map
SPAN = 0.15  # log odds lost for each squared log of the ratio of the clusters' numbers
FINER = 0.2  # finer clusters meet different-links by luck: log odds for each root of the links
PICKING = 0.4  # how far the partner of a drawn same-link counts as picked from its group


@dataclass(frozen=True, eq=False)
class Sketch:
    """What freely drawn links make of the data."""

    space: Projection
    clusters: Mixture
    n_links: int


def sketched(facts: Facts, geometry: Geometry) -> Facts:
    """The facts up to the last moment at which most of them were freely drawn links."""
    times = facts.links.edit[facts.links.drawn & ~on_strays(facts.links, geometry)]
    is_most = np.arange(1, len(times) + 1) >= MAJORITY * np.searchsorted(
        facts.times(), times, "right"
    )
    return facts.until(times[is_most].max(initial=-1))


def on_strays(links: LinkTable, geometry: Geometry) -> Mask:
    """Whether each link was drawn on a row that was parted from a look-alike.

    Such a link says where that row belongs, and not that the clusters are wrong.
    """
    parted = links.ends[links.drawn & ~links.same]
    if not len(parted):
        return np.zeros(len(links.same), bool)
    close = geometry.closeness(parted)
    # One close pair may be chance, so the person's other pairs count as much.
    strays = parted[(close + close.mean()) / 2 > ADJACENT]
    return np.asarray(links.drawn & np.isin(links.ends, strays).any(axis=1))


def sketch(
    geometry: Geometry, clusterings: Clusterings, evidence: Evidence, settings: Settings
) -> Sketch:
    plain, links = geometry.graph.plain, evidence.links
    if not len(links.same):
        return Sketch(plain, clusterings.best, 0)
    found = [clusterings.best, *clusterings.others]
    rng, pairs = np.random.default_rng([settings.seed, 11]), evidence.as_links()
    *_, last = iterate(
        geometry.sample,
        pairs,
        Settings(n_groups=settings.n_groups, seed=settings.seed),
    )
    space = plain.along(last.map.components.T, geometry.cells)

    def place(rows: Ints) -> Points:
        return [*geometry.place(rows), space(geometry.X[rows])]

    chunklets = find_chunklets(pairs, rng)
    rows = np.append(
        chunklets.rows, np.setdiff1d(rng.permutation(geometry.landmarks)[:1000], chunklets.rows)
    )
    points = space(geometry.X[rows])
    sizes = [settings.n_groups] * 3 if settings.n_groups else [k for k in SIZES if k <= FEW]
    sizes = [min(size, len(rows)) for size in sizes]
    learned = []
    for n_axes in LEARNED_AXES:
        part = points[:, :n_axes] - points[:, :n_axes].mean(axis=0)
        for posteriors in fit_mixtures(part, chunklets, sizes, rng, np.ones(len(rows))):
            shares = posteriors[posteriors.sum(axis=1) > 0.5].T
            white = np.eye(points.shape[1], part.shape[1], dtype=np.float32) @ whitening(
                points[:, :n_axes], shares, 0.02
            )
            learned.append(Mixture(ISERCA, white, False, white, 1).centered(points @ white, shares))
    # A mixture that was fitted to the links meets some of them by that alone.
    counts = np.array([len(mixture.centers) for mixture in learned])
    flattery = FINER * (counts + 2 * len(links.same) ** 0.5 * np.log(counts))
    links = links[np.flatnonzero(links.drawn & ~on_strays(links, geometry))[-N_JUDGED:]]
    some = geometry.landmarks[:: len(geometry.landmarks) // N_JUDGED + 1]
    first, second = map(place, links.ends.T)
    merits = _merits(found + learned, first, second, place(some), links.same)
    merits[len(found) :] -= flattery
    merits[0] += FIRST_LINKS / len(evidence.links.same)
    # Among many clusters, a few same-links join the ones that they touch, and leave the others.
    merits[0] += max(len(found[0].centers) - len(links.same), 0)
    return Sketch(space, (found + learned)[merits.argmax()], len(evidence.links.same))


def _merits(
    rivals: list[Mixture], first: Points, second: Points, some: Points, same: Mask
) -> Floats:
    """The log posterior of each clustering, where the first is the one so far."""
    merits = np.array([_likelihood(rival, first, second, some, same) for rival in rivals])
    growth = np.log([len(each.centers) / len(rivals[0].centers) for each in rivals])
    merits -= FINER * np.maximum(growth, 0) * len(same) ** 0.5 + SPAN * growth**2
    merits[0] += LOYALTY
    return merits


def _likelihood(
    clusters: Mixture, first: Points, second: Points, some: Points, same: Mask
) -> float:
    a, b, c = (clusters.scores(clusters.place(each)) for each in (first, second, some))
    together, picked = np.zeros((2, len(a)))
    for focus in (1, BLUR):
        both = softmax(a * focus) * softmax(b * focus) / 2
        together += both.sum(axis=1)
        picked += both @ (1 / (softmax(c * focus).mean(axis=0) + 1e-3))
    together = LEAST + together * (MOST - LEAST) if a.shape[1] > 1 else np.full(len(a), UNCLUSTERED)
    # Whoever draws a same-link picks the partner too, which is likelier in a small cluster.
    joined = (picked * (1 - MISFIT) + MISFIT) ** PICKING * together ** (1 - PICKING)
    return float(np.log(np.where(same, joined, 1 - together)).sum())
