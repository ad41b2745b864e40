"""One table of scores for each row and group: `f = prior + K (K + noise)^-1 (Y - prior)`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from iserca.arrays import Floats, Ints
from iserca.labeling import mixture
from iserca.labeling.evidence import Evidence
from iserca.labeling.geometry import PLAIN
from iserca.labeling.setting import Setting, MAX_FRESH
from iserca.labeling.kernels import Points, members, one_hot, softmax, take
from iserca.labeling.mixture import Mixture, whitening
from iserca.labeling.process import Kernel, Process
from iserca.labeling.seating import rivals_of, seat, sharpness

MAX_TRAINING, BLOCK = 1600, 32
PRIOR = 0.5  # a cluster's say, where a label's is 1
NOVELTY = 0.03  # the score of a group that has not been seen yet
SURVIVAL = 0.5  # a guessed cluster ends once it has lost this share of its rows
N_ROUNDS = 2
CENTERS = 1.0
CENTER_VIEW = None
TSRC = 0
TPRIOR = 2
TPOW = 1.5
PRIOR2 = 0.5
HARD = 20.0


def training_rows(evidence: Evidence, most: int = MAX_TRAINING) -> Ints:
    """Up to `most` rows, shared out by the square root of each chunklet's size."""
    rows = evidence.rows
    if len(rows) <= most:
        return rows
    mixed = np.random.default_rng(0).permutation(len(rows))
    mixed = mixed[np.argsort(evidence.chunklet[rows[mixed]], kind="stable")]
    sizes, chunklet = evidence.sizes, evidence.chunklet[rows[mixed]]
    rank = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[chunklet]
    turn = (rank + (chunklet >= evidence.n_groups)) / np.sqrt(sizes[chunklet])
    return rows[np.sort(mixed[np.argsort(turn, kind="stable")[:most]])]


