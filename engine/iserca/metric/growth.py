"""Step 4: join very similar rows into larger chunklets."""

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.metric.chunklets import Chunklets, group_means

MAX_LEADERS = 64  # later leaders gather only a few rows each


def grow(factor: Floats, chunklets: Chunklets, threshold: float) -> Ints:
    """The grown chunklet of each row, shape (n,), numbered from 0.

    The surest chunklet gathers all that are similar enough to it, closest first and never
    across a cannot-link; then the surest of the rest does, and so on.
    """
    ids = chunklets.with_singles(len(factor))
    profiles = group_means(factor, ids)
    sureness = np.einsum("ij,ij->i", profiles, profiles)
    rivals: dict[int, set[int]] = {}
    for a, b in chunklets.apart.tolist():
        rivals.setdefault(a, set()).add(b)
        rivals.setdefault(b, set()).add(a)

    leaders, free = np.arange(len(profiles)), np.ones(len(profiles), bool)
    for _ in range(MAX_LEADERS):
        leader = int((sureness * free).argmax())
        if not free[leader] or sureness[leader] < threshold:
            break
        similarity = profiles @ profiles[leader]
        joins = free & (similarity >= threshold)
        joins[leader] = True
        barred = set(rivals.get(leader, ()))
        linked = np.flatnonzero(joins[: len(chunklets.sizes)])
        for member in linked[np.argsort(-similarity[linked], kind="stable")].tolist():
            if member in barred:
                joins[member] = False
            else:
                barred.update(rivals.get(member, ()))
        leaders[joins] = leader
        free &= ~joins
    return np.unique(leaders, return_inverse=True)[1][ids]
