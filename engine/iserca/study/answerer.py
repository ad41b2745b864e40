"""A simulated person, who answers from the truth and sometimes slips."""

from collections.abc import Container
from dataclasses import dataclass, replace

import numpy as np

from iserca.annotations.answers import Pair, ordered
from iserca.arrays import Ints
from iserca.edits import Link, Source, Stamp, Unsure
from iserca.snapshot import Question
from iserca.study.lessons import Task

_TRIES = 200  # at a random pair, before concluding that none is left


@dataclass(frozen=True)
class Plan:
    """Which pairs are answered, and how well."""

    task: Task = Task.ANSWER
    error_rate: float = 0.0

    @property
    def is_asked(self) -> bool:
        return self.task in (Task.ANSWER, Task.SLIP)

    @property
    def name(self) -> str:
        source = "Suggested" if self.is_asked else "Random"
        return source + (f", {self.error_rate:.0%} wrong" if self.error_rate else "")


class Answerer:
    """What it does depends on the seed and the turn alone, so a run can be undone and repeated."""

    def __init__(self, classes: Ints, seed: int) -> None:
        """`classes` holds -1 for a row whose truth is missing."""
        self._classes, self._seed = classes, seed
        self._known = np.flatnonzero(classes >= 0)

    def next_edit(
        self, plan: Plan, turn: int, question: Question | None, taken: Container[Pair]
    ) -> Link | Unsure | None:
        """None when no pair is left."""
        if plan.is_asked:
            pair = (question.row, question.other) if question else None
        else:
            same = {Task.SAME: True, Task.LINKS: turn % 2 == 0}.get(plan.task)
            pair = self.random_pair(turn, taken, same)
        if pair is None:
            return None
        edit = self.answer(*pair, turn, 1.0 if plan.task == Task.SLIP else plan.error_rate)
        return replace(edit, stamp=Stamp(source=Source.ASKED if plan.is_asked else Source.DRAWN))

    def answer(self, a: int, b: int, turn: int, error_rate: float = 0.0) -> Link | Unsure:
        first, second = self._classes[[a, b]]
        if min(first, second) < 0:
            return Unsure(a, b)
        slips = np.random.default_rng([self._seed, turn, 0]).random() < error_rate
        return Link(a, b, bool(first == second) != slips)

    def random_pair(
        self, turn: int, taken: Container[Pair], same: bool | None = None
    ) -> Pair | None:
        """Two rows that are not linked yet: of one class, of two, or any."""
        rng = np.random.default_rng([self._seed, turn, 1])
        known = self._known
        for _ in range(_TRIES if len(known) else 0):
            a = rng.choice(known)
            fitting = (
                known if same is None else known[(self._classes[known] == self._classes[a]) == same]
            )
            b = rng.choice(fitting) if len(fitting) else a
            if a != b and ordered(a, b) not in taken:
                return ordered(a, b)
        return None
