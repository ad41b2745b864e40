"""What can be wrong with a file, said in one line for the person who opened it."""

import re
from collections.abc import Sequence

_LISTED = 12  # names that still fit a one-line message


class InputError(ValueError):
    """A file cannot be read or written. The message is one line, meant for the user."""


class NoRowsError(InputError):
    """A table has no rows under its header."""


class AmbiguousError(InputError):
    """A file has several readings. Setting the read option `option` to a choice settles it."""

    def __init__(self, question: str, option: str, choices: Sequence[str]) -> None:
        super().__init__(question, option, tuple(choices))  # all in `args`, so that it pickles
        self.question = question  # for a window, which offers the choices as buttons
        self.option = option
        self.choices = tuple(choices)

    def __str__(self) -> str:
        ways = " or ".join(f"--{self.option} {choice}" for choice in self.choices)
        return f"{self.question} Say which with {ways}."


def without_options(text: str) -> str:
    """A message for the window, which has controls in place of hints such as (--encoding)."""
    return re.sub(r" \(--[-a-z, ]+\)", "", text)


def listing(names: Sequence[str]) -> str:
    """Names for a message: all of a few, or the first of many."""
    shown = ", ".join(" ".join(name.split()) for name in names[:_LISTED])
    return shown + (f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else "")


def counted(count: int, noun: str) -> str:
    """'1 row', '2,000 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def reason(error: BaseException) -> str:
    """A library's error as part of a one-line message."""
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    printable = "".join(letter if letter.isprintable() else " " for letter in text[:200])
    return " ".join(printable.split()).rstrip(".") or type(error).__name__
