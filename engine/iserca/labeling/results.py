"""What follows from the usable rows, and from one list of edits. Each part waits to be wanted."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np

from iserca.annotations.fold import Annotations
from iserca.arrays import Floats, Ints, Mask
from iserca.edits import Settings
from iserca.labeling import choice, estimates, questions
from iserca.labeling.choice import Sketch
from iserca.labeling.classifier import Classifier, is_blank
from iserca.labeling.clusters import Clusterings
from iserca.labeling.evidence import Evidence, Facts
from iserca.labeling.familiarity import N_KNOWN, Familiarity
from iserca.labeling.geometry import Geometry
from iserca.labeling.groups import keys_of
from iserca.labeling.labels import Labels
from iserca.labeling.model import Model
from iserca.labeling.setting import Setting
from iserca.labeling.tuning import lagging, tune
from iserca.metric.sample import prepare
from iserca.snapshot import NO_GROUP, Grouping, Question, RowQuestion

T = TypeVar("T")
N_SPARE = 200  # rows beside the landmarks that a question may be about


class Ground:
    def __init__(
        self, X: Floats, usable: Mask, scale: str, settings: Settings, n_first: int
    ) -> None:
        self.X, self.usable, self.settings, self._scale = X, usable, settings, scale
        self.sample = prepare(X, scale, settings.seed, usable)
        self._n_first = n_first
        self._sketches: dict[bytes, Sketch] = {}
        self._tuned: dict[bytes, Setting] = {}

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(self.sample, self.usable, self._scale, self.settings.seed)

    @cached_property
    def clusters(self) -> Clusterings:
        return Clusterings(self.geometry, self.settings.n_groups)

    @cached_property
    def familiarity(self) -> Familiarity:
        """Of the rows that were there first."""
        first: Ints = np.flatnonzero(self.usable[: self._n_first])
        first = first if len(first) else self.geometry.landmarks
        known = np.random.default_rng([self.settings.seed, 14]).permutation(first)[:N_KNOWN]
        return Familiarity.of(self.X[known], self.geometry.gain)

    @cached_property
    def strange(self) -> Ints:
        """Added rows that are unlike the first ones."""
        if self._n_first == len(self.X):
            return np.empty(0, np.intp)
        is_strange = self.familiarity.strangeness(self.X[self._n_first :]) > 1
        return self._n_first + np.flatnonzero(is_strange & self.usable[self._n_first :])

    @cached_property
    def blank(self) -> Mask:
        return is_blank(self.X, self.geometry.graph.plain)

    def closeness(self, pairs: Ints) -> Floats:
        """Called only where links conflict, so that others need not wait for the geometry."""
        return self.geometry.closeness(pairs)

    def setting(self, facts: Facts) -> Setting:
        """For the latest milestone. The one before is kept too, for undo."""
        geometry, found, early = self.geometry, self.clusters, lagging(facts)

        def sketch() -> Sketch:
            drawn = choice.sketched(early, geometry)
            return _recall(
                self._sketches,
                drawn,
                lambda: choice.sketch(
                    geometry, found, Evidence(drawn, self.closeness), self.settings
                ),
            )

        return _recall(
            self._tuned,
            early,
            lambda: tune(
                geometry,
                found.best,
                sketch(),
                Evidence(early, self.closeness),
                self.settings.n_groups,
            ),
        )


def _recall(latest: dict[bytes, T], facts: Facts, compute: Callable[[], T]) -> T:
    key = facts.fingerprint()
    latest[key] = latest.pop(key, None) or compute()
    while len(latest) > 2:
        del latest[next(iter(latest))]
    return latest[key]


class Results:
    def __init__(self, ground: Ground, annotations: Annotations) -> None:
        self._ground, self._annotations = ground, annotations
        self._facts = Facts.of(annotations, ground.X.shape[1])

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self._facts, self._ground.closeness)

    @cached_property
    def model(self) -> Model:
        ground = self._ground
        return Model(ground.setting(self._facts), self.evidence, ground.settings.n_groups)

    @cached_property
    def question(self) -> Question | None:
        if self._ground.usable.sum() < 2:
            return None
        return questions.next_pair(self.model, self._annotations.unsure, self._urgent, self._rng())

    @cached_property
    def next_row(self) -> int | None:
        is_open = self._ground.usable & (self._facts.confirmed < 0)
        is_open[np.array(list(self._annotations.unsure), int)] = False
        return questions.next_row(self.model, is_open, self._urgent, self._rng())

    @cached_property
    def row_question(self) -> RowQuestion | None:
        if (row := self.next_row) is None:
            return None
        chances = self.probabilities(np.array([row]))[0]
        best = np.argsort(-chances, kind="stable")[: min(10, (chances > 0).sum())].tolist()
        groups = self.grouping.groups
        return RowQuestion(row, tuple((groups[at].key, float(chances[at])) for at in best))

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.model)

    @cached_property
    def grouping(self) -> Grouping:
        return estimates.report(self.labels, self._keys, self._strangeness, self._ground.blank)

    def probabilities(self, rows: Ints) -> Floats:
        columns, chances = self.labels.forced(rows)
        shown = np.array([group.key for group in self.grouping.groups], int)
        keys = self._keys[columns]
        at = np.where(np.isin(keys, shown), np.searchsorted(shown, keys), len(shown))
        table = np.zeros((len(rows), len(shown) + 1), np.float32)
        np.add.at(table, (np.arange(len(rows))[:, None], at), chances)
        return table[:, :-1] * self._ground.usable[rows, None]

    def classifier(self, columns: tuple[object, ...] | None) -> Classifier:
        keys, names = self._keys[: self.model.k], self.grouping.by_key
        landmarks = self._ground.geometry.landmarks
        return Classifier(
            self.model.setting.views,
            self.labels.refined.scorer,
            self.labels.calibration,
            self._familiarity,
            keys,
            np.where(self.labels.is_settled(), self.grouping.labels[landmarks], NO_GROUP),
            self.grouping.typicality[landmarks],
            {int(key): f"Group {key + 1}" for key in keys}
            | {key: group.name for key, group in names.items()},
            columns,
        )

    def _rng(self) -> np.random.Generator:
        count = len(self.evidence.rows) + len(self.evidence.apart)
        return np.random.default_rng([self._ground.settings.seed, 13, count])

    @cached_property
    def _keys(self) -> Ints:
        return keys_of(self.labels)

    @cached_property
    def _familiarity(self) -> Familiarity:
        """A strange row that has been linked or named makes its like known."""
        met = np.intersect1d(self._ground.strange, self.evidence.rows)
        return self._ground.familiarity.knowing(self._ground.X[met])

    @cached_property
    def _strangeness(self) -> Floats:
        found, rows = np.zeros(len(self._ground.X), np.float32), self._ground.strange
        if len(rows):
            found[rows] = self._familiarity.strangeness(self._ground.X[rows])
        return found

    @cached_property
    def _urgent(self) -> Ints:
        """Some of the unfamiliar rows."""
        rows = self._ground.strange
        rows = rows[:: len(rows) // N_KNOWN + 1]
        if len(rows):
            rows = rows[self._familiarity.strangeness(self._ground.X[rows]) > 1]
        return rows[:: len(rows) // N_SPARE + 1]
