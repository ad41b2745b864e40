"""Gathers chunklets into groups, with no number of groups given."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.labeling.kernels import softmax

POPULARITY = 0.7  # a group draws rows by this power of its size: questions skew the sizes
RULED_OUT = -20.0  # the score that a different-link takes away
MAX_GUESSED = 30  # groups that are founded without links to prove them
STRAY = 0.02  # the chance that a chunklet belongs with one from another cluster
N_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Gathering:
    """Each group has a founding chunklet, which the others may belong with."""

    founders: Ints  # (k,)
    scores: Floats  # (c, k + 1) for each group and a new one, before the links to founders
    denials: Floats  # (c, k) different-links to each founder

    @property
    def founded(self) -> Ints:
        """The group that each chunklet founded, or -1."""
        group = np.full(len(self.scores), -1)
        group[self.founders] = np.arange(len(self.founders))
        return group

    def chances(self) -> Floats:
        """Of each group and a new one, shape (c, k + 1). A founder is sure of its own."""
        scores = self.scores.copy()
        scores[:, :-1] += RULED_OUT * (self.denials > 0)
        chances = softmax(scores)
        chances[self.founders] = np.eye(len(self.founders), scores.shape[1])
        return chances


@dataclass(frozen=True, eq=False)
class Gatherer:
    """What is known of the chunklets, whichever views are believed."""

    sizes: Ints  # (c,)
    apart: Floats  # (c, c) different-links between them
    confirmed: Mask  # (c,)
    novelty: float  # the score of a new group
    leaning: Floats | None  # (c, clusters) chances, where drawn links suggest clusters
    n_groups: int | None

    def gather(self, support: Floats) -> Gathering:
        """Found groups until every chunklet is likelier in one of them than in a new one.

        `support[a, b]` is the score that chunklet a gets for the group of chunklet b.
        """
        founders = self._first_founders()
        limit = self.n_groups or len(founders) + MAX_GUESSED
        while True:
            gathering = self._settle(np.array(founders), support)
            chances = gathering.chances()
            lead = chances[:, -1] - chances[:, :-1].max(axis=1)
            if lead.max() <= 0 or len(founders) >= limit:
                return gathering
            founders.append(int(lead.argmax()))

    def _first_founders(self) -> list[int]:
        """The confirmed, then one for each cluster, or else those that differ from all before."""
        founders: list[int] = np.flatnonzero(self.confirmed).tolist()
        if self.leaning is None:
            standing, apart = self.sizes.astype(float), self.apart > 0
        else:
            home = self.leaning.argmax(axis=1)
            standing, apart = self.sizes * self.leaning.max(axis=1) ** 2, home[:, None] != home
        eligible = np.asarray(apart[founders].all(axis=0))
        for chunklet in np.argsort(-standing, kind="stable").tolist():
            if eligible[chunklet]:
                founders.append(chunklet)
                eligible &= apart[chunklet]
        return founders

    def _settle(self, founders: Ints, support: Floats) -> Gathering:
        denials = self.apart[:, founders]
        if self.leaning is None:
            # Only founders count: guesses that lean on each other hide the groups yet unseen.
            scores = support[:, founders] + POPULARITY * np.log(self.sizes[founders])
        else:
            scores = prior = np.log(self.leaning @ self.leaning[founders].T + STRAY)
            rivals = np.minimum(self.apart, 1)
            rivals[:, founders] = 0
            for _ in range(N_ROUNDS):  # mean field, where a sure rival leaves a chance of 0.1
                member = softmax(scores + RULED_OUT * (denials > 0))
                member[founders] = np.eye(len(founders))
                scores = prior + support @ member + rivals @ np.log(1 - 0.9 * member)
        new = np.full(len(scores), self.novelty)
        return Gathering(founders, np.column_stack([scores, new]), denials)
