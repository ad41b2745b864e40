"""The live worker's jobs. Each is given a Mirror that is in step with the window's edits.

The window imports this module to name them, so the learner is imported only where it runs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.cancel import checkpoint
from iserca.edits import Edit
from iserca.session.result import Update
from iserca.spaces import Space
from iserca_app.jobs.messages import Basis, Sync

if TYPE_CHECKING:
    from iserca.evaluation.quality import PurityCheck
    from iserca.links import Links
    from iserca.metric.linear_map import LinearMap
    from iserca.study.stages import Stage
    from iserca_app.jobs.mirror import Mirror

T = TypeVar("T")
_NEIGHBORS_SHOWN = 60


class _Wanted:
    """What the window last asked for. Noting it cannot be canceled, so no request is lost."""

    basis: Basis | None = None
    edits: tuple[Edit, ...] = ()
    mirror: Mirror | None = None


_wanted = _Wanted()


def in_step(sync: Sync, job: Callable[[Mirror], T]) -> T:
    from iserca.saved import follow
    from iserca_app.jobs.mirror import Mirror

    _wanted.edits = _wanted.edits[: sync.keep] + sync.tail
    if sync.basis:
        _wanted.basis, _wanted.mirror = sync.basis, None
    checkpoint()
    assert _wanted.basis
    _wanted.mirror = _wanted.mirror or Mirror(_wanted.basis)
    follow(_wanted.mirror.labeler, _wanted.edits)
    return job(_wanted.mirror)


def refresh(mirror: Mirror, spaces: tuple[Space, ...], question_first: bool) -> Iterator[Update]:
    """Everything that the window shows, with what the user is looking at first."""
    if question_first:
        yield mirror.asked()
        yield mirror.grouped()
    for space in spaces:
        if space != Space.ISERCA:
            yield mirror.baseline_layout(space)
    maps = []
    for step in mirror.labeler.iterate():
        maps.append(step.map)
        if Space.ISERCA in spaces:
            yield mirror.learned_layout(step)
    if not question_first:
        yield mirror.asked()
        yield mirror.grouped()
    yield mirror.scorer.purity(maps, spaces)


def neighbors(mirror: Mirror, row: int, space: Space) -> Ints:
    from iserca.metric.neighbors import nearest

    points = mirror.linear_map(space).apply(mirror.X)
    return np.append(row, nearest(points, np.array([row]), _NEIGHBORS_SHOWN)[0])


def settle(mirror: Mirror) -> None:
    """For a query that only waits until the session has the result of the present edits."""


def linear_map(mirror: Mirror) -> LinearMap:
    return mirror.labeler.linear_map()


def check_purity(mirror: Mirror, n_questions: int) -> PurityCheck:
    return mirror.labeler.check_purity(n_questions)


def links(mirror: Mirror) -> Links:
    return mirror.labeler.links()


def feature(mirror: Mirror, name: str) -> Floats:
    """One feature's values; none if it is not among the kept."""
    features = mirror.features
    if name not in features.names:
        return np.full(len(features.X), np.nan)
    return features.X[:, features.names.index(name)]


def least_typical_first(mirror: Mirror, rows: Ints) -> Ints:
    return mirror.labeler.least_typical_first(rows)


def stages(mirror: Mirror) -> list[Stage]:
    from iserca.study.stages import tell_stages
    from iserca_app.jobs.mirror import on_map

    steps = list(mirror.labeler.iterate())
    return tell_stages(steps, lambda linear_map: on_map(linear_map.apply(mirror.X, 2))[0])
