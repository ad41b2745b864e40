"""The groups that edits have declared, and how a name or an id finds one."""

import re
from dataclasses import dataclass, field, replace
from typing import Any
from unicodedata import normalize

import numpy as np

from iserca.annotations.journal import Journal
from iserca.arrays import Floats, GroupId, Ints


@dataclass(frozen=True, eq=False)
class DeclaredGroup:
    id: GroupId
    name: str | None = None
    description: str = ""
    like: Floats | None = None  # in X's columns
    excluded: Ints = field(default_factory=lambda: np.empty(0, np.intp))  # ascending rows


def name_key(name: str) -> str:
    """Equal for two spellings of one name. A single letter keeps its case: A and a are classes."""
    spaced = re.sub(r"[\s_]+", " ", normalize("NFC", name)).strip() or name
    return spaced.casefold() if len(spaced) > 1 else spaced


class Groups:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.by_id: dict[GroupId, DeclaredGroup] = {}
        self._by_name: dict[str, tuple[GroupId, ...]] = {}
        self._successor: dict[GroupId, GroupId] = {}  # every id so far: itself, until merged

    @property
    def next_id(self) -> GroupId:
        return max(self._successor, default=-1) + 1

    def find(self, name: str | None) -> GroupId | None:
        """By its name as spelled, or else in any letter case."""
        alike = self._by_name.get(name_key(name), ()) if name else ()
        return next((each for each in alike if self.by_id[each].name == name), (*alike, None)[0])

    def follow(self, group: GroupId) -> GroupId:
        """The id of the group that this one is part of now."""
        while self._successor.get(group, group) != group:
            group = self._successor[group]
        return int(group)

    def declare(self, group: GroupId | None = None) -> GroupId:
        """The group with this id, which is founded if need be; or a new one."""
        group = self.next_id if group is None else self.follow(group)
        if group not in self.by_id:
            self._journal.put(self._successor, group, group)
            self._journal.put(self.by_id, group, DeclaredGroup(group))
        return group

    def change(self, group: GroupId, **values: Any) -> None:
        old = self.by_id[group]
        new = replace(old, **values)
        self._journal.put(self.by_id, group, new)
        if old.name and old.name != new.name:
            key = name_key(old.name)
            others = tuple(each for each in self._by_name[key] if each != group)
            self._journal.put(self._by_name, key, others)
        if new.name and old.name != new.name:
            key = name_key(new.name)
            self._journal.put(self._by_name, key, (*self._by_name.get(key, ()), group))

    def end(self, group: GroupId, successor: GroupId | None = None) -> None:
        self.change(group, name=None)
        self._journal.put(self.by_id, group, None)
        if successor is not None:
            self._journal.put(self._successor, group, successor)
