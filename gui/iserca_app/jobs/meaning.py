"""The slow process's answers about meaning, cut to what the browser lists."""

from pathlib import Path

import numpy as np

from iserca.arrays import Ints
from iserca.edits import AddGroup
from iserca.progress import Progress, silent
from iserca_app.jobs.messages import Basis
from iserca_app.jobs.slow import features_of

_MOST_LISTED = 200  # further down a ranking, little has to do with what was asked


def closest_to(basis: Basis, text: str, progress: Progress = silent) -> Ints:
    from iserca.features import meaning

    return meaning.rank_by_meaning(features_of(basis), text)[0][:_MOST_LISTED]


def more_like(basis: Basis, rows: Ints, progress: Progress = silent) -> Ints:
    from iserca.features import meaning

    return meaning.similar_rows(features_of(basis), rows)[0][: len(rows) + _MOST_LISTED]


def duplicates(basis: Basis, progress: Progress = silent) -> tuple[Ints, Ints]:
    """The rows that have a near-duplicate, set by set, and every row's set."""
    from iserca.features import meaning

    sets = meaning.near_duplicates(features_of(basis))
    return np.argsort(sets, kind="stable")[np.count_nonzero(sets < 0) :], sets


def groups_named(basis: Basis, listed: str | Path, progress: Progress = silent) -> list[AddGroup]:
    from iserca.features import meaning

    names = meaning.read_names(listed) if isinstance(listed, Path) else meaning.parse_names(listed)
    return meaning.groups_named(features_of(basis), names)
