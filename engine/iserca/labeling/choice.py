"""Lets the links choose among clusterings: those of the data, and those that ISERCA finds."""

from dataclasses import dataclass

import numpy as np

from iserca.annotations.answers import SOURCES, LinkTable
from iserca.arrays import Floats, Mask
from iserca.edits import Settings, Source
from iserca.labeling.clusters import FEW, SIZES
from iserca.labeling.evidence import Evidence, Facts
from iserca.labeling.geometry import ISERCA, Geometry, Projection
from iserca.labeling.kernels import Points, softmax, take
from iserca.labeling.mixture import Mixture, whitening
from iserca.labeling.setting import Setting
from iserca.metric.chunklets import find_chunklets
from iserca.metric.loop import iterate
from iserca.metric.mixture import fit_mixtures

MAJORITY = 2 / 3  # of the decisions must be drawn links, for those to choose the clusters
ADJACENT = 0.97  # rows that are closer than this share of all pairs look alike
LEARNED_AXES = (4, 14)  # mixtures on the leading axes alone are not misled by the others
N_JUDGED = 300  # links, and rows that give the clusters' sizes
MISFIT = 0.3  # the chance that a link says nothing of the clusters
BLUR = 0.4  # of a cluster's sharpness, so that a look-alike cluster counts as a near miss
LEAST, MOST, UNCLUSTERED = 0.03, 0.9, 0.45  # chances of "same": apart, together, with no clusters
LOYALTY = 2.0  # log odds in favor of the clusters so far
FIRST_LINKS = 20.0  # further log odds, shared among the drawn links: one must not recolor the map
SPAN = 0.15  # log odds lost for each squared log of the ratio of the clusters' numbers
FINER = 0.3  # finer clusters meet different-links by luck: log odds for each root of the links
PICKING = 0.4  # how far the partner of a drawn same-link counts as picked from its group


@dataclass(frozen=True, eq=False)
class Sketch:
    """What freely drawn links make of the data."""

    space: Projection
    clusters: Mixture
    n_links: int


def sketched(facts: Facts, geometry: Geometry) -> Facts:
    """The facts up to the last moment at which most of them were freely drawn links."""
    times = facts.links.edit[is_free(facts.links, geometry)]
    is_most = np.arange(1, len(times) + 1) >= MAJORITY * np.searchsorted(
        facts.times(), times, "right"
    )
    return facts.until(times[is_most].max(initial=-1))


def is_free(links: LinkTable, geometry: Geometry) -> Mask:
    """Drawn, and not about a row that was parted from a look-alike.

    Such a row is a stray: its links say where it belongs, and not that the clusters are wrong.
    """
    free: Mask = links.source == SOURCES.index(Source.DRAWN)
    parted = links.ends[free & ~links.same]
    if len(parted):
        free &= ~np.isin(links.ends, parted[geometry.closeness(parted) > ADJACENT]).any(axis=1)
    return free


def sketch(
    geometry: Geometry, found: list[Mixture], evidence: Evidence, settings: Settings
) -> Sketch:
    plain, links = geometry.graph.plain, evidence.links
    if not len(links.same):
        return Sketch(plain, found[0], 0)
    rng, pairs = np.random.default_rng([settings.seed, 11]), evidence.as_links()
    *_, last = iterate(
        geometry.sample,
        pairs,
        Settings(n_groups=settings.n_groups, seed=settings.seed),
    )
    space = plain.along(last.map.components.T, geometry.cells)
    setting = Setting.of(geometry, (space, plain), found[0])
    chunklets = find_chunklets(pairs, rng)
    rows = np.append(
        chunklets.rows, np.setdiff1d(rng.permutation(geometry.landmarks)[:1000], chunklets.rows)
    )
    points = setting.place(rows)[ISERCA]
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
    merits = _merits(setting, found + learned, links[is_free(links, geometry)])
    merits[len(found) :] -= flattery
    merits[0] += FIRST_LINKS / len(links.same)
    # Among many clusters, a few same-links join the ones that they touch, and leave the others.
    merits[0] += max(len(found[0].centers) - len(links.same), 0)
    return Sketch(space, (found + learned)[merits.argmax()], len(links.same))


def answered(setting: Setting, found: list[Mixture], links: LinkTable) -> Mixture:
    """The setting's clusters, or those of the data that the answers to questions prefer."""
    links = links[links.source == SOURCES.index(Source.ASKED)]
    if not len(links.same):
        return setting.clusters
    most = max(FEW, n_clusters := len(setting.clusters.centers))
    rivals = [setting.clusters, *(each for each in found if len(each.centers) <= most)]
    merits = _merits(setting, rivals, links)
    if n_clusters > FEW:  # a few answers cannot speak for so many
        merits[0] += max(n_clusters - len(links.same), 0)
    return rivals[merits.argmax()]


def _merits(setting: Setting, rivals: list[Mixture], links: LinkTable) -> Floats:
    """The log posterior of each clustering, where the first is the one so far."""
    links = links[np.arange(len(links.same))[-N_JUDGED:]]
    first, second = map(setting.place, links.ends.T)
    some = take(setting.points, slice(None, None, len(setting.points[0]) // N_JUDGED + 1))
    each = np.array([_likelihoods(rival, first, second, some, links) for rival in rivals])
    growth = np.log([len(each.centers) / len(rivals[0].centers) for each in rivals])
    # Coarser clusters may be vaguer about a pair that differs, which is no reason to prefer them.
    is_capped = np.outer(growth < 0, links.asked & ~links.same)
    merits: Floats = np.where(is_capped, np.minimum(each, each[0]), each).sum(axis=1)
    merits -= FINER * np.maximum(growth, 0) * len(links.same) ** 0.5 + SPAN * growth**2
    merits[0] += LOYALTY
    return merits


def _likelihoods(
    clusters: Mixture, first: Points, second: Points, some: Points, links: LinkTable
) -> Floats:
    a, b, c = (clusters.scores(clusters.place(each)) for each in (first, second, some))
    together, picked = np.zeros((2, len(a)))
    for focus in (1, BLUR):
        both = softmax(a * focus) * softmax(b * focus) / 2
        together += both.sum(axis=1)
        picked += both @ (1 / (softmax(c * focus).mean(axis=0) + 1e-3))
    together = LEAST + together * (MOST - LEAST) if a.shape[1] > 1 else np.full(len(a), UNCLUSTERED)
    # Whoever draws a same-link picks the partner too, which is likelier in a small cluster.
    joined = np.where(
        links.source == SOURCES.index(Source.DRAWN),
        (picked * (1 - MISFIT) + MISFIT) ** PICKING * together ** (1 - PICKING),
        together,
    )
    return np.asarray(np.log(np.where(links.same, joined, 1 - together)))
