"""Gives each chunklet a group, breaking no link, and founds a group where none fits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from iserca.arrays import Floats, Ints, Mask
from iserca.labeling.kernels import softmax

RULED_OUT = -1e4  # the log odds of a group that a link forbids
FIRM_SIZE = 3  # a chunklet with this many more rows is seated surely enough to learn from
STUBBORN = 0.9  # the chance that a rival which is yet to be seated goes where it seems to belong
MOST_VACANCY = 0.08  # of score. With more, a group would lose rows by gaining its first label
LOOSE_SAY = 0.6  # of its target is what a loose chunklet teaches: it may hold a stray


@dataclass(frozen=True)
class Odds:
    """How scores become probabilities."""

    sharpness: float  # log odds for each unit of score
    trust: float  # a cluster's score, where a label's is 1
    novelty: float = 0  # log odds for a group that has no training row yet
    caution: float = 0  # more of those, before an anchored chunklet joins a group unasked

    @property
    def vacancy(self) -> float:
        """The same for a cluster."""
        return min(self.novelty, MOST_VACANCY * self.sharpness)

    def logits(self, scores: Floats, is_led: Mask) -> Floats:
        """With one more column, for a group that is yet to be founded."""
        logits = np.full((*scores.shape[:-1], len(is_led) + 1), self.novelty, np.float32)
        logits[..., :-1] = scores * self.sharpness + self.vacancy * ~is_led
        return logits


@dataclass(frozen=True, eq=False)
class Seating:
    """Groups are the columns of the model's scores."""

    column: Ints  # (chunklets,) or -1
    leader: Ints  # (k,) the chunklet that stands for each column, or -1
    targets: Floats  # (free, k) what the process learns from the free chunklets
    unlinked: Floats  # (free, k) their probabilities, were they parted from no other
    shares: Floats  # (free, k) their probabilities as it is


def rivals_of(apart: Ints, n_chunklets: int) -> csr_array:
    """Row `c` lists the chunklets that differ from chunklet `c`."""
    ends = np.vstack([apart, apart[:, ::-1]])
    return csr_array((np.ones(len(ends), np.float32), ends.T), shape=(n_chunklets, n_chunklets))


def rivals_to(rivals: csr_array, chunklet: int) -> Ints:
    return np.asarray(rivals.indices[rivals.indptr[chunklet] : rivals.indptr[chunklet + 1]])


def seat(
    free: Ints,
    sizes: Ints,
    n_anchored: int,
    expected: Floats,
    precision: Floats,
    rivals: csr_array,
    column: Ints,
    odds: Odds,
    most: int | None,
) -> Seating:
    """Visit the `free` chunklets in order, each taking the likeliest column that it may.

    Their scores (free, k) are jointly normal, with this mean and precision. `column` has the seats
    of all other chunklets. There are `most` columns unless links prove more.
    """
    column, k, n_given = column.copy(), expected.shape[1], expected.shape[1]
    expected = np.pad(expected, ((0, 0), (0, len(free) + 1)))
    moved, unlinked, shares = np.zeros((3, *expected.shape))
    leader, position = np.full(expected.shape[1], -1), np.full(len(column), -1)
    leader[column[column >= 0]], position[free] = np.flatnonzero(column >= 0), np.arange(len(free))
    for visited, regression in _rounds(precision, n_anchored):
        hopes = expected[:, :k] + regression[:, : visited.start] @ moved[: visited.start, :k]
        claims = np.log1p(-STUBBORN * softmax(odds.logits(hopes, leader[:k] >= 0))[:, :-1])
        for at in visited:
            chunklet, scores = free[at], expected[at, :k] + regression[at] @ moved[:, :k]
            leader[leader == chunklet] = -1
            is_led = leader[:k] >= 0
            logits = odds.logits(scores, is_led)
            # A loose chunklet founds no group unless it must, and a vacated one is used again.
            if at >= n_anchored or (most and k >= most) or not is_led[n_given:].all():
                logits[k] = RULED_OUT / 2
            unlinked[at, : k + 1] = softmax(logits)
            others = rivals_to(rivals, chunklet)
            seats, waiting = column[others], position[others]
            logits[: claims.shape[1]] += claims[waiting[(seats < 0) & (waiting >= 0)]].sum(axis=0)
            logits[seats[seats >= 0]] = RULED_OUT
            shares[at, : k + 1] = softmax(logits)
            if at < n_anchored:
                logits[np.r_[~is_led, True]] += odds.caution
            column[chunklet] = best = logits.argmax()
            if leader[best] < 0:
                leader[best], k = chunklet, max(k, best + 1)
                target = (np.arange(k) == best).astype(float)
            else:  # A guess teaches nothing, but what its links rule out does.
                guess = np.exp((1 - sizes[at]) / FIRM_SIZE) if at < n_anchored else 1
                target = shares[at, :k] + guess * (scores - unlinked[at, :k])
            if at >= n_anchored:
                target = LOOSE_SAY * target + (1 - LOOSE_SAY) * np.pad(scores, (0, k - len(scores)))
            moved[at, :k] = target - expected[at, :k]
    tables = np.array([expected + moved, unlinked, shares], np.float32)[:, :, :k]
    return Seating(column, leader[:k], *tables)


def _rounds(precision: Floats, n_anchored: int) -> Iterator[tuple[range, Floats]]:
    """Whom each round visits, and the weights by which the others' targets move their scores.

    At first each is judged by those before it alone, so that guesses cannot prop each other up,
    and then by the later ones too. The anchored ones are settled before any other has a say.
    """
    count = len(precision)
    root = np.linalg.cholesky(precision[::-1, ::-1])[::-1, ::-1].T  # lower; precision = root' root
    for visited in (range(n_anchored), range(n_anchored, count)):
        if visited:
            both_ways = root[: visited.stop].T @ root[: visited.stop]
            both_ways[visited.stop :] = root[visited.stop :]
            for weights in (root, both_ways):
                yield visited, np.eye(count) - weights / weights.diagonal()[:, None]
