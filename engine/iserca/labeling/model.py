"""Everything that follows from one list of edits, each part computed when first wanted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.edits import Link, Settings
from iserca.labeling.assignment import Assignment, assign
from iserca.labeling.belief import Belief, believe
from iserca.labeling.classifier import Classifier, calibrate
from iserca.labeling.doubts import find_doubts
from iserca.labeling.evidence import Evidence
from iserca.labeling.groups import Identities, describe, identify
from iserca.labeling.questions import first_question, next_question
from iserca.labeling.strangers import Strangers
from iserca.labeling.views import Views
from iserca.snapshot import Grouping, Origin, Question

DOUBTED = 0.25  # the chance of a slip from which a link is listed
N_SPARE = 200  # unlinked rows to choose a question from, once the landmarks run out


@dataclass(frozen=True, eq=False)
class Model:
    """Valid until its ledger changes."""

    views: Views
    evidence: Evidence
    strangers: Strangers
    settings: Settings

    @cached_property
    def belief(self) -> Belief | None:
        if not self.evidence.n_chunklets:
            return None
        others = np.concatenate([self._urgent, self.strangers.remote, self._spare()])
        return believe(self.views, self.evidence, others, self.settings.n_groups)

    @cached_property
    def question(self) -> Question | None:
        ledger = self.evidence.ledger
        if self.belief is None:
            return first_question(self.views, ledger)
        rng = np.random.default_rng([self.settings.seed, 13, len(ledger.pairs)])
        return next_question(self.belief, self.evidence, self._urgent, rng)

    @cached_property
    def assignment(self) -> Assignment:
        n_groups, seed = self.settings.n_groups, self.settings.seed
        return assign(self.views, self.evidence, self.belief, n_groups, seed)

    @cached_property
    def identities(self) -> Identities:
        return identify(self.evidence, self.assignment)

    @cached_property
    def classifier(self) -> Classifier:
        keys = self.identities.keys
        names = {int(key): self.identities.name(column) for column, key in enumerate(keys)}
        familiarity = self.strangers.familiarity_with(self.evidence.rows)
        return Classifier(self.assignment.interpolate, familiarity, self._trust, keys, names)

    @cached_property
    def grouping(self) -> Grouping:
        evidence, assignment, ledger = self.evidence, self.assignment, self.evidence.ledger
        chunklet = np.full(ledger.n_rows, -1, np.int32)
        origin = np.full(ledger.n_rows, Origin.PREDICTED, np.int8)
        chunklet[evidence.rows] = evidence.chunklet
        origin[evidence.rows[assignment.certainty[evidence.chunklet] == 1]] = Origin.IMPLIED
        for confirmed, its_chunklet in zip(ledger.sets, evidence.set_chunklet, strict=True):
            chunklet[confirmed.rows], origin[confirmed.rows] = its_chunklet, Origin.GIVEN
        linked = np.flatnonzero(chunklet >= 0)

        columns, typicality = self._label(
            np.append(assignment.group, -1).astype(np.int32)[chunklet]
        )
        confidence = typicality.copy()
        confidence[linked] = assignment.certainty[chunklet[linked]]
        confidence = np.where(origin == Origin.PREDICTED, calibrate(confidence, self._trust), 1)
        unfamiliar, gaps = self.strangers.unfamiliar(evidence)
        if len(unfamiliar):
            confidence[unfamiliar] *= self.strangers.familiarity.fading(gaps)
        aside = ledger.aside
        columns[aside], confidence[aside], typicality[aside] = -1, 0, 0
        return Grouping(
            labels=np.append(self.identities.keys, np.int32(-1))[columns],
            confidence=confidence,
            origin=origin,
            typicality=typicality,
            runner_up=np.full(len(columns), -1),
            suspicion=np.zeros(len(columns)),
            calibrated=True,
            linked=linked,
            groups=describe(self.views, assignment, self.identities, columns, typicality),
            unfamiliar=unfamiliar,
            unmet=self._unmet(),
            doubted=self._doubted(),
            conflicts=evidence.conflicts,
        )

    def least_typical_first(self, rows: Ints) -> Ints:
        labels = self.grouping.labels[rows]
        usual = labels == np.bincount(labels + 1).argmax() - 1
        place = self.assignment.interpolate.map.apply
        chunks = np.array_split(rows, len(rows) // 4096 + 1)
        center = place(self.views.X[rows[usual][:: usual.sum() // 2000 + 1]]).mean(axis=0)
        gaps = np.concatenate(
            [((place(self.views.X[c]) - center) ** 2).sum(axis=1) for c in chunks]
        )
        fit = self.grouping.typicality[rows] / (1 + gaps / (gaps.mean() + 1e-12))
        return rows[np.argsort(usual + fit)]

    @property
    def _trust(self) -> float:
        return self.belief.trust if self.belief else 1.0

    @cached_property
    def _urgent(self) -> Ints:
        return self.strangers.to_ask(self.evidence)

    def _spare(self) -> Ints:
        def free(rows: Ints) -> Ints:
            linked = self.evidence.chunklet_of(rows) >= 0
            return rows[~linked & ~self.evidence.ledger.is_aside(rows)]

        n_rows, landmarks = len(self.views.X), self.views.landmarks
        if len(landmarks) == n_rows or len(free(landmarks)) >= N_SPARE:
            return landmarks[:0]
        rows = free(np.arange(n_rows))
        return rows[:: len(rows) // N_SPARE + 1]

    def _label(self, fixed: Ints) -> tuple[Ints, Floats]:
        """Each row's column, which is `fixed` unless that is -1, and its unforced chance."""
        assignment = self.assignment
        columns, fit = fixed.copy(), np.empty(len(fixed), np.float32)

        def fill(rows: Ints | slice, chances: Floats) -> None:
            columns[rows] = np.where(fixed[rows] < 0, chances.argmax(axis=1), fixed[rows])
            fit[rows] = np.minimum(chances[np.arange(len(chances)), columns[rows]], 1)

        if len(assignment.rows) < len(fixed):
            for block, chances in assignment.interpolate.blocks(self.views.X):
                fill(block, chances)
        fill(assignment.rows, assignment.unforced)
        return columns, fit

    def _unmet(self) -> tuple[Link, ...]:
        evidence = self.evidence
        chances = self.assignment.chances_of(self.views.X, evidence.rows, unforced=True)
        chances /= chances.sum(axis=1, keepdims=True) + 1e-12
        group = self.assignment.group[evidence.chunklet]
        unmet = []
        for links, same in ((evidence.must, True), (evidence.cannot, False)):
            joins = chances[links, group[links[:, ::-1]]] > 0.5  # each row, the other's group
            wrong = evidence.rows[links[(joins != same).any(axis=1)]]
            unmet += [Link(a, b, same) for a, b in wrong.tolist()]
        return tuple(unmet)

    def _doubted(self) -> tuple[Link, ...]:
        if self.belief is None:
            return ()
        doubts = find_doubts(self.belief, self.evidence.ledger)
        listed = np.argsort(-doubts.chance, kind="stable")[: (doubts.chance > DOUBTED).sum()]
        pairs = np.sort(doubts.links[listed], axis=1).tolist()
        return tuple(
            Link(a, b, bool(s)) for (a, b), s in zip(pairs, doubts.same[listed], strict=True)
        )
