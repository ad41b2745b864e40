"""The window's end of a background process."""

import multiprocessing
import pickle
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from multiprocessing.connection import wait
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from iserca_app.jobs.serve import Done, Failed, Partial, ProgressReport, Reply, Request, serve

T = TypeVar("T")


def _ignore(_: object) -> None:
    pass


@dataclass(frozen=True, eq=False)
class Job(Generic[T]):
    """A call to make in the background, and who hears of it.

    The call is a `partial` of a module's function. If that has a parameter `progress`, it is given
    one. If it is a generator, each value goes to `on_partial`.
    """

    call: Callable[[], T]
    on_done: Callable[[T], None] = _ignore
    on_failed: Callable[[Exception], None] = _ignore
    on_partial: Callable[[Any], None] = _ignore
    on_progress: Callable[[ProgressReport], None] = _ignore


class _Process:
    """A spawned process. Threads do the sending and receiving, so the window never blocks."""

    def __init__(
        self,
        preload: tuple[str, ...],
        yields_cpu: bool,
        deliver: Callable[["_Process", object], None],
    ) -> None:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        self._channel = ours
        self._process = context.Process(
            target=serve, args=(theirs, preload, yields_cpu), daemon=True
        )
        self._process.start()
        theirs.close()
        self.pid = self._process.pid
        self._sender = ThreadPoolExecutor(1)
        self._receiver = threading.Thread(target=self._receive, args=(deliver,), daemon=True)
        self._receiver.start()

    def send(self, request: Request | None) -> None:
        self._sender.submit(self._channel.send_bytes, pickle.dumps(request))

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self._receiver.join()
        self._channel.close()  # which also ends a send that nobody will read
        self._sender.shutdown(cancel_futures=True)

    def _receive(self, deliver: Callable[["_Process", object], None]) -> None:
        # On Windows, the pipe of a process that was killed while it started never closes.
        with suppress(EOFError, OSError):
            while self._channel in wait([self._channel, self._process.sentinel]):
                deliver(self, self._channel.recv())
        deliver(self, None)


class Worker(QObject):
    """Runs one job at a time. A new job replaces the last, whose replies are then dropped."""

    died = Signal()  # on its own, with no job to tell
    _received = Signal(object, object)

    def __init__(self, parent: QObject, preload: tuple[str, ...], yields_cpu: bool = False) -> None:
        super().__init__(parent)
        self._start = partial(_Process, preload, yields_cpu, self._received.emit)
        self._process: _Process | None = None
        self._numbers = count()
        self._number = -1
        self.job: Job[Any] | None = None
        self._received.connect(self._dispatch)

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def warm_up(self) -> None:
        """Start the process now, so that its imports are done when the first job comes."""
        self._process = self._process or self._start()

    def submit(self, job: Job[Any]) -> None:
        self._process = self._process or self._start()
        self.job, self._number = job, next(self._numbers)
        self._process.send(Request(self._number, job.call))

    def forget(self) -> None:
        """Stop the job at its next checkpoint, and drop its replies."""
        self.job = None
        if self._process:
            self._process.send(None)

    def stop(self) -> None:
        """End the process at once. The next job starts a fresh one."""
        process, self._process, self.job = self._process, None, None
        if process:
            process.kill()

    def _dispatch(self, source: _Process, message: tuple[int, Reply] | None) -> None:
        if source is not self._process:
            return
        job = self.job
        if message is None:
            self.stop()
            if job:
                job.on_failed(RuntimeError("The background process ended unexpectedly."))
            else:
                self.died.emit()
        elif job and message[0] == self._number:
            match message[1]:
                case ProgressReport() as progress:
                    job.on_progress(progress)
                case Partial(value):
                    job.on_partial(value)
                case Done(value):
                    self.job = None
                    job.on_done(value)
                case Failed(error):
                    self.job = None
                    job.on_failed(error)
