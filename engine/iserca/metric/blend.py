"""Steps 2 and 5 by default: a blend of RCA metrics, weighed by held-out links."""

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.metric.candidates import Candidates, gather_evidence
from iserca.metric.chunklets import Chunklets
from iserca.metric.frame import Frame
from iserca.metric.rca import within_scatter
from iserca.metric.validation import held_out_scores

TRUST = 2.7  # a lead in score of sqrt(links) / TRUST, near one standard error, is worth a factor e
GROWN_SHARE = 0.5  # grown chunklets are many but only guessed, so the links keep an equal say
GROWN_SHRINKAGE = 0.5
# The unlearned metric keeps a share, because it knows local detail that no link speaks of. The
# share falls from the most to the least as held-out links show that learning gains.
MOST_UNLEARNED, LEAST_UNLEARNED, CLEAR_GAIN = 0.7, 0.06, 0.1
LOCAL_SHARE = 0.3


class Blend:
    """Learns from the links once, then adds what each iteration's grown chunklets show."""

    def __init__(
        self,
        frame: Frame,
        neighbors: Ints,
        points: Floats,
        chunklets: Chunklets,
        rng: np.random.Generator,
    ) -> None:
        self._points, self._size = points, frame.variances.sum()
        self._n_given = len(chunklets.must)
        self._candidates = candidates = Candidates(frame, neighbors)
        linked = points[: len(chunklets.ids)]

        def learn(used: Mask) -> Floats:
            return candidates.from_links(*gather_evidence(linked, chunklets, used))

        scores = held_out_scores(learn, points, chunklets, rng)
        n_links = (len(chunklets.must) + len(chunklets.cannot)) / 2
        weights = np.exp(TRUST * (scores - scores.max()) / np.sqrt(n_links))
        weights /= weights.sum()
        self._from_links = np.tensordot(weights, learn(np.ones(len(linked), bool)), 1)
        gain = max(weights @ scores - scores[-1], 0) / n_links
        doubt = np.exp(-gain / CLEAR_GAIN)
        self._unlearned = LEAST_UNLEARNED + (MOST_UNLEARNED - LEAST_UNLEARNED) * doubt

    def __call__(self, ids: Ints) -> Floats:
        """The transform (p, p) for these chunklets, given or grown."""
        metric, candidates = self._from_links, self._candidates
        within, freedom = within_scatter(self._points, ids)
        if freedom > self._n_given:
            grown = candidates.discriminant(within, freedom, GROWN_SHRINKAGE)
            metric = (1 - GROWN_SHARE) * metric + GROWN_SHARE * grown
        floor = (1 - LOCAL_SHARE) * candidates.plain + LOCAL_SHARE * candidates.local
        metric = (1 - self._unlearned) * metric + self._unlearned * floor
        return np.linalg.cholesky(metric * self._size)
