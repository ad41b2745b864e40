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
    from iserca_app.jobs.mirror import Mirror

T = TypeVar("T")
_NEIGHBORS_SHOWN = 60
_QUICKLY_GROUPED = 100_000  # rows. Labeling more takes seconds, which a drawn link must not wait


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


def refresh(
    mirror: Mirror, spaces: tuple[Space, ...], columns: tuple[str, ...], question_first: bool
) -> Iterator[Update]:
    """What the user waits for, in the order they look at it. No `spaces` means the default."""
    if question_first:
        yield mirror.asked()
        yield mirror.grouped()
    spaces = spaces or (mirror.layouts.default(),)
    for space in spaces:
        yield from mirror.layouts.first(space, columns)
    if not question_first:
        yield mirror.asked()
        if Space.NEIGHBORS in spaces and len(mirror.X) > _QUICKLY_GROUPED:
            yield from mirror.layouts.settle()
        yield mirror.grouped()


def follow_up(mirror: Mirror, spaces: tuple[Space, ...]) -> Iterator[Update]:
    """The rest of a result. It gives way to any other job, and goes on afterwards."""
    if Space.NEIGHBORS in spaces:
        yield from mirror.layouts.settle()
    maps = [step.map for step in mirror.labeler.iterate()]
    yield mirror.scorer.purity(maps, [space.measured for space in spaces or [Space.ISERCA]])


def neighbors(mirror: Mirror, row: int, space: Space) -> Ints:
    return np.insert(mirror.layouts.neighbors(row, space, _NEIGHBORS_SHOWN), 0, row)


def true_neighbors(mirror: Mirror, row: int, spaces: tuple[Space, ...]) -> list[Ints]:
    """In each space, the seven that neighbor purity counts."""
    return [mirror.layouts.neighbors(row, space, 7) for space in spaces]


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
