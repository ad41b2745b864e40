"""How slow work says what it is doing."""

from collections.abc import Callable

# What is being done, and the fraction done if that is known.
Progress = Callable[[str, float | None], None]


def silent(doing: str, fraction: float | None) -> None:
    """Report nothing."""
