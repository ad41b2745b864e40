"""Links between rows, the chunklets that they form, and the ways they can contradict."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from iserca.arrays import Ints


def as_pairs(pairs: ArrayLike | None, n_rows: int) -> Ints:
    """Validated row numbers, shape (m, 2)."""
    given = np.asarray([] if pairs is None else pairs)
    if given.size == 0:
        return np.empty((0, 2), dtype=np.intp)
    if given.ndim != 2 or given.shape[1] != 2:
        raise ValueError(f"Links must have the shape (m, 2), not {given.shape}.")
    if given.dtype.kind not in "iuf" or (given != np.round(given)).any():
        raise ValueError("Links must hold whole row numbers.")
    for faulty, fault in (
        (((given < 0) | (given >= n_rows)).any(axis=1), f"is outside rows 0 to {n_rows - 1}"),
        (given[:, 0] == given[:, 1], "joins a row to itself"),
    ):
        if faulty.any():
            a, b = given[faulty.argmax()]
            raise ValueError(f"The link ({a:.0f}, {b:.0f}) {fault}.")
    return given.astype(np.intp)


def _graph(pairs: Ints, n_rows: int) -> csr_array:
    return coo_array((np.ones(len(pairs), bool), pairs.T), shape=(n_rows, n_rows)).tocsr()


def components(must: Ints, n_rows: int) -> Ints:
    """The chunklet of each row, shape (n_rows,). An unlinked row is a chunklet of its own."""
    labels: Ints = connected_components(_graph(must, n_rows), directed=False)[1]
    return labels


def chain(must: Ints, a: int, b: int) -> list[int]:
    """The rows on a shortest path of must-links from `a` to `b`, which share a chunklet."""
    graph = _graph(must, int(must.max()) + 1)
    previous = breadth_first_order(graph, b, directed=False)[1]
    path = [a]
    while path[-1] != b:
        path.append(int(previous[path[-1]]))
    return path


@dataclass(frozen=True, eq=False)
class Links:
    """Must-links and cannot-links, each (m, 2) row numbers."""

    must: Ints
    cannot: Ints

    def contradictions(self, n_rows: int) -> Ints:
        """Positions of the cannot-links that lie inside a chunklet."""
        chunklet = components(self.must, n_rows)
        return np.flatnonzero(chunklet[self.cannot[:, 0]] == chunklet[self.cannot[:, 1]])
