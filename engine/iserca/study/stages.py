"""A run of the loop, told one stage at a time. All figures come from that run's own trace."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.metric.linear_map import LinearMap

if TYPE_CHECKING:
    from iserca.metric.loop import Step, Trace

_HEAT_MAP_ROWS = 150  # so that a cell is still a pixel or two wide
_MOST_ADDED = 600  # pairs drawn


def _no_pairs() -> Ints:
    return np.empty((0, 2), np.intp)


@dataclass(frozen=True, eq=False)
class Stage:
    title: str
    text: str  # two plain sentences
    formula: str  # in HTML
    points: Floats  # (all rows, 2) the space that this stage happens in
    rows: Ints  # the rows that the loop worked on; the arrays below go with these
    colors: Ints  # a chunklet or a mixture's component, or -1
    hulls: bool = False  # around the rows of each color
    ellipse: bool = False  # of the rows' scatter about their color's mean
    weights: Floats | None = None
    missed: Ints = field(default_factory=_no_pairs)  # (m, 2) row numbers
    added: Ints = field(default_factory=_no_pairs)
    similarity: Floats | None = None  # between some rows, sorted by group


def tell_stages(steps: Sequence["Step"], place: Callable[[LinearMap], Floats]) -> list[Stage]:
    """`place` gives the map of all rows in a space."""
    place = cache(place)
    stages = _from_links(steps[0], place)
    for step in steps[1:]:
        before = place(step.trace.before)
        stages += _boosting(step, before) + _growth(step, before, place(step.map))
    for at in range(1, len(stages)):
        stages[at] = replace(
            stages[at], colors=_recolored(stages[at].colors, stages[at - 1].colors)
        )
    return stages


def _recolored(colors: Ints, before: Ints) -> Ints:
    """Renumbered so that each part keeps, if it can, the color that most of its rows just had."""
    n_colors = max(colors.max(), before.max()) + 1
    both = (colors >= 0) & (before >= 0)
    shared = np.zeros((n_colors, n_colors))
    np.add.at(shared, (colors[both], before[both]), 1)
    renumbered = np.full(n_colors + 1, -1)
    for _ in range(n_colors):
        new, old = np.unravel_index(shared.argmax(), shared.shape)
        renumbered[new], shared[new], shared[:, old] = old, -1, -1
    return renumbered[colors]


def _from_links(step: "Step", place: Callable[[LinearMap], Floats]) -> list[Stage]:
    from iserca.metric.rca import rca  # here, since the window imports this module but not SciPy

    trace = step.trace
    before, after = place(trace.before), place(step.map)
    chunklets = Stage(
        "Chunklets",
        "Rows that same-links join, directly or through other rows, form a chunklet. "
        "Each outline is one: known to be of one kind, though not of which.",
        "a = b and b = c &nbsp;⇒&nbsp; {a, b, c} is a chunklet",
        before,
        trace.rows,
        _without_singles(trace.chunklets.with_singles(len(trace.rows))),
        hulls=True,
    )
    scatter = replace(
        chunklets,
        title="Scatter within chunklets",
        text="Slide every chunklet to one center, and the ellipse sums up how its rows spread. "
        "Rows of one kind differ along its long axis, so that direction should count for less.",
        formula="C = (1/N) Σ<sub>j</sub> Σ<sub>i</sub> (x<sub>i</sub> − m<sub>j</sub>)"
        "(x<sub>i</sub> − m<sub>j</sub>)<sup>T</sup>",
        ellipse=True,
    )
    # In the whole space the circle would be lost: a few chunklets shrink to points there.
    in_plane = rca(before[trace.rows].astype(float), trace.chunklets.with_singles(len(trace.rows)))
    whitening = replace(
        scatter,
        title="Whitening (RCA)",
        text="Whitening squeezes the space along the ellipse’s long axis, until it is a circle. "
        "Here RCA does so to the two axes of this map alone, so that you can see it.",
        formula="y = C<sup>−1/2</sup> x",
        points=before @ in_plane,
    )
    text = (
        "With so few rows linked, the method does not trust the ellipse yet. "
        "The space stays as it is until more rows have been joined."
        if np.allclose(before, after)
        else "The loop whitens in all directions at once, and gets this space. The default holds "
        "back while links are few, and stretches what parts the groups."
    )
    first_space = replace(whitening, title="The space from your links", text=text, points=after)
    return [chunklets, scatter, whitening, first_space]


def _boosting(step: "Step", points: Floats) -> list[Stage]:
    trace, stages = step.trace, []
    for number, each in enumerate(trace.rounds, 1):
        n_parts, n_missed = each.posteriors.shape[1], len(each.missed)
        verdict = (
            f"its say is α = {each.alpha:.2f}"
            if each.alpha
            else "it is dropped as no better than chance"
        )
        misses = (
            f"It misses the {n_missed} marked link{'s' * (n_missed > 1)}"
            if n_missed
            else "It meets every link"
        )
        stages.append(
            Stage(
                f"Iteration {step.iteration}: mixture {number} of {len(trace.rounds)}",
                f"A mixture of {n_parts} Gaussians colors linked and unlinked rows alike, and "
                f"larger points weigh more. {misses}, and {verdict}.",
                "h(i, j) = Σ<sub>k</sub> O<sub>ik</sub> O<sub>jk</sub>, where O<sub>ik</sub> "
                "is the chance that row i has color k",
                points,
                trace.rows,
                each.posteriors.argmax(axis=1),
                weights=each.weights,
                missed=trace.rows[each.missed],
            )
        )
    return stages


def _growth(step: "Step", before: Floats, after: Floats) -> list[Stage]:
    trace, prefix = step.trace, f"Iteration {step.iteration}: "
    grown = _without_singles(trace.grown)
    added = _added_pairs(trace, before)
    similarity = Stage(
        prefix + "similarity",
        "The mixtures vote on each pair of rows, and bright means likely the same kind. "
        "The matrix shows a sample sorted by group, so clear groups appear as bright squares.",
        "s(i, j) = Σ<sub>t</sub> α<sub>t</sub> h<sub>t</sub>(i, j) / Σ<sub>t</sub> α<sub>t</sub>",
        before,
        trace.rows,
        grown,
        similarity=_heat_map(trace.similarity, grown),
    )
    growth = Stage(
        prefix + "new pairs",
        f"Very similar rows are joined as if you had linked them: {len(added):,} thin lines here. "
        "No chunklet may grow across one of your different-links.",
        "join i and j if s(i, j) is high and no cannot-link parts them",
        before,
        trace.rows,
        grown,
        added=added[:_MOST_ADDED],
    )
    outcome = "The loop stops here." if step.settled else "The loop now goes round again in it."
    change = (
        "RCA runs again on the grown chunklets, which show the scatter better than your links "
        "alone, and gives this space."
        if trace.similarity.shape[1]
        else "No mixture did better than chance, so the space stays as it is."
    )
    new_space = replace(
        growth,
        title=prefix + "the new space",
        text=f"{change} {outcome}",
        formula="y = C<sup>−1/2</sup> x, with C from the grown chunklets",
        points=after,
        added=_no_pairs(),
        ellipse=True,
    )
    return [similarity, growth, new_space]


def _without_singles(chunklets: Ints) -> Ints:
    """Renumbered by size from 0, with -1 for a row that is alone."""
    _, ids, sizes = np.unique(chunklets, return_inverse=True, return_counts=True)
    rank = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes[ids] > 1, rank[ids], -1)


def _heat_map(factor: Floats, groups: Ints) -> Floats:
    shown = np.random.default_rng(0).permutation(len(factor))[:_HEAT_MAP_ROWS]
    likeliest = factor[shown].argmax(axis=1) if factor.shape[1] else shown
    shown = shown[np.lexsort((likeliest, groups[shown], groups[shown] < 0))]
    return factor[shown] @ factor[shown].T


def _added_pairs(trace: "Trace", points: Floats) -> Ints:
    """One pair for each join: from the first row of a chunklet to the nearest earlier fellow."""
    given, placed = trace.chunklets.with_singles(len(trace.rows)), points[trace.rows]
    pairs = []
    for first in np.unique(given, return_index=True)[1]:
        fellows = np.flatnonzero(trace.grown[:first] == trace.grown[first])
        if len(fellows):
            pairs.append(
                (first, fellows[((placed[fellows] - placed[first]) ** 2).sum(axis=1).argmin()])
            )
    return trace.rows[np.array(pairs, np.intp).reshape(-1, 2)]
