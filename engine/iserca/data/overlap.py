"""Which rows of a file a project holds already, as when its source file has grown."""

from collections.abc import Sequence

import numpy as np

from iserca.arrays import Ints, Mask


def known_rows(new: Ints, batches: Sequence[Ints], has_ids: bool) -> Mask:
    """Whether each new row is an old one again. All are hashes, the old by the file they came in.

    Rows can be equal by chance, as the answers to a short survey are. So without ids, equal rows
    count as the same only if there are more than chance explains, or they repeat a file in order.
    """
    distinct, counts = np.unique(np.concatenate(batches), return_counts=True)
    at = np.minimum(np.searchsorted(distinct, new), len(distinct) - 1)
    is_equal: Mask = (distinct[at] == new) & (_occurrence(new) < counts[at])
    # Good and Turing: a fresh row is new about as often as an old one is the only of its kind.
    by_chance = len(new) * (1 - (counts == 1).sum() / (counts.sum() + 1))
    if has_ids or is_equal.sum() > by_chance + 3 * np.sqrt(by_chance):
        return is_equal
    repeated = 0
    for batch in batches:
        if np.array_equal(new[repeated : repeated + len(batch)], batch):
            repeated += len(batch)
    return np.arange(len(new)) < repeated


def _occurrence(values: Ints) -> Ints:
    """How often each value has come before."""
    order = np.argsort(values, kind="stable")
    earlier = np.empty(len(values), np.intp)
    earlier[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return earlier
