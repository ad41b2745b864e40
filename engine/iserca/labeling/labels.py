"""Every row's label, read from the model's scores, and then made to honor the edits."""

from functools import cached_property

import numpy as np

from iserca.arrays import Floats, Ints, Mask, lookup
from iserca.labeling.calibration import calibrate
from iserca.labeling.geometry import LOCAL
from iserca.labeling.model import Model, seen_owners
from iserca.labeling.neighbors import nearest_among
from iserca.labeling.refinement import all_scores, refine
from iserca.labeling.seating import rivals_to

SURE = 0.85  # of all the landmarks around a new row, for it to take their label
N_KEPT = 10  # likeliest groups a row; the others' probabilities are too small to matter


class Labels:
    """Groups are the model's columns here, and those that `_seat_rest` adds."""

    def __init__(self, model: Model) -> None:
        self.model, self.evidence, self.refined = model, model.evidence, refine(model)
        self.calibration = calibrate(model, self.refined)
        self.usable = model.setting.geometry.usable
        # Were a row not linked: its likeliest columns, and the best other score less twice its own.
        self.likeliest, unscaled, self.misfit = self._unforced()
        self.chances = self.calibration(unscaled)
        self.seats, certainty = self._seat_rest()  # of each chunklet
        self.n_columns = max(model.k, self.seats.max(initial=0) + 1)
        chunklet, rows = self.evidence.chunklet, self.evidence.rows
        self.column: Ints = np.where(self.usable, self.likeliest[:, 0], -1)
        self.column[rows] = self.seats[chunklet[rows]]
        self.owner = self._owners()  # of each column, a position in `facts.groups` or -1
        # Columns with one owner are shown as the first of them.
        first = np.full(self.evidence.n_groups + 1, -1)
        first[self.owner[::-1]] = np.arange(self.n_columns)[::-1]
        self.shown: Ints = np.where(self.owner < 0, np.arange(self.n_columns), first[self.owner])
        self.column[self.usable] = self.shown[self.column[self.usable]]
        self.likeliest = self.shown[self.likeliest]
        is_shown = (self.owner >= 0) | (
            np.bincount(self.column[self.usable], minlength=self.n_columns) > 0
        )
        self.chances *= is_shown[self.likeliest]
        self.typicality: Floats = self.chance_of(slice(None), self.column)
        self.confidence = self.typicality.copy()
        self.confidence[rows] = certainty[chunklet[rows]]

    def chance_of(self, rows: Ints | slice, columns: Ints) -> Floats:
        """Each row's unforced probability of one column."""
        found: Floats = (self.chances[rows] * (self.likeliest[rows] == columns[:, None])).sum(
            axis=1
        )
        return np.minimum(found, 1)

    @cached_property
    def runner_up(self) -> tuple[Ints, Floats]:
        """Each row's likeliest other column or -1, and its probability."""
        others = self.chances * (self.likeliest != self.column[:, None])
        # A given label can only be mistaken for another group of the person's.
        others *= (self.evidence.facts.confirmed < 0)[:, None] | (self.owner[self.likeliest] >= 0)
        each, best = np.arange(len(others)), others.argmax(axis=1)
        return np.where(
            (others[each, best] > 0) & self.usable, self.likeliest[each, best], -1
        ), others[each, best]

    def forced(self, rows: Ints) -> tuple[Ints, Floats]:
        """`likeliest` and `chances`, where a linked row has its label by its confidence."""
        likeliest, chances = self.likeliest[rows], self.chances[rows]
        linked = np.flatnonzero(self.evidence.chunklet[rows] >= 0)
        column, sure = self.column[rows[linked]], self.confidence[rows[linked]]
        rest = chances[linked] * (likeliest[linked] != column[:, None])
        chances[linked] = (
            rest * ((1 - sure) / np.maximum(rest.sum(axis=1), 1 - sure + 1e-9))[:, None]
        )
        likeliest, chances = np.pad(likeliest, ((0, 0), (0, 1))), np.pad(chances, ((0, 0), (0, 1)))
        likeliest[linked, -1], chances[linked, -1] = column, sure
        return likeliest, chances

    def is_settled(self) -> Mask:
        """Whether each landmark is sure of its group, with no other's labels nearby."""
        geometry, rows = self.model.setting.geometry, self.model.rows
        column = self.column[geometry.landmarks]
        settled: Mask = self.typicality[geometry.landmarks] > SURE
        beside = nearest_among(self.model.process.points[LOCAL], geometry.points[LOCAL], 1)[:, 0]
        settled[beside[column[beside] != self.column[rows]]] = False
        return settled

    def _unforced(self) -> tuple[Ints, Floats, Floats]:
        model, n = self.model, len(self.usable)
        count = min(N_KEPT, int((self.refined.scorer.is_alive).sum()))
        likeliest, chances = np.zeros((n, count), np.int32), np.zeros((n, count), np.float32)
        misfit, is_given = np.full(n, -np.inf, np.float32), self.evidence.facts.confirmed >= 0
        for rows, scores in all_scores(model, self.refined):
            unscaled = self.calibration.unscaled(scores)
            best = np.argpartition(-scores, count - 1, axis=1)[:, :count]
            likeliest[rows] = np.take_along_axis(
                best, np.argsort(-np.take_along_axis(scores, best, 1)), 1
            )
            chances[rows] = np.take_along_axis(unscaled, likeliest[rows], 1)
            given, firm = rows[is_given[rows]], scores[is_given[rows], : model.n_firm]
            own = np.arange(len(given)), model.seating.column[self.evidence.chunklet[given]]
            misfit[given], firm[own] = -2 * firm[own], -np.inf
            misfit[given] += firm.max(axis=1, initial=-np.inf)
        return likeliest, chances, misfit

    def _seat_rest(self) -> tuple[Ints, Floats]:
        """Seats for the chunklets without a training row too, and how sure each seat is."""
        model, evidence = self.model, self.evidence
        seats, k = model.seating.column.copy(), model.k
        certainty = np.ones(len(seats), np.float32)
        certainty[model.free] = (
            model.seating.shares[np.arange(len(model.free)), seats[model.free]] * 0.999
        )
        rows = evidence.rows[seats[evidence.chunklet[evidence.rows]] < 0]
        rest, position = np.unique(evidence.chunklet[rows], return_inverse=True)
        votes = np.zeros((len(rest), k), np.float32)
        np.add.at(votes, (position[:, None], self.likeliest[rows]), self.chances[rows])
        votes /= evidence.sizes[rest, None]
        closed = ~self.refined.scorer.is_alive
        for at in np.argsort(-votes.max(axis=1, initial=0), kind="stable").tolist():
            options, ruled_out = (
                np.where(closed, -1, votes[at]),
                seats[rivals_to(model.rivals, rest[at])],
            )
            options[ruled_out[(ruled_out >= 0) & (ruled_out < k)]] = -1
            is_open = options.max() >= 0
            seats[rest[at]] = options.argmax() if is_open else max(k, ruled_out.max() + 1)
            certainty[rest[at]] = np.clip(options.max(), 0, 0.999)
        # The largest chunklet of a group is what the group means.
        order = np.argsort(evidence.sizes, kind="stable")
        order = np.append(order[order >= evidence.n_groups], np.flatnonzero(evidence.is_firm))
        leader = np.full(max(k, seats.max(initial=0) + 1), -1)
        leader[seats[order]] = order
        leader = leader[leader >= 0]
        certainty[leader[(evidence.sizes[leader] > 1) | (leader < evidence.n_groups)]] = 1
        return seats, certainty

    def _owners(self) -> Ints:
        """A group that was only named or merged takes the columns in which its rows were seen."""
        evidence = self.evidence
        owner, firm = np.full(self.n_columns, -1), np.flatnonzero(evidence.is_firm)
        owner[: len(firm)] = firm
        seen = lookup(evidence.shown_as, evidence.facts.seen, -1)[self.usable]
        if (seen >= 0).any():
            wishes = seen_owners(self.column[self.usable], seen, self.n_columns, evidence.n_groups)
            parted = self.seats[evidence.apart]
            for column in np.flatnonzero((owner < 0) & (wishes >= 0)).tolist():
                owner[column] = wishes[column]
                if (owner[parted] == wishes[column]).all(axis=1).any():
                    owner[column] = -1
        return owner
