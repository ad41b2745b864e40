"""Folds a list of edits into what they assert now. NumPy only: the window keeps one too."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import assert_never

import numpy as np

from iserca import edits
from iserca.annotations.answers import Answers, LinkTable, Pair, ordered
from iserca.annotations.checks import check_edit
from iserca.annotations.decisions import ASIDE, FREE, NOBODY, REMOVED, Decisions
from iserca.annotations.groups import DeclaredGroup, Groups
from iserca.annotations.journal import Journal
from iserca.arrays import GroupId, Ints, Mask
from iserca.edits import Edit, Source, Stamp

__all__ = ["ASIDE", "FREE", "REMOVED", "Annotations"]


class Annotations:
    """Its arrays have one value for each row. They change in place, and only by edits.

    Rows from `n_first` on are absent until an edit adds them.
    """

    def __init__(self, n_rows: int, n_first: int | None = None) -> None:
        self.n_rows = n_rows
        self.edits: list[Edit] = []
        self._journal = Journal()
        self._answers, self._groups = Answers(self._journal), Groups(self._journal)
        self._decisions = Decisions(self._journal, n_rows, n_rows if n_first is None else n_first)
        self._latest: dict[str, edits.Setup] = {}
        self._first_stamp: list[int] = []  # of each edit
        self.group_of: Ints = self._decisions.group_of  # a GroupId, FREE, ASIDE or REMOVED
        self.seen_in: Ints = self._decisions.seen_in  # a GroupId or FREE; see AddGroup
        self.disputed: Mask = self._decisions.disputed
        self.statements: Mapping[str, Ints] = self._decisions.statements
        self.find, self.follow = self._groups.find, self._groups.follow

    def apply(self, edit: Edit) -> None:
        """Add an edit, or raise ValueError and change nothing."""
        self._journal.begin()
        self._first_stamp.append(len(self._decisions.stamps))
        self.edits.append(edit)
        try:
            for part in edits.parts(edit):
                check_edit(part, self.n_rows)
                self._decisions.stamps.append(part.stamp)
                self._fold(part)
        except BaseException:
            self.undo()
            raise
        self._forget()

    def undo(self) -> None:
        """Take back the last edit, if there is one."""
        if self.edits:
            self.edits.pop()
            self._journal.roll_back()
            del self._decisions.stamps[self._first_stamp.pop() :]
            self._forget()

    def follow_edits(self, keep: int, tail: Iterable[Edit]) -> None:
        """Keep the first `keep` edits, and apply `tail` after them."""
        while len(self.edits) > keep:
            self.undo()
        for edit in tail:
            self.apply(edit)

    @cached_property
    def groups(self) -> Mapping[GroupId, DeclaredGroup]:
        """By ascending id. One without rows lasts only while it has a name or a `like`."""
        bare = [g.id for g in self._groups.by_id.values() if g.name is None and g.like is None]
        if bare:
            spoken_of = np.maximum(self.group_of, self.seen_in)
            bare = np.setdiff1d(bare, spoken_of[spoken_of >= 0]).tolist()
        return {id: self._groups.by_id[id] for id in sorted(self._groups.by_id.keys() - set(bare))}

    @property
    def next_id(self) -> GroupId:
        return self._groups.next_id

    @property
    def usable(self) -> Mask:
        """Whether each row is in the project, and not set aside."""
        return self.group_of >= FREE

    def links(self) -> LinkTable:
        """The links between usable rows."""
        return self._links[self.group_of[self._links.ends].min(axis=1) >= FREE]

    @cached_property
    def pairs(self) -> Mapping[Pair, bool]:
        """Whether each linked pair (a < b) of the project's rows is the same, oldest first."""
        links = self._links[self.group_of[self._links.ends].min(axis=1) > REMOVED]
        return dict(zip(map(ordered, *links.ends.T.tolist()), links.same.tolist(), strict=True))

    @cached_property
    def unsure(self) -> set[Pair]:
        """Pairs (a < b) that the person could not judge."""
        return self._answers.unsure()

    def decided_at(self, rows: Ints) -> Ints:
        """The position in `edits` of each row's standing decision, or -1."""
        return np.searchsorted(self._first_stamp, self._decisions.made_by[rows], "right") - 1

    def stamps(self, rows: Ints) -> tuple[Ints, list[Stamp]]:
        """Of each row's standing decision: a position in the list, or -1 if there is none."""
        made_by, position = np.unique(self._decisions.made_by[rows], return_inverse=True)
        stamps = [self._decisions.stamps[each] for each in made_by[made_by != NOBODY].tolist()]
        return position - (len(made_by) - len(stamps)), stamps

    @cached_property
    def _links(self) -> LinkTable:
        return self._answers.table()

    def _forget(self) -> None:
        for derived in ("groups", "pairs", "unsure", "_links"):
            vars(self).pop(derived, None)

    def _fold(self, edit: Edit) -> None:
        groups, decisions = self._groups, self._decisions
        match edit:
            case edits.Link() | edits.Unlink() | edits.Unsure():
                self._answers.record(edit, len(self.edits) - 1, len(decisions.stamps))
            case edits.AddGroup():
                self._add_group(edit)
            case edits.Confirm():
                self._confirm(edit.rows, self._joined_by(edit))
            case edits.Exclude(rows, name, group):
                if group is None and (group := groups.find(name)) is None:
                    raise ValueError(f"There is no group called {name!r}.")
                self._exclude(rows, groups.declare(group))
            case edits.Release(rows):
                released = decisions.decide(rows, FREE)
                for group in list(groups.by_id) if edit.stamp.source != Source.IMPORT else ():
                    self._allow(released, group)
            case edits.SetAside(rows):
                decisions.decide(rows, ASIDE)
            case edits.Name(row, name):
                self._rename(self._group_meant(np.array([row])), name)
            case edits.Rename(group, name):
                self._rename(groups.declare(group), name)
            case edits.Describe(group, description):
                groups.change(groups.declare(group), description=description)
            case edits.RemoveGroup(group):
                group = groups.declare(group)
                if edit.stamp.source != Source.IMPORT or not decisions.members(group).any():
                    decisions.relabel(group, FREE)
                    groups.end(group)
            case edits.Merge(first, second, ids):
                kept, ended = self._group_meant(first, ids[0]), self._group_meant(second, ids[1])
                self._merge(kept, ended, np.concatenate([first, second]).astype(np.intp))
            case edits.Split(rows, stays, ids):
                old = self._group_meant(np.array([stays]), ids[0])
                self._confirm(rows, new := groups.declare(ids[1]))
                self._exclude(rows, old)
                self._answers.retract(True, self.group_of == new, self.group_of != new)
            case edits.AddRows(start, stop):
                absent = start + np.flatnonzero(self.group_of[start:stop] == REMOVED)
                self._journal.set(self.group_of, absent, FREE)
            case edits.RemoveRows(rows):
                self._journal.set(self.group_of, decisions.decide(rows, FREE), REMOVED)
            case edits.Setup():
                if self._latest.get("setup", edit).features != edit.features:
                    for group in list(groups.by_id):  # X's columns now mean something else
                        groups.change(group, like=None)
                self._journal.put(self._latest, "setup", edit)
            case edits.Batch():
                raise AssertionError("a batch is taken apart first")
            case _:
                assert_never(edit)

    def _add_group(self, edit: edits.AddGroup) -> None:
        groups = self._groups
        group = groups.find(edit.name)
        # With an id of its own, a group may differ from another in letter case alone.
        if group is None or (edit.id is not None and groups.by_id[group].name != edit.name):
            group = groups.declare(edit.id)
            groups.change(group, name=edit.name or groups.by_id[group].name)
        if edit.like is not None:
            groups.change(group, like=edit.like)
        if edit.seen is not None:
            self._see(edit.seen, group)

    def _joined_by(self, edit: edits.Confirm) -> GroupId:
        groups = self._groups
        group = groups.find(edit.name) if edit.group is None else groups.declare(edit.group)
        if group is None and edit.joins is not None:
            host = self._group_meant(np.array([edit.joins]))
            group = None if edit.name and groups.by_id[host].name else host
        group = groups.declare(group)
        if edit.name and not groups.by_id[group].name:
            self._rename(group, edit.name)
        return groups.follow(group)

    def _group_meant(self, seen: Ints, group: GroupId | None = None) -> GroupId:
        """The group in which the person saw these rows: by default, that of the first."""
        if group is None:
            if not len(seen):
                raise ValueError("A group is given by its id, or by one or more rows.")
            linked = self._answers.chunklet(seen[0])
            found = np.concatenate([self.group_of[linked], self.seen_in[linked]])
            group = int(found[found >= 0][0]) if (found >= 0).any() else None
        self._see(seen, group := self._groups.declare(group))
        return group

    def _see(self, rows: Ints, group: GroupId) -> None:
        self._decisions.see(rows[~np.isin(rows, self._groups.by_id[group].excluded)], group)

    def _confirm(self, rows: Ints, group: GroupId) -> None:
        is_excluded = np.isin(rows, self._groups.by_id[group].excluded)
        self._allow(self._decisions.decide(rows, group, overruled=is_excluded), group)

    def _exclude(self, rows: Ints, group: GroupId) -> None:
        self._decisions.deny(rows, group)
        rows = rows[self.group_of[rows] != group]  # an import leaves another's label standing
        self._groups.change(group, excluded=np.union1d(self._groups.by_id[group].excluded, rows))

    def _allow(self, rows: Ints, group: GroupId) -> None:
        if len(excluded := self._groups.by_id[group].excluded):
            self._groups.change(group, excluded=excluded[~np.isin(excluded, rows)])

    def _rename(self, group: GroupId, name: str | None) -> None:
        namesake = self._groups.find(name)
        if namesake is None or namesake == group:
            self._groups.change(group, name=name)
        else:
            self._merge(namesake, group, np.empty(0, np.intp))

    def _merge(self, kept: GroupId, ended: GroupId, on_show: Ints) -> None:
        """It speaks of the confirmed rows and those `on_show`. Rows seen earlier may have moved."""
        if kept == ended:
            return
        groups, decisions = self._groups, self._decisions
        place = self.group_of.copy()
        place[on_show] = np.maximum(place[on_show], self.seen_in[on_show])
        in_kept, in_ended = place == kept, place == ended
        self._answers.retract(False, in_kept, in_ended)
        first, second = groups.by_id[kept], groups.by_id[ended]
        excluded = np.union1d(first.excluded, second.excluded)
        decisions.relabel(ended, kept)
        groups.end(ended, successor=kept)
        groups.change(
            kept,
            name=first.name or second.name,
            description=first.description or second.description,
            like=second.like if first.like is None else first.like,
            excluded=excluded[~(in_kept | in_ended)[excluded]],
        )
