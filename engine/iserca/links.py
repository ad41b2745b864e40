"""Links between rows, the chunklets that they form, and the ways they can contradict."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from iserca.arrays import Ints

MAX_LABELS_APART = 500  # every two labels get a cannot-link, so their number needs a bound
_UNLABELED = ["-1", "-1.0", "", "nan", "<NA>"]  # as text, which is what a mixed list becomes


def as_pairs(pairs: ArrayLike | None, n_rows: int) -> Ints:
    """Validated row numbers, shape (m, 2)."""
    given = np.asarray(list(pairs) if isinstance(pairs, Set | Iterator) else pairs)
    if given.dtype == object:  # None, or pandas' nullable integers
        given = np.array([] if pairs is None else given.tolist())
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
    if not len(must):
        return np.arange(n_rows)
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


def _label_codes(labels: NDArray[np.generic]) -> Ints:
    """A code for each label, and -1 for -1 and for a missing or empty one."""
    if labels.dtype == object:
        labels = np.array(["" if label is None else str(label) for label in labels])
    names, codes = np.unique(labels, return_inverse=True)
    return np.where(np.isin(names.astype(str), _UNLABELED)[codes], -1, codes)


def _label_links(y: Ints) -> tuple[Ints, Ints]:
    """A star of must-links for each label, and cannot-links between the stars' centers."""
    rows = np.flatnonzero(y >= 0)
    _, first, group = np.unique(y[rows], return_index=True, return_inverse=True)
    must = np.c_[rows[first][group], rows]
    a, b = np.triu_indices(min(len(first), MAX_LABELS_APART), 1)
    return must[must[:, 0] != must[:, 1]], np.c_[rows[first][a], rows[first][b]]


def gather_links(
    n_rows: int, y: ArrayLike | None, must_link: ArrayLike | None, cannot_link: ArrayLike | None
) -> Links:
    """Validated links from pairs and from partial labels, where -1 or a gap is unlabeled."""
    must, cannot = as_pairs(must_link, n_rows), as_pairs(cannot_link, n_rows)
    if y is not None:
        labels = np.asarray(y)
        if labels.shape != (n_rows,):
            raise ValueError(f"y needs one label for each of {n_rows} rows, not {labels.shape}.")
        alike, unlike = _label_links(_label_codes(labels))
        must, cannot = np.vstack([must, alike]), np.vstack([cannot, unlike])
    links = Links(must, cannot)
    if len(must) and len(cannot) and len(wrong := links.contradictions(n_rows)):
        a, b = cannot[wrong[0]]
        path = " = ".join(map(str, chain(must, a, b)))
        raise ValueError(f"Rows {a} and {b} are said to differ, but must-links join them: {path}.")
    return links
