"""Gives each chunklet a group, breaking no link, and founds a group where none fits."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from iserca.arrays import Floats, Ints
from iserca.labeling.kernels import softmax

N_SWEEPS = 2
FIRM_SIZE = 3
W0 = 0.0
RULED_OUT = -1e4


@dataclass(frozen=True, eq=False)
class Seating:
    column: Ints  # (chunklets,) or -1
    scores: Floats  # (free, k + 1) of the free chunklets, by all others; the last is a new group's
    shares: Floats  # (free, k) their probabilities, given their links
    targets: Floats  # (free, k) what the process learns from them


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
    sizes: Ints,
    expected: Floats,
    precision: Floats,
    rivals: csr_array,
    column: Ints,
    novelty: float,
    most: int | None,
) -> Seating:
    """Visit the `free` chunklets in order, each taking the likeliest column that it may.

    Their scores (free, k) are jointly normal, with this mean and precision. `column` has the seats
    of all other chunklets. Each is judged by those before it, so guesses cannot prop each other up.
    """
    column, k = column.copy(), expected.shape[1]
    n_firm, first_new = column.max(initial=-1) + 1, k
    root = np.linalg.cholesky(np.linalg.inv(precision))
    expected = np.pad(expected, ((0, 0), (0, N_SWEEPS * len(free))))
    surprises, shares, targets = np.zeros((3, *expected.shape))
    focus = sharpness(k) * sizes**0.25
    is_led = np.isin(np.arange(expected.shape[1]), column)
    for step, (at, chunklet) in enumerate(list(enumerate(free.tolist())) * N_SWEEPS):
        if step < len(free):
            scores = expected[at, :k] + root[at, :at] @ surprises[:at, :k]
        else:
            scores = targets[at, :k] - precision[at] @ (targets[:, :k] - expected[:, :k]) / precision[at, at]
            own, column[chunklet] = column[chunklet], -1
            is_led[own] = own in column[free[:at]] or own < n_firm
            if own >= first_new and not is_led[own]: scores[own] = max(scores[own], novelty + 1e-3)
        options = np.append(scores, RULED_OUT / 2 if most and k >= most else novelty)
        unlinked = softmax(options * focus[at])
        options[ruled_out := taken(rivals, chunklet, column)] = RULED_OUT
        column[chunklet] = best = options.argmax()
        if best == k:
            scores, k = np.append(scores, 0), k + 1
        shares[at, :k] = softmax(options[:k] * focus[at])
        # A guess teaches nothing. What a link rules out does, and so does a group's first chunklet.
        guess = is_led[best] * (1 - unlinked[np.unique(ruled_out)].sum()) ** 2 * np.exp((1 - sizes[at]) / FIRM_SIZE) * (1 - W0)
        if not is_led[best]:
            shares[at, :k] = np.arange(k) == best if sizes[at] > 1 or LONE else shares[at, :k]
        targets[at, :k] = guess * scores + (1 - guess) * shares[at, :k]
        surprises[at, :k] = (targets[at, :k] - scores) / root[at, at]
        is_led[best] = True
    targets = targets[:, :k]
    scores = targets - precision @ (targets - expected[:, :k]) / precision.diagonal()[:, None]
    scores = np.column_stack([scores, np.full(len(free), novelty)])
    return Seating(column, scores, shares[:, :k].astype(np.float32), targets.astype(np.float32))

LONE = 1

def sharpness(k: int) -> float:
    """Log odds for each unit of score. More groups leave the right one a smaller lead."""
    return float(3.5 + 1.5 * np.log(k))
