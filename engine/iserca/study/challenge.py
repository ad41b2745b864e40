"""The rules of a challenge, which the window and the scoring command share."""

from collections.abc import Sequence

from iserca.edits import Edit, PairEdit, Setup, parts
from iserca.errors import counted
from iserca.study.lessons import LessonStep


def broken_rule(challenge: LessonStep, edits: Sequence[Edit], setup: Setup, n_links: int) -> str:
    """Why these edits do not count, if they do not. `setup` is the one that the lesson sets."""
    if any(not isinstance(edit, PairEdit) and edit != setup for edit in parts(*edits)):
        return "only links count"
    if n_links > challenge.count:
        return f"{counted(n_links - challenge.count, 'link')} too many"
    return ""


def reached(challenge: LessonStep, purity: float) -> bool:
    """Judged at the two decimals that the student sees."""
    return float(f"{purity:.2f}") >= challenge.goal
