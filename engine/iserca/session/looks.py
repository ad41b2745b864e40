"""Gives each group a key, a color and a digit that stay its own from one result to the next."""

from dataclasses import dataclass, replace

import numpy as np

from iserca.annotations.fold import Annotations
from iserca.annotations.groups import name_key
from iserca.arrays import Floats, GroupId, Ints, translated
from iserca.session.palette import NO_COLOR, fill_in
from iserca.session.result import Grouped
from iserca.snapshot import NO_GROUP, Group, Grouping, placeholder

DIGITS = "1234567890"
_MATCHED_ROWS = 20_000  # enough to find any group that could be seen on the map
_REMEMBERED = 100  # undo steps


@dataclass(frozen=True)
class Look:
    color: int  # a position in the palette
    digit: str | None = None  # on the keyboard
    id: GroupId | None = None  # once an edit has declared the group


class Looks:
    """A declared group is known by its id, and a guessed one by the rows that it had before.

    A key is never given to a group with other rows, so whatever holds one cannot go astray.
    """

    def __init__(self, by_key: dict[int, Look] | None = None, labels: Ints | None = None) -> None:
        self.by_key = by_key or {}
        self.labels: Ints = np.empty(0, np.int32) if labels is None else labels  # last shown
        self.keys: dict[int, int] = {}  # for each of the learner's keys in the last result
        self._shown_after: dict[int, Ints] = {}  # a sample of the labels, by the number of edits

    @property
    def declared(self) -> dict[GroupId, int]:
        """The key of each group that an edit has declared."""
        return {look.id: key for key, look in self.by_key.items() if look.id is not None}

    def declare(self, key: int, group: GroupId) -> None:
        self.by_key[key] = replace(self.by_key[key], id=group)

    def color(self, key: int) -> int:
        """A group's position in the palette, or NO_COLOR for NO_GROUP."""
        return self.by_key[key].color if key in self.by_key else NO_COLOR

    def drop_after(self, cursor: int) -> None:
        """The edits from here on are other ones now."""
        self._shown_after = {at: each for at, each in self._shown_after.items() if at <= cursor}

    def adopt(
        self, grouped: Grouped, annotations: Annotations, points: Floats | None = None
    ) -> Grouped:
        """The learner's result under the lasting keys. `points` are the rows on the map."""
        found = grouped.grouping
        cursor = len(annotations.edits) - 1  # the start is no step
        shown_then = self._shown_after.pop(cursor, self.labels[:0])
        self.keys = self._match(found, shown_then, annotations.next_id)
        grouping = _rekeyed(found, self.keys)
        named = [group.key for group in grouping.groups if group.named]
        colors = fill_in(
            {key: self.color(key) for key in grouping.by_key}, grouping.labels, points, named
        )
        for key, group in grouping.by_key.items():
            self.by_key[key] = replace(self.by_key.get(key) or Look(colors[key]), id=group.id)
        self._give_digits(grouping)

        before = _padded(self.labels, len(grouping.labels))
        self.labels, self._shown_after[cursor] = grouping.labels, _sample(grouping.labels)
        if len(self._shown_after) > _REMEMBERED:
            del self._shown_after[next(iter(self._shown_after))]
        has_moved = (before != self.labels) & (np.minimum(before, self.labels) != NO_GROUP)
        asked = grouped.row_question
        return replace(
            grouped,
            grouping=grouping,
            row_question=asked
            and replace(asked, likeliest=tuple((self.keys[k], p) for k, p in asked.likeliest)),
            keywords={self.keys[key]: words for key, words in grouped.keywords.items()},
            n_moved=int(has_moved.sum()),
        )

    def _match(self, found: Grouping, shown_then: Ints, next_id: GroupId) -> dict[int, int]:
        """After undo or redo, the groups first get the keys that they had at that step."""
        declared = self.declared
        keys = {group.key: declared[group.id] for group in found.groups if group.id in declared}
        now = _sample(found.labels)
        # The key of a declared group ends with it, even if its rows stay together.
        retired = [key for group, key in declared.items() if group < next_id]
        last = _sample(_padded(self.labels, len(found.labels)))
        for earlier in (shown_then, np.where(np.isin(last, retired), NO_GROUP, last)):
            for new, old in _overlaps(now, _padded(earlier, len(now))):
                if new not in keys and old not in keys.values():
                    keys[new] = old
        used = {*self.by_key, *keys.values()}
        for group in found.groups:
            if group.key not in keys:
                keys[group.key] = max(used) + 1 if group.key in used else group.key
                used.add(keys[group.key])
        return keys

    def _give_digits(self, grouping: Grouping) -> None:
        """A group called "7" has the 7. The user's other groups have theirs, or a free one.

        Unnamed ones have none once digits serve as names: 3 must then not mean "Group 3".
        """
        owners = {group.name: group.key for group in grouping.groups if group.name in [*DIGITS]}
        linked = set(grouping.labels[grouping.linked].tolist())
        waiting = [
            group.key
            for group in grouping.groups
            if group.named or (not owners and (group.id is not None or group.key in linked))
        ]
        preferred = [(key, self.by_key[key].digit) for key in waiting]
        preferred += [(key, DIGITS[key]) for key in waiting if key < len(DIGITS)]
        for key, digit in preferred + [(key, digit) for key in waiting for digit in DIGITS]:
            if digit and digit not in owners and key not in owners.values():
                owners[digit] = key
        digits = {key: digit for digit, key in owners.items()}
        for key in grouping.by_key:
            self.by_key[key] = replace(self.by_key[key], digit=digits.get(key))


def _sample(labels: Ints) -> Ints:
    return labels[:: len(labels) // _MATCHED_ROWS + 1].copy()


def _padded(labels: Ints, n_rows: int) -> Ints:
    return np.pad(labels[:n_rows], (0, max(n_rows - len(labels), 0)), constant_values=NO_GROUP)


def _overlaps(new: Ints, old: Ints) -> list[list[int]]:
    """Pairs of keys that share at least half of the smaller group, the largest overlap first."""
    both = (new != NO_GROUP) & (old != NO_GROUP)
    new, old = new[both].astype(np.int64), old[both]
    codes, shared = np.unique(new << 32 | old, return_counts=True)
    pairs = np.column_stack([codes >> 32, codes & 0xFFFFFFFF])
    smaller = np.minimum(np.bincount(new)[pairs[:, 0]], np.bincount(old)[pairs[:, 1]])
    order = np.argsort(-shared, kind="stable")
    return list(pairs[order][(2 * shared >= smaller)[order]].tolist())


def _rekeyed(found: Grouping, keys: dict[int, int]) -> Grouping:
    taken = {name_key(group.name) for group in found.groups if group.named}

    def rekeyed(group: Group) -> Group:
        key = keys[group.key]
        name = group.name if group.named else placeholder(key, taken)
        return replace(group, key=key, name=name, looks_like=keys.get(group.looks_like, NO_GROUP))

    groups = tuple(sorted(map(rekeyed, found.groups), key=lambda group: group.key))
    labels, runner_up = translated(found.labels, keys), translated(found.runner_up, keys)
    return replace(found, labels=labels, runner_up=runner_up, groups=groups)
