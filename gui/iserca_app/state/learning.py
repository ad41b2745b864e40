"""Keeps the live worker in step with the document, and passes on what it finds."""

import logging
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from iserca.data.errors import InputError
from iserca.edits import Edit
from iserca_app.jobs.messages import (
    Asked,
    Grouped,
    Layout,
    Purity,
    Source,
    Space,
    Sync,
    Update,
    shared_length,
)
from iserca_app.state.document import Document
from iserca_app.worker import Job, Worker

LIVE_JOBS = "iserca_app.jobs.live"
_MOST_RETRIES = 2  # after which the fault lies in the data or in us, and would only repeat

_log = logging.getLogger(__name__)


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
        self._queries: dict[str, tuple[tuple[object, ...], Callable[[Any], None]]] = {}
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

    def query(self, function: str, *arguments: object, then: Callable[[Any], None]) -> None:
        """Call a function of the live jobs, for the edits that hold when it runs."""
        self._queries[function] = arguments, then
        if self.complete:
            self._submit()

    def withdraw(self, function: str) -> None:
        self._queries.pop(function, None)

    def close(self) -> None:
        self._worker.died.disconnect(self._revive)
        self._worker.forget()

    def _forget(self) -> None:
        self.layout = self.groups = self.purity = None
        self._queries.clear()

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
        if self.complete:
            function, (arguments, _) = next(iter(self._queries.items()))
        else:
            function, arguments = "refresh", (self.spaces, self.question_first)
        self._worker.submit(
            Job(
                f"{LIVE_JOBS}:{function}",
                (sync, *arguments),
                on_partial=self._pass_on,
                on_done=lambda result: self._finish(function, result),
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

    def _finish(self, function: str, result: object) -> None:
        self.complete, self._retries = True, 0
        query = self._queries.pop(function, None)
        self._submit()
        if query:
            query[1](result)
        elif function == "refresh":
            self.finished.emit()

    def _fail(self, error: Exception) -> None:
        self._queries.clear()
        if isinstance(error, InputError):
            self.failed.emit(str(error))
            return
        for trace in getattr(error, "__notes__", ()):
            _log.error(trace)
        self._worker.stop()
        self._source, self._sent = None, []
        self._retries += 1
        if self._retries > _MOST_RETRIES:
            self.failed.emit(f"Learning keeps failing. Your links are safe; try Undo. {error}")
        else:
            self.failed.emit(
                "Learning stopped unexpectedly and was restarted. Your links are safe."
            )
            self._restart()

    def _revive(self) -> None:
        self._fail(RuntimeError("The background process ended unexpectedly."))
