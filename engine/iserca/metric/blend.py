"""Steps 2 and 5 by default: an average of RCA metrics, weighted by cross-validation."""

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.metric.baselines import principal
from iserca.metric.candidates import Candidates, informative_columns, link_scatters
from iserca.metric.chunklets import Chunklets
from iserca.metric.frame import MAX_AXES
from iserca.metric.linear_map import LinearMap
from iserca.metric.rca import within_scatter
from iserca.metric.sample import Sample
from iserca.metric.validation import held_out_scores

# A lead of this times sqrt(links), near one standard error, multiplies a weight by e.
TEMPERATURE = 0.4
# The more directions neighbors differ in, the less a few links can overrule them. The smoothed
# metric's prior odds are even at this dimension, and follow this power of it, up to a bound that
# lets enough links turn the space across the clusters.
HIGH_DIMENSION, PRIOR_POWER, MOST_ODDS = 60, 8, 15
GROWN_SHARE = 0.5  # grown chunklets are many but only guessed, so the links keep an equal say
GROWN_SHRINKAGE = 0.25
UNLEARNED_SHARE = 0.1  # keeps the local detail that no link speaks of

# Where groups overlap or bend, no few directions separate them, and dropping the others costs
# purity. So the standardized space keeps up to this share, as the held-out score a link falls from
# that of clean groups to that of overlapping ones.
MOST_KEPT, CLEAN, OVERLAPPING = 0.5, 0.9, 0.6
PRIOR_LINKS = 3  # that the groups are clean, so that the first few links visibly move the space
FEW_DIMENSIONS = 7  # with many more, the standardized space is mostly noise


def starting_map(sample: Sample) -> LinearMap:
    """The space before any link: smoothed in high dimension, else the standardized columns."""
    if sample.smoothing.dimension < HIGH_DIMENSION:
        return principal(sample)
    transform, variances = sample.smoothing.axes * sample.smoothing.weights, sample.robust.variances
    size = np.sqrt(variances.sum() / (variances @ transform**2).sum())
    return sample.robust.linear_map(transform * size)


class Blend:
    """Learns from the links once, then adds what each iteration's grown chunklets show.

    Links are too few to estimate a scatter on all of `frame`, so the candidates work on its
    leading axes. Only the smoothed metric, which all rows inform, spans the rest.
    """

    def __init__(
        self, sample: Sample, rows: Ints, chunklets: Chunklets, rng: np.random.Generator
    ) -> None:
        robust, n_linked = sample.robust, len(chunklets.rows)
        leading = robust.leading(MAX_AXES)
        columns = informative_columns(leading, chunklets)
        self.frame, leading = robust.including(columns), leading.including(columns)
        self.points = self.frame.place(rows)
        self._to_leading = self.frame.basis.T @ leading.basis
        to_whitened = self.frame.basis.T @ robust.basis @ sample.smoothing.axes
        self._narrow, wide = self.points @ self._to_leading, self.points @ to_whitened
        self._candidates = candidates = Candidates(leading, sample.neighbors)
        self._n_given = len(chunklets.must)

        def from_links(used: Mask) -> Floats:
            return candidates.from_links(*link_scatters(self._narrow[:n_linked], chunklets, used))

        def smoothed(used: Mask) -> Floats:
            ids = np.unique(chunklets.ids[used], return_inverse=True)[1]
            return sample.smoothing.metric(*within_scatter(wide[:n_linked][used], ids))[None]

        scores = held_out_scores([(from_links, self._narrow), (smoothed, wide)], chunklets, rng)
        n_links = (len(chunklets.must) + len(chunklets.cannot)) / 2
        log_odds = scores / (TEMPERATURE * np.sqrt(n_links))
        prior = min((sample.smoothing.dimension / HIGH_DIMENSION) ** PRIOR_POWER, MOST_ODDS)
        log_odds[-1] += np.log(prior * (len(scores) - 1))
        weights = np.exp(log_odds - log_odds.max()) + 1e-12
        weights /= weights.sum()
        self._smoothed_share = weights[-1]
        everything, others = np.ones(n_linked, bool), weights[:-1] / weights[:-1].sum()
        self._smoothed = to_whitened @ smoothed(everything)[0] @ to_whitened.T
        self._smoothed /= self._smoothed.diagonal() @ self.frame.variances
        self._from_links = np.tensordot(others, from_links(everything), 1)
        self._scale_free = others[0]

        quality = (weights @ scores + CLEAN * PRIOR_LINKS) / (n_links + PRIOR_LINKS)
        overlap = np.interp(quality, [OVERLAPPING, CLEAN], [1, 0.1])
        self._kept = overlap * min(
            MOST_KEPT, 1 / (1 + (candidates.dimension / FEW_DIMENSIONS) ** 2)
        )

    def __call__(self, ids: Ints) -> Floats:
        """The transform of `frame` for these chunklets, given or grown."""
        metric, candidates, lift = self._from_links, self._candidates, self._to_leading
        within, freedom = within_scatter(self._narrow, ids)
        if freedom > self._n_given:
            grown = candidates.discriminant(within, freedom, GROWN_SHRINKAGE)
            grown = _mix(grown, candidates.scale_free(within, freedom), self._scale_free)
            metric = _mix(metric, grown, GROWN_SHARE)
        metric = _mix(metric, (candidates.plain + candidates.local) / 2, UNLEARNED_SHARE)
        metric = _mix(lift @ metric @ lift.T, self._smoothed, self._smoothed_share)
        metric = _mix(metric, lift @ candidates.standard @ lift.T, self._kept)
        ridge = 1e-10 * metric.diagonal().max() * np.eye(len(metric))
        return np.linalg.cholesky((metric + ridge) * self.frame.variances.sum())


def _mix(metric: Floats, other: Floats, share: float) -> Floats:
    return (1 - share) * metric + share * other
