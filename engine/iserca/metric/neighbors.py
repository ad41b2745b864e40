"""Exact nearest neighbors, in blocks."""

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.cancel import checkpoint

ROWS_AT_ONCE = 256
CANDIDATES_AT_ONCE = 4096  # with the above, a block of distances fits the processor's cache


def nearest(space: Floats, rows: Ints, k: int) -> Ints:
    """The `k` other rows closest to each of `rows`, closest first, shape (len(rows), k).

    With `k` rows or fewer in the space, all the others.
    """
    k = min(k, len(space) - 1)
    found = np.empty((len(rows), k), np.intp)
    if found.size == 0:
        return found
    # One product gives |c|^2 / 2 - x.c, which orders the candidates c as distance from x does.
    center = np.median(space[:: len(space) // 256 + 1], axis=0)
    candidates = np.empty((len(space), space.shape[1] + 1), np.float32)
    np.subtract(space, center, out=candidates[:, :-1], casting="same_kind")
    candidates[:, -1] = np.einsum("ij,ij->i", candidates[:, :-1], candidates[:, :-1]) / 2
    for start in range(0, len(rows), ROWS_AT_ONCE):
        block = slice(start, start + ROWS_AT_ONCE)
        found[block] = _search(candidates, np.asarray(rows[block]), k)
    return found


def _search(candidates: Floats, rows: Ints, k: int) -> Ints:
    """Scan the candidates, keeping only those that beat a row's k-th best so far."""
    queries = -candidates[rows]
    queries[:, -1] = 1
    size = max(CANDIDATES_AT_ONCE, k + 1)
    each = np.arange(len(rows))
    best: Ints = np.empty((len(rows), 0), np.intp)
    best_gaps: Floats = np.empty((len(rows), 0), np.float32)
    for start in range(0, len(candidates), size):
        checkpoint()
        gaps = queries @ candidates[start : start + size].T
        inside = (rows >= start) & (rows < start + size)
        gaps[inside, rows[inside] - start] = np.inf
        if start == 0:
            best = np.argpartition(gaps, k - 1, axis=1)[:, :k]
            best_gaps = np.take_along_axis(gaps, best, axis=1)
            closer = each[:0]
        else:
            closer = np.flatnonzero(gaps < best_gaps[:, -1:])
        owners, columns = np.divmod(closer, gaps.shape[1])
        owners = np.r_[each.repeat(k), owners]
        all_gaps = np.r_[best_gaps.ravel(), gaps.ravel()[closer]]
        order = np.lexsort((all_gaps, owners))
        kept = order[np.searchsorted(owners[order], each)[:, None] + np.arange(k)]
        best, best_gaps = np.r_[best.ravel(), start + columns][kept], all_gaps[kept]
    return best
