import numpy as np
import pytest

from iserca.edits import (
    Batch,
    Confirm,
    Link,
    Merge,
    Name,
    Release,
    SetAside,
    Setup,
    Split,
    Unlink,
    Unsure,
)
from iserca.ledger import Ledger


def ledger_of(*edits):
    ledger = Ledger(10)
    for edit in edits:
        ledger.apply(edit)
    return ledger


def sets_of(ledger):
    return [(confirmed.rows.tolist(), confirmed.name) for confirmed in ledger.sets]


def test_a_second_answer_replaces_the_first_and_becomes_the_newest():
    ledger = ledger_of(Link(1, 0, True), Link(2, 3, True), Link(0, 1, False), Setup())
    assert list(ledger.pairs.items()) == [((2, 3), True), ((0, 1), False)]
    assert ledger.repeated == {(0, 1): True}


def test_unsure_and_unlink_leave_no_link():
    ledger = ledger_of(Link(0, 1, True), Link(2, 3, True), Unsure(1, 0), Unlink(3, 2))
    assert not ledger.pairs
    assert ledger.unsure == {(0, 1)}


def test_confirming_a_row_again_moves_it():
    ledger = ledger_of(Confirm([0, 1, 2, 2], "cat"), Confirm([2, 3]), Confirm([4], "cat"))
    assert sets_of(ledger) == [([0, 1, 4], "cat"), ([2, 3], None)]
    ledger.apply(Confirm([0, 1, 4], joins=3))
    assert sets_of(ledger) == [([0, 1, 2, 3, 4], None)]


def test_joining_a_row_without_a_set_takes_it_along():
    assert sets_of(ledger_of(Confirm([0], joins=5))) == [([0, 5], None)]


def test_one_name_means_one_set():
    ledger = ledger_of(Confirm([0, 1], "cat"), Confirm([2, 3]), Name(2, "cat"), Name(7, "dog"))
    assert sets_of(ledger) == [([0, 1, 2, 3], "cat"), ([7], "dog")]
    ledger.apply(Name(3, None))
    assert sets_of(ledger) == [([0, 1, 2, 3], None), ([7], "dog")]


def test_merge_retracts_the_links_between_and_keeps_the_first_name():
    ledger = ledger_of(
        Confirm([2, 3], "dog"),
        Confirm([0, 1], "cat"),
        Link(0, 2, False),
        Link(0, 5, False),
        Merge([0, 1], [2, 3]),
    )
    assert sets_of(ledger) == [([0, 1, 2, 3], "cat")]
    assert ledger.pairs == {(0, 5): False}


def test_split_retracts_the_links_across_and_adds_one():
    ledger = ledger_of(Confirm([0, 1, 2], "cat"), Link(2, 3, True), Link(0, 3, True))
    ledger.apply(Split([2, 3], stays=1))
    assert sets_of(ledger) == [([0, 1], "cat"), ([2, 3], None)]
    assert ledger.pairs == {(2, 3): True, (1, 2): False}


def test_rows_set_aside_leave_their_set_until_released():
    ledger = ledger_of(Confirm([0, 1, 2]), SetAside([2, 3]))
    assert (sets_of(ledger), ledger.aside.tolist()) == ([([0, 1], None)], [2, 3])
    ledger.apply(Release([0, 3]))
    assert (sets_of(ledger), ledger.aside.tolist()) == ([([1], None)], [2])


def test_undo_restores_what_was_asserted_and_stops_at_the_start():
    ledger = ledger_of(Link(0, 1, False), Link(4, 5, True), Confirm([0, 2], "cat"))
    before = list(ledger.pairs.items()), sets_of(ledger)
    ledger.apply(Batch((Merge([0, 2], [1]), SetAside([2]))))
    ledger.undo()
    assert (list(ledger.pairs.items()), sets_of(ledger)) == before
    for _ in range(5):
        ledger.undo()
    assert (ledger.edits, ledger.pairs, ledger.sets) == ([], {}, ())


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (Link(3, 3, True), r"\(3, 3\) joins a row to itself"),
        (Link(-1, 3, True), r"\(-1, 3\) is outside"),
        (Unsure(0, 10), r"\(0, 10\) is outside"),
        (Link(0.5, 3, True), "whole row numbers"),
        (Link(0, 3, "no"), "True or False"),
        (Confirm(np.array([], int)), "one or more"),
        (Confirm(np.ones(10, bool)), "whole row numbers"),
        (SetAside([11]), "Row 11 is outside"),
        (Name(0, " "), "not blank"),
        (Split([0, 1], stays=1), "both leave and stay"),
        ((0, 1), "not an edit"),
    ],
)
def test_a_bad_edit_is_refused_whole(edit, message):
    ledger = Ledger(10)
    with pytest.raises(ValueError, match=message):
        ledger.apply(Batch((Link(0, 1, True), edit)))
    assert (ledger.edits, ledger.pairs) == ([], {})
