"""How a session tells its subscribers of a change."""

from collections.abc import Callable
from typing import Generic, ParamSpec

P = ParamSpec("P")


class Event(Generic[P]):
    def __init__(self) -> None:
        self._subscribers: list[Callable[P, object]] = []

    def connect(self, subscriber: Callable[P, object]) -> None:
        self._subscribers.append(subscriber)

    def emit(self, *arguments: P.args, **keywords: P.kwargs) -> None:
        for subscriber in tuple(self._subscribers):
            subscriber(*arguments, **keywords)
