"""Keeps linked rows together or apart on the neighbor map, whatever the space has learned."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from iserca.arrays import Floats, Ints
from iserca.links import Links, components
from iserca.projection.forces import Places, strain

# In radii of the map. Together leaves room to see the link; apart is a few clusters away.
_TOGETHER, _APART = 0.06, 0.3


@dataclass(frozen=True, eq=False)
class Ties:
    """Each of `rows` keeps from `least` to `most` away from its holder, which does not yield."""

    rows: Ints
    holders: Ints
    least: Floats
    most: Floats

    def corrections(self, places: Places) -> Places:
        """The move of each row that meets its ties, or their mean if it has several."""
        away = places[self.rows] - places[self.holders] + 1e-6
        moves = away * (np.clip(abs(away), self.least, self.most) / abs(away) - 1)
        n_unmet = np.bincount(self.rows[moves != 0], minlength=len(places))
        total = np.zeros_like(places)
        np.add.at(total, self.rows, moves / np.maximum(n_unmet[self.rows], 1))
        return total


def tie(places: Places, weights: csr_array, links: Links) -> Ties:
    """A chunklet gathers at the member whose place suits all members' neighbors best.

    Of two rows that differ, the one that is farther from its own neighbors gives way.
    """
    n, radius = len(places), places.std()
    chunklet, members = components(links.must, n), np.unique(links.must)
    own = chunklet[members]
    pooled = csr_array((np.ones(len(own), np.float32), (own, members)), (n, n)) @ weights
    ranked = members[np.lexsort((strain(places, members, pooled[own]), own))]
    holders = ranked[np.searchsorted(chunklet[ranked], own)]
    reach = _TOGETHER * radius * np.sqrt(np.bincount(chunklet)[own])
    follows = members != holders

    ends = links.cannot.ravel()
    looseness = strain(places, ends, weights[ends]).reshape(-1, 2)
    firm, loose = np.take_along_axis(links.cannot, looseness.argsort(axis=1), axis=1).T
    return Ties(
        rows=np.r_[members[follows], loose],
        holders=np.r_[holders[follows], firm],
        least=np.r_[np.zeros(follows.sum()), np.full(len(loose), _APART * radius)],
        most=np.r_[reach[follows], np.full(len(loose), np.inf)],
    )
