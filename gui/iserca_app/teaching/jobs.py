"""What the teaching tools have computed in the workers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from iserca.arrays import Floats, Ints
from iserca.projection.layout import on_map
from iserca.spaces import Space
from iserca.study.answerer import Answerer, Plan
from iserca.study.stages import Stage, tell_stages
from iserca_app.jobs.messages import Basis
from iserca_app.jobs.slow import kept_features

if TYPE_CHECKING:
    from iserca_app.jobs.mirror import Mirror


def stages(mirror: Mirror) -> list[list[Stage]]:
    steps = list(mirror.labeler.iterate())
    maps = [steps[0].trace.before, *(step.map for step in steps)]
    scores = mirror.scorer.purity(maps, [Space.ISERCA]).iterations
    purities = [scores[at].p7 if scores else None for at in range(len(maps))]
    return tell_stages(steps, lambda each: on_map(each.apply(mirror.X, 2)), purities)


def unlearned_axes(mirror: Mirror) -> Floats:
    return on_map(mirror.layouts.linear_map(Space.PCA).apply(mirror.X, 2))


def neighbors(mirror: Mirror, row: int, spaces: tuple[Space, ...]) -> list[Ints]:
    return [mirror.layouts.neighbors(row, space, 7) for space in spaces]


def quality(mirror: Mirror) -> float | None:
    return mirror.scorer.agreement(mirror.labeler.labels())


def runs(
    basis: Basis, classes: Ints, plans: Sequence[Plan], n_answers: int, n_runs: int
) -> Iterator[tuple[str, list[float]]]:
    """Each plan's name with the label quality after 0, 1, ... answers, a seed at a time."""
    from iserca.labeling.labeler import Labeler
    from iserca_app.jobs.scoring import PurityScorer

    features, settings = kept_features(basis), basis.setup.settings
    for seed in range(settings.seed, settings.seed + n_runs):
        for plan in plans:
            labeler = Labeler(features.X, features.scale, settings=replace(settings, seed=seed))
            scorer = PurityScorer(labeler, basis.setup.truth, classes)
            answerer = Answerer(classes, seed)
            curve = [scorer.agreement(labeler.labels()) or 0.0]
            for turn in range(n_answers):
                taken = labeler.annotations.pairs
                if edit := answerer.next_edit(plan, turn, labeler.question(), taken):
                    labeler.apply(edit)
                curve.append(scorer.agreement(labeler.labels()) or 0.0)
            yield plan.name, curve
