"""Checks of quality on a random sample, with the model frozen. NumPy only.

Every drawn row or pair is asked about: labels confirmed in bulk or imported can be wrong too.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, nan
from typing import NamedTuple, Self

import numpy as np

from iserca.annotations.groups import name_key
from iserca.arrays import Floats, GroupId, Ints
from iserca.edits import AddGroup, Batch, Confirm, Edit, Link, Source, Stamp, Unsure, stamped
from iserca.metric.neighbors import nearest
from iserca.snapshot import NO_GROUP, Grouping, Origin

Z_95 = 1.959964
_LEAST_SHARE = 0.2  # of the questions, for each stratum, so that it gets a figure of its own

GroupAnswer = int | str | None  # a group's key, a group's name, or unsure


@dataclass(frozen=True)
class Estimate:
    """A share, with its 95% interval and the counts behind it."""

    value: float  # NaN until something is counted
    low: float
    high: float
    right: int
    wrong: int
    unsure: int

    @classmethod
    def of(cls, outcomes: Sequence[bool | None]) -> Self:
        """An unsure answer, None, might have gone either way, so it widens the interval."""
        right, wrong, n = outcomes.count(True), outcomes.count(False), len(outcomes)
        value = right / (right + wrong) if right + wrong else nan
        return cls(
            value, wilson(right, n)[0], wilson(n - wrong, n)[1], right, wrong, n - right - wrong
        )

    def __str__(self) -> str:
        if np.isnan(self.value):
            return "not measured"
        return (
            f"{_percent(self.value)} (95% interval {_percent(self.low)} to {_percent(self.high)})"
        )


@dataclass(frozen=True)
class PurityCheck:
    """Random (row, neighbor) pairs of the learned space, in the order drawn."""

    questions: tuple[tuple[int, int], ...]

    @classmethod
    def draw(
        cls,
        space: Floats,
        usable: Ints,
        n_questions: int,
        n_neighbors: int,
        rng: np.random.Generator,
    ) -> Self:
        """`space` has every row; pairs are drawn among the `usable` ones."""
        _require_positive(n_questions=n_questions, n_neighbors=n_neighbors)
        if len(usable) < 2:
            return cls(())
        rows = rng.permutation(len(usable))[:n_questions]
        neighbors = nearest(space[usable], rows, n_neighbors)
        chosen = neighbors[np.arange(len(rows)), rng.integers(neighbors.shape[1], size=len(rows))]
        return cls(tuple(zip(usable[rows].tolist(), usable[chosen].tolist(), strict=True)))

    def estimate(self, answers: Sequence[bool | None]) -> Estimate:
        """From the answers so far: same, different, or None for unsure."""
        _require_asked(answers, self.questions)
        return Estimate.of([None if same is None else bool(same) for same in answers])

    def edit(self, answers: Sequence[bool | None]) -> Edit:
        """The answers as one edit, to apply when the check is over."""
        asked = zip(self.questions, answers, strict=False)
        return _as_one(
            [Unsure(*pair) if same is None else Link(*pair, same) for pair, same in asked]
        )


class Finding(NamedTuple):
    """One answered row, with groups by their names."""

    row: int
    is_given: bool
    label: str
    answer: str | None  # None for unsure


@dataclass(frozen=True)
class Accuracy:
    """What a check of the labels found. Labels implied by links count as predicted."""

    findings: tuple[Finding, ...]
    n_predicted: int  # rows that the sample stands for
    n_given: int

    def of(self, given: bool) -> Estimate:
        found = [each for each in self.findings if each.is_given == given]
        return Estimate.of([None if f.answer is None else f.answer == f.label for f in found])

    @property
    def overall(self) -> Estimate:
        """The strata weighted by size, with their intervals joined by variance recovery (MOVER)."""
        sizes = {False: self.n_predicted, True: self.n_given}
        strata = [(n / sum(sizes.values()), self.of(given)) for given, n in sizes.items() if n]
        value = sum(weight * part.value for weight, part in strata) if strata else nan
        low = value - hypot(*(weight * (part.value - part.low) for weight, part in strata))
        high = value + hypot(*(weight * (part.high - part.value) for weight, part in strata))
        wrong, unsure = len(self.errors), sum(each.answer is None for each in self.findings)
        bounds = (0.0, 1.0) if np.isnan(value) else (max(low, 0.0), min(high, 1.0))
        return Estimate(value, *bounds, len(self.findings) - wrong - unsure, wrong, unsure)

    @property
    def errors(self) -> list[Finding]:
        return [each for each in self.findings if each.answer not in (None, each.label)]

    @property
    def confusions(self) -> list[tuple[tuple[str, str], int]]:
        """How often a row of each (label, answer) was wrong, the most frequent first."""
        return Counter((each.label, each.answer or "") for each in self.errors).most_common()


@dataclass(frozen=True)
class AccuracyCheck:
    """Random rows, in the order drawn. The person says which group each belongs to."""

    questions: tuple[int, ...]
    grouping: Grouping  # what is measured: not to be shown
    next_id: GroupId  # the first that is free, for groups that were only guessed

    @classmethod
    def draw(
        cls, grouping: Grouping, next_id: GroupId, n_questions: int, rng: np.random.Generator
    ) -> Self:
        """Predicted and given rows are sampled apart, then mixed so that nobody can tell which."""
        _require_positive(n_questions=n_questions)
        small, large = sorted(_strata(grouping), key=len)
        share = max(len(small) / max(len(small) + len(large), 1), _LEAST_SHARE)
        few = rng.permutation(small)[: int(np.ceil(share * n_questions))]
        rows = np.append(few, rng.permutation(large)[: n_questions - len(few)])
        return cls(tuple(rng.permutation(rows).tolist()), grouping, next_id)

    def result(self, answers: Sequence[GroupAnswer]) -> Accuracy:
        """From the answers so far."""
        grouping, findings = self.grouping, []
        for row, key in zip(self.questions, self._keys(answers), strict=False):
            label = grouping.names[int(grouping.labels[row])]
            answer = key if key is None or isinstance(key, str) else grouping.names[key]
            findings.append(Finding(row, bool(grouping.origin[row] == Origin.GIVEN), label, answer))
        return Accuracy(tuple(findings), *map(len, _strata(grouping)))

    def estimate(self, answers: Sequence[GroupAnswer]) -> Estimate:
        """The share of all labels that is right."""
        return self.result(answers).overall

    def edit(self, answers: Sequence[GroupAnswer]) -> Edit:
        """The answers as one edit, to apply when the check is over."""
        chosen: dict[GroupAnswer, list[int]] = {}
        for row, key in zip(self.questions, self._keys(answers), strict=False):
            chosen.setdefault(key, []).append(row)
        edits: list[Edit] = []
        for group in (each for each in self.grouping.groups if each.key in chosen):
            if (declared := group.id) is None:
                declared = self.next_id + len(edits)
                edits.append(AddGroup(id=declared, seen=self.grouping.seen(group)))
            edits.append(Confirm(np.array(chosen[group.key]), group=declared))
        edits += [Confirm(np.array(chosen[name]), name) for name in chosen if isinstance(name, str)]
        return _as_one(edits)

    def _keys(self, answers: Sequence[GroupAnswer]) -> list[GroupAnswer]:
        """The answers with a key in place of each name that a group has."""
        _require_asked(answers, self.questions)
        given = {answer for answer in answers if not isinstance(answer, str | None)}
        if unknown := given - self.grouping.by_key.keys():
            raise ValueError(f"There is no group with the key {unknown.pop()}.")
        keys = {spell(g.name): g.key for spell in (name_key, str) for g in self.grouping.groups}
        return [keys.get(a, keys.get(name_key(a), a)) if isinstance(a, str) else a for a in answers]


def wilson(hits: int, n: int) -> tuple[float, float]:
    """The 95% score interval of a share."""
    if not n:
        return 0.0, 1.0
    center = (hits + Z_95**2 / 2) / (n + Z_95**2)
    half = Z_95 * (hits * (n - hits) / n + Z_95**2 / 4) ** 0.5 / (n + Z_95**2)
    return (center - half if hits else 0.0), (center + half if hits < n else 1.0)


def _percent(share: float) -> str:
    """Nearly all is never rounded up to all."""
    return f"{min(share, 0.999):.1%}" if 0.99 < share < 1 - 1e-9 else f"{share:.0%}"


def _strata(grouping: Grouping) -> tuple[Ints, Ints]:
    """The predicted rows, and the given ones."""
    is_labeled, is_given = grouping.labels != NO_GROUP, grouping.origin == Origin.GIVEN
    return np.flatnonzero(is_labeled & ~is_given), np.flatnonzero(is_labeled & is_given)


def _as_one(edits: Sequence[Edit]) -> Edit:
    return stamped(Batch(tuple(edits)), Stamp(source=Source.CHECK))


def _require_positive(**counts: int) -> None:
    for name, count in counts.items():
        if count < 1:
            raise ValueError(f"{name} must be 1 or more, not {count}.")


def _require_asked(answers: Sequence[object], questions: Sequence[object]) -> None:
    if len(answers) > len(questions):
        raise ValueError(f"There are {len(answers)} answers to {len(questions)} questions.")
