"""Gives each chunklet a group, breaking no link, and founds a group where none fits."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from iserca.arrays import Floats, Ints
from iserca.labeling.kernels import sharpness, softmax

RULED_OUT = -1e4  # the score of a group that a link forbids
AT_HOME = 0.3  # the chance, links aside, from which a chunklet may stand for a cluster
FIRM_SIZE = 3  # a chunklet with this many more rows is seated surely enough to learn from


@dataclass(frozen=True, eq=False)
class Seating:
    """Groups are the columns of the model's scores."""

    column: Ints  # (chunklets,) or -1
    shares: Floats  # (free, k) the free chunklets' probabilities, given their links
    targets: Floats  # (free, k) what the process learns from them
    odds: Floats  # (free, k) their probabilities if a new group were open to each, too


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
    """Visit the `free` chunklets twice in order, each taking the likeliest column that it may.

    Their scores (free, k) are jointly normal, with this mean and precision. `column` has the seats
    of all other chunklets. At first each is judged by those before it alone, so that guesses
    cannot prop each other up. There are `most` columns unless links prove more.
    """
    column, k = column.copy(), expected.shape[1]
    root = np.linalg.cholesky(np.linalg.inv(precision))
    expected = np.pad(expected, ((0, 0), (0, len(free))))
    surprises, moved, shares, odds = np.zeros((4, *expected.shape))
    focus, founded = sharpness(k) * sizes**0.25, np.full(len(free), -1)
    for is_first in (True, False):
        is_led = np.isin(np.arange(expected.shape[1]), np.delete(column, free))
        for at, chunklet in enumerate(free.tolist()):
            if is_first:
                shift = root[at, :at] @ surprises[:at, :k]
            else:
                shift = moved[at, :k] - precision[at] @ moved[:, :k] / precision[at, at]
            scores = expected[at, :k] + shift
            options = np.append(scores, RULED_OUT / 2 if most and k >= most else novelty)
            if founded[at] >= 0 and not is_led[founded[at]]:
                options[founded[at]], options[k] = max(scores[founded[at]], novelty), RULED_OUT * 2
            unlinked = softmax(options * focus[at])
            is_closed = np.bincount(taken(rivals, chunklet, column), minlength=k + 1) > 0
            options[is_closed] = RULED_OUT
            column[chunklet] = best = options.argmax()
            odds[at, :k] = softmax(options * focus[at])[:k]
            if best == k:
                scores, founded[at], k = np.append(scores, 0), k, k + 1
            # A guess teaches nothing. What a link rules out does, and so does a group's first row.
            guess = (1 - unlinked[is_closed].sum()) ** 2 * np.exp((1 - sizes[at]) / FIRM_SIZE)
            if not is_led[best] and (best == founded[at] or unlinked[best] > AT_HOME):
                guess, options[best], is_led[best] = 0, -RULED_OUT, True
            shares[at, :k] = softmax(options[:k] * focus[at])
            target = guess * scores + (1 - guess) * shares[at, :k]
            surprises[at, :k] = (target - scores) / root[at, at]
            moved[at, :k] = target - expected[at, :k]
    return Seating(column, *np.array([shares, expected + moved, odds], np.float32)[:, :, :k])
