"""A run of the loop, told one stage at a time. All figures come from that run's own trace."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.errors import counted
from iserca.metric.linear_map import LinearMap

if TYPE_CHECKING:
    from iserca.metric.boosting import Round
    from iserca.metric.loop import Step, Trace

_HEAT_MAP_ROWS = 150  # so that a cell is still a pixel or two wide
_FLAT = 1e-3  # an ellipse with its axes in this ratio is a line


@dataclass(frozen=True, eq=False)
class Stage:
    """One picture. A stage that repeats is a list of these, to slide through."""

    title: str
    text: str
    formula: str  # in HTML; it explains each symbol that it is the first to use
    points: Floats  # (all rows, 2) the space that this stage happens in
    purity: float | None  # of that space, where there is a truth
    rows: Ints  # the rows in play; the others are faded
    chunklets: Sequence[Ints] = ()  # row numbers, to be outlined
    scatter: bool = False  # the ellipse of those chunklets
    mixture: "tuple[Floats, Floats] | None" = None  # each row's posteriors and weight
    missed: Ints = field(default_factory=lambda: np.empty((0, 2), int))  # (m, 2) row numbers
    similarity: Floats | None = None  # between some rows, sorted by group


def tell_stages(
    steps: Sequence["Step"], place: Callable[[LinearMap], Floats], purities: Sequence[float | None]
) -> list[list[Stage]]:
    """`place` gives the map of all rows in a space. `purities` start with that before any link."""
    place = cache(place)
    stages = [[stage] for stage in _from_links(steps[0], place, *purities[:2])]
    if len(steps) > 1:
        trace = steps[1].trace
        base = Stage("", "", "", place(trace.before), purities[1], trace.rows)
        stages.append([_mixture(base, trace.rounds, at) for at in range(len(trace.rounds))])
        stages += [[stage] for stage in _growth(base, trace)]
        stages.append([_new_space(base, step, place(step.map), purities) for step in steps[1:]])
    return stages


def scatter_of(points: Floats, chunklets: Sequence[Ints]) -> tuple[Floats, Floats]:
    """Rows less their chunklet's mean, shape (r, 2), and their covariance."""
    residuals = np.vstack([points[rows] - points[rows].mean(axis=0) for rows in chunklets])
    return residuals, residuals.T @ residuals / len(residuals)


def _from_links(
    step: "Step", place: Callable[[LinearMap], Floats], was: float | None, now: float | None
) -> list[Stage]:
    given, before = step.trace.chunklets, place(step.trace.before)
    chunklets = _members(given.rows, given.ids)
    first = Stage(
        "Chunklets",
        "Rows that same-links join, directly or through other rows, form a chunklet: known to be "
        f"of one kind, though not of which. You have {counted(len(chunklets), 'chunklet')}, "
        "outlined here. Rows without a link are faded.",
        "a = b and b = c &nbsp;⇒&nbsp; {a, b, c} is a chunklet",
        before,
        was,
        given.rows,
        chunklets,
    )
    text = (
        "With so few rows linked, the method does not trust them yet, and keeps the space as it is."
        if np.allclose(before, place(step.map))
        else "The loop learns from all columns at once, and these are its two widest axes. Unless "
        "it runs as published, it whitens only partly while links are few."
    )
    learned = replace(first, title="The space from your links", text=text, formula="", purity=now)
    return [first, *_whitening(first), replace(learned, points=place(step.map))]


def _whitening(first: Stage) -> list[Stage]:
    """In the plane of the map, since a few chunklets shrink to points in the whole space."""
    if not first.chunklets:
        return []
    variances, axes = np.linalg.eigh(scatter_of(first.points.astype(float), first.chunklets)[1])
    short, long = np.sqrt(np.maximum(variances, 0))
    is_line = short <= _FLAT * long
    shape = "is only a line" if is_line else f"is {long / short:.1f} times as long as it is wide"
    scatter = replace(
        first,
        title="Scatter within chunklets",
        text=f"Moved to one center, the chunklets spread as this ellipse does. It {shape}. "
        "Rows of one kind differ along its length, so that direction should count for less.",
        formula="C = (1/N) Σ (x − m)(x − m)<sup>T</sup> &nbsp; <i>x is a row, m its chunklet’s "
        "mean, N the number of such rows, C the ellipse</i>",
        scatter=True,
    )
    whitened = replace(
        scatter,
        title="Whitening: Relevant Component Analysis (RCA)",
        text="RCA would squeeze the space until the ellipse is a circle, but a line cannot become "
        "one. Draw another same-link, in another direction."
        if is_line
        else "RCA squeezes the space along the ellipse until it is a circle. That is metric "
        "learning: distances now ignore how a kind varies. Here it acts on this map’s two axes.",
        formula="y = C<sup>−1/2</sup> x &nbsp; <i>y is the row’s new place</i>",
        points=first.points if is_line else first.points @ (axes / np.sqrt(variances)) @ axes.T,
        purity=None,
    )
    return [scatter, whitened]


