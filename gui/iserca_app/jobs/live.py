"""The live worker's jobs. It holds a disposable Labeler, which each job first brings in step."""

from collections.abc import Iterator

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.cancel import checkpoint
from iserca.edits import Edit
from iserca.evaluation.quality import AccuracyCheck, PurityCheck
from iserca.exchange.export import Labels
from iserca.links import Links
from iserca.metric.linear_map import LinearMap
from iserca.metric.neighbors import nearest
from iserca.spaces import Space
from iserca.study.stages import Stage, tell_stages
from iserca_app.jobs.messages import Grouped, Source, Sync, Update
from iserca_app.jobs.mirror import Mirror, on_map

_NEIGHBORS_SHOWN = 60


class _Wanted:
    """What the window last asked for. Noting it cannot be canceled, so no request is lost."""

    source: Source | None = None
    edits: tuple[Edit, ...] = ()
    mirror: Mirror | None = None


_wanted = _Wanted()


def _in_step(sync: Sync) -> Mirror:
    _wanted.edits = _wanted.edits[: sync.keep] + sync.tail
    if sync.source:
        _wanted.source, _wanted.mirror = sync.source, None
    checkpoint()
    assert _wanted.source
    _wanted.mirror = _wanted.mirror or Mirror(_wanted.source)
    _wanted.mirror.follow(_wanted.edits)
    return _wanted.mirror


def refresh(sync: Sync, spaces: tuple[Space, ...], question_first: bool) -> Iterator[Update]:
    """Everything that the window shows, with what the user is looking at first."""
    mirror = _in_step(sync)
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


def neighbors(sync: Sync, row: int, space: Space) -> Ints:
    mirror = _in_step(sync)
    points = mirror.linear_map(space).apply(mirror.X)
    return np.append(row, nearest(points, np.array([row]), _NEIGHBORS_SHOWN)[0])


def grouped(sync: Sync) -> Grouped:
    return _in_step(sync).grouped()


def labels(sync: Sync) -> Labels:
    return Labels.of(_in_step(sync).labeler.grouping())


def linear_map(sync: Sync) -> LinearMap:
    return _in_step(sync).labeler.linear_map()


def check(sync: Sync, kind: str, n_questions: int) -> PurityCheck | AccuracyCheck:
    labeler = _in_step(sync).labeler
    return (labeler.check_purity if kind == "purity" else labeler.check_accuracy)(n_questions)


def links(sync: Sync) -> Links:
    return _in_step(sync).labeler.links()


def feature(sync: Sync, name: str) -> Floats:
    """One feature's values; none if it is not among the kept."""
    features = _in_step(sync).features
    if name not in features.names:
        return np.full(len(features.X), np.nan)
    return features.X[:, features.names.index(name)]


def least_typical_first(sync: Sync, rows: Ints) -> Ints:
    return _in_step(sync).labeler.least_typical_first(rows)


def stages(sync: Sync) -> list[Stage]:
    mirror = _in_step(sync)
    steps = list(mirror.labeler.iterate())
    return tell_stages(steps, lambda linear_map: on_map(linear_map.apply(mirror.X, 2))[0])
