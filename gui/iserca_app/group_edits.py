"""The edits that stand for what a person does to groups, which only the model knows whole."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from iserca.arrays import Ints
from iserca.edits import Batch, Confirm, Edit, Name, Release, Split
from iserca.snapshot import Group, Grouping, Origin

DIGITS = "1234567890"


def digit_keys(grouping: Grouping) -> dict[str, Group]:
    """The group that each digit key stands for.

    A group called "7" has the 7. The user's other groups have their number, or else a free digit.
    Unnamed ones have none once digits serve as names: 3 must then not mean "Group 3".
    """
    keys = {group.name: group for group in grouping.groups if group.name in set(DIGITS)}
    others = [
        group
        for group in grouping.groups
        if group.name not in keys
        and (group.named or (not keys and group.anchor in grouping.linked))
    ]
    numbered = {DIGITS[group.key]: group for group in others if group.key < len(DIGITS)}
    keys = numbered | keys
    free = [digit for digit in DIGITS if digit not in keys]
    return keys | dict(zip(free, (g for g in others if g not in keys.values()), strict=False))


def find_group(grouping: Grouping, name: str) -> Group | None:
    """By its name, in any letter case unless that tells two groups apart."""
    exact = [group for group in grouping.groups if group.name == name]
    alike = [group for group in grouping.groups if group.name.casefold() == name.casefold()]
    return next(iter(exact + alike), None)


def put_into(rows: Ints, group: Group) -> Edit:
    return Confirm(rows, name=group.name) if group.named else Confirm(rows, joins=group.anchor)


def confirm(rows: Ints, name: str, grouping: Grouping) -> Edit:
    """The rows are one kind: of the group with that name, of a new one, or with no name."""
    group = find_group(grouping, name)
    return put_into(rows, group) if group else Confirm(rows, name=name or None)


def confirm_members(group: Group, kept: Ints, dropped: Ints, name: str, grouping: Grouping) -> Edit:
    """The kept rows of a group's sheet are right. Nothing stays confirmed about the dropped."""
    other = find_group(grouping, name)
    edits: list[Edit] = []
    if len(strays := dropped[grouping.origin[dropped] == Origin.GIVEN]):
        edits.append(Release(strays))
    if other and other.key != group.key:
        edits.append(put_into(kept, other))
    else:
        anchor = int(kept[-1]) if group.anchor in dropped else group.anchor
        edits.append(Confirm(kept, name=group.name if group.named else None, joins=anchor))
        if name and not other:
            edits.append(Name(anchor, name))
    return Batch(tuple(edits))


def rename(group: Group, name: str, grouping: Grouping) -> Edit:
    """Taking the name of another group joins that group."""
    other = next((each for each in grouping.groups if each.name == name), group)
    return Name(group.anchor, name or None) if other is group else merge([other, group], grouping)


def merge(groups: Sequence[Group], grouping: Grouping) -> Edit:
    first, *others = groups
    edits = [grouping.merge(first, others[0])]
    for other in others[1:]:  # links to all that has been merged so far must go too
        merged = np.append(edits[-1].first, edits[-1].second)
        edits.append(replace(grouping.merge(first, other), first=merged))
    return Batch(tuple(edits))


def split(rows: Ints, name: str, grouping: Grouping) -> Edit | None:
    """The rows leave the group that most of them are in. None if no row would stay behind."""
    labels = grouping.labels[rows]
    if (labels < 0).all():
        return None
    key = np.bincount(labels[labels >= 0]).argmax()
    staying = grouping.labels == key
    staying[rows] = False
    if not staying.any():
        return None
    anchor = next(group.anchor for group in grouping.groups if group.key == key)
    surest = np.where(staying, grouping.confidence - grouping.origin, -np.inf).argmax()
    edit = Split(rows, anchor if staying[anchor] else int(surest))
    named = find_group(grouping, name)
    return (
        edit
        if not name or (named and named.key == key)
        else Batch((edit, confirm(rows, name, grouping)))
    )


def group_name(grouping: Grouping, row: int) -> str:
    key = grouping.labels[row]
    return next((group.name for group in grouping.groups if group.key == key), "Set aside")
