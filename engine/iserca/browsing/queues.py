"""Rows that wait for a person, each kind in the order in which it is best read."""

from enum import StrEnum

import numpy as np

from iserca.annotations.fold import ASIDE
from iserca.arrays import Ints, Mask
from iserca.browsing.labels import Labels
from iserca.edits import Confirm, Source, parts
from iserca.snapshot import NO_GROUP

SUSPECT = 0.3  # below even odds, since a look costs less than a wrong label
_SUREST_SHARE = 0.25  # of the unreviewed rows, from which a page is made


class Queue(StrEnum):
    ALL = "All rows"
    REVIEW = "To review"
    LEAST_SURE = "Least sure"
    NO_FIT = "Fits no group"
    SUSPECTS = "Suspect labels"
    DISAGREEMENTS = "Disagreements"
    ASIDE = "Set aside"


def members(queue: Queue, labels: Labels) -> Mask:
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


def queue_rows(queue: Queue, labels: Labels, among: Mask, page_size: int) -> Ints:
    rows = np.flatnonzero(members(queue, labels) & among)
    match queue:
        case Queue.REVIEW:  # imported labels last: someone has looked at those
            predicted = rows[labels.predicted[rows]]
            return _surest_page(predicted if len(predicted) else rows, labels, page_size)
        case Queue.LEAST_SURE:
            return rows[np.argsort(labels.grouping.confidence[rows])]
        case Queue.SUSPECTS:
            return rows[np.argsort(-labels.grouping.suspicion[rows])]
        case Queue.DISAGREEMENTS:  # one kind of disagreement is settled with one gesture
            return rows[np.lexsort((labels.suggested[rows], labels.keys[rows]))]
    return rows


def group_rows(key: int, labels: Labels, among: Mask) -> Ints:
    """The unreviewed ones first, from the surest to the likely strays."""
    rows = np.flatnonzero((labels.keys == key) & among)
    return rows[np.argsort(2.0 * labels.given[rows] - labels.grouping.confidence[rows])]


def strays_first(rows: Ints, labels: Labels) -> Ints:
    """Those of the groups that are rarest among the rows, and then the least typical."""
    keys = labels.keys[rows] - NO_GROUP
    return rows[np.lexsort((labels.grouping.typicality[rows], keys, np.bincount(keys)[keys]))]


def _surest_page(rows: Ints, labels: Labels, size: int) -> Ints:
    """Hard rows wait until most has been learned. Groups that cannot fill a page share one."""
    confidence = np.where(labels.keys[rows] == NO_GROUP, -1, labels.grouping.confidence[rows])
    count = min(max(size, int(_SUREST_SHARE * len(rows))), len(rows))
    if not count:
        return rows
    surest = rows[np.argpartition(-confidence, count - 1)[:count]]
    sizes = np.bincount(labels.keys[surest] - NO_GROUP)
    first = labels.grouping.by_key.get(int(sizes.argmax()) + NO_GROUP)
    if first and first.id is None:  # a guessed group is shown alone, to be given a name
        surest = rows[labels.keys[rows] == first.key]
    elif sizes.max() >= size:
        surest = surest[labels.keys[surest] == sizes.argmax() + NO_GROUP]
    keys = labels.keys[surest] - NO_GROUP
    return surest[np.lexsort((-labels.grouping.confidence[surest], keys, -sizes[keys]))[:size]]


def _read_again(labels: Labels) -> Mask:
    """Whether a person has confirmed a row that had a label already."""
    labeled, again = np.zeros((2, len(labels.keys)), bool)
    for edit in parts(*labels.session.annotations.edits):
        if isinstance(edit, Confirm):
            if edit.stamp.source != Source.IMPORT:
                again[edit.rows] = labeled[edit.rows]
            labeled[edit.rows] = True
    return np.asarray(again)
