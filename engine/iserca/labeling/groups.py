"""Gives groups their lasting keys and their names, and describes them."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.labeling.assignment import Assignment
from iserca.labeling.evidence import Evidence
from iserca.labeling.views import Views
from iserca.ledger import Birth
from iserca.snapshot import Group

N_TYPICAL, N_TRAITS = 3, 3
UNBORN = 2**31  # the time of a cluster that no edit has touched: after all others


@dataclass(frozen=True, eq=False)
class Identities:
    """For each column of an assignment."""

    keys: Ints
    anchors: Ints
    given_names: list[str | None]

    def name(self, column: int) -> str:
        return self.given_names[column] or f"Group {self.keys[column] + 1}"


def identify(views: Views, evidence: Evidence, assignment: Assignment) -> Identities:
    ledger, k = evidence.ledger, len(assignment.founder)
    # A row that only differs from others is too loosely held to stand for a group.
    lone_founder = np.isin(evidence.chunklet, assignment.founder) & (
        ledger.set_of(evidence.rows) < 0
    )
    held = np.union1d(evidence.must, np.flatnonzero(lone_founder))
    held = held[np.argsort(ledger.since[evidence.rows[held]], kind="stable")]
    columns, first = np.unique(assignment.group[evidence.chunklet[held]], return_index=True)
    anchors = assignment.rows[assignment.chances.argmax(axis=0)]
    anchors[columns] = evidence.rows[held[first]]
    births = [Birth(UNBORN, (row,)) for row in anchors.tolist()]
    for column in columns:
        births[column] = Birth(int(ledger.since[anchors[column]]), births[column].rows)

    names: list[str | None] = [None] * k
    for confirmed, column in zip(ledger.sets, assignment.group[evidence.set_chunklet], strict=True):
        births[column] = min(births[column], confirmed.birth)
        if names[column] is None:  # edits act on the anchor's set
            names[column], anchors[column] = confirmed.name, confirmed.rows[0]
    alive = {birth.time for birth in births}
    retired = [birth for birth in ledger.retired if birth.time not in alive]
    return Identities(_keys(views, births + retired)[:k], anchors, names)


def _keys(views: Views, births: list[Birth]) -> Ints:
    """Oldest first, each group takes the key of the starting cluster that it began in.

    If that is taken it gets a further one. So the first links leave the colors as they were, and
    since ended groups keep their turn, the younger ones do not shift.
    """
    chances = views.seen(views.clusters, np.concatenate([birth.rows for birth in births]))
    starts = np.cumsum([0] + [len(birth.rows) for birth in births[:-1]])
    homes = np.add.reduceat(chances, starts).argmax(axis=1)
    keys, further, taken = np.empty(len(births), np.int32), count(chances.shape[1]), set()
    for group in sorted(range(len(births)), key=births.__getitem__):
        keys[group] = next(further) if homes[group] in taken else homes[group]
        taken.add(homes[group])
    return keys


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
