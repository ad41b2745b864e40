"""Gives groups their lasting keys and their names, and describes them."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.labeling.assignment import Assignment
from iserca.labeling.evidence import Evidence
from iserca.labeling.views import Views
from iserca.snapshot import Group

N_TYPICAL, N_TRAITS = 3, 3
UNBORN = 2**31  # later than any time on the ledger's clock


@dataclass(frozen=True, eq=False)
class Identities:
    """For each column of an assignment."""

    keys: Ints
    anchors: Ints
    given_names: list[str | None]

    def name(self, column: int) -> str:
        return self.given_names[column] or f"Group {self.keys[column] + 1}"


def identify(evidence: Evidence, assignment: Assignment) -> Identities:
    """Keys count the groups in the order in which a same-link or a set first vouched for each.

    Mere guesses come last, so that they can come and go. A group that an edit has ended keeps its
    turn, so that the younger ones do not shift.
    """
    ledger, k = evidence.ledger, len(assignment.founder)
    anchors = assignment.rows[assignment.chances.argmax(axis=0)]
    founded = assignment.founder >= 0
    first_rows = evidence.rows[np.unique(evidence.chunklet, return_index=True)[1]]
    anchors[founded] = first_rows[assignment.founder[founded]]
    births = UNBORN + np.where(founded, ledger.since[anchors].astype(np.int64), UNBORN)

    times = np.array([ledger.matched.get(row, UNBORN) for row in evidence.rows.tolist()], np.int64)
    # A row that only differs from others is too loosely held to stand for a group.
    firm = np.bincount(evidence.chunklet)[evidence.chunklet] > 1
    held = np.flatnonzero(
        (firm | np.isin(evidence.chunklet, assignment.founder)) & (times < UNBORN)
    )
    held = held[np.argsort(times[held])]
    columns, first = np.unique(assignment.group[evidence.chunklet[held]], return_index=True)
    anchors[columns], births[columns] = evidence.rows[held[first]], times[held[first]]

    names: list[str | None] = [None] * k
    for confirmed, column in zip(ledger.sets, assignment.group[evidence.set_chunklet], strict=True):
        births[column] = min(births[column], confirmed.birth)
        if names[column] is None:  # edits act on the anchor's set
            names[column], anchors[column] = confirmed.name, confirmed.rows[0]
    turns = np.append(births, np.setdiff1d(ledger.retired, births))
    keys = np.argsort(np.argsort(turns, kind="stable"))[:k].astype(np.int32)
    return Identities(keys, anchors, names)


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
        groups.append(
            Group(key, None, identities.name(column), named, size, anchor, typical, traits)
        )
    return tuple(sorted(groups, key=lambda group: group.key))
