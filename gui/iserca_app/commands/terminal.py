"""Output for the commands that have no window."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from iserca.progress import Progress, silent


def say(text: str, stream: TextIO | None = None) -> None:
    """Print text from a user's file, with no control codes and nothing the terminal cannot show."""
    stream = stream or sys.stdout
    text = "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream)


def warn(text: str) -> None:
    say(text, sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Shown on a terminal, once the work has taken half a second."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}|"
    with tqdm(total=1, bar_format=layout, delay=0.5, leave=False, miniters=0) as bar:

        def show(doing: str, fraction: float | None) -> None:
            bar.set_description_str(doing, refresh=False)
            bar.update((fraction or 0) - bar.n)

        yield show
