"""One table of scores, for each row and group: `f = prior + K (K + noise)^-1 (Y - prior)`."""

from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from iserca.arrays import Floats, Ints, Mask, lookup
from iserca.labeling.evidence import Evidence
from iserca.labeling.kernels import members, one_hot, softmax
from iserca.labeling.seating import LOOSE_SAY, rivals_of, seat
from iserca.labeling.setting import MAX_FRESH, Setting

BLOCK = 16  # fresh training rows that are factored together


class Model:
    """The groups are its columns: the firm ones, then guesses. Valid until the next is made."""

    def __init__(self, setting: Setting, evidence: Evidence, n_groups: int | None) -> None:
        self.setting, self.evidence, self.process = setting, evidence, setting.process
        self.n_groups, self.n_firm = n_groups, int(evidence.is_firm.sum())
        blocks = self._blocks()
        for block in blocks[self.process.keep([block.tobytes() for block in blocks]) :]:
            self.process.add(block.tobytes(), setting.place(block))
        self.rows: Ints = np.concatenate([evidence.rows[:0], *blocks])  # the training rows
        self.chunklet: Ints = evidence.chunklet[self.rows]
        self.position = np.full(len(evidence.chunklet), -1)  # of each row among them
        self.position[self.rows] = np.arange(len(self.rows))
        self.rivals = rivals_of(evidence.apart, evidence.n_chunklets)
        self.in_clusters = setting.in_clusters(self.rows)
        self.of_cluster, column = self._claims()

        chunklets, position, sizes = np.unique(self.chunklet, False, True, True)
        free = np.flatnonzero(column[chunklets] < 0)
        free = free[np.lexsort((-sizes[free], ~evidence.is_anchored[chunklets[free]]))]
        self.free: Ints = chunklets[free]  # the chunklets that are seated by guess, in that order
        member = members(position, len(chunklets))[free]
        self.k = max(self.of_cluster.max() + 1, self.n_firm)
        residuals = self.prior(self.in_clusters) - one_hot(column[self.chunklet], self.k)
        # A free chunklet's rows share one target, which is normal given the firm groups' labels.
        root = self.process.root
        self.pull: Floats = root[:, member.indices] @ member[:, member.indices].T
        precision = self.pull.T.astype(np.float64) @ self.pull
        expected = np.linalg.solve(precision, self.pull.T @ root @ residuals)
        self.seating = seating = seat(
            self.free,
            sizes[free],
            int(evidence.is_anchored[self.free].sum()),
            expected,
            precision,
            self.rivals,
            column,
            setting.odds,
            n_groups,
        )
        self.k = seating.shares.shape[1]
        fixed = one_hot(column[self.chunklet], self.k)
        self.targets: Floats = fixed + member.T @ seating.targets
        loose = np.flatnonzero((column[self.chunklet] >= 0) & ~evidence.is_anchored[self.chunklet])
        self.targets[loose] += (1 - LOOSE_SAY) * (
            self.prior(self.in_clusters[loose]) - fixed[loose]
        )
        self.is_led: Mask = seating.leader >= 0

    def prior(self, in_clusters: Floats) -> Floats:
        """The prior mean of rows with these probabilities of the clusters."""
        return np.asarray(in_clusters @ one_hot(self.of_cluster, self.k) * self.setting.odds.trust)

    def seat_of(self, rows: Ints | slice) -> Ints:
        """The column of each row's chunklet, or -1."""
        return lookup(self.seating.column, self.evidence.chunklet[rows], -1)

    def chances(self, scores: Floats) -> Floats:
        """What is missing from 1 is the chance of a group that is yet to be founded."""
        return softmax(self.setting.odds.logits(scores, self.is_led))[:, :-1]

    def scores(self, rows: Ints) -> Floats:
        """Of rows that are not trained on, with the clusters as the prior mean."""
        return self.prior(self.setting.in_clusters(rows)) + self.reach(rows) @ self._residuals

    @cached_property
    def left_out(self) -> Floats:
        """Likewise of each training row, by the others alone."""
        return self.process.left_out(self.targets, self._residuals)[0]

    @cached_property
    def dual(self) -> Floats:
        """The training rows' weights, shape (m, k)."""
        return np.asarray(self.process.root.T @ self._residuals)

    @cached_property
    def refusals(self) -> Floats:
        """How many links part each training row's chunklet from each group, shape (m, k)."""
        return np.asarray(self.rivals[self.chunklet] @ one_hot(self.seating.column, self.k))

    def reach(self, rows: Ints) -> Floats:
        """Their kernel with the training rows, whitened; shape (len(rows), m)."""
        process, landmark = self.process, self.setting.geometry.position[rows]
        reach = np.empty((len(rows), len(self.rows)), np.float32)
        if (landmark >= 0).any():
            reach = process.reach[landmark]
        if (landmark < 0).any():
            points = self.setting.place(rows[landmark < 0])
            reach[landmark < 0] = process.kernel(points, process.points) @ process.root.T
        return reach

    @cached_property
    def _residuals(self) -> Floats:
        return self.process.root @ (self.targets - self.prior(self.in_clusters))

    def _blocks(self) -> list[Ints]:
        """The rows of the milestone, then newer ones in blocks that later edits leave alone."""
        evidence, early = self.evidence, self.setting.rows
        newer = evidence.rows[~self.setting.was_known[evidence.rows]]
        blocks = [early]
        if len(newer) > MAX_FRESH:
            older, newer = np.split(newer, [len(newer) - len(newer) % (MAX_FRESH // 3)])
            blocks.append(evidence.sample(2 * MAX_FRESH // 3, older, beside=early))
        blocks += np.split(newer, range(BLOCK, len(newer), BLOCK))
        return [block for block in blocks if len(block)]

    def _claims(self) -> tuple[Ints, Ints]:
        """The column of each cluster and of each chunklet. A firm group takes one cluster at most,
        unless it was seen in more."""
        evidence, facts = self.evidence, self.evidence.facts
        firm, owner = np.flatnonzero(evidence.is_firm), np.full(self.in_clusters.shape[1], -1)
        if_firm = np.where(evidence.is_firm[evidence.shown_as], evidence.shown_as, -1)
        seen = lookup(if_firm, facts.seen[self.setting.geometry.landmarks], -1)
        if (seen >= 0).any():
            cluster = self.setting.cluster_of_landmarks
            owner = seen_owners(cluster, seen, len(owner), evidence.n_groups)
        owner[: len(evidence.liked)] = evidence.liked
        waiting, unowned = np.setdiff1d(firm, owner), np.flatnonzero(owner < 0)
        mass = (members(self.chunklet, evidence.n_chunklets)[waiting] @ self.in_clusters)[
            :, unowned
        ]
        groups, clusters = linear_sum_assignment(mass, maximize=True)
        fits = mass[groups, clusters] > 0.25  # of one row
        owner[unowned[clusters[fits]]] = waiting[groups[fits]]
        column = np.full(evidence.n_chunklets + 1, -1)
        column[firm] = np.arange(len(firm))
        return np.where(owner < 0, len(firm) + np.cumsum(owner < 0) - 1, column[owner]), column[:-1]


def seen_owners(cluster: Ints, seen: Ints, n_clusters: int, n_groups: int) -> Ints:
    """For each cluster, the group in which its rows were seen, or -1.

    The seen rows may be a sample, so a group has the clusters where they are densest.
    """
    counts = np.zeros((n_clusters, n_groups))
    np.add.at(counts, (cluster[seen >= 0], seen[seen >= 0]), 1)
    density = counts / (np.bincount(cluster, minlength=n_clusters)[:, None] + 1)
    counts[density <= density.max(axis=0) / 2] = 0
    return np.where(counts.any(axis=1), counts.argmax(axis=1), -1)
