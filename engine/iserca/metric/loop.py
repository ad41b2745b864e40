"""The ISERCA loop, without scikit-learn's validation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.edits import Settings
from iserca.links import Links
from iserca.metric.baselines import principal
from iserca.metric.blend import Blend, starting_map
from iserca.metric.boosting import Round, boost, similarity_change, similarity_factor
from iserca.metric.chunklets import Chunklets, find_chunklets
from iserca.metric.frame import Frame, on_leading_axes
from iserca.metric.growth import grow
from iserca.metric.linear_map import LinearMap
from iserca.metric.mmc import mmc
from iserca.metric.rca import rca
from iserca.metric.recipe import DEFAULT, PUBLISHED, Recipe
from iserca.metric.sample import Sample, prepare

__all__ = ["Sample", "Step", "Trace", "iterate", "prepare"]

SIZES = (2, 3, 4, 6, 9, 14)  # mixtures to try when the number of groups is not known
SETTLED = 0.02  # a root mean square change in the similarity this small moves no chunklet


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


def iterate(
    sample: Sample, links: Links, settings: Settings, recipe: Recipe | None = None
) -> Iterator[Step]:
    """Learn from links that hold no contradiction, yielding the space after each iteration."""
    recipe = recipe or (PUBLISHED if settings.published else DEFAULT)
    max_iter = recipe.max_iter if settings.max_iter is None else settings.max_iter
    rng = np.random.default_rng([settings.seed, 1])

    chunklets = find_chunklets(links, rng)  # step 1
    unlinked = np.flatnonzero(~np.isin(sample.landmarks, chunklets.rows))[: recipe.n_unlinked]
    rows = np.concatenate([chunklets.rows, sample.landmarks[unlinked]])
    given = chunklets.with_singles(len(rows))
    factor: Floats = np.empty((len(rows), 0))
    start = starting_map(sample) if recipe.extractor == "blend" else principal(sample)
    trace = Trace(rows, chunklets, start, (), factor, given)
    if len(chunklets.rows) == 0:
        yield Step(trace.before, 0, True, trace)
        return

    frame, points, extract = _extractor(recipe, sample, rows, chunklets, rng)
    in_must_links = chunklets.sizes[chunklets.sizes > 1].sum()
    too_few = recipe.least_ratio > 0 and in_must_links <= recipe.least_ratio * len(rows)
    transform = np.eye(points.shape[1]) if too_few else extract(given)  # step 2
    step = Step(frame.linear_map(transform), 0, max_iter == 0, trace)
    yield step

    sizes = [min(settings.n_groups, len(rows))] * recipe.n_starts if settings.n_groups else SIZES
    while not step.settled:
        space = on_leading_axes(points @ transform, recipe.n_axes)
        fit = partial(recipe.grouper, space, chunklets, sizes, rng)
        rounds = boost(fit, len(rows), chunklets, recipe.n_rounds)  # step 3
        earlier, factor = factor, similarity_factor(rounds)
        grown = grow(factor, chunklets, recipe.threshold)  # step 4
        if factor.size:
            transform = extract(grown)  # step 5
        settled = step.iteration + 1 >= max_iter or similarity_change(earlier, factor) < SETTLED
        trace = Trace(rows, chunklets, step.map, rounds, factor, grown)
        step = Step(frame.linear_map(transform), step.iteration + 1, settled, trace)
        yield step


def _extractor(
    recipe: Recipe, sample: Sample, rows: Ints, chunklets: Chunklets, rng: np.random.Generator
) -> tuple[Frame, Floats, Callable[[Ints], Floats]]:
    """A frame, the rows in it, and a function from each row's chunklet to a transform of it."""
    if recipe.extractor == "blend":
        blend = Blend(sample, rows, chunklets, rng)
        return blend.frame, blend.points, blend
    points = sample.place(rows)
    if recipe.extractor == "mmc":
        return sample, points, partial(mmc, points, cannot=chunklets.cannot)
    return sample, points, partial(rca, points)
