"""Rewrites the edits of format 1, where a group was a set of rows, as edits on groups with ids.

Each old edit becomes one new one, so the undo steps stay. A row that was only named or merged
through was a member of its set; here it is `seen` in the group, since nobody confirmed it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from iserca import edits
from iserca.annotations.checks import check_edit
from iserca.annotations.fold import ASIDE, Annotations
from iserca.arrays import GroupId, Ints
from iserca.data.label_column import label_changes
from iserca.edits import AddGroup, AddRows, Batch, Confirm, Edit, Role, Setup, Stamp, Unlink
from iserca.table.dataset import Dataset

_UNKNOWN = Stamp("unknown", 0)


def from_format_1(dataset: Dataset, n_first: int, old: Sequence[Edit]) -> tuple[Edit, list[Edit]]:
    """The start of the project, which format 1 derived, and its edits."""
    added = [AddRows(n_first, dataset.n_rows, stamp=_UNKNOWN)] * (n_first < dataset.n_rows)
    translator = _Translator(dataset)
    start = translator.translate(Batch((*added, Setup(dataset.roles, stamp=_UNKNOWN))))
    return start, [translator.translate(edit) for edit in old]


def _classes_of_format_1(dataset: Dataset, column: str) -> tuple[Ints, list[str]]:
    """NA and -1 were never labels, and 0 differed from 0.0."""
    codes, names = dataset.categories(column)
    unlabeled = [code for code, name in enumerate(names) if name in ("-1", "-1.0")]
    return np.where(np.isin(codes, unlabeled), -1, codes), names


class _Translator:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._state = Annotations(dataset.n_rows)
        self._roles: dict[str, Role] = {}
        self._stamp = _UNKNOWN

    def translate(self, old: Edit) -> Edit:
        first = len(self._state.edits)
        for part in edits.parts(old):
            check_edit(part, self._dataset.n_rows)
            self._translate(part)
        new = self._state.edits[first:]
        return new[0] if len(new) == 1 else Batch(tuple(new), stamp=_UNKNOWN)

    def _translate(self, old: Edit) -> None:
        self._stamp = replace(old.stamp, time=0)
        match old:
            case Confirm(rows, name, joins):
                self._emit(Confirm(rows, group=self._joined(name, joins)))
            case edits.Name(row, name):
                self._name(row, name)
            case edits.Merge(first, second):
                self._merge(first, second)
            case edits.Split(rows, stays):
                leaving = set(rows.tolist())
                for (a, b), same in list(self._state.pairs.items()):
                    if same and (a in leaving) != (b in leaving):
                        self._emit(Unlink(a, b))
                self._emit(Confirm(rows, group=self._state.next_id))
                self._emit(edits.Link(int(rows[0]), stays, same=False))
            case Setup(roles):
                self._emit(old)
                changes = label_changes(self._dataset, self._roles, roles, _classes_of_format_1)
                self._roles = roles
                for change in changes:
                    self._translate(change)
            case _:
                self._emit(old)
        if not isinstance(old, edits.PairEdit):  # a set ended with its last row
            for group in np.setdiff1d(list(self._state.groups), self._places()).tolist():
                self._emit(edits.RemoveGroup(group))

    def _joined(self, name: str | None, joins: int | None) -> GroupId:
        if (group := self._called(name)) is not None:
            return group
        group = self._state.next_id
        if joins is not None and (host := int(self._places()[joins])) < 0:
            self._move(np.array([joins]), group)
        elif joins is not None and not (name and self._state.groups[host].name):
            group = host
        if name:
            self._emit(AddGroup(name, id=group))
        return group

    def _name(self, row: int, name: str | None) -> None:
        places, namesake = self._places(), self._called(name)
        group = int(places[row])
        if namesake is not None:
            self._move(np.flatnonzero(places == group) if group >= 0 else np.array([row]), namesake)
        elif name:
            if group < 0:
                self._move(np.array([row]), group := self._state.next_id)
            self._emit(AddGroup(name, id=group))
        elif group >= 0:
            self._emit(edits.Rename(group, None))

    def _merge(self, first: Ints, second: Ints) -> None:
        ones, others = set(first.tolist()), set(second.tolist())
        for (a, b), same in list(self._state.pairs.items()):
            if not same and ((a in ones and b in others) or (b in ones and a in others)):
                self._emit(Unlink(a, b))
        rows, places = np.concatenate([first, second]), self._places()
        touched = [group for group in dict.fromkeys(places[rows].tolist()) if group >= 0]
        names = [self._state.groups[group].name for group in touched]
        group = int(places[first[0]]) if places[first[0]] >= 0 else self._state.next_id
        self._move(np.union1d(rows, np.flatnonzero(np.isin(places, touched))), group)
        for ended in set(touched) - {group}:
            self._emit(edits.RemoveGroup(ended))
        if name := next(filter(None, names), None):
            self._emit(AddGroup(name, id=group))

    def _move(self, rows: Ints, group: GroupId) -> None:
        """Confirmed rows stay confirmed, and the others are seen."""
        standing = self._state.group_of[rows]
        if len(confirmed := rows[(standing >= 0) & (standing != group)]):
            self._emit(Confirm(confirmed, group=group))
        if len(aside := rows[standing == ASIDE]):
            self._emit(edits.Release(aside))
        self._emit(AddGroup(id=group, seen=rows[standing < 0]))

    def _called(self, name: str | None) -> GroupId | None:
        """Format 1 told names apart by letter case."""
        group = self._state.find(name)
        return group if group is not None and self._state.groups[group].name == name else None

    def _places(self) -> Ints:
        return np.maximum(self._state.group_of, self._state.seen_in)

    def _emit(self, edit: Edit) -> None:
        self._state.apply(replace(edit, stamp=self._stamp))
