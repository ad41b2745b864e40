"""A partly filled column of labels, as edits that are imported in the column's name."""

from collections.abc import Callable

import numpy as np

from iserca.arrays import Ints
from iserca.edits import Batch, Confirm, Edit, Release, Role, Setup, Source, Stamp
from iserca.table.columns import columns_with
from iserca.table.dataset import Dataset

ReadClasses = Callable[[Dataset, str], tuple[Ints, list[str]]]


def labels_of(
    dataset: Dataset, roles: dict[str, Role], rows: Ints, read: ReadClasses = Dataset.classes
) -> list[Confirm]:
    """What the columns with the role of labels say about some rows."""
    edits = []
    for column in columns_with(roles, Role.LABELS):
        codes, names = read(dataset, column)
        edits += named_sets(rows, codes[rows], names, _stamp(column))
    return edits


def first_edit(dataset: Dataset, setup: Setup) -> Edit:
    """What a project starts from: its setup, and the labels that its rows come with."""
    return Batch((setup, *label_changes(dataset, {}, setup.roles)))


def label_changes(
    dataset: Dataset,
    old: dict[str, Role],
    new: dict[str, Role],
    read: ReadClasses = Dataset.classes,
) -> list[Edit]:
    """Withdraws the labels of a column that loses that role, and imports those of a new one."""
    rows = np.arange(dataset.n_rows)
    lost = [name for name in columns_with(old, Role.LABELS) if new.get(name) != Role.LABELS]
    changed = {name: role for name, role in new.items() if old.get(name) != role}
    return [
        *(Release(rows, stamp=_stamp(name)) for name in lost),
        *labels_of(dataset, changed, rows, read),
    ]


def named_sets(rows: Ints, codes: Ints, names: list[str], stamp: Stamp) -> list[Confirm]:
    """Confirm each of `rows` under the name that its code stands for; -1 stands for none."""
    order = np.argsort(codes, kind="stable")
    members = np.split(rows[order], np.searchsorted(codes[order], np.arange(len(names))))[1:]
    return [
        Confirm(found, name, stamp=stamp)
        for found, name in zip(members, names, strict=True)
        if len(found)
    ]


def column_author(column: str) -> str:
    """Who a column's labels are by."""
    return f"column {column}"


def is_column(author: str) -> bool:
    return author.startswith(column_author(""))


def _stamp(column: str) -> Stamp:
    return Stamp(column_author(column), source=Source.IMPORT)
