"""The slow process's answers about meaning, cut to what the browser lists."""

import numpy as np

from iserca.arrays import Ints
from iserca.features import meaning
from iserca_app.jobs.messages import Basis
from iserca_app.jobs.slow import kept_features

_MOST_LISTED = 200  # further down a ranking, little has to do with what was asked


def closest_to(basis: Basis, text: str) -> Ints:
    return meaning.rank_by_meaning(kept_features(basis), text)[0][:_MOST_LISTED]


def more_like(basis: Basis, rows: Ints) -> Ints:
    return meaning.similar_rows(kept_features(basis), rows)[0][: len(rows) + _MOST_LISTED]


def duplicates(basis: Basis) -> tuple[Ints, Ints]:
    """The rows that have a near-duplicate, set by set, and every row's set."""
    sets = meaning.near_duplicates(kept_features(basis))
    return np.argsort(sets, kind="stable")[np.count_nonzero(sets < 0) :], sets
