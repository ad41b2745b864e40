"""The loop of a background process, and the messages that it exchanges with the window."""

import inspect
import os
import signal
import threading
from collections.abc import Callable, Generator
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import parent_process
from typing import Protocol

from threadpoolctl import threadpool_limits

from iserca.cancel import Canceled, cancel_when
from iserca.disk.log import report_fault
from iserca.errors import InputError


class Channel(Protocol):
    """One end of a pipe, whose class differs between systems."""

    def send(self, message: object, /) -> None: ...
    def recv(self) -> object: ...
    def poll(self) -> bool: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Request:
    number: int
    call: Callable[..., object]


@dataclass(frozen=True)
class ProgressReport:
    doing: str
    fraction: float | None


@dataclass(frozen=True)
class Partial:
    """One value of a generator."""

    value: object


@dataclass(frozen=True)
class Done:
    value: object


@dataclass(frozen=True)
class Failed:
    error: Exception


Reply = ProgressReport | Partial | Done | Failed


def serve(channel: Channel, preload: tuple[str, ...], yields_cpu: bool) -> None:
    """Run requests in order until the window goes. A waiting request cancels the running one."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # A second BLAS thread would compete with the window. This reaches libraries loaded later.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    for module in preload:
        import_module(module)
    threadpool_limits(1, user_api="blas")
    if yields_cpu and hasattr(os, "nice"):
        os.nice(5)
    try:
        while True:
            if isinstance(request := channel.recv(), Request):  # None only cancels
                _answer(channel, request)
    except (EOFError, ConnectionError):
        return


def _answer(channel: Channel, request: Request) -> None:
    def reply(message: Reply) -> None:
        channel.send((request.number, message))

    def progress(doing: str, fraction: float | None = None) -> None:
        reply(ProgressReport(doing, fraction))

    try:
        reports = "progress" in inspect.signature(request.call).parameters
        with cancel_when(channel.poll):
            result = request.call(**({"progress": progress} if reports else {}))
            if isinstance(result, Generator):
                for value in result:
                    reply(Partial(value))
                result = None
        reply(Done(result))
    except Canceled:
        pass
    except InputError as error:
        reply(Failed(error))
    except Exception as error:  # which may not unpickle in the window
        reply(Failed(RuntimeError(report_fault(error))))


def _exit_with_parent() -> None:
    """A daemon process outlives a parent that was killed, so watch for that."""
    if parent := parent_process():
        parent.join()
        os._exit(0)
