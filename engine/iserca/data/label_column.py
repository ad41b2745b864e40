"""A partly filled column of labels, as edits."""

import numpy as np

from iserca.arrays import Ints
from iserca.edits import Confirm, Edit, Role
from iserca.table.columns import columns_with
from iserca.table.dataset import Dataset

UNLABELED = ("-1", "-1.0")  # scikit-learn's mark, which is never a group


def starting_edits(dataset: Dataset, roles: dict[str, Role]) -> list[Edit]:
    """One named set for each label. They come before the user's edits, and are not stored."""
    edits: list[Edit] = []
    for column in columns_with(roles, Role.LABELS):
        edits += named_sets(np.arange(dataset.n_rows), *dataset.categories(column))
    return edits


def named_sets(rows: Ints, codes: Ints, names: list[str]) -> list[Confirm]:
    """Confirm each of `rows` under the name that its code stands for; -1 stands for none."""
    order = np.argsort(codes, kind="stable")
    members = np.split(rows[order], np.searchsorted(codes[order], np.arange(len(names))))[1:]
    return [
        Confirm(found, name)
        for found, name in zip(members, names, strict=True)
        if len(found) and name not in UNLABELED
    ]
