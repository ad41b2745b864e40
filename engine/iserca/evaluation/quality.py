"""Checks of quality on a random sample, with the model frozen. NumPy only."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from iserca.edits import Batch, Confirm, Edit, Link, Unsure
from iserca.snapshot import Group

Z_95 = 1.959964


@dataclass(frozen=True)
class Estimate:
    """A share, with its 95% interval and the counts behind it."""

    value: float  # NaN until something is counted
    low: float
    high: float
    right: int
    wrong: int
    unsure: int
    implied: int  # how many of the right and wrong followed from earlier edits


@dataclass(frozen=True)
class PurityCheck:
    """Random (row, neighbor) pairs of the learned space, in the order drawn."""

    pairs: tuple[tuple[int, int], ...]
    implied: tuple[bool | None, ...]  # the answer, where links give it already
    n_neighbors: int

    @property
    def questions(self) -> tuple[tuple[int, int], ...]:
        """The pairs to ask about, in order."""
        drawn = zip(self.pairs, self.implied, strict=True)
        return tuple(pair for pair, implied in drawn if implied is None)

    def estimate(self, answers: Sequence[bool | None]) -> Estimate:
        """From the answers so far: same, different, or None for unsure."""
        return _estimate(self.implied, answers)

    def edit(self, answers: Sequence[bool | None]) -> Batch:
        """The answers as one edit, to apply when the check is over."""
        asked = zip(self.questions, answers, strict=False)
        return Batch(tuple(Unsure(*p) if same is None else Link(*p, same) for p, same in asked))


Choice = int | str | None  # a group's key, the name of a group that is not listed, or unsure


@dataclass(frozen=True)
class AccuracyCheck:
    """Random rows, in the order drawn. The person says which group each belongs to."""

    rows: tuple[int, ...]
    labels: tuple[int, ...]  # the model's keys: not to be shown
    implied: tuple[bool | None, ...]  # True where the person gave the label already
    groups: tuple[Group, ...]

    @property
    def questions(self) -> tuple[int, ...]:
        """The rows to ask about, in order."""
        return tuple(r for r, known in zip(self.rows, self.implied, strict=True) if known is None)

    def estimate(self, answers: Sequence[Choice]) -> Estimate:
        """From the answers so far."""
        label = dict(zip(self.rows, self.labels, strict=True))
        asked = zip(self.questions, map(self._key, answers), strict=False)
        outcomes = [None if key is None else key == label[row] for row, key in asked]
        return _estimate(self.implied, outcomes + [None] * (len(answers) - len(outcomes)))

    def edit(self, answers: Sequence[Choice]) -> Batch:
        """The answers as one edit, to apply when the check is over."""
        chosen: dict[int | str, list[int]] = {}
        for row, key in zip(self.questions, map(self._key, answers), strict=False):
            if key is not None:
                chosen.setdefault(key, []).append(row)
        anchors = {group.key: group.anchor for group in self.groups}
        edits: list[Edit] = [
            Confirm(np.array(rows), name=key)
            if isinstance(key, str)
            else Confirm(np.array(rows), joins=anchors[key])
            for key, rows in chosen.items()
        ]
        return Batch(tuple(edits))

    def _key(self, choice: Choice) -> Choice:
        if isinstance(choice, str):
            return next((group.key for group in self.groups if group.name == choice), choice)
        if choice is not None and all(group.key != choice for group in self.groups):
            raise ValueError(f"There is no group with the key {choice}.")
        return choice


def wilson(hits: int, n: int) -> tuple[float, float]:
    """The 95% score interval of a share."""
    if not n:
        return 0.0, 1.0
    center = (hits + Z_95**2 / 2) / (n + Z_95**2)
    half = Z_95 * (hits * (n - hits) / n + Z_95**2 / 4) ** 0.5 / (n + Z_95**2)
    return (center - half if hits else 0.0), (center + half if hits < n else 1.0)


def _estimate(implied: Sequence[bool | None], answers: Sequence[bool | None]) -> Estimate:
    """Counts the draws up to the first open question, so that stopping early adds no bias."""
    asked = [position for position, known in enumerate(implied) if known is None]
    if len(answers) > len(asked):
        raise ValueError(f"There are {len(answers)} answers to {len(asked)} questions.")
    counted = implied[: asked[len(answers)]] if len(answers) < len(asked) else implied
    outcomes = [bool(each) for each in (*counted, *answers) if each is not None]
    right, wrong = sum(outcomes), len(outcomes) - sum(outcomes)
    unsure = len(counted) - len(outcomes)
    # An unsure answer might have gone either way.
    low, high = wilson(right, len(counted))[0], wilson(right + unsure, len(counted))[1]
    value = right / len(outcomes) if outcomes else float("nan")
    return Estimate(value, low, high, right, wrong, unsure, len(counted) - len(answers))