class Model:
    """Its `rows` are the training rows, then the other landmarks. Valid until the next is made."""

    def __init__(
        self, setting: Setting, evidence: Evidence, n_groups: int | None, spare: Ints | None = None
    ) -> None:
        self.setting, self.evidence, self.process = setting, evidence, setting.process
        newer = (
            evidence.rows[~np.isin(evidence.rows, setting.rows)]
            if spare is not None
            else setting.rows[:0]
        )
        if len(newer) > MAX_FRESH:
            newer = newer[-MAX_FRESH:]
        blocks = [setting.rows, *np.split(newer, range(BLOCK, len(newer), BLOCK))]
        blocks = [block for block in blocks if len(block)]
        for block in blocks[self.process.keep([block.tobytes() for block in blocks]) :]:
            self.process.add(block.tobytes(), setting.place(block))
        self.training: Ints = np.append(setting.rows, newer)
        self.m = len(self.training)
        landmarks = setting.geometry.landmarks
        self.others = np.flatnonzero(~np.isin(landmarks, self.training))
        spare = np.setdiff1d(
            newer[:0] if spare is None else spare, np.append(landmarks, self.training)
        )
        self.spare = setting.place(spare)
        self.spare_reach = self.process.root @ setting.views.kernel(self.process.points, self.spare)
        self.rows: Ints = np.concatenate([self.training, landmarks[self.others], spare])
        self.chunklet: Ints = evidence.chunklet[self.training]
        self.rivals = rivals_of(evidence.apart, evidence.n_chunklets)
        self.precision: Floats = np.einsum("ij,ij->j", self.process.root, self.process.root)
        self.in_clusters = np.vstack(
            [
                setting.clusters(self.process.points),
                setting.in_clusters[self.others],
                setting.clusters(self.spare),
            ]
        )
        self._seat(n_groups)

    def _seat(self, n_groups: int | None) -> None:
        evidence, m, root = self.evidence, self.m, self.process.root
        self.of_cluster, column = self._claims()
        k = max(self.of_cluster.max(), column.max(initial=0)) + 1
        self.trust = self._trust()
        prior = self.trust * self._gathered(self.in_clusters[:m], k)
        chunklets, position, counts = np.unique(
            self.chunklet, return_inverse=True, return_counts=True
        )
        free = np.flatnonzero(column[chunklets] < 0)
        self.free = chunklets[free := free[np.argsort(-counts[free], kind="stable")]]
        member = members(position, len(chunklets))[free]
        fixed = one_hot(column[self.chunklet], k)
        self.summed = summed = (root[:, member.indices] @ members(np.arange(len(free)).repeat(counts[free]), len(free)).T).T
        precision = summed.astype(np.float64) @ summed.T
        expected = np.linalg.solve(precision, summed @ root @ (prior - fixed))
        self.free_sharpness = sharpness(k) * counts[free] ** 0.25
        self.seating = seating = seat(self.free, counts[free], expected, precision, self.rivals, column, self.setting.novelty, n_groups)
        self.member, self.fixed = member, n_groups
        fixed = one_hot(column[self.chunklet], seating.shares.shape[1])
        self.targets = fixed + member.T @ seating.targets
        self.shares = fixed + member.T @ seating.shares

    def _trust(self) -> float:
        position = np.full(len(self.evidence.chunklet), -1)
        position[self.training] = np.arange(self.m)
        ends = position[self.evidence.links.ends]
        known = (ends >= 0).all(axis=1) & (self.evidence.links.source <= TSRC)
        first, second = self.in_clusters[ends[known].T]
        together = (first * second).sum(axis=1)
        same = self.evidence.links.same[known]
        grid = np.linspace(0.05, 0.95, 10)[:, None]
        base = (same.sum() + 1) / (len(same) + 2)
        met = grid * np.where(same, together, 1 - together) + (1 - grid) * np.where(same, base, 1 - base)
        odds = softmax(np.log(met).sum(axis=1) + TPRIOR * np.log(grid[:, 0]))
        return PRIOR * float(odds @ grid[:, 0] / 0.7) ** TPOW

    def _gathered(self, in_clusters: Floats, k: int) -> Floats:
        return np.asarray(in_clusters @ members(self.of_cluster, k).T)

    def _claims(self) -> tuple[Ints, Ints]:
        """The column of each cluster and of each firm group, which takes the cluster it fits best."""
        evidence, facts = self.evidence, self.evidence.facts
        c, g = self.in_clusters.shape[1], evidence.n_groups
        owner = np.full(c, -1)
        liked = [at for at, group in enumerate(facts.groups) if group.like is not None]
        owner[: len(liked)] = evidence.shown_as[liked]
        seen = np.append(np.where(evidence.is_firm[evidence.shown_as], evidence.shown_as, -1), -1)[
            facts.seen[self.rows]
        ]
        if (seen >= 0).any():
            owner = np.where(
                owner < 0, seen_owners(self.in_clusters.argmax(axis=1), seen, c, g), owner
            )
        waiting, open_ = (
            np.setdiff1d(np.flatnonzero(evidence.is_firm), owner),
            np.flatnonzero(owner < 0),
        )
        mass = (members(self.chunklet, evidence.n_chunklets)[waiting] @ self.in_clusters[: self.m])[
            :, open_
        ]
        groups, clusters = linear_sum_assignment(mass, maximize=True)
        fits = mass[groups, clusters] > 0.25
        owner[open_[clusters[fits]]] = waiting[groups[fits]]
        firm = np.flatnonzero(evidence.is_firm)
        column = np.full(evidence.n_chunklets, -1)
        column[firm] = np.arange(len(firm))
        of_cluster = np.where(
            owner < 0, len(firm) + np.cumsum(owner < 0) - 1, np.append(column, -1)[owner]
        )
        return of_cluster, column

    def corrected(self, prior: Floats) -> tuple[Floats, Floats]:
        """The scores of `rows`, each training row by the others alone; and the dual weights."""
        m, root = self.m, self.process.root
        whitened = root @ (self.targets - prior[:m])
        dual = root.T @ whitened
        left_out = self.targets - dual / self.precision[:, None]
        scores = np.vstack(
            [
                left_out,
                (self.process.reach.T @ whitened)[self.others],
                self.spare_reach.T @ whitened,
            ]
        )
        scores[m:] += prior[m:]
        return scores, dual

    @cached_property
    def first(self) -> Floats:
        return self.corrected(self.trust * self._gathered(self.in_clusters, self.targets.shape[1]))[0]

    @cached_property
    def fit(self) -> "Fit":
        m, k = self.targets.shape
        clusters = self._gathered(self.in_clusters, k)
        scores = self.corrected(self.trust * clusters)[0]
        sizes = [np.bincount(each.argmax(axis=1), minlength=k) for each in (clusters, scores)]
        alive = (sizes[1] > SURVIVAL * sizes[0]) & (sizes[0] > 0) | bool(self.fixed)
        alive[self.seating.column[self.seating.column >= 0]] = True
        alive[sizes[1].argmax()] |= not alive.any()
        closed = np.where(alive, 0, -10).astype(np.float32)

        w = self.setting.views.kernel.weights
        view = CENTER_VIEW if CENTER_VIEW is not None else [PLAIN, 3, 4][np.argmax([w[:3].sum(), *w[3:]])]
        sphere = self.setting.geometry.graph.plain.sphere
        points = np.vstack(
            [self.process.points[view], self.setting.points[view][self.others], self.spare[view]]
        )
        shares = softmax(HARD * (scores + closed))
        shares[:m] = self.shares
        white = whitening(points, shares, mixture.RIDGE)
        centers = Mixture(view, white, sphere, white, 1)
        placed = centers.place([points] * (view + 1))
        for turn in range(N_ROUNDS):
            if turn:
                shares = softmax(1.5 * centers.scores(placed) + 100 * closed)
                shares[:m] = self.shares
            centers = centers.centered(placed, shares)
        densities = centers.scores(placed) + 100 * closed
        prior = PRIOR2 * CENTERS * softmax(densities) + (1 - CENTERS) * self.trust * clusters
        scores, dual = self.corrected(prior)
        return Fit(scores + closed, dual, centers, closed)

    def scores_of(self, points: Points) -> Floats:
        return self.scorer(points)

    @cached_property
    def scorer(self) -> "Scorer":
        fit = self.fit
        points = [view.copy() for view in self.process.points]
        return Scorer(
            self.setting.views.kernel,
            points,
            fit.dual,
            fit.centers,
            fit.closed,
            self.setting.clusters,
            self.of_cluster,
        )


