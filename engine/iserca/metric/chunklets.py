"""Step 1: the chunklets that links form, on a bounded number of rows."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.links import Links, components

MAX_LINKED_ROWS = 1000  # learning gains little from more, and has to answer at once
MAX_CANNOT_LINKS = 600  # each costs two messages in every EM step


@dataclass(frozen=True, eq=False)
class Chunklets:
    """The linked rows, sorted by chunklet. They come first among the rows that the loop uses.

    A row that has only cannot-links is a chunklet of one.
    """

    rows: Ints  # (r,) row numbers in the data
    ids: Ints  # (r,) ascending from 0
    must: Ints  # (m, 2) positions in `rows`: a chain through each chunklet
    cannot: Ints  # (c, 2) positions in `rows`; a sample, if there are very many
    apart: Ints  # (e, 2) every pair of chunklets that a cannot-link separates, in random order

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.ids)

    def with_singles(self, n_points: int) -> Ints:
        """The chunklet of each of `n_points` rows, where an unlinked row is one of its own."""
        return np.concatenate([self.ids, len(self.sizes) + np.arange(n_points - len(self.ids))])


def group_means(points: Floats, ids: Ints) -> Floats:
    """The mean of each group, for ids that run from 0 without gaps."""
    sizes = np.bincount(ids)
    sums = np.add.reduceat(points[np.argsort(ids, kind="stable")], np.cumsum(sizes) - sizes)
    means: Floats = sums / sizes[:, None]
    return means


def find_chunklets(links: Links, rng: np.random.Generator) -> Chunklets:
    """Close the must-links transitively. Past the bound, the largest chunklets are sampled."""
    rows, ends = np.unique(np.vstack([links.must, links.cannot]), return_inverse=True)
    must, cannot = np.split(ends.reshape(-1, 2), [len(links.must)])
    ids = components(must, len(rows))
    kept = np.arange(len(rows)) if len(rows) <= MAX_LINKED_ROWS else _fair_share(ids, cannot, rng)
    kept = kept[np.argsort(ids[kept], kind="stable")]

    # A row that was left out hands its cannot-links to a kept row of its chunklet.
    stand_in = np.full(ids.max(initial=0) + 1, -1)
    stand_in[ids[kept]] = np.arange(len(kept))
    position = stand_in[ids]
    position[kept] = np.arange(len(kept))
    cannot = position[cannot]
    cannot = rng.permutation(cannot[(cannot >= 0).all(axis=1)])
    kept_ids = np.unique(ids[kept], return_inverse=True)[1]
    follows = np.flatnonzero(kept_ids[1:] == kept_ids[:-1])
    apart = rng.permutation(np.unique(np.sort(kept_ids[cannot], axis=1), axis=0))
    chains = np.c_[follows, follows + 1]
    return Chunklets(rows[kept], kept_ids, chains, cannot[:MAX_CANNOT_LINKS], apart)


def _fair_share(ids: Ints, cannot: Ints, rng: np.random.Generator) -> Ints:
    """Rows dealt two at a time from each chunklet in turn, so that small ones stay whole."""
    order = rng.permutation(len(ids))
    order = order[np.argsort(ids[order], kind="stable")]
    sizes = np.bincount(ids)
    turn = (np.arange(len(ids)) - np.repeat(np.cumsum(sizes) - sizes, sizes)) // 2
    # Chunklets that cannot-links connect take their turn together, so that those links survive.
    family = components(ids[cannot], len(sizes))
    place = rng.random(len(sizes))[family] + rng.random(len(sizes)) / len(sizes) ** 2
    early = np.flatnonzero(turn < MAX_LINKED_ROWS)
    return order[early[np.argsort(turn[early] + place[ids[order[early]]])[:MAX_LINKED_ROWS]]]
