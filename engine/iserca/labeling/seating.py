"""Gives each chunklet a group, breaking no link, and founds a group where none fits."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from iserca.arrays import Floats, Ints
from iserca.labeling.kernels import softmax

N_SWEEPS = 2
RULED_OUT = -1e4


@dataclass(frozen=True, eq=False)
class Seating:
    column: Ints  # (chunklets,) or -1
    scores: Floats  # (free, k + 1) of the free chunklets, by all others; the last is a new group's
    shares: Floats  # (free, k) their probabilities, given their links


def rivals_of(apart: Ints, n_chunklets: int) -> csr_array:
    """Row `c` lists the chunklets that differ from chunklet `c`."""
    ends = np.vstack([apart, apart[:, ::-1]])
    return csr_array((np.ones(len(ends), np.float32), ends.T), shape=(n_chunklets, n_chunklets))


def taken(rivals: csr_array, chunklet: int, column: Ints) -> Ints:
    """The columns that hold a rival of the chunklet."""
    seats: Ints = column[rivals.indices[rivals.indptr[chunklet] : rivals.indptr[chunklet + 1]]]
    return seats[seats >= 0]


def seat(
    free: Ints,
    scores: Floats,
    start: Floats,
    support: Floats,
    sharpness: Floats,
    rivals: csr_array,
    column: Ints,
    novelty: float,
    most: int | None,
) -> Seating:
    """Visit the `free` chunklets in order, each taking the likeliest column that it may.

    `scores` (free, k) hold while the free chunklets' targets are `start`, and `support[a, b]` is
    how far a's scores follow b's target. `column` has the seats of all other chunklets.
    """
    column, k = column.copy(), scores.shape[1]
    room = ((0, 0), (0, len(free)))
    scores, start = np.pad(scores, room), np.pad(start, room)
    moved = np.zeros_like(start)
    founded = np.full(len(free), -1)
    for at, chunklet in list(enumerate(free.tolist())) * N_SWEEPS:
        options = np.append(scores[at, :k] + support[at] @ moved[:, :k], novelty)
        if most and k >= most:
            options[k] = RULED_OUT / 2
        if founded[at] >= 0:
            options[founded[at]] = max(options[founded[at]], novelty)
            options[k] = RULED_OUT
        options[taken(rivals, chunklet, column)] = RULED_OUT
        column[chunklet] = best = options.argmax()
        shares = softmax(options * sharpness[at])
        if best == k:
            founded[at], k = k, k + 1
        moved[at, :k] = shares[:k] / shares[:k].sum() - start[at, :k]
    scores = scores[:, :k] + support @ moved[:, :k]
    new = np.full(len(free), novelty, np.float32)
    return Seating(column, np.column_stack([scores, new]), (moved + start)[:, :k])
