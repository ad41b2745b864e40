"""The labels that a list of rows shows. Decisions change them at once, and the learner does not."""

import numpy as np

from iserca.annotations.fold import ASIDE, FREE
from iserca.arrays import Ints, Mask, translated
from iserca.evaluation.progress import reviewed_rows
from iserca.session.group_edits import declared_id
from iserca.session.session import Session
from iserca.snapshot import NO_GROUP, Origin


class ShownLabels:
    """The predictions of one result, under the decisions of now. Arrays have a value a row."""

    keys: Ints
    suggested: Ints  # the next likeliest group, or the one that a colleague chose
    given: Mask
    predicted: Mask
    unreviewed: Mask  # predicted, or given only by an import

    def __init__(self, session: Session) -> None:
        assert session.grouping
        self.session, self.grouping = session, session.grouping
        self.follow_edits()

    def follow_edits(self) -> None:
        session, annotations = self.session, self.session.annotations
        key_of = {id: key for id, key in session.looks.declared.items() if id in annotations.groups}
        successor = {}  # a group's own key, or another after a merge
        for key in self.grouping.by_key:
            group = declared_id(session, key)
            successor[key] = key if group is None else key_of.get(group, NO_GROUP)
        first = translated(self.grouping.labels, successor)
        second = translated(self.grouping.runner_up, successor)
        for group, declared in annotations.groups.items():
            for guess in (first, second):
                is_denied = guess[declared.excluded] == key_of.get(group)
                guess[declared.excluded[is_denied]] = NO_GROUP
        self.given, self.predicted = annotations.group_of >= 0, annotations.group_of == FREE
        self.unreviewed = annotations.usable & ~reviewed_rows(annotations)
        decided = translated(np.maximum(annotations.group_of, FREE), key_of)
        self.keys = np.where(self.predicted, first, decided)
        disputed = np.flatnonzero(annotations.disputed)
        for said in annotations.statements.values():
            rows = disputed[(said[disputed] >= 0) & (said != annotations.group_of)[disputed]]
            second[rows] = translated(said[rows], key_of)
        self.suggested = np.where(second == self.keys, NO_GROUP, second)

    def name(self, key: int) -> str:
        """Of any key that is or was on show; empty for NO_GROUP."""
        group = None if key == NO_GROUP else declared_id(self.session, key)
        if group is not None and (name := self.session.annotations.groups[group].name):
            return name
        shown = (self.session.grouping or self.grouping).by_key.get(key)
        shown = shown or self.grouping.by_key.get(key)
        return shown.name if shown else ""

    def hint(self, key: int) -> str:
        """A keyword to follow a placeholder, which says nothing by itself."""
        group, words = self.grouping.by_key.get(key), self.session.result.keywords.get(key)
        is_bare = group and not group.named and group.name == self.name(key)
        return f": {words[0]}" if is_bare and words else ""

    def label(self, row: int) -> str:
        annotations = self.session.annotations
        if self.keys[row] == NO_GROUP and self.given[row]:  # founded since the last result
            return annotations.groups[int(annotations.group_of[row])].name or "New group"
        return self.name(int(self.keys[row]))

    def confidence(self, row: int) -> float | None:
        """Of a prediction, or of a given label that is in doubt."""
        grouping = self.grouping
        if not self.keys[row] == grouping.labels[row] != NO_GROUP:
            return None
        if self.predicted[row]:
            return float(grouping.confidence[row])
        return 1 - float(grouping.suspicion[row]) if grouping.suspicion[row] >= 0.01 else None

    def origin(self, row: int) -> str:
        """With the author of a decision."""
        if self.predicted[row]:
            return "implied" if self.grouping.origin[row] == Origin.IMPLIED else "predicted"
        authors = [stamp.author for stamp in self.session.annotations.stamps(np.array([row]))[1]]
        return " · ".join(["given" if self.given[row] else "set aside", *authors])

    def objectors(self, row: int) -> str:
        """Who said something else about a disputed row, and what."""
        annotations = self.session.annotations
        if not annotations.disputed[row]:
            return ""
        others = {
            author: int(said[row])
            for author, said in annotations.statements.items()
            if said[row] not in (FREE, annotations.group_of[row])
        }
        names = {ASIDE: "set aside"} | {g.id: g.name for g in annotations.groups.values() if g.name}
        return "; ".join(
            f"{author}: {names.get(said, 'another group')}" for author, said in others.items()
        )
