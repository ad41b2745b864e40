"""The open project: its list of edits with a cursor, saved as they are made."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from itertools import accumulate
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from iserca.data.label_column import starting_edits
from iserca.data.project import Project, last_setup
from iserca.edits import Batch, Edit, Setup
from iserca.errors import InputError
from iserca.ledger import Ledger
from iserca.spaces import Space
from iserca.table.dataset import Dataset
from iserca_app.jobs.messages import Score, shared_length

_RETRY_MS = 3000
_SCORES_AFTER_MS = 1500  # a write waits for the disk, so do it once the points are at rest


class Document(QObject):
    changed = Signal(object)  # the new edit, or None after undo and redo
    rebuilt = Signal()  # the rows, roles or settings changed; `changed` follows
    saved = Signal()  # or tried to: see `save_error`

    ledger: Ledger  # what the edits up to the cursor assert
    setup: Setup

    def __init__(self, project: Project, scratch: bool = False) -> None:
        super().__init__()
        self.project = project
        self.scratch = scratch  # a lesson, say, which is not worth keeping
        self.edits = list(project.edits)
        self.cursor = project.cursor
        self.floor = 0  # undo goes no further back
        self._penciled: Edit | None = None
        self.save_error: InputError | None = None
        self._scores = {at: _parsed(stored) for at, stored in project.purity_history.items()}
        self._unsaved_scores: set[int] = set()
        self._retry = QTimer(self, singleShot=True, interval=_RETRY_MS)
        self._retry.timeout.connect(self.save)
        self._scores_timer = QTimer(self, singleShot=True, interval=_SCORES_AFTER_MS)
        self._scores_timer.timeout.connect(self._save_scores)
        self._rebuild()

    @property
    def dataset(self) -> Dataset:
        return self.project.dataset

    @property
    def truth(self) -> str | None:
        return self.setup.truth

    def apply(self, edit: Edit) -> None:
        self.ledger.apply(edit)
        self._penciled = None
        self.edits[self.cursor :] = [edit]
        self._drop_scores_after(self.cursor)
        self.cursor += 1
        self._announce(edit)

    def undo(self) -> None:
        self.move_to(max(self.cursor - 1, self.floor))

    def redo(self) -> None:
        self.move_to(self.cursor + 1)

    def move_to(self, cursor: int) -> None:
        if cursor != self.cursor and 0 <= cursor <= len(self.edits):
            self._replace(self.edits, cursor)

    def restore(self, edits: list[Edit]) -> None:
        """Have just these edits, with nothing to redo."""
        self._drop_scores_after(shared_length(self.edits, edits))
        self._replace(list(edits), len(edits))

    def pencil_in(self, edit: Edit | None) -> None:
        """Save an edit that is still growing, without learning from it yet."""
        self._penciled = edit
        self.save()

    def reload(self) -> None:
        """Catch up with rows that were added to the project."""
        self.project.reload()
        if self.dataset.n_rows != self.ledger.n_rows:
            self._rebuild()
            self.rebuilt.emit()
            self.changed.emit(None)

    def save(self) -> None:
        """Write whatever differs from the file. After a failure, keep trying."""
        edits, cursor = self.edits, self.cursor
        if self._penciled:
            edits, cursor = [*edits[:cursor], self._penciled], cursor + 1
        keep = shared_length(self.project.edits, edits)
        in_step = keep == len(edits) == len(self.project.edits)
        self.save_error = None
        try:
            if not self.scratch and not (in_step and cursor == self.project.cursor):
                self.project.save_edits(keep, edits[keep:], cursor)
        except InputError as error:
            self.save_error = error
            self._retry.start()
        self.saved.emit()

    def save_as(self, path: Path) -> None:
        self.project = self.project.save_as(path)
        self.scratch = False
        self._unsaved_scores.update(self._scores)
        self.save()
        self.changed.emit(None)

    def close(self) -> None:
        self._retry.stop()
        self._scores_timer.stop()
        self._save_scores()
        self.project.close()

    def record_purity(self, spaces: dict[Space, Score]) -> None:
        if spaces != self._scores.get(self.cursor):
            self._scores[self.cursor] = spaces
            self._unsaved_scores.add(self.cursor)
            self._scores_timer.start()

    def purity_at(self, cursor: int) -> dict[Space, Score]:
        return self._scores.get(cursor, {})

    def purity_history(self) -> list[tuple[int, dict[Space, Score]]]:
        """Scores against today's truth, by the number of links and answers given until then."""
        done = self.edits[: self.cursor]
        counts = [0, *accumulate(map(_n_answers, done))]
        history, truth = [], self.project.first_setup.truth
        for cursor, edit in enumerate([None, *done]):
            truth = edit.truth if isinstance(edit, Setup) else truth
            if cursor in self._scores and truth == self.truth:
                history.append((counts[cursor], self.purity_at(cursor)))
        return history

    def _replace(self, edits: list[Edit], cursor: int) -> None:
        keep = shared_length(self.edits[: self.cursor], edits[:cursor])
        self.ledger = self.ledger.prefix(self._n_starting + keep)
        for edit in edits[keep:cursor]:
            self.ledger.apply(edit)
        self.edits, self.cursor = edits, cursor
        self._announce(None)

    def _drop_scores_after(self, cursor: int) -> None:
        self._scores = {at: scores for at, scores in self._scores.items() if at <= cursor}

    def _announce(self, edit: Edit | None) -> None:
        if self._setup_at_cursor() != self.setup:
            self._rebuild()
            self.rebuilt.emit()
        self.changed.emit(edit)  # before saving, so that the worker need not wait for the disk
        self.save()

    def _setup_at_cursor(self) -> Setup:
        return last_setup(self.edits[: self.cursor]) or self.project.first_setup

    def _rebuild(self) -> None:
        self.setup = self._setup_at_cursor()
        self.ledger = Ledger(self.dataset.n_rows)
        starting = starting_edits(self.dataset, self.setup.roles)
        self._n_starting: int = len(starting)
        for edit in starting + self.edits[: self.cursor]:
            self.ledger.apply(edit)

    def _save_scores(self) -> None:
        if self.scratch or self.save_error:
            return
        with suppress(InputError):  # the plot's past is a nicety; a failed edit is reported
            for cursor in self._unsaved_scores & self._scores.keys():
                self.project.save_purity(cursor, _stored(self._scores[cursor]))
            self._unsaved_scores.clear()


def _n_answers(edit: Edit) -> int:
    parts: Sequence[Edit] = edit.edits if isinstance(edit, Batch) else ()
    return sum(map(_n_answers, parts)) or int(not isinstance(edit, Setup))


def _stored(spaces: dict[Space, Score]) -> dict[str, float]:
    return {f"{space} {k}": p for space, score in spaces.items() for k, p in asdict(score).items()}


def _parsed(stored: dict[str, float]) -> dict[Space, Score]:
    return {
        space: Score(stored[f"{space} p1"], stored[f"{space} p7"])
        for space in Space
        if {f"{space} p1", f"{space} p7"} <= stored.keys()
    }
