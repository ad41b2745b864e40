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
GROWN_SHRINKAGE = 0.25
UNLEARNED_SHARE = 0.1  # keeps the local detail that no link speaks of

# Where groups overlap or bend, no few directions separate them, and dropping the others costs
# purity. So the starting space keeps up to this share, as the held-out score a link falls from
# that of clean groups to that of overlapping ones.
MOST_KEPT, CLEAN, OVERLAPPING = 0.5, 0.9, 0.6
BENEFIT_OF_DOUBT = 3  # links' worth, so that the first few visibly move the space
FEW_DIMENSIONS = 7  # with many more, the starting space is mostly noise and is not worth keeping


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
        self._scale_free = weights[0]

        quality = (weights @ scores + CLEAN * BENEFIT_OF_DOUBT) / (n_links + BENEFIT_OF_DOUBT)
        overlap = np.interp(quality, [OVERLAPPING, CLEAN], [1, 0.1])
        self._kept = overlap * min(
            MOST_KEPT, 1 / (1 + (candidates.dimension / FEW_DIMENSIONS) ** 2)
        )

    def __call__(self, ids: Ints) -> Floats:
        """The transform (p, p) for these chunklets, given or grown."""
        metric, candidates = self._from_links, self._candidates
        within, freedom = within_scatter(self._points, ids)
        if freedom > self._n_given:
            grown = candidates.discriminant(within, freedom, GROWN_SHRINKAGE)
            grown = _mix(grown, candidates.scale_free(within, freedom), self._scale_free)
            metric = _mix(metric, grown, GROWN_SHARE)
        metric = _mix(metric, (candidates.plain + candidates.local) / 2, UNLEARNED_SHARE)
        return np.linalg.cholesky(_mix(metric, candidates.standard, self._kept) * self._size)


def _mix(metric: Floats, other: Floats, share: float) -> Floats:
    return (1 - share) * metric + share * other