def _mixture(base: Stage, rounds: Sequence["Round"], at: int) -> Stage:
    one, n_missed = rounds[at], len(rounds[at].missed)
    misses = f"gets {counted(n_missed, 'link')} wrong (glowing)" if n_missed else "meets every link"
    say = f"its say is α = {one.alpha:.2f}" if one.alpha else "is dropped: chance does as well"
    return replace(
        base,
        title=f"Mixture {at + 1} of {len(rounds)}",
        text=f"Now unlinked rows join the linked: this is semi-supervised learning. "
        f"{counted(one.posteriors.shape[1], 'Gaussian')}, the ellipses, are fitted to both. "
        f"This mixture {misses}, and {say}."
        + " Ringed rows weigh more, since earlier mixtures fitted their links badly."
        * (at > 0),
        formula="h(i, j) = Σ<sub>k</sub> O<sub>ik</sub> O<sub>jk</sub> &nbsp; <i>O<sub>ik</sub> is "
        "the chance that row i is in Gaussian k, and h that rows i and j share one</i>",
        mixture=(one.posteriors, one.weights),
        missed=base.rows[one.missed],
    )


def _growth(base: Stage, trace: "Trace") -> list[Stage]:
    similarity = replace(
        base,
        title="Similarity",
        text="The mixtures vote on every pair of rows, and yellow means likely the same kind. The "
        "rows are sorted by group, so clear groups appear as squares.",
        formula="s(i, j) = Σ α h(i, j) / Σ α &nbsp; <i>s is the vote, summed over the mixtures</i>",
        similarity=_heat_map(trace.similarity, trace.grown),
    )
    grown, sizes = _members(trace.rows, trace.grown), trace.chunklets.sizes
    growth = replace(
        base,
        title="Grown chunklets",
        text="Very similar rows are joined as if you had linked them, but never across a "
        f"different-link. Your chunklets held {sizes[sizes > 1].sum():,} rows. "
        f"Now there are {sum(map(len, grown)):,}, in {counted(len(grown), 'chunklet')}.",
        formula="join i and j if s(i, j) is high",
        chunklets=grown,
    )
    return [similarity, growth]


def _new_space(
    base: Stage, step: "Step", points: Floats, purities: Sequence[float | None]
) -> Stage:
    change = (
        "The space is learned again from the grown chunklets, which have many more rows to show "
        "how a kind varies."
        if step.trace.similarity.shape[1]
        else "No mixture did better than chance, so the space stays as it is."
    )
    outcome = "The loop stops here." if step.settled else "The last four stages then repeat in it."
    return replace(
        base,
        title=f"The new space: iteration {step.iteration} of {len(purities) - 2}",
        text=f"{change} {outcome}",
        formula="y = C<sup>−1/2</sup> x &nbsp; <i>as before, with C from the grown chunklets</i>",
        points=points,
        purity=purities[step.iteration + 1],
        chunklets=_members(step.trace.rows, step.trace.grown),
    )


def _members(rows: Ints, ids: Ints) -> list[Ints]:
    """The rows of each chunklet that has several."""
    return [rows[ids == each] for each in np.flatnonzero(np.bincount(ids) > 1)]


def _heat_map(factor: Floats, groups: Ints) -> Floats:
    shown = np.random.default_rng(0).permutation(len(factor))[:_HEAT_MAP_ROWS]
    likeliest = factor[shown].argmax(axis=1) if factor.shape[1] else shown
    is_alone = np.bincount(groups)[groups[shown]] == 1
    shown = shown[np.lexsort((likeliest, np.where(is_alone, 0, groups[shown]), is_alone))]
    return factor[shown] @ factor[shown].T
