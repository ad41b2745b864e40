"""Keeps the live worker in step with the document, and passes on what it finds."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from iserca.edits import Edit
from iserca.errors import InputError
from iserca.spaces import Space
from iserca_app.jobs.messages import (
    Asked,
    Grouped,
    Layout,
    Purity,
    Source,
    Sync,
    Update,
    shared_length,
)
from iserca_app.state.document import Document
from iserca_app.worker import Job, Worker

LIVE_JOBS = "iserca_app.jobs.live"
_MOST_RETRIES = 2  # after which the fault lies in the data or in us, and would only repeat

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Query:
    function: str
    arguments: tuple[object, ...]
    then: Callable[[Any], None]
    promised: bool


class Learning(QObject):
    """Every update belongs to the document's present edits: the worker drops older replies."""

    restarted = Signal()  # what is on show is now out of date
    laid_out = Signal(object)  # Layout
    asked = Signal(object)  # Asked
    grouped = Signal(object)  # Grouped
    scored = Signal(object)  # Purity
    finished = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject, worker: Worker, document: Document) -> None:
        super().__init__(parent)
        self.spaces: tuple[Space, ...] = (Space.ISERCA,)  # those on show, the main one first
        self.complete = False
        self.layout: Layout | None = None  # the latest of each kind of update
        self.groups: Grouped | None = None
        self.purity: Purity | None = None
        self.question_first = False  # set while the user answers, and so watches the card
        self._worker, self._document = worker, document
        self._source: Source | None = None
        self._sent: list[Edit] = []
        self._queries: list[_Query] = []
        self._given_up = False
        self._retries = 0
        document.changed.connect(self._follow_edit)
        document.rebuilt.connect(self._forget)
        worker.died.connect(self._revive)

    @property
    def source(self) -> Source:
        document = self._document
        return Source(document.project.path, document.dataset.n_rows, document.setup)

    @property
    def idle(self) -> bool:
        return self.complete and not self._queries

    def show(self, *spaces: Space) -> None:
        self.spaces = spaces
        self._restart()

    @property
    def owes_result(self) -> bool:
        return any(query.promised for query in self._queries)

    def query(
        self, function: str, *arguments: object, then: Callable[[Any], None], promised: bool = False
    ) -> None:
        """Call a function of the live jobs, for the edits that hold when it runs.

        It replaces a waiting call of that function, unless that one is `promised`, as an export
        is. Those also outlast a change of roles and a restart of the worker.
        """
        self.withdraw(function)
        self._queries.append(_Query(function, arguments, then, promised))
        if self.complete or self._given_up:
            self._submit()

    def withdraw(self, function: str) -> None:
        self._queries = [q for q in self._queries if q.promised or q.function != function]

    def close(self) -> None:
        self._worker.died.disconnect(self._revive)
        self._worker.forget()

    def _forget(self) -> None:
        self.layout = self.groups = self.purity = None
        self._drop_unpromised()

    def _follow_edit(self) -> None:
        self._retries = 0
        self._restart()

    def _restart(self) -> None:
        self.complete = False
        self._submit()
        self.restarted.emit()

    def _submit(self) -> None:
        if self.idle:
            return
        source, edits = self.source, list(self._document.ledger.edits)
        keep = shared_length(self._sent, edits)
        sync = Sync(source if source != self._source else None, keep, tuple(edits[keep:]))
        self._source, self._sent = source, edits
        self._given_up = False
        refresh = _Query("refresh", (self.spaces, self.question_first), self._complete, False)
        query = self._queries[0] if self.complete else refresh
        self._worker.submit(
            Job(
                f"{LIVE_JOBS}:{query.function}",
                (sync, *query.arguments),
                on_partial=self._pass_on,
                on_done=partial(self._finish, query),
                on_failed=self._fail,
            )
        )

    def _pass_on(self, update: Update) -> None:
        match update:
            case Layout():
                self.layout = update if update.space == self.spaces[0] else self.layout
                self.laid_out.emit(update)
            case Asked():
                self.asked.emit(update)
            case Grouped():
                self.groups = update
                self.grouped.emit(update)
            case Purity():
                self.purity = update
                self._document.record_purity(update.spaces)
                self.scored.emit(update)

    def _finish(self, query: _Query, result: object) -> None:
        wanted = not self.complete or any(each is query for each in self._queries)
        self._queries = [each for each in self._queries if each is not query]
        self.complete = True
        self._submit()
        if self.idle:
            self._retries = 0
        if wanted:
            query.then(result)

    def _complete(self, _: None) -> None:
        self.finished.emit()

    def _fail(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self._give_up(str(error))
            return
        for trace in getattr(error, "__notes__", ()):
            _log.error(trace)
        self._worker.stop()
        self._source, self._sent = None, []
        self._retries += 1
        if self._retries > _MOST_RETRIES:
            self._give_up(f"Learning keeps failing. Your links are safe; try Undo. {error}")
        else:
            self._drop_unpromised()
            self.failed.emit(
                "Learning stopped unexpectedly and was restarted. Your links are safe."
            )
            self._restart()

    def _give_up(self, reason: str) -> None:
        lost = " The export was not made." if self.owes_result else ""
        self._queries, self._given_up = [], True
        self.failed.emit(reason + lost)

    def _drop_unpromised(self) -> None:
        self._queries = [query for query in self._queries if query.promised]

    def _revive(self) -> None:
        self._fail(RuntimeError("The background process ended unexpectedly."))
