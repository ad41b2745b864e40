"""The edits that stand for what a person does to the groups on show, which are given by key."""

from collections.abc import Sequence

import numpy as np

from iserca.annotations.groups import name_key
from iserca.arrays import GroupId, Ints
from iserca.edits import AddGroup, Batch, Confirm, Describe, Edit, Exclude, Merge, Rename, Split
from iserca.session.session import NO_ROWS, Session
from iserca.snapshot import Group


def find_group(session: Session, name: str) -> Group | None:
    """The group on show with this name, in any letter case unless that tells two apart."""
    groups = session.grouping.groups if session.grouping else ()
    alike = [group for group in groups if name_key(group.name) == name_key(name)]
    return next((group for group in alike if group.name == name), (*alike, None)[0])


def declared_id(session: Session, key: int) -> GroupId | None:
    """Known from the moment of the edit, which is before the next result says so."""
    group = session.looks.by_key[key].id
    if group is None or session.annotations.follow(group) not in session.annotations.groups:
        return None
    return session.annotations.follow(group)


def description(session: Session, key: int) -> str:
    group = declared_id(session, key)
    return "" if group is None else session.annotations.groups[group].description


def put_into(session: Session, rows: Ints, key: int) -> Edit:
    group, declaring = _declare(session, key, rows)
    return Batch((*declaring, Confirm(rows, group=group)))


def confirm(session: Session, rows: Ints, name: str = "") -> Edit:
    """The rows are one kind: of the group with that name, of a new one, or with no name."""
    if group := find_group(session, name):
        return put_into(session, rows, group.key)
    known = session.annotations.find(name)
    return Confirm(rows, name.strip() or None, group=session.new_id() if known is None else known)


def exclude(session: Session, rows: Ints, key: int) -> Edit:
    group, declaring = _declare(session, key)
    return Batch((*declaring, Exclude(rows, group=group)))


def review(session: Session, key: int, kept: Ints, crossed: Ints, name: str = "") -> Edit:
    """Of a group's rows, the kept ones are right and the crossed-out ones are not of it.

    A name is the kept rows' own. It names the group only if that has no confirmed rows or name.
    Otherwise the kept rows move, and nothing is said about the others.
    """
    other, group = find_group(session, name), declared_id(session, key)
    if not len(kept):
        return exclude(session, crossed, key)
    is_decided = group is not None and bool(
        session.annotations.groups[group].name or (session.annotations.group_of == group).any()
    )
    means_another = other.key != key if other else bool(name.strip()) and is_decided
    if means_another:
        return confirm(session, kept, name)
    group = session.new_id(key) if group is None else group
    edit = Confirm(kept, None if other else name.strip() or None, group=group)
    return Batch((edit, Exclude(crossed, group=group))) if len(crossed) else edit


def rename(session: Session, key: int, name: str) -> Edit:
    """Taking the name of another group joins that group. A placeholder is no name."""
    other = find_group(session, name)
    if other and other.key != key:
        return merge(session, [other.key, key])
    group, declaring = _declare(session, key)
    is_placeholder = other is not None and not other.named
    return Batch((*declaring, Rename(group, None if is_placeholder else name.strip() or None)))


def describe(session: Session, key: int, description: str) -> Edit:
    group, declaring = _declare(session, key)
    return Batch((*declaring, Describe(group, description)))


def merge(session: Session, keys: Sequence[int]) -> Edit:
    """The first group takes in the others."""
    (first, seen), *others = [(_id(session, key), _seen(session, key)) for key in keys]
    return Batch(tuple(Merge(seen, rows, (first, other)) for other, rows in others))


def split(session: Session, rows: Ints) -> Edit | None:
    """The rows leave the group that most of them are in. None if no row would stay behind."""
    assert session.grouping
    labels = session.grouping.labels
    if (labels[rows] < 0).all():
        return None
    key = int(np.bincount(labels[rows][labels[rows] >= 0]).argmax())
    staying = np.setdiff1d(np.flatnonzero(labels == key), rows)
    if not len(staying):
        return None
    old, declaring = _declare(session, key)
    return Batch((*declaring, Split(rows, int(staying[0]), (old, session.new_id()))))


def _id(session: Session, key: int) -> GroupId:
    group = declared_id(session, key)
    return session.new_id(key) if group is None else group


def _seen(session: Session, key: int) -> Ints:
    grouping = session.grouping
    return grouping.seen(grouping.by_key[key]) if grouping and key in grouping.by_key else NO_ROWS


def _declare(session: Session, key: int, confirmed: Ints = NO_ROWS) -> tuple[GroupId, list[Edit]]:
    """A guessed cluster is declared by its rows on show, unless confirmed rows tell which it is."""
    if (group := declared_id(session, key)) is not None:
        return group, []
    group = session.new_id(key)
    if session.grouping and (session.grouping.labels[confirmed] == key).any():
        return group, []
    return group, [AddGroup(id=group, seen=_seen(session, key))]
