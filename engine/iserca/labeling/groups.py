"""Gives groups their keys and names, and describes them."""

import numpy as np

from iserca.annotations.groups import name_key
from iserca.arrays import Floats, Ints
from iserca.labeling.geometry import SMOOTH
from iserca.labeling.kernels import members
from iserca.labeling.labels import Labels
from iserca.snapshot import NO_GROUP, Group, placeholder

N_TYPICAL, N_TRAITS = 3, 3
CONFUSED = 0.15  # the share of a group's probability that a look-alike takes


def keys_of(labels: Labels) -> Ints:
    """The key of each column: a firm group's id, or else its cluster's number if free."""
    model, evidence = labels.model, labels.evidence
    ids = [evidence.facts.groups[group].id for group in np.flatnonzero(evidence.is_firm).tolist()]
    keys = np.full(labels.n_columns, -1, np.int32)
    keys[model.of_cluster] = np.arange(len(model.of_cluster))
    # A group that was only named keeps its cluster's key, and one without rows keeps its id.
    empty = np.setdiff1d(np.arange(evidence.n_groups), np.append(labels.owner, evidence.facts.seen))
    kept = ids + [evidence.facts.groups[at].id for at in empty.tolist()]
    keys[np.isin(keys, kept)] = -1
    keys[: len(ids)] = ids
    keys[keys < 0] = np.setdiff1d(np.arange(len(keys) + len(kept)), [*keys, *kept])[
        : (keys < 0).sum()
    ]
    shown: Ints = keys[labels.shown]
    return shown


def describe(labels: Labels, keys: Ints) -> tuple[Group, ...]:
    """The groups that have rows, and all that are declared."""
    facts, k = labels.evidence.facts, labels.n_columns
    column, usable = labels.column, labels.usable
    sizes = np.bincount(column[usable], minlength=k)
    taken = {name_key(group.name) for group in facts.groups if group.name}

    # The anchor is the most typical row among those by which `Name` finds the group.
    spoken_of = np.maximum(facts.confirmed, facts.seen)
    chunklet = labels.evidence.chunklet
    spoken_of = np.where((spoken_of < 0) & (chunklet < len(facts.groups)), chunklet, spoken_of)
    rows = np.flatnonzero(usable & (spoken_of == labels.owner[column]))
    standing = (
        labels.typicality[rows] + (facts.confirmed[rows] >= 0) + (labels.confidence[rows] == 1)
    )
    anchors, rows = np.full(k, -1), rows[np.argsort(standing, kind="stable")]
    anchors[column[rows]] = rows

    typical, traits, alike = _typical(labels), _traits(labels), _look_alikes(labels)
    groups = []
    for at in np.flatnonzero(
        (labels.shown == np.arange(k)) & ((sizes > 0) | (labels.owner >= 0))
    ).tolist():
        own = facts.groups[labels.owner[at]] if labels.owner[at] >= 0 else None
        key, name = int(keys[at]), own.name if own else None
        groups.append(
            Group(
                key=key,
                id=own.id if own else None,
                name=name or placeholder(key, taken),
                named=name is not None,
                size=int(sizes[at]),
                anchor=int(anchors[at]),
                typical=typical[at] or tuple(np.flatnonzero(column == at)[:N_TYPICAL].tolist()),
                traits=traits[at],
                looks_like=int(keys[alike[at]])
                if alike[at] >= 0 and sizes[alike[at]]
                else NO_GROUP,
            )
        )
    unshown = np.setdiff1d(labels.evidence.shown_as, labels.owner).tolist()
    after = max([int(keys.max()), *(group.id for group in facts.groups)]) + 1
    for spare, own in enumerate((facts.groups[at] for at in unshown), after):
        key = spare if own.id in keys else own.id
        groups.append(
            Group(key, own.id, own.name or placeholder(key, taken), bool(own.name), 0, -1, (), ())
        )
    return tuple(sorted(groups, key=lambda group: group.key))


def _typical(labels: Labels) -> list[tuple[int, ...]]:
    """Of each column, the landmarks that are surest and nearest to its middle."""
    setting = labels.model.setting
    rows, points = setting.geometry.landmarks, setting.points[SMOOTH]
    column = labels.column[rows] % (labels.n_columns + 1)
    member = members(column, labels.n_columns + 1)
    centers = member @ points / np.maximum(member.sum(axis=1), 1)[:, None]
    gaps = ((points - centers[column]) ** 2).sum(axis=1) / (labels.typicality[rows] + 1e-6)
    ordered = np.split(rows[np.lexsort((gaps, column))], member.indptr[1:-1])
    return [tuple(each[:N_TYPICAL].tolist()) for each in ordered]


def _traits(labels: Labels) -> list[tuple[tuple[int, float], ...]]:
    geometry = labels.model.setting.geometry
    member = members(
        labels.column[geometry.landmarks] % (labels.n_columns + 1), labels.n_columns + 1
    )
    sizes, n = member.sum(axis=1)[:, None], len(geometry.landmarks)
    off: Floats = (
        member @ geometry.standardized * n / np.maximum(sizes * (n - sizes), 1) * (sizes < n)
    )
    marked = np.argsort(-np.abs(off), axis=1, kind="stable")[:, :N_TRAITS].tolist()
    return [
        tuple((at, float(row[at])) for at in top if row[at])
        for row, top in zip(off, marked, strict=True)
    ]


def _look_alikes(labels: Labels) -> Ints:
    """For each column, the one that takes most probability from its rows, if that is much."""
    k, (other, chance) = labels.n_columns, labels.runner_up
    rows = np.flatnonzero(other >= 0)
    lost = np.bincount(labels.column[rows] * k + other[rows], chance[rows], k * k).reshape(k, k)
    kept = np.bincount(labels.column[rows], labels.typicality[rows], k)
    return np.where(lost.max(axis=1) > CONFUSED * kept, lost.argmax(axis=1), -1)


def least_typical_first(labels: Labels, rows: Ints) -> Ints:
    column = labels.column[rows]
    usual = column == np.bincount(column + 1).argmax() - 1
    points = labels.model.setting.geometry.all_points[rows]
    gaps = ((points - points[usual].mean(axis=0)) ** 2).sum(axis=1)
    return rows[np.argsort(usual + labels.typicality[rows] / (1 + gaps / (gaps.mean() + 1e-12)))]
