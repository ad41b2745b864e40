"""The slow process's jobs, other than those that `iserca.data` offers as they are."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from iserca.data.opening import Imported, import_dataset
from iserca.data.project import Project
from iserca.exchange.apply import Applied
from iserca.features.matrix import Features, build_features
from iserca.io.options import ReadOptions
from iserca.progress import Progress, silent
from iserca.study.demos import load_demo
from iserca_app.jobs.messages import Basis, Ranking

if TYPE_CHECKING:
    from iserca.links import Links

_loaded: list[tuple[Basis, Features]] = []  # the last one, since each link brings another job


def import_demo(name: str, progress: Progress = silent) -> Imported:
    return import_dataset(load_demo(name), progress)


def rank(basis: Basis, links: "Links") -> Ranking | None:
    """All features, kept or not, so that one that was dropped can come back."""
    from iserca.metric.sample import prepare
    from iserca.selection.ranking import N_NEIGHBORS, score_columns

    if not len(links.must) and not len(links.cannot):
        return None
    features, seed = features_of(basis), basis.setup.settings.seed
    scores = score_columns(prepare(features.X, features.scale, seed), links, N_NEIGHBORS, seed)
    return Ranking(features.names, scores, features.image_shape)


def label_file(
    project_path: Path, path: Path, out: Path, options: ReadOptions, progress: Progress = silent
) -> Applied:
    from iserca.saved import Saved

    with Project.open(project_path, read_only=True) as project:
        return Saved(project, progress).label_file(path, out, options, progress)


def kept_features(basis: Basis) -> Features:
    return features_of(basis).only(basis.setup.kept)


def features_of(basis: Basis) -> Features:
    """All of them, kept or not."""
    basis = replace(basis, setup=replace(basis.setup, kept=None))
    if not _loaded or _loaded[0][0] != basis:
        _loaded.clear()
        with Project.open(basis.project, read_only=True) as project:
            _loaded.append((basis, build_features(project.first_rows(basis.n_rows), basis.setup)))
    return _loaded[0][1]
