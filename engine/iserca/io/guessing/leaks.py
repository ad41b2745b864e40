"""Finds the class under another name: as codes, or as one column of 0 and 1 for each class."""

import numpy as np

from iserca.edits import Role
from iserca.table.columns import Column, columns_with
from iserca.table.dataset import Dataset

_FEWEST_AGREEING = 20  # rows beyond each class's first; fewer may agree by chance


def copies_of_classes(dataset: Dataset, roles: dict[str, Role]) -> set[str]:
    """The features in which all rows of a class have one value."""
    copies = set()
    for name in columns_with(roles, Role.TRUTH, Role.LABELS):
        codes, classes = dataset.classes(name)
        known = codes >= 0
        if not 2 <= len(classes) <= known.sum() - _FEWEST_AGREEING:
            continue
        for column in map(dataset.column, columns_with(roles, Role.FEATURE)):
            if _may_copy(column, name, len(classes)):
                values = dataset.categories(column.name)[0][known].astype(np.int64)
                pairs = np.unique(values * len(classes) + codes[known])
                if len(pairs) == len(classes) and len(set(values)) > 1:
                    copies.add(column.name)
    return copies


def _may_copy(column: Column, name: str, n_classes: int) -> bool:
    """A trait that only one class has, such as feathers, is a fair feature: the name tells."""
    is_dummy = column.distinct == 2 and column.name.lower().startswith(name.lower())
    return is_dummy or (column.distinct == n_classes and not column.common_scale)
