"""From edits to labels: all that the window can do, without a window."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from iserca.annotations.checks import as_row_numbers
from iserca.annotations.fold import Annotations
from iserca.arrays import Floats, Ints, Mask
from iserca.edits import Edit, Link, Settings, Source, Stamp, Unsure
from iserca.evaluation.quality import AccuracyCheck, PurityCheck
from iserca.labeling import estimates
from iserca.labeling.classifier import Classifier, as_rows, column_names
from iserca.labeling.groups import least_typical_first
from iserca.labeling.results import Ground, Results
from iserca.links import Links
from iserca.metric.linear_map import LinearMap
from iserca.metric.loop import Step, iterate
from iserca.metric.sample import Sample
from iserca.projection.default import default_map
from iserca.snapshot import Conflict, Grouping, Question, RowQuestion


class Labeler:
    """Sorts the rows of `X` into groups, from names, answers about pairs and other edits.

    Every result is a function of the data, the edits, the settings and the seed. `settings`
    carries its own seed, which then replaces `random_state`. Rows from `n_first` on are absent
    until an `AddRows` edit; those unlike the earlier rows are then flagged, and asked about first.
    """

    def __init__(
        self,
        X: ArrayLike,
        scale: str = "columns",
        random_state: int = 0,
        settings: Settings | None = None,
        n_first: int | None = None,
    ) -> None:
        self.X, self._columns, self._scale = as_rows(X), column_names(X), scale
        self.settings = settings or Settings(seed=random_state)
        if not isinstance(self.settings.seed, int | np.integer) or self.settings.seed < 0:
            raise ValueError(f"The seed must be a whole number from 0, not {self.settings.seed!r}.")
        if n_first is not None and not 0 < n_first <= len(self.X):
            raise ValueError(f"n_first must be from 1 to {len(self.X)}, not {n_first}.")
        self._n_first = n_first or len(self.X)
        self.annotations = Annotations(len(self.X), n_first)
        self._grounds: list[Ground] = []  # the latest, and the one that undo may return to
        self._suggested: set[int] = set()
        self._forget()
        _ = self._ground  # which refuses a bad table at once

    @property
    def edits(self) -> list[Edit]:
        """Those applied so far, oldest first. Change them only by `apply` and `undo`."""
        return self.annotations.edits

    @property
    def sample(self) -> Sample:
        """The scaling and the principal axes of the usable rows."""
        return self._ground.sample

    def apply(self, edit: Edit) -> None:
        """Record an edit. Nothing is learned until a result is asked for."""
        self.annotations.apply(edit)
        self._forget()

    def answer(self, i: int, j: int, same: bool | None) -> None:
        """Record whether two rows are the same kind, or with None that you cannot tell."""
        stamp = Stamp(source=Source.ASKED if {i, j} == self._suggested else Source.DRAWN)
        self.apply(Unsure(i, j, stamp=stamp) if same is None else Link(i, j, same, stamp=stamp))

    def undo(self) -> None:
        """Take back the last edit, if there is one."""
        self.annotations.undo()
        self._forget()

    def question(self) -> Question | None:
        """The most useful pair to judge, or None when nothing is left to ask."""
        if question := self._results.question:
            self._suggested = {question.row, question.other}
        return question

    def suggest(self) -> tuple[int, int] | None:
        """The two rows of `question()`."""
        question = self.question()
        return None if question is None else (question.row, question.other)

    def next_row(self) -> int | None:
        """The most useful row to name, or None when every row is confirmed."""
        return self._results.next_row

    def row_question(self) -> RowQuestion | None:
        """That row, with the groups that it is likeliest to be in."""
        return self._results.row_question

    def grouping(self) -> Grouping:
        """Every row's label, the groups, and how the edits fare."""
        return self._results.grouping

    def labels(self) -> Ints:
        """Each row's group key, or -1 if it is set aside."""
        return self.grouping().labels.copy()

    def names(self) -> list[str]:
        """The name of each row's group, or "" if it is set aside."""
        names = {group.key: group.name for group in self.grouping().groups}
        return [names.get(key, "") for key in self.grouping().labels.tolist()]

    def confidence(self) -> Floats:
        """The chance that each row's label is right."""
        return self.grouping().confidence.copy()

    def suspicion(self) -> Floats:
        """The chance that each row's given label is wrong; 0 if it has none."""
        return self.grouping().suspicion.copy()

    def probabilities(self, rows: ArrayLike | None = None) -> Floats:
        """Of each row (or of these rows) and each of `grouping().groups`.

        Only a row's ten likeliest groups count. What is missing from 1 is the chance of another.
        """
        n_rows = len(self.X)
        return self._results.probabilities(
            np.arange(n_rows) if rows is None else as_row_numbers(rows, n_rows)
        )

    def least_typical_first(self, rows: ArrayLike) -> Ints:
        """The rows reordered: first those outside their commonest group, then the far-flung."""
        return least_typical_first(self._results.labels, as_row_numbers(rows, len(self.X)))

    def conflicts(self) -> tuple[Conflict, ...]:
        """Chains of links that cannot all be true."""
        return self._results.evidence.conflicts

    def classifier(self) -> Classifier:
        """The model as it is now, without the data: small, and fit to pickle."""
        return self._results.classifier(self._columns)

    def predict(self, X: ArrayLike) -> tuple[Ints, Floats, Mask]:
        """For new rows: group keys, confidence, and whether each is unlike any group."""
        return self.classifier().predict(X)

    def links(self) -> Links:
        """What ISERCA learns from: no contradictions, and a sample of each large group."""
        return self._results.evidence.as_links()

    def iterate(self) -> Iterator[Step]:
        """ISERCA's iterations on all links."""
        finished = self._steps  # an edit replaces this list, so a stale run cannot fill the new one
        if finished:
            yield from finished
            return
        steps = []
        for step in iterate(self.sample, self.links(), self.settings):
            steps.append(step)
            if step.settled:
                finished[:] = steps
            yield step

    def linear_map(self) -> LinearMap:
        """The map into the learned space."""
        *_, last = self.iterate()
        return last.map

    def space(self) -> Floats:
        """Every row's learned coordinates."""
        return self.linear_map().apply(self.X)

    def projection(self) -> Floats:
        """The default map, laid out afresh, shape (rows, 2)."""
        links, seed = self.annotations.links(), self.settings.seed
        return default_map(self.sample.X, self.linear_map(), self.labels, links, seed)

    def row_purity(self, n_neighbors: int = 7) -> tuple[Ints, Floats]:
        """Up to 2,000 rows, and the estimated share of each one's neighbors that are its kind."""
        labels, seed = self._results.labels, self.settings.seed
        return estimates.row_purity(labels, self.linear_map(), n_neighbors, seed)

    def estimated_purity(self, n_neighbors: int = 7) -> float:
        """An estimate of the neighbor purity of `space()`; NaN if all rows are set aside."""
        shares = self.row_purity(n_neighbors)[1]
        return float(shares.mean()) if len(shares) else float("nan")

    def check_purity(
        self, n_questions: int = 50, n_neighbors: int = 7, random_state: int = 0
    ) -> PurityCheck:
        """Random neighbors to ask about, for an unbiased purity."""
        usable, rng = np.flatnonzero(self.annotations.usable), self._stream(random_state)
        return PurityCheck.draw(self.space(), usable, n_questions, n_neighbors, rng)

    def check_accuracy(self, n_questions: int = 50, random_state: int = 0) -> AccuracyCheck:
        """Random rows to ask about, for an unbiased accuracy of the labels."""
        next_id, rng = self.annotations.next_id, self._stream(random_state)
        return AccuracyCheck.draw(self.grouping(), next_id, n_questions, rng)

    def _stream(self, draw: int) -> np.random.Generator:
        """A check after further edits draws a fresh sample."""
        return np.random.default_rng([self.settings.seed, 17, len(self.edits), draw])

    def _forget(self) -> None:
        self._steps: list[Step] = []
        self._suggested = set()
        for derived in ("_ground", "_results"):
            vars(self).pop(derived, None)

    @cached_property
    def _ground(self) -> Ground:
        usable = self.annotations.usable
        known = (each for each in self._grounds if np.array_equal(each.usable, usable))
        ground = next(known, None) or Ground(
            self.X, usable, self._scale, self.settings, self._n_first
        )
        self._grounds = [ground, *(each for each in self._grounds if each is not ground)][:2]
        return ground

    @cached_property
    def _results(self) -> Results:
        return Results(self._ground, self.annotations)
