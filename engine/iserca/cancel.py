"""Lets a caller abandon a fit between two of its steps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# A context variable keeps this out of the estimators' scikit-learn signatures.
_is_outdated: ContextVar[Callable[[], bool]] = ContextVar("is_outdated", default=lambda: False)


class Canceled(Exception):
    """The result is no longer wanted."""


def checkpoint() -> None:
    """Mark a place where long work may stop without leaving anything half changed."""
    if _is_outdated.get()():
        raise Canceled


@contextmanager
def cancel_when(is_outdated: Callable[[], bool]) -> Iterator[None]:
    """Within the block, the first checkpoint at which `is_outdated()` holds raises Canceled."""
    token = _is_outdated.set(is_outdated)
    try:
        yield
    finally:
        _is_outdated.reset(token)
