import pickle

import numpy as np
import pytest

from iserca.annotations.fold import ASIDE, FREE, REMOVED, Annotations
from iserca.edits import (
    AddGroup,
    AddRows,
    Batch,
    Confirm,
    Exclude,
    Link,
    Merge,
    Name,
    Release,
    RemoveGroup,
    RemoveRows,
    Rename,
    Role,
    SetAside,
    Setup,
    Source,
    Split,
    Stamp,
    Unlink,
    Unsure,
)

IMPORTED = Stamp("colleague", source=Source.IMPORT)


def folded(*edits, n_rows=10, n_first=None):
    annotations = Annotations(n_rows, n_first)
    for edit in edits:
        annotations.apply(edit)
    return annotations


def given(annotations):
    rows = np.flatnonzero(annotations.group_of >= 0).tolist()
    return {row: annotations.groups[annotations.group_of[row]].name for row in rows}


def test_a_later_answer_replaces_an_earlier_one():
    annotations = folded(Link(0, 1, True), Link(2, 3, True), Link(1, 0, False), Unsure(3, 2))
    assert annotations.pairs == {(0, 1): False}
    assert annotations.unsure == {(2, 3)}
    assert annotations.links().reversed.tolist() == [True]


def test_a_deleted_link_leaves_nothing_behind():
    annotations = folded(Link(0, 1, False), Link(0, 1, True), Unlink(0, 1), Link(0, 1, True))
    links = annotations.links()
    assert (links.times.tolist(), links.reversed.tolist()) == ([1], [False])


def test_naming_and_merging_confirm_no_row():
    annotations = folded(Name(0, "apple"), Merge([0, 1, 2], [5, 6]), Confirm([7], joins=8))
    assert given(annotations) == {7: None}
    assert np.flatnonzero(annotations.seen_in == annotations.find("apple")).tolist() == [
        *(0, 1, 2, 5, 6)
    ]


def test_a_name_reaches_the_group_of_a_linked_row():
    annotations = folded(Confirm([0]), Link(0, 1, True), Link(1, 2, True), Name(2, "pear"))
    assert given(annotations) == {0: "pear"}


def test_an_id_outlives_its_rows_and_leads_to_the_group_that_it_was_merged_into():
    annotations = folded(Confirm([0], "a"), Confirm([1], "b"), Confirm([0], "b"), AddGroup("c"))
    assert [(g.id, g.name) for g in annotations.groups.values()] == [(0, "a"), (1, "b"), (2, "c")]
    annotations.apply(Rename(2, "b"))
    annotations.apply(RemoveGroup(0))
    annotations.apply(Confirm([5], group=2))
    annotations.apply(AddGroup("d"))
    assert given(annotations) == {0: "b", 1: "b", 5: "b"}
    assert list(annotations.groups) == [1, 3]


def test_a_name_is_found_in_any_spelling_but_a_single_letter_keeps_its_case():
    names = ["Card Arrival", "card  arrival", "CARD_ARRIVAL", "A", "a"]
    annotations = folded(*(Confirm([row], name) for row, name in enumerate(names)))
    assert list(given(annotations).values()) == ["Card Arrival"] * 3 + ["A", "a"]


def test_confirming_and_excluding_replace_each_other():
    annotations = folded(Confirm([0, 1], "a"), Confirm([2], "b"), Exclude([1, 2, 3], "a"))
    assert given(annotations) == {0: "a", 2: "b"}
    annotations.apply(Confirm([2], "a"))
    annotations.apply(Release([3]))
    assert annotations.groups[0].excluded.tolist() == [1]


def test_a_merge_retracts_only_what_kept_the_two_apart():
    annotations = folded(
        *(Confirm([0], "a"), Confirm([1], "b"), Exclude([1, 4], "a")),
        *(Link(0, 1, False), Link(0, 5, False), Merge([], [], (0, 1))),
    )
    assert annotations.pairs == {(0, 5): False}
    assert annotations.groups[0].excluded.tolist() == [4]


def test_a_split_cuts_same_links_and_invents_none():
    annotations = folded(Link(0, 1, True), Link(1, 2, True), Split([1, 2], stays=0))
    assert annotations.pairs == {(1, 2): True}
    assert list(given(annotations)) == [1, 2]


