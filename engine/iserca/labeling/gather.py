"""Gathers chunklets into groups, with no number of groups given."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.labeling.kernels import softmax

POPULARITY = 0.7  # a group draws rows by this power of its size: questions skew the sizes
RULED_OUT = -20.0  # the score that a different-link takes away
SKETCHED, LEAN, RIVAL = 5.0, 1.0, 0.9
MAX_GUESSED = 30  # groups that are founded without links to prove them


@dataclass(frozen=True, eq=False)
class Gathering:
    """Each group has a founding chunklet, which the others may belong with."""

    founders: Ints  # (k,)
    scores: Floats  # (c, k + 1) for each group and a new one, before the links to founders
    denials: Floats  # (c, k) different-links to each founder

    @property
    def is_founder(self) -> Mask:
        return np.isin(np.arange(len(self.scores)), self.founders)

    def chances(self, scores: Floats | None = None) -> Floats:
        """Of each group and a new one, shape (c, k + 1). A founder is sure of its own."""
        scores = (self.scores if scores is None else scores).copy()
        scores[:, :-1] += RULED_OUT * (self.denials > 0)
        chances = softmax(scores)
        chances[self.founders] = np.eye(len(self.founders), scores.shape[1])
        return chances


def gather(
    support: Floats,
    sizes: Ints,
    apart: Floats,
    named: Mask,
    novelty: float,
    most: int | None,
    leaning: Floats | None,
) -> Gathering:
    """Found groups until every chunklet is likelier in one of them than in a new one.

    `support[a, b]` is the score that chunklet a gets for the group of b, `apart` counts the
    different-links between them, and `novelty` is the score of a new group.
    """
    founders = np.flatnonzero(named).tolist()
    if leaning is None:
        for chunklet in np.argsort(-sizes, kind="stable").tolist():
            if not named[chunklet] and apart[chunklet, founders].all():
                founders.append(chunklet)
    else:
        home = leaning.argmax(axis=1)
        for chunklet in np.argsort(-sizes * leaning.max(axis=1) ** 2, kind="stable").tolist():
            if home[chunklet] not in home[founders]:
                founders.append(chunklet)
        novelty -= SKETCHED
    limit = len(founders) + MAX_GUESSED if most is None else most
    while True:
        gathering = _settle(np.array(founders), support, sizes, apart, novelty, leaning)
        chances = gathering.chances()
        lead = chances[:, -1] - chances[:, :-1].max(axis=1)
        if lead.max() <= 0 or len(founders) >= limit:
            return gathering
        founders.append(int(lead.argmax()))


def _settle(
    founders: Ints,
    support: Floats,
    sizes: Ints,
    apart: Floats,
    novelty: float,
    leaning: Floats | None,
) -> Gathering:
    """Let the other chunklets lean on each other, by a few rounds of mean field."""
    denials = apart[:, founders]
    member = np.zeros(denials.shape)
    prior = POPULARITY * np.log(sizes[founders])
    if leaning is not None:
        prior = LEAN * np.log(leaning @ leaning[founders].T + 0.02)
        member = softmax(prior + RULED_OUT * (denials > 0))
    among = (apart > 0).astype(float)
    among[:, founders] = 0
    for _ in range(3):
        member[founders] = np.eye(len(founders))
        scores = support @ member + prior + among @ np.log(1 - RIVAL * member)
        member = softmax(scores + RULED_OUT * (denials > 0))
    return Gathering(founders, np.column_stack([scores, np.full(len(scores), novelty)]), denials)
