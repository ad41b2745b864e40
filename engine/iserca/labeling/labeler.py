"""From links to labels: all that the window can do, without a window."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from iserca.annotations.checks import as_row_numbers
from iserca.arrays import Floats, Ints, Mask
from iserca.edits import Edit, Link, Settings, Unsure
from iserca.evaluation.quality import AccuracyCheck, PurityCheck
from iserca.labeling import estimates
from iserca.labeling.classifier import Classifier, as_rows
from iserca.labeling.evidence import Evidence, read_evidence
from iserca.labeling.model import Model
from iserca.labeling.strangers import Strangers
from iserca.labeling.teaching import edits_to_teach, teach, worth
from iserca.labeling.views import Views, starting_views
from iserca.ledger import Ledger
from iserca.links import Links
from iserca.metric.linear_map import LinearMap
from iserca.metric.loop import Step, iterate, prepare
from iserca.snapshot import Conflict, Grouping, Question


class Labeler:
    """Sorts the rows of `X` into groups, from answers about pairs and other edits.

    Every result is a function of the data, the edits, the settings and the seed. `settings`
    carries its own seed, which then replaces `random_state`. Rows from `first_new_row` on were
    added later: those unlike the earlier rows are flagged, and asked about first.
    """

    def __init__(
        self,
        X: ArrayLike,
        *,
        scale: str = "columns",
        random_state: int = 0,
        settings: Settings | None = None,
        first_new_row: int | None = None,
    ) -> None:
        rows = as_rows(X)
        self.settings = settings or Settings(seed=random_state)
        if not isinstance(self.settings.seed, int | np.integer) or self.settings.seed < 0:
            raise ValueError(f"The seed must be a whole number from 0, not {self.settings.seed!r}.")
        if first_new_row is not None and not 0 < first_new_row <= len(rows):
            raise ValueError(f"first_new_row must be from 1 to {len(rows)}, not {first_new_row}.")
        self.sample = prepare(rows, scale, self.settings.seed)
        self._scale, self._first_new_row = scale, first_new_row or len(rows)
        self._ledger = Ledger(len(rows))
        self._worth, self._fresh_starts = [0], [0]  # of the first 0, 1, 2, ... edits
        self._taught: tuple[int, Views] | None = None  # from this many edits
        self._forget()

    @property
    def edits(self) -> list[Edit]:
        """Those applied so far, oldest first. Change them only by `apply` and `undo`."""
        return self._ledger.edits

    def apply(self, edit: Edit) -> None:
        """Record an edit. Nothing is learned until a result is asked for."""
        self._ledger.apply(edit)
        self._fresh_starts.append(self._ledger.n_fresh_starts)
        self._worth.append(self._worth[-1] + worth(edit))
        self._forget()

    def answer(self, i: int, j: int, same: bool | None) -> None:
        """Record whether two rows are the same kind, or with None that you cannot tell."""
        self.apply(Unsure(i, j) if same is None else Link(i, j, same))

    def undo(self) -> None:
        """Take back the last edit, if there is one."""
        self._ledger.undo()
        del self._worth[len(self.edits) + 1 :], self._fresh_starts[len(self.edits) + 1 :]
        if self._taught and self._taught[0] > len(self.edits):
            self._taught = None
        self._forget()

    def question(self) -> Question | None:
        """The most useful question, or None when nothing is left to ask."""
        return self._model.question

    def suggest(self) -> tuple[int, int] | None:
        """The two rows of `question()`."""
        question = self.question()
        return None if question is None else (question.row, question.other)

    def grouping(self) -> Grouping:
        """Every row's label, the groups, and how the links fare."""
        return self._model.grouping

    def labels(self) -> Ints:
        """Each row's group key, or -1 if it is set aside."""
        return self.grouping().labels.copy()

    def confidence(self) -> Floats:
        """The chance that each row's label is right."""
        return self.grouping().confidence.copy()

    def least_typical_first(self, rows: ArrayLike) -> Ints:
        """The rows reordered: first those outside their commonest group, then the far-flung."""
        return self._model.least_typical_first(as_row_numbers(rows, self._ledger.n_rows))

    def conflicts(self) -> tuple[Conflict, ...]:
        """Chains of links that cannot all be true."""
        return self._evidence.conflicts

    def classifier(self) -> Classifier:
        """The model as it is now, without the data: small, and fit to pickle."""
        return self._model.classifier

    def predict(self, X: ArrayLike) -> tuple[Ints, Floats, Mask]:
        """For new rows: group keys, confidence, and whether each is unlike any group."""
        return self.classifier().predict(X)

    def links(self) -> Links:
        """What is learned from: no contradictions, and a sample of each large set."""
        return self._evidence.links()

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
        return self.linear_map().apply(self.sample.X)

    def row_purity(self, n_neighbors: int = 7) -> tuple[Ints, Floats]:
        """Up to 2,000 rows, and the estimated share of each one's neighbors that are its kind."""
        return estimates.row_purity(self._model, self.linear_map(), n_neighbors)

    def estimated_purity(self, n_neighbors: int = 7) -> float:
        """An estimate of the neighbor purity of `space()`; NaN if all rows are set aside."""
        shares = self.row_purity(n_neighbors)[1]
        return float(shares.mean()) if len(shares) else float("nan")

    def check_purity(
        self, n_questions: int = 50, n_neighbors: int = 7, random_state: int = 0
    ) -> PurityCheck:
        """Random neighbors to ask about, for an unbiased purity."""
        return estimates.purity_check(
            self._model, self.linear_map(), n_questions, n_neighbors, random_state
        )

    def check_accuracy(self, n_questions: int = 50, random_state: int = 0) -> AccuracyCheck:
        """Random rows to ask about, for an unbiased accuracy of the labels."""
        return estimates.accuracy_check(self._model, n_questions, random_state)

    def _forget(self) -> None:
        self._steps: list[Step] = []
        for derived in ("_evidence", "_model"):
            vars(self).pop(derived, None)

    @cached_property
    def _views(self) -> Views:
        return starting_views(self.sample, self._scale, self.settings.n_groups, self.settings.seed)

    @cached_property
    def _strangers(self) -> Strangers:
        return Strangers(self._views, self._first_new_row, self.settings.seed)

    @cached_property
    def _evidence(self) -> Evidence:
        return self._read(self._ledger)

    @cached_property
    def _model(self) -> Model:
        n_edits = edits_to_teach(self._worth, self._fresh_starts)
        if self._taught is None or self._taught[0] != n_edits:
            evidence = self._read(self._ledger.prefix(n_edits))
            self._taught = n_edits, teach(self._views, self.sample, evidence, self.settings)
        return Model(self._taught[1], self._evidence, self._strangers, self.settings)

    def _read(self, ledger: Ledger) -> Evidence:
        return read_evidence(ledger, lambda pairs: self._views.closeness(pairs))