def test_an_import_never_replaces_a_decision_until_the_person_decides_again():
    annotations = folded(
        *(Confirm([0, 1], "a"), SetAside([2]), Confirm([5], "b"), Exclude([3], "b")),
        *(Link(6, 7, True), Link(6, 7, False, stamp=IMPORTED)),
        *(Confirm([0, 2, 3, 4], "b", stamp=IMPORTED), Confirm([1], "a", stamp=IMPORTED)),
    )
    assert given(annotations) == {0: "a", 1: "a", 4: "b", 5: "b"}
    assert annotations.group_of[2] == ASIDE
    assert annotations.pairs == {(6, 7): True}
    assert np.flatnonzero(annotations.disputed).tolist() == [0, 2, 3]
    assert annotations.statements["colleague"][0] == annotations.find("b")
    position, stamps = annotations.stamps(np.array([4, 9]))
    assert (stamps[position[0]].author, position[1]) == ("colleague", -1)

    annotations.apply(Batch((Confirm([0], "a"), Exclude([3], "b"))))
    assert np.flatnonzero(annotations.disputed).tolist() == [2]


def test_an_author_can_update_or_withdraw_their_own_import():
    annotations = folded(Confirm([0], "mine"), Confirm([0, 1, 2], "a", stamp=IMPORTED))
    annotations.apply(Confirm([1], "b", stamp=IMPORTED))
    assert given(annotations) == {0: "mine", 1: "b", 2: "a"}
    annotations.apply(Release(np.arange(10), stamp=IMPORTED))
    assert given(annotations) == {0: "mine"}
    assert not annotations.disputed.any()


def test_rows_come_and_go_by_edits():
    annotations = folded(Link(0, 1, True), AddRows(6, 8), RemoveRows([1]), n_first=5)
    assert np.flatnonzero(annotations.group_of == REMOVED).tolist() == [1, 5, 8, 9]
    assert not annotations.pairs
    annotations.undo()
    assert annotations.pairs == {(0, 1): True}


def test_a_like_is_dropped_when_the_columns_change_their_meaning():
    roles = {"x": Role.FEATURE, "y": Role.IGNORE}
    annotations = folded(Setup(roles), AddGroup("a", like=[1.0]), Setup(roles | {"y": Role.TRUTH}))
    assert annotations.groups[0].like is not None
    annotations.apply(Setup(roles | {"y": Role.FEATURE}))
    assert annotations.groups[0].like is None


def test_an_edit_keeps_its_own_copy_of_the_rows():
    rows = np.array([0, 1])
    edit = Confirm(rows, "a")
    rows[:] = 5
    assert list(given(pickle.loads(pickle.dumps(folded(edit))))) == [0, 1]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (Link(3, 3, True), r"\(3, 3\) joins a row to itself"),
        (Link(-1, 3, True), r"\(-1, 3\) is outside"),
        (Link(1, 3, "yes"), "True or False"),
        (Confirm([10]), "Row 10 is outside"),
        (Confirm([9]), "Row 9 is not in the project"),
        (Confirm([0.5]), "whole row numbers"),
        (Confirm([1], " "), "not blank"),
        (Exclude([1], "nobody"), "no group called"),
        (AddGroup("a", like=[np.nan]), "finite"),
        (Split([1], 1), "leave and stay"),
        ("link", "not an edit"),
    ],
)
def test_a_bad_edit_changes_nothing(bad, message):
    annotations = folded(n_first=9)
    with pytest.raises(ValueError, match=message):
        annotations.apply(Batch((Confirm([0], "a"), Link(0, 1, True), bad)))
    assert (annotations.group_of[:9] == FREE).all()
    assert not any((annotations.edits, annotations.groups, annotations.pairs))


def test_a_merge_retracts_no_link_of_a_row_that_has_left_the_group():
    annotations = Annotations(6)
    annotations.apply(AddGroup(id=0, seen=np.array([0, 1, 2])))
    annotations.apply(Link(2, 4, False))
    annotations.apply(Link(1, 4, False))
    annotations.apply(Merge(np.array([0, 1]), np.array([3, 4]), (0, None)))
    assert annotations.pairs == {(2, 4): False}
