from itertools import permutations

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import adjusted_rand_score

from iserca import Labeler
from iserca.edits import Confirm, Link, Name, Release, SetAside, Settings, Split
from iserca.snapshot import Origin


def confirmed(X, y, named=True):
    labeler = Labeler(X)
    for kind in np.unique(y):
        labeler.apply(Confirm(np.flatnonzero(y == kind)[:5], f"kind {kind}" if named else None))
    return labeler


def group_of(labeler, row):
    return next(g for g in labeler.grouping().groups if g.key == labeler.labels()[row])


def test_without_links_the_groups_are_the_clusters(blobs):
    X, y = blobs(60, 50, 40)
    labeler = Labeler(X)
    assert adjusted_rand_score(y, labeler.labels()) == 1
    assert [group.name for group in labeler.grouping().groups] == ["Group 1", "Group 2", "Group 3"]
    assert labeler.confidence().max() < 0.9


def test_groups_keep_their_keys_while_answers_come(blobs, ask):
    X, y = blobs(60, 50, 40, 30)
    labeler = Labeler(X)
    keys = {}
    for _ in range(25):
        ask(labeler, y, 1)
        labels = labeler.labels()
        for row in labeler.links().must.ravel():
            assert keys.setdefault(y[row], labels[row]) == labels[row]
    assert len(set(keys.values())) == 4


def test_freely_drawn_links_are_gathered_into_groups():
    X, y = load_wine(return_X_y=True)
    labeler = Labeler(X)
    for a, b in np.random.default_rng(0).permutation(len(X))[:80].reshape(-1, 2):
        labeler.answer(a, b, y[a] == y[b])
    assert len(labeler.grouping().groups) == 3
    assert adjusted_rand_score(y, labeler.labels()) > 0.8


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_with_two_groups_rows_that_differ_from_a_third_are_together(order):
    a, b, c = order
    X = np.empty((3, 1))
    X[[a, b, c], 0] = 0, 10, 5
    labeler = Labeler(X, settings=Settings(n_groups=2))
    labeler.answer(a, c, same=False)
    labeler.answer(b, c, same=False)
    labels = labeler.labels()
    assert labels[a] == labels[b] != labels[c]


def test_a_group_shows_its_name_size_typical_rows_and_telling_column(blobs):
    X, y = blobs(60, 50, 40)
    groups = {group.name: group for group in confirmed(X, y).grouping().groups}
    for kind, size in enumerate((60, 50, 40)):
        group = groups[f"kind {kind}"]
        assert (group.size, group.named, y[list(group.typical)].tolist()) == (
            size,
            True,
            [kind] * 3,
        )
        assert group.traits[0][0] == kind
        assert group.traits[0][1] > 1.5


def test_origin_tells_given_from_implied_and_predicted(blobs):
    X, y = blobs(30, 30)
    labeler = confirmed(X, y)
    given, implied, predicted = np.flatnonzero(y == 0)[[0, 10, 11]]
    labeler.answer(given, implied, same=True)
    origin = labeler.grouping().origin[[given, implied, predicted]]
    assert origin.tolist() == [Origin.GIVEN, Origin.IMPLIED, Origin.PREDICTED]
    assert labeler.confidence()[implied] == 1 > labeler.confidence()[predicted]


def test_naming_and_renaming_change_no_label(blobs, ask):
    X, y = blobs(40, 40, 40)
    labeler = Labeler(X)
    ask(labeler, y, 12)
    labels = labeler.labels()
    for name in ("cat", "dog", None):
        labeler.apply(Name(group_of(labeler, 0).anchor, name))
        assert group_of(labeler, 0).name == (name or f"Group {labels[0] + 1}")
        assert np.array_equal(labeler.labels(), labels)
    assert labeler.conflicts() == ()


@pytest.mark.parametrize("n_known", [1, 2, 3])
def test_confirmed_sets_do_not_claim_the_other_clusters(blobs, n_known):
    X, y = blobs(60, 50, 40, 40)
    labeler = Labeler(X)
    for kind in range(n_known):
        labeler.apply(Confirm(np.flatnonzero(y == kind)[:30], f"kind {kind}"))
    assert adjusted_rand_score(y, labeler.labels()) == 1


@pytest.mark.parametrize(
    "edits",
    [
        [Confirm(np.arange(50), "setosa")],
        [Name(0, "setosa")],
        [Link(0, n, True) for n in (5, 9, 20)],
    ],
)
def test_the_first_known_group_does_not_swallow_the_rest(edits):
    labeler = Labeler(load_iris().data)
    for edit in edits:
        labeler.apply(edit)
    assert group_of(labeler, 0).size == 50


def test_a_name_keeps_its_key_when_all_its_rows_are_replaced(blobs):
    X, y = blobs(40, 40, 40)
    labeler, rows = confirmed(X, y), np.flatnonzero(y == 0)
    labels = labeler.labels()
    labeler.apply(Release(rows[:5]))
    labeler.apply(Confirm(rows[5:], "kind 0", joins=rows[5]))
    assert np.array_equal(labeler.labels(), labels)


def test_different_names_keep_alike_rows_apart(blobs):
    labeler = Labeler(blobs(40)[0])
    labeler.apply(Confirm(np.arange(10), "cat"))
    labeler.apply(Confirm(np.arange(10, 20), "dog"))
    assert (group_of(labeler, 0).name, group_of(labeler, 10).name) == ("cat", "dog")


