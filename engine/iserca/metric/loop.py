"""The ISERCA loop, without scikit-learn's validation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.edits import Settings
from iserca.links import Links
from iserca.metric.baselines import principal
from iserca.metric.boosting import Round, boost, similarity_change, similarity_factor
from iserca.metric.chunklets import Chunklets, find_chunklets
from iserca.metric.growth import grow
from iserca.metric.linear_map import LinearMap
from iserca.metric.mixture import fit_mixtures
from iserca.metric.rca import rca
from iserca.metric.sample import Sample, prepare

__all__ = ["Sample", "Step", "Trace", "iterate", "prepare"]

N_UNLINKED = 600
SIZES = (2, 3, 5, 8, 12)


@dataclass(frozen=True, eq=False)
class Trace:
    """What one iteration did. Its row numbers are positions in `rows`."""

    rows: Ints  # (n,) row numbers in the data: the linked rows, then landmarks
    chunklets: Chunklets  # step 1: `.ids` for the leading rows, `.must`, `.cannot`
    before: LinearMap  # the space that the iteration started in
    rounds: tuple[Round, ...]  # step 3; none in iteration 0
    similarity: Floats  # (n, f) `F`, where the similarity is `F @ F.T`
    grown: Ints  # (n,) step 4: the chunklet of each row, where a lone row is one of its own


@dataclass(frozen=True, eq=False)
class Step:
    """The space after an iteration. Iteration 0 has used the links alone (step 2)."""

    map: LinearMap
    iteration: int
    settled: bool  # this is the last step
    trace: Trace


def iterate(sample: Sample, links: Links, settings: Settings) -> Iterator[Step]:
    """Learn from links that hold no contradiction, yielding the space after each iteration."""
    rng = np.random.default_rng([settings.seed, 1])
    chunklets = find_chunklets(links, rng)
    unlinked = np.flatnonzero(~np.isin(sample.landmarks, chunklets.rows))[:N_UNLINKED]
    rows = np.r_[chunklets.rows, sample.landmarks[unlinked]]
    points = np.vstack([sample.scaled(chunklets.rows) @ sample.basis, sample.points[unlinked]])
    max_iter = 3 if settings.max_iter is None else settings.max_iter
    ridge = 1e-3 if settings.published else 0.5

    grown = chunklets.with_singles(len(rows))
    factor: Floats = np.empty((len(rows), 0))
    transform = rca(points, grown, ridge)
    settled = len(chunklets.rows) == 0 or max_iter == 0
    trace = Trace(rows, chunklets, principal(sample), (), factor, grown)
    step = Step(sample.linear_map(transform), 0, settled, trace)
    yield step
    while not step.settled:
        space = points @ transform

        def fit(weights: Floats, space: Floats = space) -> Floats:
            size = settings.n_groups or int(rng.choice(SIZES))
            posteriors: Floats = fit_mixtures(space, weights, chunklets, [size], rng)[0].T
            return posteriors

        rounds = boost(fit, len(rows), chunklets, 5)
        earlier, factor = factor, similarity_factor(rounds)
        grown = grow(factor, chunklets)
        transform = rca(points, grown, ridge)
        settled = step.iteration + 1 >= max_iter or similarity_change(earlier, factor) < 0.02
        trace = Trace(rows, chunklets, step.map, rounds, factor, grown)
        step = Step(sample.linear_map(transform), step.iteration + 1, settled, trace)
        yield step
