"""Which rows a browser lists, and the edits that act on them."""

from dataclasses import dataclass, replace

import numpy as np

from iserca.annotations.fold import ASIDE
from iserca.arrays import Floats, Ints, Mask, lookup, translated
from iserca.browsing.cells import Cells, sorted_by
from iserca.browsing.labels import ShownLabels
from iserca.browsing.queues import Page, Queue, group_rows, members, queue_rows
from iserca.browsing.search import search
from iserca.edits import Batch, Confirm, Edit, SetAside
from iserca.session import group_edits
from iserca.snapshot import NO_GROUP


@dataclass(frozen=True, eq=False)
class Picked:
    """Rows in an order of their own: a lasso, a row's neighbors, or sets of near-duplicates."""

    title: str
    rows: Ints
    lassoed: bool = False
    sets: Ints | None = None  # for each of the project's rows; those of a set go together


@dataclass(frozen=True)
class Order:
    by: str  # a column, or one of the headings below
    descending: bool = False
    is_column: bool = True


ROW, LABEL, SUGGESTED, CONFIDENCE, ORIGIN = "Row", "Label", "Or else", "Sure", "Origin"


@dataclass(frozen=True)
class Filter:
    scope: Queue | Picked | int = Queue.ALL  # a number is a group's key
    query: str = ""
    order: Order | None = None


@dataclass(frozen=True, eq=False)
class Listing:
    """Its rows never change. Neither do their labels, but by a person's decision."""

    filter: Filter
    labels: ShownLabels
    rows: Ints
    in_part: bool = False  # see `search.Found`

    @classmethod
    def of(cls, wanted: Filter, cells: Cells, worded: list[str], page: Page) -> "Listing":
        """Raises InputError for a query that cannot be understood."""
        labels, scope = ShownLabels(cells.session), wanted.scope
        among, in_part = members(Queue.ALL, labels), False
        if wanted.query.strip():
            found = search(wanted.query, cells, worded, labels.grouping.confidence)
            among, in_part = among & found.rows, found.in_part
        if isinstance(scope, Queue):
            rows = queue_rows(scope, labels, among, page)
        elif isinstance(scope, Picked):
            rows = scope.rows[among[scope.rows]]
        else:
            rows = group_rows(scope, labels, among)
        return cls(replace(wanted, order=None), labels, rows, in_part).sorted(wanted.order, cells)

    def sorted(self, order: Order | None, cells: Cells) -> "Listing":
        if order is None:
            return self
        values = cells.sort_values(order.by) if order.is_column else self._sort_values(order.by)
        rows = sorted_by(self.rows, values, order.descending)
        return replace(self, filter=replace(self.filter, order=order), rows=rows)

    def waiting(self, rows: Ints) -> Mask:
        """Whether accepting a row's label would tell anything new."""
        labels = self.labels
        is_open = labels.unreviewed[rows] & (labels.keys[rows] != NO_GROUP)
        if self.filter.scope in (Queue.SUSPECTS, Queue.DISAGREEMENTS):
            is_open |= members(self.filter.scope, labels)[rows]
        return np.asarray(is_open)

    def verdict(self, right: Ints, wrong: Ints) -> Edit:
        """Each of the `right` rows has the label on show, and each of the `wrong` ones has not."""
        session, keys = self.labels.session, self.labels.keys
        decided = session.annotations.group_of[right]
        edits: list[Edit] = [
            SetAside(right[decided == each])
            if each == ASIDE
            else Confirm(right[decided == each], group=each)
            for each in np.unique(decided[~self.labels.predicted[right]]).tolist()
        ]
        right = right[self.labels.predicted[right]]
        for key in np.setdiff1d(keys[np.append(right, wrong)], [NO_GROUP]).tolist():
            kept, crossed = right[keys[right] == key], wrong[keys[wrong] == key]
            edits.append(group_edits.review(session, key, kept, crossed))
        return Batch(tuple(edits))

    def as_suggested(self, rows: Ints) -> Edit:
        """Each row goes to the group that is suggested for it."""
        session, suggested = self.labels.session, self.labels.suggested[rows]
        keys = np.setdiff1d(suggested, [NO_GROUP]).tolist()
        return Batch(tuple(group_edits.put_into(session, rows[suggested == k], k) for k in keys))

    def likeliest(self, rows: Ints) -> list[int]:
        """The keys of the groups that some rows are most often suggested for."""
        counts = np.bincount(self.labels.suggested[rows] - NO_GROUP, minlength=1)[1:]
        return [key for key in np.argsort(-counts, kind="stable").tolist() if counts[key]]

    def _sort_values(self, by: str) -> Floats | Ints:
        labels = self.labels
        if by in (LABEL, SUGGESTED):
            keys = sorted(labels.session.looks.by_key, key=lambda key: labels.name(key).casefold())
            places = {key: place for place, key in enumerate(keys)}
            ranks = translated(labels.keys if by == LABEL else labels.suggested, places)
            return np.where(ranks < 0, np.nan, ranks)
        if by == CONFIDENCE:
            return np.where(
                labels.predicted, labels.grouping.confidence, 1 - labels.grouping.suspicion
            )
        if by == ORIGIN:
            rows = np.arange(len(labels.keys))
            made_by, stamps = labels.session.annotations.stamps(rows)
            authors = np.unique([stamp.author for stamp in stamps], return_inverse=True)[1]
            return np.where(made_by < 0, -labels.grouping.origin, lookup(authors, made_by, 0))
        return np.arange(len(labels.keys))