@pytest.mark.parametrize("by", ["answers", "names"])
def test_merge_joins_two_groups_and_leaves_the_others_their_keys(blobs, ask, by):
    X, y = blobs(50, 45, 40, 35)
    labeler = confirmed(X, y) if by == "names" else Labeler(X)
    ask(labeler, y, 25 * (by == "answers"))
    before = labeler.labels()
    second, first, *_ = labeler.grouping().groups
    labeler.apply(labeler.grouping().merge(first, second))
    merged = group_of(labeler, second.anchor)
    is_merged = np.isin(before, [first.key, second.key])
    assert np.array_equal(labeler.labels(), np.where(is_merged, merged.key, before))
    assert merged.name == first.name or not first.named
    assert labeler.conflicts() == ()


def test_clusters_can_be_merged_before_any_link(blobs):
    X, y = blobs(50, 45, 40)
    labeler = Labeler(X)
    labeler.apply(labeler.grouping().merge(*labeler.grouping().groups[1:]))
    assert adjusted_rand_score(y > 0, labeler.labels()) == 1


def test_split_makes_a_new_group_and_the_rest_keeps_its_name(blobs):
    X, y = blobs(40, 40, 40)
    labeler = confirmed(X, np.minimum(y, 1))
    labeler.apply(Confirm(np.flatnonzero(y >= 1), "kind 1"))
    stays = np.flatnonzero(y == 1)[0]
    key = labeler.labels()[stays]
    labeler.apply(Split(np.flatnonzero(y == 2), stays))
    assert adjusted_rand_score(y, labeler.labels()) == 1
    assert (group_of(labeler, stays).name, labeler.labels()[stays]) == ("kind 1", key)


@pytest.mark.parametrize("emptied", range(4))
@pytest.mark.parametrize("edit", [SetAside, lambda rows: Confirm(rows, "kind 4")])
def test_an_emptied_group_does_not_shift_the_others(blobs, emptied, edit):
    X, y = blobs(100)[0], np.arange(100) % 5  # the groups follow no cluster
    labeler = Labeler(X)
    for kind in range(5):
        labeler.apply(Confirm(np.flatnonzero(y == kind), f"kind {kind}"))
    keys = {group.name: group.key for group in labeler.grouping().groups}
    labeler.apply(edit(np.flatnonzero(y == emptied)))
    assert {group.name: group.key for group in labeler.grouping().groups} == keys


def test_every_row_of_a_large_set_takes_its_label(blobs):
    X, y = blobs(1000, 1000)
    labeler = confirmed(X, y)
    rows = np.append(np.flatnonzero(y == 0), np.flatnonzero(y == 1)[-7:])
    labeler.apply(Confirm(rows, "kind 0"))
    assert set(labeler.labels()[rows]) == {group_of(labeler, rows[0]).key}
    assert (labeler.grouping().origin[rows] == Origin.GIVEN).all()
    assert len(labeler.links().must) < 200


def test_strays_come_first_in_a_sheet(blobs):
    X, y = blobs(50, 50)
    own, stray = np.flatnonzero(y == 0), np.flatnonzero(y == 1)[-1]
    X[own[20]] = 6, 2, 3, 3, 3, 3
    labeler = confirmed(X, y)
    ordered = labeler.least_typical_first(np.append(own, stray))
    assert ordered[:2].tolist() == [stray, own[20]]
    assert sorted(ordered) == sorted([*own, stray])


@pytest.mark.parametrize(
    "links", list(permutations([Link(0, 1, True), Link(1, 2, True), Link(0, 2, False)]))
)
def test_a_contradiction_is_reported_as_its_chain_and_loses_no_answer(links):
    labeler = Labeler([[0.0], [0.1], [9.0], [9.1], [0.2], [9.2]])
    for link in links:
        labeler.apply(link)
    (conflict,) = labeler.conflicts()
    assert [step.link for step in conflict.steps] == sorted(links, key=lambda k: (not k.same, k.a))
    assert conflict.steps[conflict.weakest].link == Link(1, 2, True)
    assert labeler.edits == list(links)
    assert labeler.labels()[0] == labeler.labels()[1] != labeler.labels()[2]
    for step in conflict.steps:
        labeler.apply(step.drop)
        assert labeler.conflicts() == ()
        labeler.undo()


def test_the_link_that_many_others_contradict_is_the_one_left_out(blobs):
    labeler = Labeler(blobs(20)[0])
    for a, b in [(0, 1), (0, 2), (10, 11), (10, 12), (0, 10)]:
        labeler.answer(a, b, same=True)
    for a, b in [(1, 11), (2, 12)]:
        labeler.answer(a, b, same=False)
    (conflict,) = labeler.conflicts()
    assert {conflict.steps[conflict.weakest].link.a, conflict.steps[conflict.weakest].link.b} == {
        0,
        10,
    }


def test_a_chain_through_sets_and_names_can_be_broken_at_each_step(blobs):
    labeler = Labeler(blobs(20)[0])
    labeler.apply(Confirm(np.arange(5), "cat"))
    labeler.apply(Confirm(np.arange(5, 10), "dog"))
    labeler.answer(3, 7, same=True)
    (conflict,) = labeler.conflicts()
    assert [step.source for step in conflict.steps] == ["link", "names"]
    for step in conflict.steps:
        labeler.apply(step.drop)
        assert labeler.conflicts() == ()
        labeler.undo()


def test_labels_honor_more_links_than_the_model_learns_from(blobs):
    X, y = blobs(500, 500, 500, gap=2)
    labeler = Labeler(X)
    pairs = np.random.default_rng(0).permutation(1500)[:1200].reshape(-1, 2)
    for a, b in pairs:
        labeler.answer(a, b, y[a] == y[b])
    labels = labeler.labels()
    assert np.array_equal(np.equal(*labels[pairs.T]), np.equal(*y[pairs.T]))
    assert adjusted_rand_score(y, labels) > 0.45
