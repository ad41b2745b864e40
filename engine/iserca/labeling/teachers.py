"""Chooses the linked rows that labels spread from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.labeling.evidence import Evidence, find

MAX_TEACHERS = 400  # the wait for a question grows with their cube


@dataclass(frozen=True, eq=False)
class Teachers:
    """The linked rows that are learned from, in blocks: one for each of their chunklets."""

    rows: Ints  # (m,) ascending
    block: Ints  # (m,)
    chunklets: Ints  # (c,) the chunklet of each block
    must: Ints  # links between teachers, as positions in `rows`
    cannot: Ints
    ties: Ints

    @cached_property
    def members(self) -> Floats:
        """Whether each teacher is in each block, shape (c, m)."""
        members: Floats = (self.block == np.arange(len(self.chunklets))[:, None]).astype(float)
        return members

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.block)

    @cached_property
    def draws(self) -> Ints:
        """Each block's size by its links alone: that of a lassoed set tells nothing of chance."""
        return 1 + np.bincount(self.block[self.must[:, 0]], minlength=len(self.chunklets))


def choose_teachers(evidence: Evidence) -> Teachers:
    """All linked rows or, if they are too many, some of each chunklet and the newest."""
    chosen = np.arange(len(evidence.rows))
    if len(chosen) > MAX_TEACHERS:
        since = evidence.ledger.since[evidence.rows]
        sizes = np.bincount(evidence.chunklet)
        degree = np.bincount(evidence.must.ravel(), minlength=len(chosen))
        scattered = evidence.rows * 0.618034 % 1  # no part of a sorted file is favored
        order = np.lexsort((scattered, -since, -degree, evidence.chunklet))
        rank = np.empty_like(chosen)
        rank[order] = chosen - (np.cumsum(sizes) - sizes)[evidence.chunklet[order]]
        turn = (rank // 2 + 1) / np.sqrt(sizes[evidence.chunklet])
        turn[(rank == 0) & evidence.confirmed[evidence.chunklet]] = 0
        turn[np.vstack([evidence.must[-10:], evidence.cannot[-10:]])] = 0
        chosen = np.sort(np.lexsort((-evidence.chunklet, turn))[:MAX_TEACHERS])
    chunklets, block = np.unique(evidence.chunklet[chosen], return_inverse=True)

    def among(links: Ints) -> Ints:
        positions = find(chosen, links)
        return positions[(positions >= 0).all(axis=1)]

    links = (among(links) for links in (evidence.must, evidence.cannot, evidence.ties))
    return Teachers(evidence.rows[chosen], block, chunklets, *links)
