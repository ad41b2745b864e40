"""Keeps the live worker in step with the session, and hands it the results."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal

from iserca.annotations.history import shared_length
from iserca.edits import Edit, Source
from iserca.errors import InputError
from iserca.session.session import Session
from iserca.spaces import Space
from iserca_app.jobs import live
from iserca_app.jobs.messages import Basis, Sync
from iserca_app.worker import Job, Worker

if TYPE_CHECKING:
    from iserca_app.jobs.mirror import Mirror

T = TypeVar("T")
_MOST_RETRIES = 2  # after which the fault lies in the data or in us, and would only repeat


@dataclass(frozen=True)
class _Query:
    job: Callable[[Mirror], object]
    then: Callable[[Any], None]
    promised: bool = False


class Learning(QObject):
    """Every update belongs to the session's present edits: the worker drops older replies."""

    restarted = Signal()  # what is on show is now out of date
    finished = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject, worker: Worker, session: Session) -> None:
        super().__init__(parent)
        self.spaces: tuple[Space, ...] = ()  # on show, the main one first; none for the default
        self.complete = False  # the session has the question and the groups
        self.settled = False  # and the purity, and the map rests
        self._columns: tuple[str, ...] = ()
        self._question_first = False
        self._worker, self._session = worker, session
        self._basis: Basis | None = None
        self._sent: list[Edit] = []
        self._queries: list[_Query] = []
        self._given_up = self._is_closed = False
        self._retries = 0
        session.on_edit.connect(self._follow_edit)
        session.on_rebuild.connect(self._drop_unpromised)
        worker.died.connect(self._revive)

    @property
    def basis(self) -> Basis:
        session = self._session
        return Basis(session.project.path, session.dataset.n_rows, session.setup)

    @property
    def idle(self) -> bool:
        return self.settled and not self._queries

    def show(self, *spaces: Space) -> None:
        self.spaces = spaces
        self._restart()

    def show_columns(self, columns: tuple[str, ...]) -> None:
        """Choose the two that the original space shows."""
        self._columns = columns
        self._restart()

    @property
    def owes_result(self) -> bool:
        return any(query.promised for query in self._queries)

    def query(
        self, job: Callable[[Mirror], T], then: Callable[[T], None], promised: bool = False
    ) -> None:
        """Run one of the live jobs, or a `partial` of one, on the edits that hold by then.

        It replaces a waiting call of that function, unless that one is `promised`, as an export
        is. Those also outlast a change of roles and a restart of the worker. The session has the
        groups of the same edits when `then` is called.
        """
        self.withdraw(job)
        self._queries.append(_Query(job, then, promised))
        if self.complete or self._given_up:
            self._submit()

    def withdraw(self, job: Callable[..., object]) -> None:
        function = getattr(job, "func", job)
        self._queries = [
            query
            for query in self._queries
            if query.promised or getattr(query.job, "func", query.job) is not function
        ]

    def close(self) -> None:
        self._is_closed = True  # a widget's timer may still ask, and the worker goes on to others
        self._worker.died.disconnect(self._revive)
        self._worker.forget()

    def _follow_edit(self, edit: Edit | None) -> None:
        self._retries = 0
        # Whoever draws is watching the map, and whoever answers or reviews is not.
        self._question_first = edit is not None and edit.stamp.source != Source.DRAWN
        self._restart()

    def _restart(self) -> None:
        self.complete = self.settled = False
        self._submit()
        self.restarted.emit()

    def _submit(self) -> None:
        if self.idle or self._is_closed:
            return
        basis, edits = self.basis, list(self._session.annotations.edits)
        keep = shared_length(self._sent, edits)
        sync = Sync(basis if basis != self._basis else None, keep, tuple(edits[keep:]))
        self._basis, self._sent = basis, edits
        self._given_up = False
        job: Callable[[Mirror], object] = partial(live.follow_up, spaces=self.spaces)
        done: Callable[[Any], None] = self._rest
        if not self.complete:
            first, columns, done = self._question_first, self._columns, self._complete
            job = partial(live.refresh, spaces=self.spaces, columns=columns, question_first=first)
        elif self._queries:
            job, done = self._queries[0].job, partial(self._finish, self._queries[0])
        call = partial(live.in_step, sync, job)
        self._worker.submit(Job(call, done, self._fail, self._session.receive))

    def _finish(self, query: _Query, result: object) -> None:
        wanted = any(each is query for each in self._queries)
        self._queries = [each for each in self._queries if each is not query]
        self._submit()
        if self.idle:
            self._retries = 0
        if wanted:
            query.then(result)

    def _complete(self, _: None) -> None:
        self.complete = True
        self._submit()

    def _rest(self, _: None) -> None:
        self.settled, self._retries = True, 0
        self.finished.emit()

    def _fail(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self._give_up(str(error))
            return
        self._worker.stop()
        self._basis, self._sent = None, []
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
