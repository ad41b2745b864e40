"""One table of scores, for each row and group: `f = prior + K (K + noise)^-1 (Y - prior)`."""

from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from iserca.arrays import Floats, Ints, lookup
from iserca.labeling.evidence import Evidence
from iserca.labeling.geometry import ISERCA
from iserca.labeling.kernels import members, one_hot, softmax
from iserca.labeling.seating import rivals_of, seat
from iserca.labeling.setting import MAX_FRESH, Setting

BLOCK = 16  # fresh training rows that are factored together
PRIOR = 0.5  # a cluster's say, where a label's is 1
USUAL_RELIANCE = 0.7  # the share of answers that follow good clusters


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
        self._in_clusters = setting.in_clusters(self.rows)
        self.of_cluster, column = self._claims()
        self._trust = self._trust_in_clusters()
        self.favor: Floats = np.ones(1, np.float32)  # by column

        chunklets, position, sizes = np.unique(self.chunklet, False, True, True)
        free = np.flatnonzero(column[chunklets] < 0)
        free = free[np.argsort(-sizes[free], kind="stable")]
        self.free: Ints = chunklets[free]  # the chunklets that are seated by guess, largest first
        member = members(position, len(chunklets))[free]
        self.k = max(self.of_cluster.max() + 1, self.n_firm)
        residuals = self.prior(self._in_clusters) - one_hot(column[self.chunklet], self.k)
        # A free chunklet's rows share one target, which is normal given the firm groups' labels.
        root = self.process.root
        self.pull: Floats = root[:, member.indices] @ member[:, member.indices].T
        precision = self.pull.T.astype(np.float64) @ self.pull
        expected = np.linalg.solve(precision, self.pull.T @ root @ residuals)
        self.seating = seating = seat(
            self.free,
            sizes[free],
            expected,
            precision,
            self.rivals,
            column,
            setting.novelty,
            n_groups,
        )
        self.k = seating.shares.shape[1]
        fixed = one_hot(column[self.chunklet], self.k)
        self.targets: Floats = fixed + member.T @ seating.targets
        self.shares: Floats = fixed + member.T @ seating.shares
        self.favor = self._favor_for_unreached()

    def prior(self, in_clusters: Floats) -> Floats:
        """The prior mean of rows with these probabilities of the clusters."""
        return np.asarray(
            in_clusters @ (one_hot(self.of_cluster, self.k) * self.favor * self._trust)
        )

    def scores(self, rows: Ints) -> Floats:
        """Of rows that are not trained on, with the clusters as the prior mean."""
        return self.prior(self.setting.in_clusters(rows)) + self.reach(rows) @ self._residuals

    @cached_property
    def left_out(self) -> Floats:
        """Likewise of each training row, by the others alone."""
        return self.process.left_out(self.targets, self._residuals)[0]

    def reach(self, rows: Ints) -> Floats:
        """Their kernel with the training rows, whitened; shape (len(rows), m)."""
        process, landmark = self.process, self.setting.geometry.position[rows]
        reach: Floats = process.reach[landmark]
        if (landmark < 0).any():
            points = self.setting.place(rows[landmark < 0])
            reach[landmark < 0] = process.kernel(points, process.points) @ process.root.T
        return reach

    @cached_property
    def _residuals(self) -> Floats:
        return self.process.root @ (self.targets - self.prior(self._in_clusters))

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
        firm, owner = np.flatnonzero(evidence.is_firm), np.full(self._in_clusters.shape[1], -1)
        if_firm = np.where(evidence.is_firm[evidence.shown_as], evidence.shown_as, -1)
        seen = lookup(if_firm, facts.seen[self.setting.geometry.landmarks], -1)
        if (seen >= 0).any():
            cluster = self.setting.cluster_of_landmarks
            owner = seen_owners(cluster, seen, len(owner), evidence.n_groups)
        liked = [at for at, group in enumerate(facts.groups) if group.like is not None]
        owner[: len(liked)] = evidence.shown_as[liked]
        waiting, unowned = np.setdiff1d(firm, owner), np.flatnonzero(owner < 0)
        mass = (members(self.chunklet, evidence.n_chunklets)[waiting] @ self._in_clusters)[
            :, unowned
        ]
        groups, clusters = linear_sum_assignment(mass, maximize=True)
        fits = mass[groups, clusters] > 0.25  # of one row
        owner[unowned[clusters[fits]]] = waiting[groups[fits]]
        column = np.full(evidence.n_chunklets + 1, -1)
        column[firm] = np.arange(len(firm))
        return np.where(owner < 0, len(firm) + np.cumsum(owner < 0) - 1, column[owner]), column[:-1]

    def _favor_for_unreached(self) -> Floats:
        """Densely labeled groups would swell into clusters that have no label to answer with."""
        landmarks, is_reached = (
            self.setting.geometry.landmarks,
            self.shares.max(axis=0, initial=0) > 0.5,
        )
        cluster = self.setting.cluster_of_landmarks
        n_labeled = (self.evidence.chunklet[landmarks] >= 0).sum()
        density = n_labeled / max(is_reached[self.of_cluster][cluster].sum(), n_labeled, 1)
        return np.where(is_reached, 1, 1 + density).astype(np.float32)

    def _trust_in_clusters(self) -> float:
        """It falls as answers cut across them, so far as answers are all that is known."""
        links = self.evidence.links
        links = links[links.asked & (self.position[links.ends] >= 0).all(axis=1)]
        first, second = self._in_clusters[self.position[links.ends].T]
        together, usual = (first * second).sum(axis=1), (links.same.sum() + 1) / (len(first) + 2)
        reliance = np.linspace(0.05, 0.95, 10)
        joined = np.outer(reliance, together) + (1 - reliance[:, None]) * usual
        merit = np.log(np.where(links.same, joined, 1 - joined)).sum(axis=1) + 2 * np.log(reliance)
        share = len(first) / max(len(self.evidence.facts.times()), 1)
        # Clusters that drawn links have shaped already leave those links little to correct.
        shaped = 1 + 2 * float(self.process.kernel.weights[ISERCA])
        return PRIOR * shaped * float((softmax(merit) @ reliance / USUAL_RELIANCE) ** (1.5 * share))


def seen_owners(cluster: Ints, seen: Ints, n_clusters: int, n_groups: int) -> Ints:
    """For each cluster, the group in which its rows were seen, or -1.

    The seen rows may be a sample, so a group has the clusters where they are densest.
    """
    counts = np.zeros((n_clusters, n_groups))
    np.add.at(counts, (cluster[seen >= 0], seen[seen >= 0]), 1)
    density = counts / (np.bincount(cluster, minlength=n_clusters)[:, None] + 1)
    counts[density <= density.max(axis=0) / 2] = 0
    return np.where(counts.any(axis=1), counts.argmax(axis=1), -1)
