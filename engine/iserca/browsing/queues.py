"""Rows that wait for a person, each kind in the order in which it is best read."""

from dataclasses import dataclass
from enum import StrEnum
from math import ceil

import numpy as np

from iserca.annotations.fold import ASIDE
from iserca.arrays import Ints, Mask
from iserca.browsing.labels import ShownLabels
from iserca.edits import Confirm, Source, parts
from iserca.snapshot import NO_GROUP

SUSPECT = 0.3  # below even odds, since a look costs less than a wrong label


@dataclass(frozen=True)
class Page:
    size: int  # rows on the screen
    run: int = 6  # of one label in a row: enough to read as a set, while a page has several


class Queue(StrEnum):
    ALL = "All rows"
    REVIEW = "To review"
    LEAST_SURE = "Least sure"
    NO_FIT = "Fits no group"
    SUSPECTS = "Suspect labels"
    DISAGREEMENTS = "Disagreements"
    ASIDE = "Set aside"


def members(queue: Queue, labels: ShownLabels) -> Mask:
    annotations = labels.session.annotations
    found: Mask
    match queue:
        case Queue.ALL:
            found = annotations.group_of >= ASIDE
        case Queue.REVIEW:
            found = labels.unreviewed
        case Queue.LEAST_SURE:
            found = labels.predicted
        case Queue.NO_FIT:
            found = labels.keys == NO_GROUP
            found[labels.grouping.unfamiliar] = True
            found &= labels.predicted
        case Queue.SUSPECTS:
            found = labels.given & (labels.grouping.suspicion >= SUSPECT)
            found = found & ~_read_again(labels) if found.any() else found
        case Queue.DISAGREEMENTS:
            found = annotations.disputed.copy()
        case Queue.ASIDE:
            found = annotations.group_of == ASIDE
    return found


def queue_rows(queue: Queue, labels: ShownLabels, among: Mask, page: Page) -> Ints:
    rows = np.flatnonzero(members(queue, labels) & among)
    match queue:
        case Queue.REVIEW:  # imported labels last: someone has looked at those
            predicted = rows[labels.predicted[rows]]
            return _page(predicted if len(predicted) else rows, labels, page)
        case Queue.LEAST_SURE:
            return rows[np.argsort(labels.grouping.confidence[rows])]
        case Queue.SUSPECTS:
            return rows[np.argsort(-labels.grouping.suspicion[rows])]
        case Queue.DISAGREEMENTS:  # one kind of disagreement is settled with one gesture
            return rows[np.lexsort((labels.suggested[rows], labels.keys[rows]))]
    return rows


def group_rows(key: int, labels: ShownLabels, among: Mask) -> Ints:
    """The unreviewed ones first, from the surest to the likely strays."""
    rows = np.flatnonzero((labels.keys == key) & among)
    return rows[np.argsort(2.0 * labels.given[rows] - labels.grouping.confidence[rows])]


def strays_first(rows: Ints, labels: ShownLabels) -> Ints:
    """Those of the groups that are rarest among the rows, and then the least typical."""
    keys = labels.keys[rows] - NO_GROUP
    return rows[np.lexsort((labels.grouping.typicality[rows], keys, np.bincount(keys)[keys]))]


def _page(rows: Ints, labels: ShownLabels, page: Page) -> Ints:
    """Runs of one label each, from the groups that have most left to review.

    A run is spread from a group's surest row to its least sure, and so teaches about all of it.
    """
    keys, confidence = labels.keys[rows], labels.grouping.confidence
    sizes = np.bincount(keys[keys != NO_GROUP])
    waiting = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist()
    guessed = {group.key for group in labels.grouping.groups if group.id is None}

    def surest_first(key: int) -> Ints:
        own: Ints = rows[keys == key]
        return own[np.argsort(-confidence[own])]

    if not waiting or waiting[0] in guessed:  # shown alone, to be given a name
        return surest_first(waiting[0] if waiting else NO_GROUP)[: page.size]
    waiting, found = [key for key in waiting if key not in guessed], rows[:0]
    for own in map(surest_first, waiting):
        count = min(len(own), page.size - len(found), max(page.run, ceil(page.size / len(waiting))))
        if not count:
            break
        found = np.r_[found, own[(2 * np.arange(count) + 1) * len(own) // (2 * count)]]
    return found


def _read_again(labels: ShownLabels) -> Mask:
    """Whether a person has confirmed a row that had a label already."""
    labeled, again = np.zeros((2, len(labels.keys)), bool)
    for edit in parts(*labels.session.annotations.edits):
        if isinstance(edit, Confirm):
            if edit.stamp.source != Source.IMPORT:
                again[edit.rows] = labeled[edit.rows]
            labeled[edit.rows] = True
    return np.asarray(again)
