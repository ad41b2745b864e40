"""Shares the one process for slow work between what the user waits for and what can wait."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from iserca_app.jobs.serve import ProgressReport
from iserca_app.worker import Job, Worker

_LINGER_MS = 20_000  # without work; then the process ends, and gives its memory back


class SlowJobs(QObject):
    """Foreground jobs (loading, export) run first and in order; background ones fill the gaps."""

    progressed = Signal(object)  # the foreground job's ProgressReport, or None when there is none
    background_canceled = Signal()  # Cancel, with no foreground job to end

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self, ("iserca.data.opening",), yields_cpu=True)
        self._foreground: list[tuple[str, Job[Any]]] = []
        self._background: dict[str, Job[Any]] = {}
        self._running: Job[Any] | None = None
        self._unused = QTimer(self, singleShot=True, interval=_LINGER_MS)
        self._unused.timeout.connect(self.worker.stop)

    @property
    def busy(self) -> bool:
        """Whether the user is waiting for a job."""
        return bool(self._foreground)

    @property
    def doing(self) -> set[str]:
        return {doing for doing, _ in self._foreground}

    @property
    def idle(self) -> bool:
        return not self._foreground and not self._background

    def run(self, doing: str, job: Job[Any]) -> None:
        """Run with a progress bar and Cancel."""
        if self._running and not self._foreground:
            self.worker.stop()  # the background job may never reach a checkpoint
        self._foreground.append((doing, replace(job, on_progress=self.progressed.emit)))
        self._advance()

    def cancel(self, only: str | None = None) -> None:
        """End the foreground jobs, or just those that are doing this."""
        before = self._foreground
        if not before and not only:
            self.background_canceled.emit()
        self._foreground = [entry for entry in before if only and entry[0] != only]
        if before[:1] != self._foreground[:1]:
            self.worker.stop()
            self.progressed.emit(None)
            self._advance()

    def run_in_background(self, topic: str, job: Job[Any]) -> None:
        """Run when the process is free, in place of any earlier job on that topic."""
        self._background[topic] = job
        self._advance()

    def drop(self, topic: str) -> None:
        """Forget a background job, whose result would be stale."""
        job = self._background.pop(topic, None)
        if job is not None and job is self._running:
            self._running = None
            self.worker.forget()
            self._advance()

    def forget(self) -> None:
        """Drop every job."""
        for topic in list(self._background):
            self.drop(topic)
        self.cancel()
        self.background_canceled.emit()

    def _advance(self) -> None:
        waiting = [job for _, job in self._foreground] + list(self._background.values())
        job = waiting[0] if waiting else None
        if job:
            self._unused.stop()
        else:
            self._unused.start()
        if job is self._running:
            return
        self._running = job
        if self._foreground:
            self.progressed.emit(ProgressReport(self._foreground[0][0], None))
        if job:
            done, failed = (partial(self._finish, tell) for tell in (job.on_done, job.on_failed))
            self.worker.submit(replace(job, on_done=done, on_failed=failed))

    def _finish(self, tell: Callable[[Any], None], outcome: object) -> None:
        job, self._running = self._running, None
        if self._foreground:
            self._foreground.pop(0)
            self.progressed.emit(None)
        self._background = {k: other for k, other in self._background.items() if other is not job}
        self._advance()
        tell(outcome)
