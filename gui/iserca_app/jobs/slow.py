"""The slow process's jobs, other than those that `iserca.data` offers as they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from iserca.arrays import Floats
from iserca.data.opening import Imported, import_dataset
from iserca.data.project import Project
from iserca.edits import Link
from iserca.exchange.export import export_links
from iserca.features.matrix import Features
from iserca.ledger import ConfirmedSet, Pair, ordered
from iserca.links import Links
from iserca.metric.linear_map import LinearMap
from iserca.progress import Progress
from iserca.study.demos import load_demo
from iserca.study.toys import TOYS, load_toy
from iserca_app.jobs.messages import Ranking, Source

_loaded: list[tuple[Source, Features]] = []  # the last one, since each link brings another job


def import_demo(name: str, progress: Progress) -> Imported:
    return import_dataset(load_toy(name) if name in TOYS else load_demo(name), progress)


def rank(source: Source, links: Links) -> Ranking | None:
    """All features, kept or not, so that one that was dropped can come back."""
    from iserca.metric.sample import prepare
    from iserca.selection.ranking import N_NEIGHBORS, score_columns

    if not len(links.must) and not len(links.cannot):
        return None
    features, seed = _features(source), source.setup.settings.seed
    scores = score_columns(prepare(features.X, features.scale, seed), links, N_NEIGHBORS, seed)
    return Ranking(features.names, scores, features.image_shape)


def embed(source: Source, linear_map: LinearMap, start: Floats, resume: bool) -> Iterator[Floats]:
    from iserca.projection.neighborhoods import neighborhoods

    X = _features(source).only(source.setup.kept).X
    return neighborhoods(X, linear_map, start, resume, source.setup.settings.seed)


def export_assertions(
    project: Path,
    out: Path,
    pairs: dict[Pair, bool],
    sets: Sequence[ConfirmedSet],
    progress: Progress,
) -> None:
    """The links, each confirmed set as a star of same-links, and names as different-links."""
    links = [Link(*pair, same) for pair, same in pairs.items()]
    for each in sets:
        center, *others = each.rows.tolist()
        links += [Link(center, row, True) for row in others if (center, row) not in pairs]
    named = [int(each.rows[0]) for each in sets if each.name]
    links += [
        Link(*ordered(a, b), False) for a, b in combinations(named, 2) if ordered(a, b) not in pairs
    ]
    export_links(project, out, links, progress)


def _features(source: Source) -> Features:
    source = replace(source, setup=replace(source.setup, kept=None))
    if not _loaded or _loaded[0][0] != source:
        _loaded.clear()
        with Project.open(source.project, read_only=True) as project:
            _loaded.append((source, project.features(source.setup)))
    return _loaded[0][1]
