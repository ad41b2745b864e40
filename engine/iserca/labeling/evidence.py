"""What the ledger asserts, as chunklets and links that hold no contradiction."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.labeling.conflicts import Claims, resolve
from iserca.ledger import Ledger
from iserca.links import Links, components
from iserca.snapshot import Conflict

ROWS_PER_SET = 80  # enough to show a set's shape; its other rows only take its label


@dataclass(frozen=True, eq=False)
class Evidence:
    """The linked rows, with a sample of each confirmed set. Links hold positions in `rows`."""

    ledger: Ledger
    rows: Ints  # (r,) ascending
    chunklet: Ints  # (r,) numbered from the oldest
    must: Ints  # (m, 2) same-links, oldest first
    cannot: Ints  # (m, 2) different-links, oldest first
    ties: Ints  # (t, 2) from each set's first row to its others
    set_chunklet: Ints  # (sets,) the chunklet of each of the ledger's sets
    named: Mask  # (chunklets,)
    conflicts: tuple[Conflict, ...]

    @property
    def n_chunklets(self) -> int:
        return len(self.named)

    @property
    def confirmed(self) -> Mask:
        """Whether each chunklet holds a confirmed set, which makes it a group of its own."""
        return np.isin(np.arange(self.n_chunklets), self.set_chunklet)

    def chunklet_of(self, rows: Ints) -> Ints:
        """The chunklet of any rows of the data, or -1 where nothing links one."""
        chunklet = np.append(self.set_chunklet, -1)[self.ledger.set_of(rows)]
        position = find(self.rows, rows)
        return np.where(position >= 0, np.append(self.chunklet, -1)[position], chunklet)

    def links(self) -> Links:
        """Everything as links between rows of the data. Different names differ."""
        first = self.rows[np.unique(self.chunklet, return_index=True)[1]][self.named]
        names = first[np.column_stack(np.triu_indices(len(first), 1))]
        must = self.rows[np.vstack([self.must, self.ties])]
        return Links(must, np.vstack([self.rows[self.cannot], names]))


def find(ascending: Ints, values: Ints) -> Ints:
    """The position of each value in an ascending array, or -1."""
    position = np.searchsorted(ascending, values)
    return np.where(np.append(ascending, -1)[position] == values, position, -1)


def read_evidence(ledger: Ledger, closeness: Callable[[Ints], Floats]) -> Evidence:
    """`closeness` rates pairs of rows from 0 to 1, to tell which link of a conflict to doubt."""
    pairs = np.array(list(ledger.pairs), np.intp).reshape(-1, 2)
    same = np.fromiter(ledger.pairs.values(), bool, len(pairs))
    usable = ~ledger.is_aside(pairs).any(axis=1)
    pairs, same = pairs[usable], same[usable]
    samples = [each.rows[:: -(-len(each.rows) // ROWS_PER_SET)] for each in ledger.sets]
    rows = np.unique(np.concatenate([pairs.ravel(), *samples]))
    pairs = np.searchsorted(rows, pairs)

    hubs = np.searchsorted(rows, [each.rows[0] for each in ledger.sets])
    in_set = ledger.set_of(rows)
    members = np.setdiff1d(np.flatnonzero(in_set >= 0), hubs)
    ties = np.column_stack([hubs[in_set[members]], members])
    named_hubs = hubs[np.array([each.name is not None for each in ledger.sets], bool)]

    claims = Claims(rows, pairs, same, ties, named_hubs)
    kept, conflicts = resolve(claims, closeness, ledger.repeated)
    must, cannot = pairs[kept & same], pairs[kept & ~same]
    chunklet = _by_age(components(np.vstack([must, ties]), len(rows)), ledger.since[rows])
    named = np.zeros(chunklet.max(initial=-1) + 1, bool)
    named[chunklet[named_hubs]] = True
    return Evidence(ledger, rows, chunklet, must, cannot, ties, chunklet[hubs], named, conflicts)


def _by_age(chunklet: Ints, since: Ints) -> Ints:
    first_seen = np.unique(chunklet[np.argsort(since, kind="stable")], return_index=True)[1]
    return np.argsort(np.argsort(first_seen))[chunklet]