@dataclass(frozen=True, eq=False)
class Fit:
    scores: Floats
    dual: Floats
    centers: Mixture
    closed: Floats


@dataclass(frozen=True, eq=False)
class Scorer:
    kernel: Kernel
    training: Points
    dual: Floats
    centers: Mixture
    closed: Floats
    clusters: Mixture
    of_cluster: Ints

    def __call__(self, points: Points) -> Floats:
        prior = CENTERS * softmax(
            self.centers.scores(self.centers.place(points)) + 100 * self.closed
        )
        prior += (1 - CENTERS) * (
            self.clusters(points) @ members(self.of_cluster, len(self.closed)).T
        )
        scores: Floats = (
            PRIOR * prior + self.kernel(points, self.training) @ self.dual + self.closed
        )
        return scores


def seen_owners(cluster: Ints, seen: Ints, n_clusters: int, n_groups: int) -> Ints:
    """For each cluster, the group in which its rows were seen, or -1.

    The seen rows may be a sample, so a group has the clusters where they are densest.
    """
    counts = np.zeros((n_clusters, n_groups))
    np.add.at(counts, (cluster[seen >= 0], seen[seen >= 0]), 1)
    density = counts / (np.bincount(cluster, minlength=n_clusters)[:, None] + 1)
    counts[density <= density.max(axis=0) / 2] = 0
    return np.where(counts.any(axis=1), counts.argmax(axis=1), -1)
