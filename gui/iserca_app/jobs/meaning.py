"""The slow process's answers about meaning, cut to what the browser lists."""

import numpy as np

from iserca.arrays import Ints
from iserca.features import meaning
from iserca.features.matrix import Features
from iserca.progress import Progress, silent
from iserca_app.jobs.messages import Basis
from iserca_app.jobs.slow import features_of

_MOST_LISTED = 200  # further down a ranking, little has to do with what was asked


def closest_to(basis: Basis, text: str, progress: Progress = silent) -> Ints:
    return meaning.rank_by_meaning(_features(basis), text)[0][:_MOST_LISTED]


def more_like(basis: Basis, rows: Ints, progress: Progress = silent) -> Ints:
    return meaning.similar_rows(_features(basis), rows)[0][: len(rows) + _MOST_LISTED]


def duplicates(basis: Basis, progress: Progress = silent) -> tuple[Ints, Ints]:
    """The rows that have a near-duplicate, set by set, and every row's set."""
    sets = meaning.near_duplicates(_features(basis))
    return np.argsort(sets, kind="stable")[np.count_nonzero(sets < 0) :], sets


def _features(basis: Basis) -> Features:
    return features_of(basis).only(basis.setup.kept)
