"""Gives groups their lasting keys and their names, and describes them."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.labeling.assignment import Assignment
from iserca.labeling.evidence import Evidence
from iserca.labeling.views import Views
from iserca.snapshot import Group

N_TYPICAL, N_TRAITS = 3, 3


@dataclass(frozen=True, eq=False)
class Identities:
    """For each column of an assignment."""

    keys: Ints
    anchors: Ints
    given_names: list[str | None]

    def name(self, column: int) -> str:
        return self.given_names[column] or f"Group {self.keys[column] + 1}"


def identify(views: Views, evidence: Evidence, assignment: Assignment) -> Identities:
    """Oldest first, each group takes the key of the starting cluster that its first row is in.

    If that is taken it gets a further one. So the first links leave the colors as they were, and
    groups that edits have ended keep their turn, so that the younger ones do not shift.
    """
    ledger, k = evidence.ledger, len(assignment.founder)
    anchors = assignment.rows[assignment.chances.argmax(axis=0)]
    ages = np.full(k, np.inf)
    # A row that only differs from others is too loosely held to stand for a group.
    sizes = np.bincount(evidence.chunklet)
    firm = (sizes > 1) | np.isin(np.arange(len(sizes)), assignment.founder)
    held = evidence.rows[firm[evidence.chunklet]]
    oldest_of_sets = [each.rows[ledger.since[each.rows].argmin()] for each in ledger.sets]
    held = np.append(held, np.array(oldest_of_sets, np.intp))
    held = held[np.lexsort((held, ledger.since[held]))]
    columns, first = np.unique(assignment.group[evidence.chunklet_of(held)], return_index=True)
    anchors[columns], ages[columns] = held[first], ledger.since[held[first]]

    retired = np.array(ledger.retired, np.intp).reshape(-1, 2)
    retired = retired[~np.isin(retired[:, 0], ages)]  # that group lives on by its links
    homes = views.cluster_of(np.append(anchors, retired[:, 1]))
    further = count(int(views.clusters.max()) + 1)
    keys, taken = np.empty(len(homes), np.int32), set()
    for column in np.argsort(np.append(ages, retired[:, 0]), kind="stable"):
        keys[column] = next(further) if homes[column] in taken else homes[column]
        taken.add(homes[column])

    names: list[str | None] = [None] * k
    for each, chunklet, row in zip(ledger.sets, evidence.set_chunklet, oldest_of_sets, strict=True):
        if each.name is not None:  # renaming acts on the anchor's set
            column = assignment.group[chunklet]
            names[column], anchors[column] = each.name, row
    return Identities(keys[:k], anchors, names)


def describe(
    views: Views, assignment: Assignment, identities: Identities, columns: Ints, fit: Floats
) -> tuple[Group, ...]:
    """The groups that have rows, given each row's column (-1 if set aside) and typicality."""
    sizes = np.bincount(columns + 1, minlength=len(identities.keys) + 1)[1:]
    rows = np.union1d(assignment.rows, identities.anchors)
    rows = rows[columns[rows] >= 0]
    centered = (views.X[rows] - views.standard.map.mean).astype(np.float32)
    deviation = np.where(views.gain > 0, centered.std(axis=0) + 1e-30, np.inf) if len(rows) else 1
    total = centered.sum(axis=0)
    points = assignment.interpolate.map.apply(views.X[rows])
    groups = []
    for column in np.flatnonzero(sizes).tolist():
        inside = np.flatnonzero(columns[rows] == column)
        anchor = int(identities.anchors[column])
        if columns[anchor] != column:
            anchor = int(np.where(columns == column, fit, -1).argmax())
        typical: tuple[int, ...] = (anchor,)
        traits: tuple[tuple[int, float], ...] = ()
        if len(inside):
            gaps = ((points[inside] - points[inside].mean(axis=0)) ** 2).sum(axis=1)
            central = np.argsort(gaps / (fit[rows[inside]] + 1e-6), kind="stable")[:N_TYPICAL]
            typical = tuple(rows[inside[central]].tolist())
        if 0 < len(inside) < len(rows):
            own = centered[inside].sum(axis=0)
            off = (own / len(inside) - (total - own) / (len(rows) - len(inside))) / deviation
            marked = np.argsort(-np.abs(off), kind="stable")[:N_TRAITS].tolist()
            traits = tuple((feature, float(off[feature])) for feature in marked if off[feature])
        key, named = int(identities.keys[column]), identities.given_names[column] is not None
        size = int(sizes[column])
        groups.append(Group(key, identities.name(column), named, size, anchor, typical, traits))
    return tuple(sorted(groups, key=lambda group: group.key))
