"""The loop of a background process, and the messages that it exchanges with the window."""

import inspect
import os
import signal
import threading
import traceback
from collections.abc import Generator
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import parent_process
from pkgutil import resolve_name
from typing import Protocol

from threadpoolctl import threadpool_limits

from iserca.cancel import Canceled, cancel_when


class Channel(Protocol):
    """One end of a pipe, whose class differs between systems."""

    def send(self, message: object, /) -> None: ...
    def recv(self) -> object: ...
    def poll(self) -> bool: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Request:
    """Call a function. It is given by name, so that the window need not import it."""

    number: int
    function: str  # "module:name"
    arguments: tuple[object, ...]


@dataclass(frozen=True)
class Progress:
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


Reply = Progress | Partial | Done | Failed


def serve(channel: Channel, preload: tuple[str, ...], yields_cpu: bool) -> None:
    """Run requests in order until the window goes. A waiting request cancels the running one."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # A second BLAS thread would compete with the window. This reaches libraries loaded later.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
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
        reply(Progress(doing, fraction))

    try:
        function = resolve_name(request.function)
        reports = "progress" in inspect.signature(function).parameters
        with cancel_when(channel.poll):
            result = function(*request.arguments, **({"progress": progress} if reports else {}))
            if isinstance(result, Generator):
                for value in result:
                    reply(Partial(value))
                result = None
        reply(Done(result))
    except Canceled:
        pass
    except Exception as error:
        from iserca.errors import InputError

        if not isinstance(error, InputError):
            # Another library's exception may not unpickle, or may import that library.
            trace = traceback.format_exc()
            error = RuntimeError(f"{type(error).__name__}: {error}")
            error.add_note(trace)
        reply(Failed(error))


def _exit_with_parent() -> None:
    """A daemon process outlives a parent that was killed, so watch for that."""
    if parent := parent_process():
        parent.join()
        os._exit(0)
